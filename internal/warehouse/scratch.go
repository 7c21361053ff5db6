package warehouse

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sqlimpact/sqlimpact/manifest"
)

const (
	// maxName is PostgreSQL's limit, the lowest. It cuts a longer name silently.
	maxName = 63
	// sweepLimit bounds the wait for what dead runs left, which a statement of theirs may still hold.
	sweepLimit = time.Minute
)

// scratch is the places that a run has handed out.
type scratch struct {
	mu sync.Mutex
	// uses counts the places by name.
	uses   map[string]int
	places map[manifest.Relation]bool
	// asked holds the names that were asked for, by the lower-case names of the places in an existing schema.
	asked map[string]string
	// schemas holds those of the run's schemas whose creation has started.
	schemas map[string]*once[struct{}]
	// written is whether anything may need clearing.
	written bool
}

// once keeps the first success of a call. A failure is not kept, since it may be only that of one caller's context.
type once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (o *once[T]) do(call func() (T, error)) (_ T, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.value, err = call()
		o.done = err == nil
	}
	return o.value, err
}

// Place reserves a place in scratch for a table. Each call gives a new one. A query that reads the table can
// qualify its columns with the name.
func (w *Warehouse) Place(name string) manifest.Relation {
	s := &w.scratch
	s.mu.Lock()
	defer s.mu.Unlock()
	place := manifest.Relation{Database: w.engine.ScratchDatabase()}
	if w.options.Schema == "" {
		place.Identifier = w.SQL.Fold(clip(name))
		key := strings.ToLower(place.Identifier)
		s.uses[key]++
		place.Schema = w.SQL.Fold(w.run.Name + "_" + strconv.Itoa(s.uses[key]))
	} else {
		place.Schema = w.options.Schema
		place.Identifier = w.SQL.Fold(clip(fmt.Sprintf("%s_%d_%s", w.run.Name, len(s.places)+1, name)))
		s.asked[strings.ToLower(place.Identifier)] = clip(name)
	}
	s.places[place] = true
	return place
}

func (s *scratch) askedName(place string) (name string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, ok = s.asked[place]
	return name, ok
}

// clip makes a name that every database takes, quoted or not: the name of a versioned model or a source has a dot.
func clip(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(".\"`\\/", r) {
			return '_'
		}
		return r
	}, name)
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}

// claim readies a place for writing, and returns it as SQL. Every write goes through it.
func (w *Warehouse) claim(ctx context.Context, place manifest.Relation) (string, error) {
	s := &w.scratch
	s.mu.Lock()
	if !s.places[place] {
		s.mu.Unlock()
		return "", fmt.Errorf("%w: %s is not in scratch", ErrRefused, w.SQL.Relation(place))
	}
	s.written = true
	schema := entry(s.schemas, place.Schema)
	s.mu.Unlock()
	if w.options.Schema != "" {
		return w.SQL.Relation(place), nil
	}
	_, err := schema.do(func() (struct{}, error) { return struct{}{}, w.createSchema(ctx, place.Schema) })
	return w.SQL.Relation(place), err
}

// entry returns the value under a key, and adds a zero one first if there is none.
func entry[T any](values map[string]*T, key string) *T {
	if values[key] == nil {
		values[key] = new(T)
	}
	return values[key]
}

func (w *Warehouse) createSchema(ctx context.Context, schema string) error {
	err := w.exec(ctx, "create schema if not exists "+w.spell(schema, ""))
	if err != nil && ctx.Err() == nil {
		return Unavailable(fmt.Errorf("%w; if this role cannot create schemas, name an existing one as scratch_schema", err))
	}
	return err
}

// spell gives a schema of the database that holds scratch, or a table in one, as SQL.
func (w *Warehouse) spell(schema, table string) string {
	if table == "" && w.SQL.bareSchemas {
		return w.SQL.Name(schema)
	}
	return w.SQL.Relation(manifest.Relation{Database: w.engine.ScratchDatabase(), Schema: schema, Identifier: table})
}

// findSchema returns the stored name of the existing schema that the user named for scratch.
func (w *Warehouse) findSchema(ctx context.Context, name string) (string, error) {
	schemas, err := w.engine.Schemas(ctx)
	if err != nil {
		return "", Unavailable(err)
	}
	found := ""
	for _, schema := range schemas {
		if schema == name || found == "" && strings.EqualFold(schema, name) {
			found = schema
		}
	}
	if found == "" {
		return "", fmt.Errorf("the scratch schema %q is not in the database %q; create it, or leave scratch_schema out",
			name, w.engine.ScratchDatabase())
	}
	return found, nil
}

// sweep clears what dead runs left. A failure does not stop this run: the leftovers may be another role's.
func (w *Warehouse) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepLimit)
	defer cancel()
	// A run registers before it writes, so one that is asked about after its scratch was listed cannot be missed.
	local := sync.OnceValue(localRuns)
	_ = w.clear(ctx, func(run string) bool {
		if registrar, ok := w.engine.(Registrar); ok && !local()[run] {
			alive, err := registrar.Alive(ctx, run)
			return err == nil && !alive
		}
		if alive, known := local()[run]; known {
			return !alive
		}
		return abandoned(run)
	})
	local()
}

// clear drops the scratch of the runs that it picks. It goes by what the database lists, so it also finds what a
// statement made whose answer never came.
func (w *Warehouse) clear(ctx context.Context, picks func(run string) bool) error {
	picked := func(name string) bool { return runOf(name) != "" && picks(runOf(name)) }
	if w.options.Schema != "" {
		return w.dropTables(ctx, w.options.Schema, picked)
	}
	schemas, err := w.engine.Schemas(ctx)
	for _, schema := range schemas {
		if picked(schema) {
			err = errors.Join(err, w.dropSchema(ctx, schema))
		}
	}
	return err
}

func (w *Warehouse) dropSchema(ctx context.Context, schema string) error {
	drop := "drop schema if exists " + w.spell(schema, "")
	if w.SQL.cascades {
		return w.engine.Exec(ctx, drop+" cascade")
	}
	if err := w.dropTables(ctx, schema, func(string) bool { return true }); err != nil {
		return err
	}
	return w.engine.Exec(ctx, drop)
}

func (w *Warehouse) dropTables(ctx context.Context, schema string, picked func(name string) bool) error {
	tables, err := w.engine.Tables(ctx, schema)
	for _, table := range tables {
		if picked(table) {
			err = errors.Join(err, w.engine.Exec(ctx, "drop table if exists "+w.spell(schema, table)+w.SQL.dropSuffix))
		}
	}
	return err
}
