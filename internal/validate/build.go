package validate

import (
	"cmp"
	"context"
	"sync"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// table is a relation that holds a node's rows.
type table struct {
	relation manifest.Relation
	// sql is the relation's name, quoted.
	sql string
	// columns asks the warehouse, once.
	columns func() (compare.Table, error)
}

// tableKey names a table that is made once.
type tableKey struct {
	copyOf
	stage stage
}

type stage uint8

const (
	// stageBuilt is a copy made from the side's own text.
	stageBuilt stage = iota
	// stageWhole is a parent from wherever it comes, and stageInput the part of it that children read.
	stageWhole
	stageInput
)

func (r *run) once(key tableKey, create func() (*table, error)) (*table, error) {
	r.mu.Lock()
	get, ok := r.tables[key]
	if !ok {
		get = sync.OnceValues(func() (*table, error) {
			t, err := create()
			return t, failureOf(key.copyOf, err)
		})
		r.tables[key] = get
	}
	r.mu.Unlock()
	return get()
}

// input gives the table that a side reads for a parent. Its error is a *failure.
func (r *run) input(ctx context.Context, c copyOf) (*table, error) {
	c = r.owner(c)
	return r.once(tableKey{c, stageInput}, func() (*table, error) {
		t, err := r.whole(ctx, c)
		if window := r.windows[c.node.ID]; err == nil && window != nil {
			return r.limit(ctx, c.node, t, window)
		}
		return t, err
	})
}

// whole gives all the rows of a node, from wherever they are.
func (r *run) whole(ctx context.Context, c copyOf) (*table, error) {
	c = r.owner(c)
	return r.once(tableKey{c, stageWhole}, func() (*table, error) {
		switch {
		case c.node.Twin != "":
			return r.input(ctx, copyOf{c.side, c.side.project.Node(c.node.Twin)})
		case c.node.Kind == manifest.Source:
			return r.source(ctx, c)
		case r.action(c.node) == actionRead:
			return r.deferred(ctx, c)
		case r.needsConsent(c.node):
			return nil, cannotRun("it did not change: %s it", consentAdvice)
		}
		return r.built(ctx, c)
	})
}

func (r *run) source(ctx context.Context, c copyOf) (*table, error) {
	place, inFiles, err := r.w.Source(ctx, c.node)
	if err != nil {
		return nil, err
	}
	if inFiles {
		r.name(place, c.node.Name)
		return r.scratchTable(ctx, place), nil
	}
	relation, err := c.side.project.Locate(c.node, c.side.concrete)
	return r.newTable(ctx, relation, c.side.project.Spell(c.node, relation)), err
}

func (r *run) deferred(ctx context.Context, c copyOf) (*table, error) {
	if relation, ok := r.production(c.node); ok {
		t := r.newTable(ctx, relation, c.side.project.Spell(c.node, relation))
		if found, err := t.columns(); err != nil || len(found.Columns) > 0 {
			return t, err
		}
	}
	if c.node.Kind != manifest.Seed && !r.mayBuildAncestors() {
		return nil, cannotRun("it is not in production: pass --build-ancestors too, to build what is missing there")
	}
	if r.Window != "" {
		// The window was planned on the understanding that this node's own inputs are not read.
		return nil, cannotRun("it is not in production, and is not built under --window")
	}
	r.note("%s is not in production, so it was built", c.node.Name)
	return r.built(ctx, c)
}

// built makes a node's table from the side's own text, even if a shared copy would serve its children.
// Views become tables too: that runs them, and makes both sides see the same rows of a shared parent.
func (r *run) built(ctx context.Context, c copyOf) (*table, error) {
	return r.once(tableKey{c, stageBuilt}, func() (*table, error) {
		switch {
		case c.side.disabled(c.node):
			return nil, cannotRun("it is disabled under this target")
		case c.node.Python && r.isAncestor(c.node) && r.Production == nil:
			return nil, cannotRun("it is a Python model, which only dbt can build: pass --defer TARGET to read it from where dbt put it")
		case c.node.Python:
			return nil, cannotRun("it is a Python model, which only dbt can build")
		}
		t := r.reserve(ctx, c.node)
		if c.node.Kind == manifest.Seed {
			seed, err := c.side.project.Seed(c.node)
			if err != nil {
				return nil, err
			}
			return t, r.w.Load(ctx, t.relation, seed)
		}
		query, err := r.compile(ctx, c, manifest.Run{}, map[string]*table{c.node.ID: t})
		if err != nil {
			return nil, err
		}
		switch {
		case c.node.Kind == manifest.Snapshot:
			err = r.buildSnapshot(ctx, c.node, t, query.sql)
		case c.node.Config.Contract:
			err = r.buildUnderContract(ctx, c.node, t, query.sql)
		default:
			err = r.w.CreateTable(ctx, t.relation, query.sql)
		}
		return t, query.explain(err)
	})
}

// reserve takes a place in scratch under a node's name.
func (r *run) reserve(ctx context.Context, node *manifest.Node) *table {
	place := r.w.Place(cmp.Or(node.Relation.Identifier, node.Name))
	r.name(place, node.Name)
	return r.scratchTable(ctx, place)
}

// store puts the rows of a query in a new table.
func (r *run) store(ctx context.Context, node *manifest.Node, query string) (*table, error) {
	t := r.reserve(ctx, node)
	return t, r.w.CreateTable(ctx, t.relation, query)
}

// storeAndList is store for a caller that needs the columns.
func (r *run) storeAndList(ctx context.Context, node *manifest.Node, query string) (compare.Table, error) {
	t, err := r.store(ctx, node, query)
	if err != nil {
		return compare.Table{}, err
	}
	return t.columns()
}

func (r *run) name(place manifest.Relation, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.places[place] = name
}

func (r *run) scratchTable(ctx context.Context, place manifest.Relation) *table {
	return r.newTable(ctx, place, r.w.SQL.Relation(place))
}

func (r *run) newTable(ctx context.Context, relation manifest.Relation, sql string) *table {
	return &table{relation, sql, sync.OnceValues(func() (compare.Table, error) {
		columns, err := r.w.Columns(ctx, sql)
		return compare.Table{SQL: sql, Columns: columns}, err
	})}
}
