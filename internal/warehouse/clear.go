package warehouse

import (
	"context"
	"errors"
	"slices"
	"time"
)

// sweepLimit bounds the wait for what dead runs left, which a statement of theirs may still hold.
const sweepLimit = time.Minute

// clear drops this run's scratch. It goes by what the run wrote, and does not rely on what a catalog lists.
func (w *Warehouse) clear(ctx context.Context) error {
	w.scratch.mu.Lock()
	tables := map[string][]string{}
	for place := range w.scratch.written {
		tables[place.Schema] = append(tables[place.Schema], place.Identifier)
	}
	w.scratch.mu.Unlock()
	var err error
	for schema, names := range tables {
		err = errors.Join(err, w.drop(ctx, schema, names))
	}
	return err
}

// sweep drops what dead runs left. A failure does not stop this run: the leftovers may be another role's.
func (w *Warehouse) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepLimit)
	defer cancel()
	// The locks are read after the names are, since a run holds its lock before it makes anything.
	dead := func(names []string) []string {
		local := localRuns()
		return slices.DeleteFunc(names, func(name string) bool { return runOf(name) == "" || w.alive(ctx, runOf(name), local) })
	}
	if w.options.Schema != "" {
		tables, _ := w.engine.Tables(ctx, w.options.Schema)
		_ = w.drop(ctx, w.options.Schema, dead(tables))
		return
	}
	schemas, _ := w.engine.Schemas(ctx)
	for _, schema := range dead(schemas) {
		tables, _ := w.engine.Tables(ctx, schema)
		_ = w.drop(ctx, schema, tables)
	}
}

// alive reports whether a run may still be using its scratch, given what this machine knows of its own runs.
func (w *Warehouse) alive(ctx context.Context, run string, local map[string]bool) bool {
	if alive, known := local[run]; known {
		return alive
	}
	if registrar, ok := w.engine.(Registrar); ok {
		alive, err := registrar.Alive(ctx, run)
		return alive || err != nil
	}
	return !abandoned(run)
}

// drop drops tables of scratch, and their schema too unless that is the user's.
func (w *Warehouse) drop(ctx context.Context, schema string, tables []string) error {
	dropSchema := "drop schema if exists " + w.spell(schema, "")
	if w.options.Schema == "" && w.SQL.cascades {
		return w.engine.Exec(ctx, dropSchema+" cascade")
	}
	var err error
	for _, table := range tables {
		err = errors.Join(err, w.engine.Exec(ctx, "drop table if exists "+w.spell(schema, table)))
	}
	if err != nil || w.options.Schema != "" {
		return err
	}
	return w.engine.Exec(ctx, dropSchema)
}
