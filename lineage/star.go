package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// isStar reports whether an item of the select list is *, t.*, (e).* or one of those with modifiers.
func (r *resolver) isStar(n *parser.Node) bool {
	path := n.List("fields")
	if n.Is("A_Indirection") {
		path = n.List("indirection")
	}
	return len(path) > 0 && path[len(path)-1].Is("A_Star") || n.Func() == parser.Star
}

// star appends the columns of a star that has no modifiers.
func (r *resolver) star(n *parser.Node, from *scope, columns []column) []column {
	parts := n.List("fields")
	if !n.Is("ColumnRef") {
		height := len(r.reads)
		v := r.generic(n, from)
		return append(columns, opaqueRest(v, r.readsSince(height)))
	}
	path := texts(parts[:len(parts)-1])
	if len(path) == 0 || path[0] == parser.Every {
		if from.list != nil {
			from.list.former = append(from.list.former, from.tables.former()...)
		}
		return r.expand(from.tables, columns)
	}
	for s := from; s != nil; s = s.outer {
		t := s.tables.named(path[len(path)-1], r.names)
		if t == nil || len(path) > 1 && r.dialect.StructFields && s.tables.named(path[0], r.names) != nil {
			continue
		}
		first := len(columns)
		if columns = r.tableStar(t, columns); s != from {
			for i := first; i < len(columns); i++ {
				columns[i] = s.lend(columns[i], from)
			}
		} else if s.list != nil {
			s.list.former = append(s.list.former, tables{t}.former()...)
		}
		return columns
	}
	if c, found := r.path(path, n.Pos, from); found && r.dialect.StructFields {
		return append(columns, newRest(derive("fields", sum{}, c.value), c.from, func(name string) column { return pick(c, []string{name}) }))
	}
	r.fail(n.Pos, "%s.* cannot be read: no table here has that name", strings.Join(path, "."))
	return append(columns, lost().columns...)
}

// tableStar appends the columns of t.*.
func (r *resolver) tableStar(t *table, columns []column) []column {
	r.limitColumns(len(columns)+len(t.relation.columns), -1)
	columns = slices.Grow(columns, len(t.relation.columns))
	takes := r.dialect.UsingTakesColumns && len(t.merged) > 0
	for i := range t.relation.columns {
		switch c := t.column(i); {
		case takes && c.isRest():
			columns = append(columns, c.without(t.merged...))
		case !takes || !r.names.among(t.merged, c.name):
			columns = append(columns, c)
		}
	}
	return columns
}

// expand appends the columns of *, in which those that USING merges appear once.
func (r *resolver) expand(ts tables, columns []column) []column {
	var placed []string
	place := func(name string) {
		if r.dialect.UsingKeepsPlace && !r.names.among(placed, name) {
			m := ts.find(name, r.names)
			placed, columns = append(placed, name), append(columns, m.best())
		}
	}
	for _, t := range ts {
		if len(t.merged) == 0 && !t.isUsing {
			columns = r.tableStar(t, columns)
			continue
		}
		for i := range t.relation.columns {
			switch c := &t.relation.columns[i]; {
			case t.isUsing && r.dialect.UsingKeepsPlace:
			case c.isRest():
				for _, name := range t.merged {
					if !slices.ContainsFunc(t.relation.columns, func(c column) bool { return r.names.same(c.name, name) }) {
						place(name)
					}
				}
				columns = append(columns, t.column(i).without(t.merged...))
			case r.names.among(t.merged, c.name):
				place(c.name)
			default:
				columns = append(columns, t.column(i))
			}
		}
	}
	return columns
}

func (r *resolver) addStar(n *parser.Node, pos int32, list *selectList, s *scope) {
	s.list = list
	first := len(list.columns)
	if n.Func() != parser.Star {
		list.columns = r.star(n, s, list.columns)
	} else {
		for _, entry := range r.modifiedStar(n, s) {
			if entry.node == nil {
				list.columns = append(list.columns, entry.column)
			} else {
				list.add(item{node: entry.node, aliased: true, has: r.scan(entry.node)}, entry.column)
			}
		}
	}
	for i := first; i < len(list.columns); i++ {
		list.columns[i].pos = pos
	}
	s.list = nil
}

// starColumns lists the columns of a star that stands inside an expression.
func (r *resolver) starColumns(n *parser.Node, s *scope) []column {
	if n.Func() != parser.Star {
		return r.star(n, s, nil)
	}
	var columns []column
	for _, entry := range r.modifiedStar(n, s) {
		if entry.node != nil {
			height := len(r.reads)
			entry.value = r.expr(entry.node, s)
			entry.from = r.readsSince(height)
		}
		columns = append(columns, entry.column)
	}
	return columns
}
