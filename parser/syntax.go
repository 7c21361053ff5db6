package parser

// syntax is the set of constructs that a dialect has.
type syntax uint64

func (s syntax) has(feature syntax) bool { return s&feature != 0 }

const (
	// native is PostgreSQL's own grammar, whose precedence and refusals are those of pg_query.
	native syntax = 1 << iota

	slashComments     // "//"
	hashComments      // "#"
	nestedComments    // /* /* */ */
	continuedComments // a backslash carries a comment on to the next line
	wideSpaces        // U+00A0 and its kin are spaces
	backticks         // `name`, "text" and r'raw'
	backslashes       // 'it\'s'
	escapeStrings     // E'it\'s'
	tripleQuotes      // '''text''', and a doubled quote is no escape
	dollarQuotes      // $$text$$
	digitGroups       // 1_000
	digitNames        // 1st, and 1L
	dollarPositions   // $1 is a column
	hashPositions     // #1 is a column
	keepsCase         // an unquoted name keeps its case
	asciiCase         // only ASCII letters match in any case
	softKeywords      // any keyword can be a name
	identifierCalls   // IDENTIFIER('name')

	freeOperators       // any run of symbols is an operator; int[]; a typed literal is a cast
	doubleEquals        // ==
	sparkOperators      // <=>, DIV, !, ?::
	variantPaths        // v:a.b, and {'a': 1} as an object
	jsonPaths           // v:a.b on JSON text
	bracketLists        // [1, 2]
	structLiterals      // {'a': 1} as a struct
	namedTuples         // (a, b) is a struct with the fields a and b
	angleTypes          // ARRAY<INT>
	typedConstructors   // ARRAY<INT64>[1]
	intervalExpressions // INTERVAL a + b DAY
	lambdas             // x -> e
	typedLambdas        // x INT -> e
	chainedCalls        // (x).lower()
	methodCalls         // x.lower()
	columnsBeforeCalls  // CURRENT_DATE is a column, if there is one
	emptyCount          // count() is count(*)
	convertCasts        // CONVERT(type, e)

	trailingCommas // SELECT a, FROM t
	strictCommas   // no version takes a comma before FROM
	selectTop      // SELECT TOP 1
	prefixAliases  // SELECT total: a + b
	starModifiers  // * EXCEPT (a)
	columnsCalls   // COLUMNS(..)
	fromFirst      // FROM t SELECT a
	pipes          // FROM t |> WHERE a
	groupByAuto    // GROUP BY AUTO
	qualify        // QUALIFY
	connectBy      // CONNECT BY
	minus          // MINUS for EXCEPT
	setQuantifiers // UNION needs ALL or DISTINCT
	hiveClauses    // SORT BY, CLUSTER BY and DISTRIBUTE BY; PIVOT takes the joins before it

	tablePaths      // `project.dataset.table`, my-project.dataset.table, SAFE.f()
	fileTables      // FROM 'file.csv'
	commaJoins      // a comma in FROM binds like CROSS JOIN
	bareJoins       // JOIN needs no ON
	matchConditions // ASOF JOIN takes MATCH_CONDITION and keeps every row on its left
	shortSamples    // SAMPLE
	timeTravel      // AT (..), FOR SYSTEM_TIME AS OF
	pivots          // t PIVOT (..)
	pivotStatements // PIVOT t ON ..
)
