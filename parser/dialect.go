package parser

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Dialect holds what differs between warehouses. Differences are settings here, never tests on Name.
type Dialect struct {
	Name string

	// IgnoresCase is whether names match in any case, even when quoted.
	IgnoresCase bool
	// SwapsCase is whether the warehouse folds unquoted names to upper case. The tree then swaps names that are all
	// in one case, so that ID, id and "ID" read id, and "id" reads ID.
	SwapsCase bool

	// AliasInSelect is whether an item of the select list can read an earlier one by its alias.
	AliasInSelect bool
	// AliasInFrom, AliasInWhere and AliasInHaving are whether those clauses can. QUALIFY goes with HAVING.
	AliasInFrom, AliasInWhere, AliasInHaving bool
	// NoAliasInGroup and NoAliasInOrder are whether GROUP BY cannot, and whether an expression in ORDER BY cannot.
	NoAliasInGroup, NoAliasInOrder bool
	// GroupPrefersAlias is whether, in GROUP BY, an alias wins over an input column of the same name. Unless that is
	// No, the name counts as both, as it does in HAVING, QUALIFY and ORDER BY.
	GroupPrefersAlias Verdict

	// StructFields is whether a.b can be the field b of the column a.
	StructFields bool
	// WholeRow is whether a table's alias can stand as a value.
	WholeRow bool
	// UnnestOpens is whether the fields of the structs that a function in FROM yields are columns.
	UnnestOpens bool
	// PathsInFrom is whether FROM t, t.items unnests a column.
	PathsInFrom bool
	// ImplicitLateral is whether a subquery in FROM can read the tables before it without LATERAL.
	ImplicitLateral bool
	// ImplicitRecursion is whether a CTE can read itself without RECURSIVE.
	ImplicitRecursion bool
	// RepeatsCTEs is whether one WITH clause may define a name twice.
	RepeatsCTEs bool
	// SubqueryAsRow is whether a subquery of several columns may stand for a struct.
	SubqueryAsRow bool
	// PlusJoins is whether + also joins texts or lists, so that the order of its operands counts.
	PlusJoins bool
	// SetsInSelect is whether a function in the select list can return many rows.
	SetsInSelect bool
	// UsingKeepsPlace is whether * leaves the columns of USING where the left side has them, rather than first.
	UsingKeepsPlace bool
	// UsingTakesColumns is whether the columns of USING leave their tables, so that t.* lacks them.
	UsingTakesColumns bool
	// PivotKeepsQuotes is whether the column that PIVOT makes of a text has the quotes in its name.
	PivotKeepsQuotes bool
	// KeysGroup is whether grouping by a table's primary key lets its other columns be selected.
	KeysGroup bool

	// RenamesDuplicates is whether repeated output names are made unique (id, id_1) rather than refused.
	RenamesDuplicates bool
	// FailsOnUnusedCTE is whether a bad name in a CTE that nothing reads fails the query.
	FailsOnUnusedCTE Verdict
	// KeepsSourceCase is whether SELECT ID FROM t spells its output as t spells the column.
	KeepsSourceCase bool
	// NamesCalls is whether an item with no alias takes PostgreSQL's name: the function's, or the cast column's.
	NamesCalls bool
	// NullsSortHigh is whether NULLs come last in ascending order and first in descending. No leaves open where they go.
	NullsSortHigh Verdict

	syntax syntax
	// nameBytes is the length at which the warehouse cuts a name, or zero.
	nameBytes int
	// valuesPrefix and valuesBase name the first column of VALUES.
	valuesPrefix string
	valuesBase   int
	words        func() *vocabulary
}

// Verdict is a fact about a warehouse that may not be known.
type Verdict uint8

// The verdicts.
const (
	Unsure Verdict = iota
	Yes
	No
)

// FuncKind is what a function does to rows.
type FuncKind uint8

// The kinds of function. Window-only functions are Scalar: their OVER clause tells.
const (
	UnknownFunc FuncKind = iota
	Scalar
	Aggregate
	SetReturning
	// Volatile functions give another value on each call.
	Volatile
	// Clock functions give the run's time or identity.
	Clock
	// ScalarOrAggregate functions are either, by the types of their arguments (st_union). They return one row.
	ScalarOrAggregate
)

// Key returns the form in which two of the tree's names are equal if they name the same thing.
func (d *Dialect) Key(name string) string {
	switch name = d.cut(name); {
	case !d.IgnoresCase:
		return name
	case d.syntax.has(asciiCase):
		return lowerASCII(name)
	}
	return strings.ToLower(name)
}

func (d *Dialect) cut(name string) string {
	if d.nameBytes == 0 || len(name) <= d.nameBytes {
		return name
	}
	end := d.nameBytes
	for end > 0 && !utf8.RuneStart(name[end]) {
		end--
	}
	return name[:end]
}

// Ident returns the tree's name for an identifier written outside SQL. A name as the warehouse stores it is quoted.
func (d *Dialect) Ident(text string, quoted bool) string {
	switch {
	case quoted && d.SwapsCase:
		return swapCase(text)
	case quoted || d.syntax.has(keepsCase):
		return text
	}
	return lowerASCII(text)
}

// Stored returns one of the tree's names as the warehouse stores it.
func (d *Dialect) Stored(name string) string {
	switch {
	case d.SwapsCase:
		return swapCase(name)
	case d.syntax.has(keepsCase):
		return name
	}
	return d.Key(name)
}

func swapCase(name string) string {
	lower := lowerASCII(name)
	if lower == name {
		return upperASCII(name)
	}
	if upperASCII(name) == name {
		return lower
	}
	return name
}

// Func says what a built-in function does. The name is lower-case and has no schema.
func (d *Dialect) Func(name string) FuncKind {
	if strings.HasPrefix(name, Marker) {
		return Scalar
	}
	return d.words().functions[name]
}

// FuncColumns lists the columns that a function in FROM always gives (flatten, json_each), or nil.
func (d *Dialect) FuncColumns(name string) []string { return d.words().columns[name] }

// PseudoColumn reports whether a name can be read from a table that does not list it (ctid, rowid, _partitiontime).
func (d *Dialect) PseudoColumn(key string) bool { return d.words().keywords[key]&pseudoColumn != 0 }

// ValuesColumn returns the name of a column of VALUES that has no alias, counting from zero: column1, col0.
func (d *Dialect) ValuesColumn(i int) string { return d.valuesPrefix + strconv.Itoa(d.valuesBase+i) }
