package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/parser"
)

// rollup is a grouping in which a key is NULL in some rows. A column, and an expression that is itself a key, then
// no longer has the value that it had before.
type rollup struct {
	side side
	// keys are the keys that are expressions, as they read over wrapped columns.
	keys []value
}

// grouping is a GROUP BY clause in the making.
type grouping struct {
	keys []value
	// sets fingerprints ROLLUP, CUBE and GROUPING SETS.
	sets []value
	// expressions are the keys that are not plain columns.
	expressions []*parser.Node
	// places are the columns of the select list that were picked by number.
	places []int
	// columns are the keys that are plain columns.
	columns []*parser.Node
	// complete is whether every column of the select list is sure to be allowed.
	complete bool
}

func (g *grouping) add(key *parser.Node) {
	if key.Is("ColumnRef") {
		g.columns = append(g.columns, key)
	} else {
		g.expressions = append(g.expressions, key)
	}
}

// group applies GROUP BY, or the single group of a query that only has aggregates.
func (r *resolver) group(n *parser.Node, s *scope) {
	if !s.list.aggregated {
		return
	}
	height := len(r.reads)
	clause := n.List("groupClause")
	var g grouping
	for i := range clause {
		switch key := &clause[i]; {
		case key.Func() == parser.All:
			r.groupByAll(&g, s)
		case key.Is("GroupingSet"):
			g.sets = append(g.sets, r.groupingSet(key, &g, s))
		default:
			g.keys = append(g.keys, r.groupKey(key, &g, s))
		}
	}
	if len(g.sets) == 0 && !g.complete {
		r.checkGrouped(n, &g, s)
	}

	input, pos := s.rows, start(n.Get("groupClause"))
	switch {
	case len(g.sets) > 0:
		s.rows = input.then("sets"+n.Str("groupDistinct"), append(valueSet(g.keys), g.sets...)...)
	case len(clause) == 0:
		s.rows, pos = input.then("aggregate").withKey(), s.list.pos
		// Without GROUP BY, some warehouses let HAVING act as WHERE.
		s.rows.single = n.Get("havingClause") == nil
	default:
		s.rows = input.grouped(g.keys)
		if g.complete && !slices.ContainsFunc(g.keys, func(v value) bool { return !v.is(constant) }) {
			// Whether ALL groups by constants, and so gives no row for an empty input, differs by warehouse.
			s.rows = s.rows.subset("all", g.keys...)
		}
	}
	if len(g.sets) == 0 && input.preserved != nil && input.unrepeated(g.keys...).preserved == nil {
		repeated := input
		s.repeated = &repeated
	}
	s.rows.from = r.decide(input.from, "grouping", pos, height, append(g.keys, g.sets...)...)

	if len(g.sets) > 0 {
		s.rollup = &rollup{side: side{label: s.rows.core, mode: sealed}}
		keys := make([]value, len(g.expressions))
		for i, key := range g.expressions {
			keys[i] = r.expr(key, s)
		}
		s.rollup.keys, r.reads = keys, r.reads[:height]
	}
}

func (r *resolver) groupKey(n *parser.Node, g *grouping, s *scope) value {
	list := s.list
	place, isOrdinal := r.ordinal(n)
	if !isOrdinal {
		g.add(n)
		name := bareName(n)
		if it := r.aliasFor(name, s, false); it != nil && (r.aliasWins(inGroup) != parser.No || s.tables.find(name, r.names).sure != 1) {
			g.add(it.node)
		}
		return r.expr(n, s)
	}

	g.places = append(g.places, place)
	known := slices.IndexFunc(list.columns[:min(place+1, len(list.columns))], func(c column) bool { return c.shifts() })
	switch {
	case known >= 0:
		// The number may pick any column from there on.
		g.complete = true
		var candidates []value
		for i := known; i < len(list.columns); i++ {
			if it := list.itemAt(i); it == nil || it.has&(hasAggregate|hasWindow) == 0 {
				candidates = append(candidates, r.read(r.listed(i, s)))
			}
		}
		return derive("place", number(place-known), candidates...)
	case place >= len(list.columns):
		r.fail(n.Pos, "GROUP BY position %d is not in the select list", place+1)
		return value{}
	}
	if it := list.itemAt(place); it != nil {
		if it.has&(hasAggregate|hasWindow) != 0 {
			r.fail(n.Pos, "GROUP BY position %d is %s, which is an aggregate or a window function", place+1, list.columns[place].name)
			return value{}
		}
		g.add(it.node)
	}
	return r.keyOf(place, s)
}

