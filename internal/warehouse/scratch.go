package warehouse

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// maxName is PostgreSQL's limit, the lowest. It cuts a longer name silently.
const maxName = 63

// scratch is the places that a run has handed out.
type scratch struct {
	mu sync.Mutex
	// uses counts the places by name.
	uses   map[string]int
	places map[manifest.Relation]bool
	// asked holds the names that were asked for, by the lower-case names of the places in an existing schema.
	asked map[string]string
	// schemas holds the run's schemas that exist.
	schemas memo[struct{}]
	// written holds the places that a statement was sent for, whether or not its answer came.
	written map[manifest.Relation]bool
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
	s.written[place] = true
	s.mu.Unlock()
	if w.options.Schema != "" {
		return w.SQL.Relation(place), nil
	}
	_, err := s.schemas.get(place.Schema, func() (struct{}, error) { return struct{}{}, w.createSchema(ctx, place.Schema) })
	return w.SQL.Relation(place), err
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
