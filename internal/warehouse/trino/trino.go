// Package trino is the engine for Trino. Scratch is in the catalog of the connection, which must be able to store tables.
package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// Engine is a client of one cluster.
type Engine struct {
	db      *sql.DB
	sql     *warehouse.SQL
	catalog string
}

// Open connects.
func Open(ctx context.Context, spellings *warehouse.SQL, config Config) (*Engine, error) {
	settings, err := config.client()
	if err != nil {
		return nil, err
	}
	connector, err := trino.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	e := &Engine{db: sql.OpenDB(connector), sql: spellings, catalog: spellings.Fold(settings.Catalog)}
	// The client sends nothing until it has a statement.
	if _, err := e.Schemas(ctx); err != nil {
		return nil, warehouse.Unavailable(errors.Join(err, e.Close()))
	}
	return e, nil
}

// Database implements warehouse.Engine.
func (e *Engine) Database() string { return e.catalog }

// ScratchDatabase implements warehouse.Engine.
func (e *Engine) ScratchDatabase() string { return e.catalog }

// Exec implements warehouse.Engine. Trino takes one statement at a time.
func (e *Engine) Exec(ctx context.Context, statement string) error {
	_, err := e.db.ExecContext(ctx, statement)
	return verdict(err)
}

// Query implements warehouse.Engine.
func (e *Engine) Query(ctx context.Context, query string) (*warehouse.Rows, error) {
	rows, err := warehouse.ReadRows(ctx, e.db, query)
	return rows, verdict(err)
}

// Columns implements warehouse.Engine.
func (e *Engine) Columns(ctx context.Context, relation string) ([]warehouse.Column, error) {
	rows, err := warehouse.ReadRows(ctx, e.db, "show columns from "+relation)
	if err == nil {
		return rows.AsColumns(), nil
	}
	missing := []string{"CATALOG_NOT_FOUND", "SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND"}
	if failure, ok := errors.AsType[*trino.ErrTrino](err); ok && slices.Contains(missing, failure.ErrorName) {
		return nil, nil
	}
	return nil, verdict(err)
}

// Schemas implements warehouse.Engine.
func (e *Engine) Schemas(ctx context.Context) ([]string, error) {
	rows, err := e.Query(ctx, "show schemas from "+e.sql.Name(e.catalog))
	return rows.AsNames(), err
}

// Tables implements warehouse.Engine.
func (e *Engine) Tables(ctx context.Context, schema string) ([]string, error) {
	rows, err := e.Query(ctx, "select table_name from "+e.sql.Name(e.catalog)+
		".information_schema.tables where table_schema = "+e.sql.String(schema))
	return rows.AsNames(), err
}

// Close implements warehouse.Engine.
func (e *Engine) Close() error { return e.db.Close() }

// verdict tells what the cluster says of the SQL from what it says of itself, or of the user's rights.
func verdict(err error) error {
	failure, ok := errors.AsType[*trino.ErrTrino](err)
	if !ok {
		// The body of an HTTP error is left out: a gateway's can echo the request's headers, with the password encoded.
		if refusal, ok := errors.AsType[*trino.ErrQueryFailed](err); ok && refusal.StatusCode > http.StatusOK {
			err = fmt.Errorf("the server answered %d %s", refusal.StatusCode, http.StatusText(refusal.StatusCode))
		}
		return warehouse.Unavailable(err)
	}
	// The position is one in our statement around the user's query.
	position := fmt.Sprintf("line %d:%d: ", failure.ErrorLocation.LineNumber, failure.ErrorLocation.ColumnNumber)
	err = errors.New(strings.TrimPrefix(failure.Message, position))
	outside := []string{"PERMISSION_DENIED", "ABANDONED_QUERY", "ADMINISTRATIVELY_KILLED", "USER_CANCELED"}
	if failure.ErrorType != "USER_ERROR" || slices.Contains(outside, failure.ErrorName) {
		return warehouse.Unavailable(err)
	}
	return err
}
