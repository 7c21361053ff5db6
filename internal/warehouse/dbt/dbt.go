// Package dbt is the engine for any warehouse that dbt has an adapter for.
//
// The user's own dbt-core loads a throw-away project that holds only their connection, so none of their hooks or macros
// run. serve.py then hands our statements to the adapter. One process serves the whole run, since dbt takes seconds to
// start.
package dbt

import (
	"context"
	"errors"
	"fmt"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Config says how dbt connects.
type Config struct {
	// Output is one output of a profile, as YAML, with its environment variables resolved.
	Output []byte
	// Dir is an empty folder for the throw-away project.
	Dir string
}

// Engine is a running dbt.
type Engine struct {
	process  *process
	sql      *warehouse.SQL
	database string
}

// Open starts the dbt on PATH, and has it connect.
func Open(ctx context.Context, spellings *warehouse.SQL, config Config) (*Engine, error) {
	command, err := config.command()
	if err != nil {
		return nil, err
	}
	process, err := start(command)
	if err != nil {
		return nil, warehouse.Unavailable(err)
	}
	// Until it has connected dbt reads no request to stop, and has nothing to clear.
	defer context.AfterFunc(ctx, func() { _ = command.Process.Kill() })()
	e := &Engine{process: process, sql: spellings}
	rows, err := e.ask(ctx, request{Do: "connect"})
	if err != nil {
		return nil, warehouse.Unavailable(errors.Join(err, e.Close()))
	}
	// An adapter that does not quote the database leaves it to be folded.
	e.database = rows.Cells[0][0].Text
	if quoted := rows.Cells[0][1].Text == "true"; !quoted {
		e.database = spellings.Fold(e.database)
	}
	return e, nil
}

func (e *Engine) ask(ctx context.Context, message request) (*warehouse.Rows, error) {
	answer, err := e.process.ask(ctx, message)
	rows := &warehouse.Rows{Columns: answer.Columns}
	for _, texts := range answer.Rows {
		row := make([]manifest.Cell, len(texts))
		for i, text := range texts {
			if row[i].Null = text == nil; text != nil {
				row[i].Text = *text
			}
		}
		rows.Cells = append(rows.Cells, row)
	}
	return rows, err
}

// Database implements warehouse.Engine.
func (e *Engine) Database() string { return e.database }

// ScratchDatabase implements warehouse.Engine.
func (e *Engine) ScratchDatabase() string { return e.database }

// Exec implements warehouse.Engine.
func (e *Engine) Exec(ctx context.Context, statement string) error {
	_, err := e.ask(ctx, request{Do: "exec", SQL: statement})
	return err
}

// Query implements warehouse.Engine.
func (e *Engine) Query(ctx context.Context, query string) (*warehouse.Rows, error) {
	return e.ask(ctx, request{Do: "query", SQL: query, ReadOnly: e.sql.ReadOnly()})
}

// Columns implements warehouse.Engine.
func (e *Engine) Columns(ctx context.Context, relation string) ([]warehouse.Column, error) {
	path := e.sql.Path(relation)
	if len(path) == 0 || len(path) > 3 {
		return nil, fmt.Errorf("%s is not the name of a table or view", relation)
	}
	rows, err := e.ask(ctx, request{Do: "columns", Path: path})
	return rows.AsColumns(), err
}

// Schemas implements warehouse.Engine.
func (e *Engine) Schemas(ctx context.Context) ([]string, error) {
	rows, err := e.ask(ctx, request{Do: "schemas"})
	return rows.AsNames(), err
}

// Tables implements warehouse.Engine.
func (e *Engine) Tables(ctx context.Context, schema string) ([]string, error) {
	rows, err := e.ask(ctx, request{Do: "tables", Path: []string{e.database, schema}})
	return rows.AsNames(), err
}

// Close implements warehouse.Engine.
func (e *Engine) Close() error { return e.process.stop() }
