// Package dbtlib holds the parts of dbt's Jinja context that need no project: relations, columns, Python's modules,
// the small functions, and the macros of the `dbt` namespace.
//
// What dbt has and this package does not compute gives a jinja.Unknown, so it matters only where its result does.
package dbtlib

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Policy holds one choice for each part of a relation's name.
type Policy struct{ Database, Schema, Identifier bool }

// Adapter is what dbt knows about a warehouse without connecting to it.
type Adapter struct {
	Name string
	// Prefixes are those that adapter.dispatch tries, in order: redshift, postgres, default.
	Prefixes []string
	// Quoting is the default of the project's `quoting`.
	Quoting Policy
	// Now is the default of run_started_at and of Python's clock, both of which are symbols. It starts as a fixed
	// instant, so that the same input gives the same output. Set it before any render.
	Now time.Time

	// class starts the names of the adapter's Python classes, and quote surrounds an identifier.
	class, quote string
	types        typeSystem

	macrosOnce sync.Once
	macros     map[string]*jinja.Macro
}

// NewAdapter returns the adapter of a dialect. Renders can share it.
func NewAdapter(name string) (*Adapter, error) {
	a := &Adapter{
		Name:     name,
		Prefixes: []string{name, "default"},
		Quoting:  Policy{true, true, true},
		Now:      time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC),
		quote:    `"`,
		types:    typesOf(name),
	}
	switch name {
	case "postgres":
		a.class = "Postgres"
	case "redshift":
		a.class, a.Prefixes = "Redshift", []string{name, "postgres", "default"}
	case "duckdb":
		a.class = "DuckDB"
	case "snowflake":
		a.class, a.Quoting = "Snowflake", Policy{}
	case "bigquery":
		a.class, a.quote = "BigQuery", "`"
	case "databricks":
		a.class, a.quote, a.Prefixes = "Databricks", "`", []string{name, "spark", "default"}
	case "trino":
		a.class = "Trino"
	default:
		return nil, fmt.Errorf("no adapter is named %q", name)
	}
	return a, nil
}

// Quote quotes an identifier as dbt does, which is without escaping it.
func (a *Adapter) Quote(identifier string) string { return a.quote + identifier + a.quote }

func (a *Adapter) quoted(s *jinja.State, identifier jinja.Value) jinja.Value {
	return s.Concat(jinja.String(a.quote), identifier, jinja.String(a.quote))
}

// Attr returns those attributes of `adapter` that need no project or connection (quote, type, Relation...), or nil.
func (a *Adapter) Attr(name string) jinja.Value {
	switch name {
	case "quote":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value { return a.quoted(s, s.Need(args, 0, "identifier")) })
	case "quote_seed_column":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			column, choice := s.Need(args, 0, "column"), args.Get(1, "quote_config")
			if s.Truth(choice) || isNone(choice) && a.Quoting.Identifier {
				return a.quoted(s, column)
			}
			return column
		})
	case "type":
		return constant(name, jinja.String(a.Name))
	case "Relation":
		return relationClass{a}
	case "Column":
		return columnClass{a}
	case "behavior":
		// Every behaviour flag of an adapter is off unless the project turns it on.
		return &object{name: "Behavior", attr: func(string) jinja.Value { return behaviorFlag{} }}
	}
	return nil
}

type behaviorFlag struct{}

func (behaviorFlag) TypeName() string { return "BehaviorFlagRendered" }

// Truth implements jinja.Tester.
func (behaviorFlag) Truth() bool { return false }

// Attr implements jinja.Object.
func (behaviorFlag) Attr(*jinja.State, string) (jinja.Value, error) { return jinja.Bool(false), nil }

// hasWord reports whether word is one of some words between spaces.
func hasWord(words, word string) bool {
	for candidate := range strings.FieldsSeq(words) {
		if candidate == word {
			return true
		}
	}
	return false
}
