package manifest

import "github.com/sqlimpact/sqlimpact/internal/jinja"

// Rendering is every SQL text that a node's template can give.
type Rendering struct {
	// Variants holds one entry a path through the branches that depend on the run. The first is the default run's,
	// as `dbt compile` gives it on an empty warehouse. Variants are the leaves of one binary decision tree: two
	// variants have the same Conditions up to one question that they answer differently.
	Variants []*Variant
	// Opaque says why the variants may not be exact: a compile-time query, a missing package, too many branches.
	// It is nil when they are exact.
	Opaque *Note
	// AskedColumns is whether the ColumnLookup was called. If not, the node's Digest settles the Rendering.
	AskedColumns bool
}

// Variant is one rendering of a template.
type Variant struct {
	// Conditions are the run-dependent branches taken, in the order met.
	Conditions []Condition
	// SQL leaves ephemeral parents as bare relation names, listed in Tables.
	SQL string
	// Tables are the relations of the nodes that the template was handed: refs, sources and `this`.
	Tables []Table
	// Symbols are the stretches of SQL, outside Tables, that hold the default of a value that belongs to the run.
	Symbols []Symbol
	// Stars says what some of the Symbols stand for, by their names.
	Stars map[string]Star
	// Config is the node's config on this path.
	Config *Config
	// Disabled is whether the node is disabled on this path.
	Disabled bool
	// Failure is set when dbt would certainly fail to compile this path: a ref to a missing or disabled node,
	// broken Jinja, raise_compiler_error. SQL may then be empty.
	Failure *Note
	// Approximate says why SQL serves analysis but is not dbt's text, such as a stand-in for a column's type.
	Approximate *Note

	// line serves for SQL that has no output, as its template is not in the node's file.
	output *jinja.Output
	line   int
}

// Line gives the line of the node's File that wrote the byte at an offset of SQL. For a macro's output it is the call's.
func (v *Variant) Line(offset int) int {
	if v.output == nil {
		return v.line
	}
	return v.output.Line(offset)
}

// Condition is one answer to a question that only a run can settle.
type Condition struct {
	// Question is spelled the same wherever it is asked, and holds the symbol's default: var("strict", True).
	Question string
	Answer   bool
}

// Table ties a relation in rendered SQL to its node.
type Table struct {
	Relation Relation
	Node     string // an ID
}

// Symbol is a stretch of rendered SQL whose text belongs to the run.
type Symbol struct {
	// Start and End are -1 for a value that has no one place in the SQL, and may bear on all of it.
	Start, End int
	// Name holds the default too: var("days", 3), env_var("REGION"), run_started_at.
	Name string
}

// Star is a `*` or `t.*` that stands for a list of a parent's columns, which are not all known.
type Star struct {
	Node string // an ID
	// Except are the names that the list leaves out, in any case.
	Except []string
}

// Column is a column as the warehouse's adapter lists it.
type Column struct {
	// Name is spelled as the warehouse stores it.
	Name string
	// Type can be printed in a cast. Unless TypeKnown it is only a stand-in, and a template that inspects it is opaque.
	Type      string
	TypeKnown bool
}

// ColumnLookup lists the columns of the node with the given ID, or reports that they are not all known.
type ColumnLookup func(id string) (columns []Column, known bool)

// Run is one concrete run to compile for. The zero value is what `dbt compile` gives on an empty warehouse.
type Run struct {
	// Incremental is the answer of is_incremental().
	Incremental bool
	// Relation, if set, places the nodes that ref, source and `this` name; false leaves a node where dbt puts it.
	// An ephemeral parent that is left is inlined as a CTE.
	Relation func(*Node) (Relation, bool)
	// Warehouse, if set, answers what a template asks at compile time. Otherwise Columns answers what it can.
	Warehouse Warehouse
	Columns   ColumnLookup
	// Unit applies a unit test's overrides.
	Unit *UnitTest
	// Target, if set, replaces Options.Target, in templates and in the places of nodes.
	Target *Target
	// Environment, if set, answers env_var(). Otherwise a variable has its default, or a stand-in.
	Environment *Environment
}

// Warehouse answers a template's questions, read-only. Relations arrive as SQL text.
type Warehouse interface {
	// Columns returns no columns for a relation that does not exist.
	Columns(relation string) ([]Column, error)
	Query(sql string) (columns []Column, rows [][]Cell, err error)
}

// Cell is one value of a seed, a fixture or a query's result.
type Cell struct {
	Text string
	Null bool
}

// SeedTable is a seed's content, typed as dbt types it.
type SeedTable struct {
	Columns []SeedColumn
	// Rows holds each value in its type's plain form: 7 for 007, 1200 for $1,200, 2024-01-03 for 2024-1-3.
	Rows [][]Cell
	// BlankLine is the first blank line that became a row of NULLs, or 0.
	BlankLine int
}

// SeedColumn is a column of a seed.
type SeedColumn struct {
	Name   string
	Quoted bool
	// Type is the entry in column_types when Declared, else integer, number, date, datetime, boolean or text.
	Type     string
	Declared bool
}
