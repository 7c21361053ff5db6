package parser

import (
	"fmt"
	"strings"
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
	// AliasInWhere and AliasInHaving are whether those clauses can. QUALIFY, GROUP BY and ORDER BY always can.
	AliasInWhere, AliasInHaving bool
	// GroupPrefersAlias and HavingPrefersAlias are whether an alias wins over an input column of the same name, in
	// GROUP BY and in HAVING or QUALIFY. Unsure counts both.
	GroupPrefersAlias, HavingPrefersAlias Verdict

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
	// SetsInSelect is whether a function in the select list can return many rows.
	SetsInSelect bool
	// UsingKeepsPlace is whether * leaves the columns of USING where the left side has them, rather than first.
	UsingKeepsPlace bool
	// KeysGroup is whether grouping by a table's primary key lets its other columns be selected.
	KeysGroup bool

	// RenamesDuplicates is whether repeated output names are made unique (id, id_1) rather than refused.
	RenamesDuplicates bool
	// FailsOnUnusedCTE is whether a bad name in a CTE that nothing reads fails the query.
	FailsOnUnusedCTE Verdict
	// NamesCalls is whether an item with no alias takes PostgreSQL's name: the function's, or the cast column's.
	NamesCalls bool
	// NullsSortHigh is whether NULLs come last in ascending order and first in descending.
	NullsSortHigh Verdict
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
)

// Lookup returns the dialect with the given name.
func Lookup(name string) (*Dialect, error) {
	if name == "postgres" {
		return &Dialect{Name: name, WholeRow: true, SetsInSelect: true, KeysGroup: true, NamesCalls: true,
			GroupPrefersAlias: No, HavingPrefersAlias: No, FailsOnUnusedCTE: Yes, NullsSortHigh: Yes}, nil
	}
	return nil, fmt.Errorf("unknown dialect %q", name)
}

// Key returns the form in which two of the tree's names are equal if they name the same thing.
func (d *Dialect) Key(name string) string {
	if d.IgnoresCase {
		return strings.ToLower(name)
	}
	return name
}

// Ident returns the tree's name for an identifier written outside SQL. A name as the warehouse stores it is quoted.
func (d *Dialect) Ident(text string, quoted bool) string { return text }

// Stored returns one of the tree's names as the warehouse stores it.
func (d *Dialect) Stored(name string) string { return name }

// Func says what a built-in function does. The name is lower-case and has no schema.
func (d *Dialect) Func(name string) FuncKind { return UnknownFunc }

// FuncColumns lists the columns that a function in FROM always gives (flatten, json_each), or nil.
func (d *Dialect) FuncColumns(name string) []string { return nil }

// PseudoColumn reports whether a name can be read from a table that does not list it (ctid, rowid, _partitiontime).
func (d *Dialect) PseudoColumn(key string) bool { return false }

// Type returns one spelling for all the aliases of a type, given a typeName node: int4 for int and integer.
func (d *Dialect) Type(typeName *Node) string { return "" }

// TypeText is Type for a type written outside SQL, as in a contract.
func (d *Dialect) TypeText(text string) string { return text }
