package oracle

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// errParent is the outcome of a node that was not tried, because a parent did not build.
var errParent = errors.New("a parent did not build")

// table is the outcome of building a node.
type table struct {
	err     error
	place   manifest.Relation
	columns []warehouse.Column
	rows    [][]manifest.Cell
	// content stands for the ordered columns, their types and the multiset of rows.
	content manifest.Digest
}

// builder builds revisions of one project. Equal tables share a place and a query runs once, so an edit costs only
// the models whose SQL or inputs really differ. No part of the analysis has a say in that.
type builder struct {
	warehouse *warehouse.Warehouse
	byRecipe  map[string]*table
	byContent map[manifest.Digest]*table
	// bySpelling finds a table by the SQL that names it.
	bySpelling map[string]*table
}

// build gives the outcome of each node by ID.
func (b *builder) build(ctx context.Context, project *manifest.Project, files Files) map[string]*table {
	tables := map[string]*table{}
	for _, node := range project.Nodes {
		if node.Dormant {
			continue
		}
		t := b.buildNode(ctx, project, node, files, tables)
		if tables[node.ID] = t; t.err == nil {
			b.bySpelling[project.Spell(node, t.place)] = t
		}
	}
	return tables
}

func (b *builder) buildNode(ctx context.Context, project *manifest.Project, node *manifest.Node, files Files, tables map[string]*table) *table {
	switch node.Kind {
	case manifest.Seed:
		return b.once(ctx, fmt.Sprint(node.Config.Values)+files[node.File], func(place manifest.Relation) error {
			seed, err := project.Seed(node)
			if err != nil {
				return err
			}
			return b.warehouse.Load(ctx, place, seed)
		})
	case manifest.Source:
		if query, ok := files[sourcePath(node.Relation.Identifier)]; ok {
			return b.query(ctx, query)
		}
		if twin := tables[node.Twin]; twin != nil {
			return twin
		}
		return &table{err: errors.New("the source has no data")}
	}

	blocked := false
	query, err := project.Compile(node, manifest.Run{
		Warehouse: templateWarehouse{b.warehouse.ForTemplates(ctx), b},
		Relation: func(parent *manifest.Node) (manifest.Relation, bool) {
			t := tables[parent.ID]
			if t == nil || t.err != nil {
				// A template may test whether a source exists, and do without.
				blocked = blocked || t != nil && parent.Kind != manifest.Source
				return manifest.Relation{}, false
			}
			return t.place, true
		},
	})
	switch {
	case blocked:
		return &table{err: errParent}
	case err != nil:
		return &table{err: err}
	}
	return b.query(ctx, query)
}

func (b *builder) query(ctx context.Context, query string) *table {
	return b.once(ctx, query, func(place manifest.Relation) error { return b.warehouse.CreateTable(ctx, place, query) })
}

func (b *builder) once(ctx context.Context, recipe string, store func(manifest.Relation) error) *table {
	if t := b.byRecipe[recipe]; t != nil {
		return t
	}
	t := &table{place: b.warehouse.Place("t")}
	if t.err = store(t.place); t.err == nil {
		t.err = b.read(ctx, t)
	}
	if t.err == nil {
		if b.byContent[t.content] == nil {
			b.byContent[t.content] = t
		}
		t = b.byContent[t.content]
	}
	b.byRecipe[recipe] = t
	return t
}

func (b *builder) read(ctx context.Context, t *table) error {
	result, err := b.warehouse.Query(ctx, "select * from "+b.warehouse.SQL.Relation(t.place))
	if err != nil {
		return err
	}
	t.columns, t.rows = result.Columns, result.Cells
	t.content, _ = t.digest(t.names())
	t.content = sha256.Sum256(fmt.Append(t.content[:], t.columns))
	return nil
}

func (t *table) names() []string {
	return mapped(t.columns, func(c warehouse.Column) string { return c.Name })
}

// digest stands for the types of some columns and the multiset of their rows. It reports false if one is absent.
func (t *table) digest(columns []string) (manifest.Digest, bool) {
	names := t.names()
	positions := mapped(columns, func(name string) int {
		return slices.IndexFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
	})
	if slices.Contains(positions, -1) {
		return manifest.Digest{}, false
	}
	lines := mapped(t.rows, func(row []manifest.Cell) string {
		var line []byte
		for _, i := range positions {
			if !row[i].Null {
				line = append(append(strconv.AppendInt(line, int64(len(row[i].Text)), 10), ':'), row[i].Text...)
			}
			line = append(line, ',')
		}
		return string(line)
	})
	slices.Sort(lines)
	types := mapped(positions, func(i int) string { return t.columns[i].Type })
	return sha256.Sum256([]byte(strings.Join(append(lines, types...), "\n"))), true
}

// keeps reports whether a table has the same rows as another over some of that one's columns.
func (t *table) keeps(base *table, columns []string) bool {
	if t == base {
		return true
	}
	before, _ := base.digest(columns)
	after, found := t.digest(columns)
	return found && before == after
}

// templateWarehouse answers from memory for the columns of built tables, which real projects ask for all the time.
type templateWarehouse struct {
	manifest.Warehouse
	*builder
}

func (w templateWarehouse) Columns(relation string) ([]manifest.Column, error) {
	t := w.bySpelling[relation]
	if t == nil {
		return w.Warehouse.Columns(relation)
	}
	return mapped(t.columns, func(c warehouse.Column) manifest.Column {
		return manifest.Column{Name: c.Name, Type: c.Type, TypeKnown: true}
	}), nil
}
