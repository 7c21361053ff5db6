package warehouse

import (
	"context"
	"errors"
	"time"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Warehouse is one run's use of a database. It is safe for concurrent use.
type Warehouse struct {
	// SQL spells for the database that runs the queries, which for a postgres project may be DuckDB.
	SQL *SQL
	// Engine is duckdb, postgres, trino or dbt.
	Engine string
	// Threads is how many calls run at once. Further ones wait.
	Threads int
	// Now is what the clock reads in every query.
	Now time.Time
}

// Place reserves a place in scratch for a table or view. Each call gives a new one, which keeps the name if it can.
func (w *Warehouse) Place(name string) manifest.Relation { return manifest.Relation{} }

// CreateTable stores the rows of a query at a place.
func (w *Warehouse) CreateTable(ctx context.Context, place manifest.Relation, query string) error {
	return errors.ErrUnsupported
}

// CreateView stores a query at a place.
func (w *Warehouse) CreateView(ctx context.Context, place manifest.Relation, query string) error {
	return errors.ErrUnsupported
}

// Load stores a seed at a place, with the types that the dialect's adapter gives it.
func (w *Warehouse) Load(ctx context.Context, place manifest.Relation, seed *manifest.SeedTable) error {
	return errors.ErrUnsupported
}

// Insert appends the rows of a query to the named columns of a table in scratch, with the database's own casts.
func (w *Warehouse) Insert(ctx context.Context, place manifest.Relation, columns []string, query string) error {
	return errors.ErrUnsupported
}

// Source stores a source that files hold, once, and returns its place. It returns false for any other source.
func (w *Warehouse) Source(ctx context.Context, source *manifest.Node) (manifest.Relation, bool, error) {
	return manifest.Relation{}, false, errors.ErrUnsupported
}

// Query runs a query that only reads.
func (w *Warehouse) Query(ctx context.Context, query string) (*Rows, error) {
	return nil, errors.ErrUnsupported
}

// Columns lists the columns of a relation, given as SQL. It returns none if there is no such relation.
func (w *Warehouse) Columns(ctx context.Context, relation string) ([]Column, error) {
	return nil, errors.ErrUnsupported
}

// ForTemplates answers what a template asks at compile time.
func (w *Warehouse) ForTemplates(ctx context.Context) manifest.Warehouse { return nil }

// Close clears scratch and disconnects. It works after the run's context has ended.
func (w *Warehouse) Close() error { return errors.ErrUnsupported }
