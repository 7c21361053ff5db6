package validate

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// compiled is one query of a node or a test.
type compiled struct {
	sql string
	// quotable gives the text that an error may quote from.
	quotable func() string
	// sources are the tables outside scratch that it takes to be there.
	sources []sourceTable
}

type sourceTable struct {
	copyOf
	*table
}

// compile renders a node or a test over its side's tables, which it waits for. given replaces some of them, by ID.
func (r *run) compile(ctx context.Context, c copyOf, how manifest.Run, given map[string]*table) (compiled, error) {
	if how.Unit == nil {
		r.awaitParents(ctx, c)
	}
	// The SQL itself can hold values from the environment and from compile-time queries.
	query := compiled{quotable: func() string {
		sql, _ := c.side.project.Compile(c.node, manifest.Run{Columns: c.side.graph.Columns, Incremental: how.Incremental})
		return c.node.Text + sql
	}}
	var blocked error
	how.Target, how.Environment, how.Warehouse = &r.Target, r.Environment, r.w.ForTemplates(ctx)
	how.Relation = func(node *manifest.Node) (manifest.Relation, bool) {
		if t := given[node.ID]; t != nil {
			return t.relation, true
		}
		if node.ID == c.node.ID || r.inlined(node) || !r.isUpstream(c, node) {
			return manifest.Relation{}, false
		}
		if how.Unit != nil {
			blocked = cmp.Or(blocked, wouldFail("the test gives no fixture for %s", node.Name))
			return manifest.Relation{}, false
		}
		t, err := r.input(ctx, copyOf{c.side, node})
		if err != nil {
			blocked = cmp.Or(blocked, err)
			return manifest.Relation{}, false
		}
		if node.Kind == manifest.Source {
			query.sources = append(query.sources, sourceTable{copyOf{c.side, node}, t})
		}
		return t.relation, true
	}
	sql, err := c.side.project.Compile(c.node, how)
	if err = cmp.Or(blocked, query.explain(err)); err != nil {
		return query, err
	}
	// The query is about to be wrapped in others, so it must stand alone as one.
	if query.sql, err = r.Dialect.OneQuery(sql); err != nil {
		return query, fmt.Errorf("%w: %w", errRefused, err)
	}
	return query, nil
}

// isUpstream reports whether a node is a parent, or that of an inlined one. Waiting for any other could never end.
func (r *run) isUpstream(c copyOf, node *manifest.Node) bool {
	for _, parent := range c.parents() {
		if parent.node.ID == node.ID || r.inlined(parent.node) && r.isUpstream(parent, node) {
			return true
		}
	}
	return false
}

// awaitParents makes the parents at once. A failure counts only when the query turns out to read that parent.
func (r *run) awaitParents(ctx context.Context, c copyOf) {
	var group sync.WaitGroup
	for _, parent := range c.parents() {
		group.Go(func() {
			if r.inlined(parent.node) {
				r.awaitParents(ctx, parent)
			} else {
				_, _ = r.input(ctx, parent)
			}
		})
	}
	group.Wait()
}

// explain puts an error down to a source that is missing, if one is, and else attaches the query to it.
func (q compiled) explain(err error) error {
	if err == nil || isFailure(err) {
		return err
	}
	for _, source := range q.sources {
		if found, listErr := source.columns(); listErr == nil && len(found.Columns) == 0 {
			return missingSource(source)
		}
	}
	return quoting(err, q.quotable())
}

func missingSource(source sourceTable) error {
	return failureOf(source.copyOf, cannotRun("the source is not in the database as %s: connect to one that holds it, "+
		"or on DuckDB pass --data with a folder that holds %s.csv", source.sql, source.node.Name))
}
