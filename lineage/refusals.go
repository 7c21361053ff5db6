package lineage

import (
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/parser"
)

// These checks find SQL whose names all resolve and that the warehouse still refuses. Each lets pass whatever some
// warehouse, or some table that we cannot see, might allow.

// checkGrouped reports a column that is read after grouping, but is neither a key nor inside an aggregate.
func (r *resolver) checkGrouped(n *parser.Node, g *grouping, s *scope) {
	if slices.ContainsFunc(g.keys, func(v value) bool { return v.is(guessed) }) ||
		slices.ContainsFunc(g.expressions, func(n *parser.Node) bool { return n.Is("RowExpr") || findColumnsCall(n) != nil }) ||
		r.dialect.KeysGroup && len(g.keys) > 0 && slices.ContainsFunc(s.tables, r.mayHavePrimaryKey) {
		return
	}
	list := s.list
	for place := range list.all() {
		c, it := &list.columns[place], list.itemAt(place)
		name := c.name
		if it != nil {
			name = lastName(it.node)
		}
		switch {
		case slices.Contains(g.places, place) || c.isRest() || it != nil && it.bound != nil:
		case name == "":
			r.checkOperands(it.node, it, g, s)
		case slices.ContainsFunc(g.columns, func(key *parser.Node) bool { return r.names.same(lastName(key), name) }):
		case it != nil && (r.aliasFor(name, s, false) != nil || r.readsAggregateAlias(it, s) || r.isPath(it.node, s)):
		case it != nil && (holds(g.keys, r.itemColumn(it, s).value) || s.outer != nil && r.itemColumn(it, s).is(constant)):
		default:
			r.fail(c.pos, "column %s is selected, but is neither in GROUP BY nor inside an aggregate", name)
		}
	}
	r.checkOperands(n.Get("havingClause"), nil, g, s)
	r.checkOperands(n.Get("sortClause"), nil, g, s)
}

// checkOperands is checkGrouped for the columns in an expression, which may be that of an item.
func (r *resolver) checkOperands(n *parser.Node, within *item, g *grouping, s *scope) {
	switch {
	case n == nil || n.Is("SubLink") || n.Is("GroupingFunc") || n.Is("JsonArrayAgg") || n.Is("JsonObjectAgg"):
		return
	case n.Is("ColumnRef"):
		if r.isUngrouped(n, within, g, s) {
			r.fail(n.Pos, "column %s is read, but is neither in GROUP BY nor inside an aggregate", lastName(n))
		}
		return
	case n.Is("FuncCall") && n.Get("over") == nil:
		// Not all of a marker's arguments are values.
		if name, kind := r.function(n); kind != parser.Scalar || strings.HasPrefix(name, parser.Marker) {
			return
		}
	}
	for i := range n.Kids {
		r.checkOperands(&n.Kids[i], within, g, s)
	}
}

// isUngrouped reports whether a reference is sure to mean a column of the input that no key so much as mentions.
func (r *resolver) isUngrouped(n *parser.Node, within *item, g *grouping, s *scope) bool {
	name, path := lastName(n), n.List("fields")
	mentioned := func(key *parser.Node) bool { return r.mentions(key, name) || contains(key, r.isStar) }
	if name == "" || r.isPath(n, s) || slices.ContainsFunc(g.columns, mentioned) || slices.ContainsFunc(g.expressions, mentioned) ||
		slices.ContainsFunc(s.list.itemsNamed(name, r.names), func(it *item) bool { return it != within && len(path) == 1 }) {
		return false
	}
	var m match
	if len(path) == 1 {
		m = s.tables.find(name, r.names)
	} else {
		s.tables.named(path[0].Text, r.names).find(name, r.names, &m)
	}
	// A key may be a star's column, picked by number, or a table's whole row.
	return m.sure == 1 && !m.is(constant) && !holds(g.keys, m.value) &&
		!slices.ContainsFunc(g.places, func(place int) bool { return r.names.same(s.list.columns[place].name, name) }) &&
		!slices.ContainsFunc(g.columns, func(key *parser.Node) bool { return s.tables.named(bareName(key), r.names) != nil })
}

// isPath reports whether a column reference may pick a field of a struct.
func (r *resolver) isPath(n *parser.Node, s *scope) bool {
	fields := n.List("fields")
	return len(fields) > 2 || len(fields) == 2 && s.tables.named(fields[0].Text, r.names) == nil
}

// mayHavePrimaryKey reports whether a table could let its columns be selected when only its key is grouped by.
func (r *resolver) mayHavePrimaryKey(t *table) bool {
	if t.relation.owner == nil {
		return t.relation.open()
	}
	node := r.project.Node(t.relation.owner.leaf.node)
	return node == nil || t.relation.open() || node.Config == nil || node.Config.Contract || len(node.Config.Hooks) > 0 || node.Catalog != nil
}

// checkPlace reports a window function or an aggregate that stands where there are no groups or windows yet.
func (r *resolver) checkPlace(name string, n *parser.Node, s *scope) {
	windowed := n.Get("over") != nil
	switch {
	// Other names may have scalar forms, and an aggregate in a subquery may belong to the query around it.
	case s.list == nil || !windowed && (s.outer != nil || !slices.Contains([]string{"count", "sum", "min", "max", "avg"}, name)):
	case s.clause == inWhere:
		r.fail(n.Pos, "%s() cannot stand in WHERE, which comes before groups and windows", name)
	case s.list.inAggregate > 0:
		r.fail(n.Pos, "%s() cannot stand inside an aggregate", name)
	}
}

// checkWidth reports a subquery of several columns that stands for one value, or that one value is looked for in.
func (r *resolver) checkWidth(n *parser.Node, rel *relation) {
	kind := n.Str("subLinkType")
	if len(rel.columns) < 2 || !rel.exact() || r.dialect.SubqueryAsRow || kind == "EXISTS_SUBLINK" {
		return
	}
	isRow := func(n *parser.Node) bool {
		return n.Is("RowExpr") || n.Func() == parser.Struct || n.Bool(parser.AsStruct)
	}
	if kind == "EXPR_SUBLINK" && contains(r.tree, isRow) || contains(n, isRow) || n.Get("testexpr").Is("SubLink") {
		return
	}
	r.fail(n.Pos, "this subquery has %d columns, where one is needed", len(rel.columns))
}

func (r *resolver) refuseDuplicates(columns []column) {
	seen := nameSets.Get().(map[string]bool)
	defer func() { clear(seen); nameSets.Put(seen) }()
	for i := range columns {
		if c := &columns[i]; c.vague == nil {
			key := r.names.key(c.name)
			if seen[key] {
				r.fail(c.pos, "column %s is selected more than once, which a table or view cannot hold", c.name)
			}
			seen[key] = true
		}
	}
}

var nameSets = sync.Pool{New: func() any { return map[string]bool{} }}
