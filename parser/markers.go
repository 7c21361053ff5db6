package parser

// Lowering writes what PostgreSQL's grammar lacks as calls to these functions. Their names, and every other name
// that starts with Marker, are scalar calls unless described here. In the forms below, `name` is a one-part ColumnRef
// that declares or picks a name and is not a value.
const (
	// Marker starts every name that lowering makes up. A user's name never reaches the tree with this prefix.
	Marker = "__si_"

	// Qualify is a window's name: QUALIFY e is WINDOW Qualify AS (PARTITION BY e).
	Qualify = Marker + "qualify"
	// Step as the start of a window's name is any other clause that decides rows or their order (CLUSTER BY,
	// DISTRIBUTE BY, USING SAMPLE, SELECT AS VALUE): WINDOW Step1 AS (PARTITION BY 'cluster by', e...).
	// In FROM it does the same to the table on its left (sample, time travel): t CROSS JOIN Step('sample', e...).
	Step = Marker + "step"
	// ByName is a boolean field of a set operation's node, for UNION [ALL] BY NAME.
	ByName = "byName"
	// AsStruct is a boolean field of a SelectStmt, for SELECT AS STRUCT.
	AsStruct = "asStruct"
	// All is the only item of GROUP BY ALL and of ORDER BY ALL: All().
	All = Marker + "all"

	// Star is a star with modifiers, or a star inside an expression: Star(t.*, modifier...). A bare star is Every.*.
	Star  = Marker + "star"
	Every = Marker + "every"
	// Except is a modifier of Star: Except(column...). A column may be qualified, or name a struct's field.
	Except = Marker + "except"
	// Replace is a modifier of Star, one for each column: Replace(e, name).
	Replace = Marker + "replace"
	// Rename is a modifier of Star, one for each column: Rename(name, name).
	Rename = Marker + "rename"
	// Like is a modifier of Star that picks columns by pattern: Like('ilike', 'pattern').
	Like = Marker + "like"
	// Columns repeats the expression around it for each column: Columns('regex' | Star(..) | Lambda(..) | ARRAY[..]).
	Columns = Marker + "columns"
	// Unpack spreads columns as arguments: Unpack(Columns(..)).
	Unpack = Marker + "unpack"

	// Lambda binds names in its last argument: Lambda(name..., e). List comprehensions are calls that hold Lambdas.
	Lambda = Marker + "lambda"
	// As gives a value a name: As(e, name). In PIVOT and UNPIVOT the name may be a constant.
	As = Marker + "as"
	// Struct builds a struct whose fields take the names of its arguments: Struct(As(e, name) | e | Star(..), ...).
	Struct = Marker + "struct"

	// Join is the ON condition of a join that PostgreSQL lacks: Join('kind', condition...). The kinds are "inner"
	// and "left" (no condition was written), "semi", "anti", "right semi", "right anti", "asof", "asof left" and
	// "positional". A condition may be Using(name...).
	Join  = Marker + "join"
	Using = Marker + "using"

	// Pivot reshapes the table on its left: t CROSS JOIN Pivot(List(aggregate...), List(e...), List(value...),
	// List(group...), extra...) alias. Aggregates and values may be As(..); values are empty when the data
	// decides them; groups are empty when every other column is one.
	Pivot = Marker + "pivot"
	// Unpivot does too: t CROSS JOIN Unpivot(List(value name...), name, List(entry...), extra...) alias. An entry is
	// a column, List(column...), a Star or Columns, or As(one of those, label).
	Unpivot = Marker + "unpivot"
	// List groups the arguments of another marker.
	List = Marker + "list"

	// Offset is UNNEST(e) a WITH OFFSET o: Offset(e) AS a(a, o).
	Offset = Marker + "offset"
	// Try is TRY_CAST and SAFE_CAST: Try(CAST(..)).
	Try = Marker + "try"
	// Rows is a function in FROM whose columns are not known: MATCH_RECOGNIZE, JSON_TABLE or CONNECT BY.
	Rows = Marker + "rows"
	// Maybe holds a name that is a column if one is in scope, and otherwise nothing: Maybe(column).
	Maybe = Marker + "maybe"
)

// These markers are plain scalar calls, or never reach the tree.
const (
	// word is a keyword among a call's arguments: word('ignore nulls').
	word = Marker + "word"
	// operator is an operator or constructor that PostgreSQL lacks: operator('rlike', e...).
	operator = Marker + "operator"
	// literal is a constant that is compared as written: literal('0xff').
	literal = Marker + "literal"
	// unbracketed is an operand whose grouping depends on the warehouse's precedence.
	unbracketed = Marker + "unbracketed"
	// inlineTable is the alias of a table that has none.
	inlineTable = Marker + "table"

	longName = Marker + "long"
	flagName = Marker + "flag_"
)
