// Package postgres is the engine for PostgreSQL.
package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Engine is a pool of connections to one database.
type Engine struct {
	pool     *pgxpool.Pool
	sql      *warehouse.SQL
	database string

	// registration is the connection whose lock marks the run as alive. mu guards it.
	mu           sync.Mutex
	registration *pgx.Conn
}

// Open connects.
func Open(ctx context.Context, spellings *warehouse.SQL, config Config) (*Engine, error) {
	poolConfig, err := config.pool(spellings)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, warehouse.Unavailable(err)
	}
	e := &Engine{pool: pool, sql: spellings}
	rows, err := e.Query(ctx, "select pg_catalog.current_database()")
	if err != nil {
		pool.Close()
		return nil, warehouse.Unavailable(err)
	}
	e.database = rows.Cells[0][0].Text
	return e, nil
}

// Database implements warehouse.Engine.
func (e *Engine) Database() string { return e.database }

// ScratchDatabase implements warehouse.Engine.
func (e *Engine) ScratchDatabase() string { return e.database }

// use lends a connection of the pool to a call.
func (e *Engine) use(ctx context.Context, call func(*pgx.Conn) error) error {
	connection, err := e.pool.Acquire(ctx)
	if err != nil {
		return warehouse.Unavailable(err)
	}
	defer connection.Release()
	return e.verdict(ctx, call(connection.Conn()))
}

// Exec implements warehouse.Engine. Like Query it uses the extended protocol, in which the server refuses a second
// statement.
func (e *Engine) Exec(ctx context.Context, statement string) error {
	return e.use(ctx, func(connection *pgx.Conn) error {
		_, err := connection.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Close()
		return err
	})
}

// Query implements warehouse.Engine. Its transaction is read-only, and is rolled back.
func (e *Engine) Query(ctx context.Context, query string) (*warehouse.Rows, error) {
	rows := &warehouse.Rows{}
	err := e.use(ctx, func(connection *pgx.Conn) error {
		transaction, err := connection.BeginTx(ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly})
		if err != nil {
			return err
		}
		// If the rollback fails the pool drops the connection, which ends the transaction too.
		defer func() { _ = transaction.Rollback(ctx) }()
		result := connection.PgConn().ExecParams(ctx, query, nil, nil, nil, nil)
		fields := result.FieldDescriptions()
		for _, field := range fields {
			rows.Columns = append(rows.Columns, warehouse.Column{Name: field.Name, Type: typeName(connection, field)})
		}
		for result.NextRow() {
			row := make([]manifest.Cell, len(fields))
			for i, value := range result.Values() {
				row[i] = manifest.Cell{Text: string(value), Null: value == nil}
				if fields[i].DataTypeOID == pgtype.BoolOID && value != nil {
					row[i].Text = fmt.Sprint(row[i].Text == "t")
				}
			}
			rows.Cells = append(rows.Cells, row)
		}
		_, err = result.Close()
		return err
	})
	return rows, err
}

func typeName(connection *pgx.Conn, field pgconn.FieldDescription) string {
	known, ok := connection.TypeMap().TypeForOID(field.DataTypeOID)
	if !ok {
		return ""
	}
	if element, isArray := strings.CutPrefix(known.Name, "_"); isArray {
		return element + "[]"
	}
	return known.Name
}

// Columns implements warehouse.Engine. A domain is listed as the type under it, which says how its values compare.
func (e *Engine) Columns(ctx context.Context, relation string) ([]warehouse.Column, error) {
	rows, err := e.Query(ctx, `select attname, case typtype
			when 'd' then pg_catalog.format_type(typbasetype, typtypmod) else pg_catalog.format_type(atttypid, atttypmod) end
		from pg_catalog.pg_attribute join pg_catalog.pg_type on pg_type.oid = atttypid
		where attrelid = pg_catalog.to_regclass(`+e.sql.String(relation)+`) and attnum > 0 and not attisdropped
		order by attnum`)
	return rows.AsColumns(), err
}

// Schemas implements warehouse.Engine.
func (e *Engine) Schemas(ctx context.Context) ([]string, error) {
	rows, err := e.Query(ctx, "select nspname from pg_catalog.pg_namespace")
	return rows.AsNames(), err
}

// Tables implements warehouse.Engine.
func (e *Engine) Tables(ctx context.Context, schema string) ([]string, error) {
	rows, err := e.Query(ctx, `select relname
		from pg_catalog.pg_class join pg_catalog.pg_namespace on pg_namespace.oid = relnamespace
		where relkind = 'r' and nspname = `+e.sql.String(schema))
	return rows.AsNames(), err
}

// Copy implements warehouse.Copier.
func (e *Engine) Copy(ctx context.Context, table string, rows [][]manifest.Cell) error {
	var text bytes.Buffer
	escape := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	for _, row := range rows {
		for i, cell := range row {
			if i > 0 {
				text.WriteByte('\t')
			}
			if cell.Null {
				text.WriteString(`\N`)
			} else {
				text.WriteString(escape.Replace(cell.Text))
			}
		}
		text.WriteByte('\n')
	}
	return e.use(ctx, func(connection *pgx.Conn) error {
		_, err := connection.PgConn().CopyFrom(ctx, &text, "copy "+table+" from stdin")
		return err
	})
}

// Close implements warehouse.Engine.
func (e *Engine) Close() error {
	e.pool.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.registration == nil {
		return nil
	}
	return e.registration.Close(context.Background())
}

// verdict tells what the server says of the SQL from what it says of itself, by the class of the SQLSTATE.
func (e *Engine) verdict(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return warehouse.Unavailable(err)
	}
	err = errors.New(failure.Message)
	switch {
	case failure.Code == readOnlyTransaction:
		return fmt.Errorf("%w: %w", warehouse.ErrRefused, err)
	case failure.Code == insufficientPrivilege, slices.Contains(serverClasses(), failure.Code[:2]):
		return warehouse.Unavailable(err)
	case (failure.Code == undefinedTable || failure.Code == undefinedSchema) && e.unregistered(ctx):
		return warehouse.Unavailable(fmt.Errorf("a connection was lost, and another run may have cleared scratch: %w", err))
	}
	return err
}

const (
	readOnlyTransaction   = "25006"
	undefinedSchema       = "3F000"
	insufficientPrivilege = "42501"
	undefinedTable        = "42P01"
)

// serverClasses are: connection, log-in, deadlock, resources, locks, shutdown or cancel, system and internal error.
func serverClasses() []string { return []string{"08", "28", "40", "53", "55", "57", "58", "XX"} }
