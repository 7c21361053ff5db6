// Package warehouse runs SQL on a database, and writes only to scratch space that it clears again.
//
// An Engine carries statements to one kind of database. A Warehouse wraps it with all that is the same everywhere: the
// guard on each query, the time limit, the pinned clock, and the naming and clearing of scratch. SQL spells what the
// dialects spell differently. The engines are subpackages, and package connect picks one, so importing this package
// links no driver.
package warehouse

import (
	"context"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Engine carries SQL to one kind of database. It is safe for concurrent use, and stops a statement when its context ends.
// It marks with Unavailable each error that is not the database's verdict on the SQL.
type Engine interface {
	// Database names the database that unqualified relations are in, and ScratchDatabase the one that holds scratch.
	Database() string
	ScratchDatabase() string
	// Exec runs one statement that changes scratch.
	Exec(ctx context.Context, statement string) error
	// Query runs one query, read-only where the database has such a mode.
	Query(ctx context.Context, query string) (*Rows, error)
	// Columns lists the columns of a relation, given as SQL. It returns none if there is no such relation.
	Columns(ctx context.Context, relation string) ([]Column, error)
	// Schemas lists the schemas of the database that holds scratch.
	Schemas(ctx context.Context) ([]string, error)
	// Tables lists the tables in one of those schemas.
	Tables(ctx context.Context, schema string) ([]string, error)
	Close() error
}

// Copier is an Engine with a quicker way to load rows than INSERT.
type Copier interface {
	// Copy appends one or more rows, each with a cell for every column, to a table in scratch that is given as SQL.
	Copy(ctx context.Context, table string, rows [][]manifest.Cell) error
}

// FileReader is an Engine that can read a source from files.
type FileReader interface {
	// Files returns what follows FROM to read a source, or "" if no file holds it.
	Files(source *manifest.Node) (string, error)
}

// Registrar is an Engine whose database knows which runs are alive, on any machine.
type Registrar interface {
	// Register marks a run as alive until the engine closes or its connection is lost.
	Register(ctx context.Context, run string) error
	// Alive reports whether a run is registered.
	Alive(ctx context.Context, run string) (bool, error)
}

// Column is a column of a relation or of a query's result.
type Column struct {
	// Name is spelled as the database stores it.
	Name string
	// Type is the database's name for the type, which can be printed in a cast. A query's result may lack it.
	Type string
}

// Rows is the result of a query. Cells read the same on every engine: true, 12.50, 2024-01-03, 2024-01-03 04:05:06.7.
// Floats, zoned times and nested values are spelled as the engine likes.
type Rows struct {
	Columns []Column
	Cells   [][]manifest.Cell
}
