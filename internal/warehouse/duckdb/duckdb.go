// Package duckdb is the embedded engine. Scratch is in memory, the user's databases are attached read-only, and SQL can
// reach no network, no extension and only the files that hold data.
package duckdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// scratchDatabase is DuckDB's name for the database in memory.
const scratchDatabase = "memory"

// Engine is a DuckDB in this process.
type Engine struct {
	db       *sql.DB
	sql      *warehouse.SQL
	database string
	files    dataFiles
	// located holds the files of each string in an external location.
	located map[string][]string
	// standsIn is whether the SQL was written for PostgreSQL.
	standsIn bool
	// attached is whether the default database exists yet.
	attached bool
}

// Open starts a database and locks it down.
func Open(ctx context.Context, spellings *warehouse.SQL, config Config) (*Engine, error) {
	files, err := listData(config.DataDir)
	if err != nil {
		return nil, err
	}
	// DuckDB keeps these names for itself, though a PostgreSQL database may have one.
	if slices.Contains([]string{scratchDatabase, "main", "system", "temp"}, strings.ToLower(config.Database)) {
		if config.Path != "" && config.Path != ":memory:" {
			return nil, fmt.Errorf("the embedded engine cannot open a database named %s; rename its file", config.Database)
		}
		config.Database = scratchDatabase
	}
	e := &Engine{sql: spellings, database: config.Database, files: files, located: locateExternals(config), standsIn: config.LikePostgres}
	connector, err := duckdb.NewConnector(startOptions, e.startConnection)
	if err != nil {
		return nil, warehouse.Unavailable(err)
	}
	e.db = sql.OpenDB(connector)
	// No connection is kept: a new one costs little, and nothing that a query set on it reaches the next.
	e.db.SetMaxIdleConns(0)
	if err := e.setUp(ctx, config); err != nil {
		return nil, warehouse.Unavailable(errors.Join(err, e.Close()))
	}
	return e, nil
}

func (e *Engine) startConnection(connection driver.ExecerContext) error {
	if !e.attached {
		return nil
	}
	_, err := connection.ExecContext(context.Background(), "use "+e.sql.Name(e.database)+".main", nil)
	return err
}

// Database implements warehouse.Engine.
func (e *Engine) Database() string { return e.database }

// ScratchDatabase implements warehouse.Engine.
func (e *Engine) ScratchDatabase() string { return scratchDatabase }

// Exec implements warehouse.Engine.
func (e *Engine) Exec(ctx context.Context, statement string) error {
	_, err := e.db.ExecContext(ctx, statement)
	return e.verdict(err)
}

// Query implements warehouse.Engine. DuckDB spells the cells, since the driver's values lose scales and formats.
func (e *Engine) Query(ctx context.Context, query string) (*warehouse.Rows, error) {
	query = "(" + query + "\n)"
	described, err := warehouse.ReadRows(ctx, e.db, "describe "+query)
	if err != nil {
		return nil, e.verdict(err)
	}
	rows, err := warehouse.ReadRows(ctx, e.db, "select cast(columns(*) as varchar) from "+query)
	if err != nil {
		return nil, e.verdict(err)
	}
	rows.Columns = described.AsColumns()
	return rows, nil
}

// Columns implements warehouse.Engine.
func (e *Engine) Columns(ctx context.Context, relation string) ([]warehouse.Column, error) {
	described, err := warehouse.ReadRows(ctx, e.db, "describe select * from "+relation)
	if err == nil {
		return described.AsColumns(), nil
	}
	for _, missing := range []string{"Catalog Error: Table with name", "Binder Error: Catalog"} {
		if strings.HasPrefix(err.Error(), missing) {
			return nil, nil
		}
	}
	return nil, e.verdict(err)
}

// Schemas implements warehouse.Engine.
func (e *Engine) Schemas(ctx context.Context) ([]string, error) {
	rows, err := e.Query(ctx,
		"select schema_name from duckdb_schemas() where database_name = "+e.sql.String(scratchDatabase))
	return rows.AsNames(), err
}

// Tables implements warehouse.Engine.
func (e *Engine) Tables(ctx context.Context, schema string) ([]string, error) {
	rows, err := e.Query(ctx, "select table_name from information_schema.tables"+
		" where table_catalog = "+e.sql.String(scratchDatabase)+" and table_schema = "+e.sql.String(schema))
	return rows.AsNames(), err
}

// Copy implements warehouse.Copier.
func (e *Engine) Copy(ctx context.Context, table string, rows [][]manifest.Cell) error {
	text, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err != nil {
		return err
	}
	connection, err := e.db.Conn(ctx)
	if err != nil {
		return e.verdict(err)
	}
	err = connection.Raw(func(raw any) error {
		types := slices.Repeat([]duckdb.TypeInfo{text}, len(rows[0]))
		appender, err := duckdb.NewQueryAppender(raw.(driver.Conn), "insert into "+table+" from appended_data", "", types, nil)
		if err != nil {
			return err
		}
		return errors.Join(appendRows(appender, rows), appender.CloseWithCancel(ctx))
	})
	// The appender wraps the database's message in advice to programmers.
	if failure, ok := errors.AsType[*duckdb.Error](err); ok {
		err = failure
	}
	return errors.Join(e.verdict(err), connection.Close())
}

func appendRows(appender *duckdb.Appender, rows [][]manifest.Cell) error {
	values := make([]driver.Value, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			values[i] = cell.Text
			if cell.Null {
				values[i] = nil
			}
		}
		if err := appender.AppendRow(values...); err != nil {
			return err
		}
	}
	return nil
}

// Close implements warehouse.Engine.
func (e *Engine) Close() error { return e.db.Close() }

// verdict cuts the excerpt from an error, since it shows our statement around the user's query. What is the fault of
// this machine or of the lock-down says nothing about the SQL.
func (e *Engine) verdict(err error) error {
	failure, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	message, _, _ := strings.Cut(failure.Msg, "\n\nLINE ")
	switch failure.Type {
	case duckdb.ErrorTypePermission:
		return warehouse.Unavailable(errors.New(message + "; the embedded engine reads only the project's folders and --data"))
	case duckdb.ErrorTypeOutOfMemory, duckdb.ErrorTypeFatal, duckdb.ErrorTypeInternal, duckdb.ErrorTypeMissingExtension:
		return warehouse.Unavailable(errors.New(message))
	}
	if strings.Contains(message, "exists in the ") && strings.Contains(message, " extension") {
		message, _, _ = strings.Cut(message, "\n")
		return warehouse.Unavailable(errors.New(message + " The embedded engine loads none; --engine dbt does."))
	}
	if e.standsIn && lacks(failure) {
		return warehouse.Unsupported("DuckDB, which stands in for PostgreSQL, cannot run it: " + message)
	}
	return errors.New(message)
}

// lacks reports whether an error is for want of some syntax, function or type, which another database may have.
func lacks(failure *duckdb.Error) bool {
	switch failure.Type {
	case duckdb.ErrorTypeParser, duckdb.ErrorTypeNotImplemented:
		return true
	case duckdb.ErrorTypeCatalog:
		return !strings.Contains(failure.Msg, "Table with name")
	}
	return strings.Contains(failure.Msg, "No function matches")
}