// keyOf evaluates a column of the select list as a grouping key.
func (r *resolver) keyOf(place int, s *scope) value {
	v := r.read(r.listed(place, s))
	if it := s.list.itemAt(place); it != nil && it.has&hasExpansion != 0 {
		// The groups are of the expanded rows, so nothing that was unique before is now.
		s.rows.keys = nil
	}
	return v
}

// listed evaluates a column of the select list before its turn.
func (r *resolver) listed(place int, s *scope) column {
	if it := s.list.itemAt(place); it != nil {
		return r.itemColumn(it, s)
	}
	return s.list.columns[place]
}

func (l *selectList) itemAt(place int) *item {
	if i, found := slices.BinarySearchFunc(l.items, place, func(it item, place int) int { return it.place - place }); found {
		return &l.items[i]
	}
	return nil
}

func (r *resolver) groupingSet(n *parser.Node, g *grouping, s *scope) value {
	members := n.List("content")
	if n.Is("RowExpr") {
		members = n.List("args")
	}
	values := make([]value, len(members))
	for i := range members {
		if member := &members[i]; member.Is("GroupingSet") || member.Is("RowExpr") {
			values[i] = r.groupingSet(member, g, s)
		} else {
			values[i] = r.groupKey(member, g, s)
		}
	}
	return derive(n.Kind+n.Str("kind"), sum{}, values...)
}

// groupByAll makes a key of every column that is not an aggregate. What only may be a key is hashed so that it
// cannot pass for one.
func (r *resolver) groupByAll(g *grouping, s *scope) {
	list := s.list
	g.complete = true
	var possible []value
	for place := range list.columns {
		switch it := list.itemAt(place); {
		case it == nil || it.has&(hasAggregate|hasWindow|hasUnknownCall) == 0 && !r.readsAggregateAlias(it, s):
			g.keys = append(g.keys, r.keyOf(place, s))
		case it.has&(hasAggregate|hasWindow) == 0 && it.has&hasUnknownCall != 0:
			possible = append(possible, r.keyOf(place, s))
		default:
			possible = r.bareColumns(it.node, s, possible)
		}
	}
	for _, v := range possible {
		if !holds(g.keys, v) {
			g.keys = append(g.keys, derive("possible key", sum{}, v))
			s.rows.keys = nil
		}
	}
}

// readsAggregateAlias reports whether an item may read an earlier one that is an aggregate or a window.
func (r *resolver) readsAggregateAlias(it *item, s *scope) bool {
	reads := r.dialect.AliasInSelect && contains(it.node, func(n *parser.Node) bool {
		return bareName(n) != "" && !s.tables.has(bareName(n), r.names) &&
			slices.ContainsFunc(s.list.itemsNamed(bareName(n), r.names), func(earlier *item) bool {
				return earlier.place < it.place && earlier.has&(hasAggregate|hasWindow) != 0
			})
	})
	if reads {
		it.has |= hasAggregate
	}
	return reads
}

// bareColumns appends the values of the input's columns that stand outside the aggregates of an expression.
func (r *resolver) bareColumns(n *parser.Node, s *scope, values []value) []value {
	if n.Is("ColumnRef") {
		if c, found := r.path(texts(n.List("fields")), n.Pos, s); found {
			values = append(values, r.read(c))
		}
		return values
	}
	if r.scan(n)&(hasBareColumn|hasUnknownCall) != 0 {
		for i := range n.Kids {
			values = r.bareColumns(&n.Kids[i], s, values)
		}
	}
	return values
}
