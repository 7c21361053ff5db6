// Package dbtlib holds the parts of dbt's Jinja context that need no project: relations, columns, Python's modules,
// the small functions, and the macros of the `dbt` namespace.
package dbtlib

import "github.com/sqlimpact/sqlimpact/internal/jinja"

// This file holds the signatures of what is about to land.

// Policy holds one choice for each part of a relation's name.
type Policy struct{ Database, Schema, Identifier bool }

// Adapter is what dbt knows about a warehouse without connecting to it.
type Adapter struct {
	Name string
	// Prefixes are those that adapter.dispatch tries, in order: redshift, postgres, default.
	Prefixes []string
	// Quoting is the default of the project's `quoting`.
	Quoting Policy
}

// NewAdapter returns the adapter of a dialect. Renders can share it.
func NewAdapter(name string) (*Adapter, error) { return &Adapter{Name: name}, nil }

// Global returns api, exceptions, modules, tojson, log, run_started_at and the like, or nil.
func (a *Adapter) Global(name string) jinja.Value { return nil }

// Attr returns those attributes of `adapter` that need no project or connection (quote, type, Relation...), or nil.
func (a *Adapter) Attr(name string) jinja.Value { return nil }

// Macro returns a macro of the `dbt` namespace (dateadd, postgres__dateadd, test_unique), or nil.
func (a *Adapter) Macro(name string) *jinja.Macro { return nil }

// Quote quotes an identifier.
func (a *Adapter) Quote(identifier string) string { return identifier }

// Relation is dbt's Relation. It must not change once a template has it.
type Relation struct {
	// Each part is a jinja.String, a *jinja.Symbol or jinja.None.
	Database, Schema, Identifier jinja.Value
	// Type is table, view, cte or the like, or empty.
	Type             string
	Quoting, Include Policy
	// Node is the host's: the ID of the node that this names. A copy keeps it unless a part changes.
	Node string
}

// NewRelation returns a relation with the adapter's policies.
func (a *Adapter) NewRelation(database, schema, identifier jinja.Value) *Relation { return nil }

// TypeName implements jinja.Value.
func (*Relation) TypeName() string { return "Relation" }

// String is the name as SQL, in the default run.
func (*Relation) String() string { return "" }

// Column is dbt's Column.
type Column struct {
	Name, Type string
	// OnType, if set, hears each read of the type. Inspected is false for data_type and dtype, and true for
	// is_string() and the like. If it returns a value, the template gets that instead.
	OnType func(s *jinja.State, inspected bool) jinja.Value
}

// NewColumn returns a column.
func (a *Adapter) NewColumn(name, dataType string) *Column { return nil }

// TypeName implements jinja.Value.
func (*Column) TypeName() string { return "Column" }

// NewTable returns a query's result, as the agate table that run_query gives.
func NewTable(columns []string, rows [][]jinja.Value) jinja.Value { return nil }
