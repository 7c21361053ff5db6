package warehouse

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// closeLimit bounds the clearing of scratch, for a database that has stopped answering.
const closeLimit = 5 * time.Minute

// Options govern a Warehouse.
type Options struct {
	// Engine is the engine's name, and SQL the spellings of its database.
	Engine string
	SQL    *SQL
	// Schema names an existing schema for scratch. If it is empty the run creates its own.
	Schema  string
	Threads int
	// Timeout limits each statement. Zero is no limit.
	Timeout time.Duration
	Secrets Secrets
}

// Warehouse is one run's use of a database. It is safe for concurrent use.
type Warehouse struct {
	// SQL spells for the database that runs the queries, which for a postgres project may be DuckDB.
	SQL *SQL
	// Engine is duckdb, postgres, trino or dbt.
	Engine string
	// Database is the one that was connected to, which a DSN can make differ from the target's.
	Database string
	// Now is what the clock reads in every query.
	Now time.Time

	engine  Engine
	run     *Run
	options Options
	dialect *parser.Dialect
	scratch scratch
	sources memo[manifest.Relation]

	slots *semaphore.Weighted
	// closing ends when Close is called.
	closing      context.Context
	startClosing context.CancelFunc
	closeOnce    func() error
}

// New starts a run's use of an engine, and clears what dead runs left. If it succeeds, the Warehouse closes the engine
// and ends the run.
func New(ctx context.Context, run *Run, engine Engine, options Options) (*Warehouse, error) {
	dialect, err := parser.Lookup(options.SQL.Dialect)
	if err != nil {
		return nil, err
	}
	w := &Warehouse{
		SQL: options.SQL, Engine: options.Engine, Database: engine.Database(),
		Now:    time.Now().UTC().Truncate(time.Second),
		engine: engine, run: run, options: options, dialect: dialect,
		scratch: scratch{
			uses: map[string]int{}, places: map[manifest.Relation]bool{}, asked: map[string]string{},
			written: map[manifest.Relation]bool{},
		},
		slots: semaphore.NewWeighted(int64(options.Threads)),
	}
	if options.Schema != "" {
		if w.options.Schema, err = w.findSchema(ctx, options.Schema); err != nil {
			return nil, err
		}
	}
	if registrar, ok := engine.(Registrar); ok {
		if err := registrar.Register(ctx, run.Name); err != nil {
			return nil, Unavailable(err)
		}
	}
	w.sweep(ctx)
	w.closing, w.startClosing = context.WithCancel(context.Background())
	w.closeOnce = sync.OnceValue(w.close)
	return w, nil
}

// call makes one call to the engine: in its turn, within the time limit, and with no secret in its error.
func (w *Warehouse) call(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.closing, cancel)()
	if err := w.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.slots.Release(1)
	if err := w.closing.Err(); err != nil {
		return err
	}
	limited := ctx
	if w.options.Timeout > 0 {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, w.options.Timeout)
		defer stop()
	}
	switch err := call(limited); {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && limited.Err() != nil:
		return fmt.Errorf("%w of %s", ErrTimeout, w.options.Timeout)
	default:
		return w.options.Secrets.Hide(err)
	}
}

func (w *Warehouse) exec(ctx context.Context, statement string) error {
	return w.call(ctx, func(ctx context.Context) error { return w.engine.Exec(ctx, statement) })
}

// Query runs a query that only reads.
func (w *Warehouse) Query(ctx context.Context, query string) (rows *Rows, err error) {
	if query, err = w.prepare(query); err != nil {
		return nil, err
	}
	err = w.call(ctx, func(ctx context.Context) error {
		rows, err = w.engine.Query(ctx, query)
		return err
	})
	return rows, err
}

// Columns lists the columns of a relation, given as SQL. It returns none if there is no such relation.
func (w *Warehouse) Columns(ctx context.Context, relation string) (columns []Column, err error) {
	if _, err := w.prepare("select * from " + relation + "\nlimit 0"); err != nil {
		return nil, err
	}
	err = w.call(ctx, func(ctx context.Context) error {
		columns, err = w.engine.Columns(ctx, relation)
		return err
	})
	return columns, err
}

// Redact masks the connection's credentials in a text. The errors of a Warehouse need no masking.
func (w *Warehouse) Redact(text string) string { return w.options.Secrets.Redact(text) }

// Close stops what still runs, clears scratch and disconnects. It works after the run's context has ended.
func (w *Warehouse) Close() error { return w.closeOnce() }

func (w *Warehouse) close() error {
	w.startClosing()
	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	// A statement that still ran could make a table after the clearing.
	err := w.slots.Acquire(ctx, int64(w.options.Threads))
	if err == nil {
		err = w.clear(ctx)
	}
	if err != nil {
		err = Unavailable(fmt.Errorf("%s_* is left for the next run to clear: %w", w.run.Name, err))
	}
	return w.options.Secrets.Hide(errors.Join(err, w.engine.Close(), w.run.End(err == nil)))
}
