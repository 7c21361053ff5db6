package lineage

import (
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// selection evaluates a plain SELECT, clause by clause in the order in which SQL defines them.
func (r *resolver) selection(n *parser.Node, outer *scope) *relation {
	around := r.targets
	r.targets = n.List("targetList")
	input := r.fromClause(n.List("fromClause"), outer)
	r.targets = around
	s := newScope(input.tables, outer)
	s.rows, s.windows = input.rows, n.List("windowClause")
	s.list = r.selectList(n, s)

	s.clause = inWhere
	r.filter(n.Get("whereClause"), "filter", s)
	s.clause, s.ungrouped = inGroup, s.rows.sum()
	r.group(n, s)
	s.clause = inHaving
	r.filter(n.Get("havingClause"), "HAVING filter", s)
	s.clause = inSelect
	r.evaluateItems(s)
	s.clause = inHaving
	if qualify := r.namedWindow(parser.Qualify, s); qualify != nil {
		r.filter(&qualify.List("partitionClause")[0], "QUALIFY filter", s)
	}
	r.multiply(s)
	if on := n.List("distinctClause"); len(on) == 1 && on[0].Kind == "" {
		s.rows = r.distinct(s.rows, s.list.all(), "DISTINCT", start(n.Get("targetList")))
	}
	r.finish(n, s)
	return r.output(s)
}

// filter applies WHERE, HAVING or QUALIFY.
func (r *resolver) filter(n *parser.Node, kind string, s *scope) {
	if n == nil {
		return
	}
	height := len(r.reads)
	c := r.condition(n, s, nil)
	s.rows = s.rows.where(c.terms...).fixing(c.fixed)
	if len(c.terms) > 0 {
		s.rows.from = r.decide(s.rows.from, kind, start(n), height, c.terms...)
	}
	r.reads = r.reads[:height]
}

// multiply applies the set-returning calls that the select list has made so far.
func (r *resolver) multiply(s *scope) {
	list := s.list
	if len(list.expansions) == 0 {
		return
	}
	height := len(r.reads)
	r.reads = append(r.reads, list.expanded...)
	calls := valueSet(list.expansions)
	from := r.decide(s.rows.from, "call that may change the number of rows", list.pos, height, calls...)
	s.rows = s.rows.then("expand", calls...)
	s.rows.from = from
	list.expansions, list.expanded = nil, nil
}

// finish applies the clauses that any query can end with.
func (r *resolver) finish(n *parser.Node, s *scope) {
	s.clause, s.list.height = inOrder, len(r.reads)
	height := len(r.reads)
	// step applies a clause that drops or reorders rows.
	step := func(kind string, pos int32, reads ...value) {
		from := r.decide(s.rows.from, kind, pos, height, derive(kind, sum{}, reads...))
		s.rows = s.rows.subset(kind, reads...)
		s.rows.from = from
	}

	order := r.order(n.List("sortClause"), s)
	if on := n.List("distinctClause"); len(on) > 0 && on[0].Kind != "" {
		keys := make([]value, len(on))
		for i := range on {
			keys[i] = r.outputOrExpr(&on[i], s)
		}
		keys = valueSet(keys)
		// The order picks the row that stays.
		step("DISTINCT ON", start(&on[0]), derive("keys", sum{}, keys...), derive("order", sum{}, order...))
		s.rows, r.hasTies = s.rows.withKey(keys...), true
	}
	if len(order) > 0 {
		step("ORDER BY", start(n.Get("sortClause")), order...)
	}
	for i := range s.windows {
		if window := &s.windows[i]; strings.HasPrefix(window.Str("name"), parser.Step) {
			parts := window.List("partitionClause")
			step(stepName(parts), start(&parts[0]), r.exprs(parts, s)...)
			r.hasTies = true
		}
	}
	if count, offset := n.Get("limitCount"), n.Get("limitOffset"); count != nil || offset != nil {
		option := n.Str("limitOption")
		step("LIMIT", max(start(count), start(offset)), r.expr(count, s), r.expr(offset, s), constantValue(option))
		if r.isOne(count) && option != "LIMIT_OPTION_WITH_TIES" {
			s.rows = s.rows.withKey()
		}
		r.hasTies = true
	}
	for i := range n.Kids {
		if field := &n.Kids[i]; !handledField(field.Field) {
			step(field.Field, start(field), r.generic(field, s))
		}
	}
	r.multiply(s)
}

// stepName is the clause that a parser.Step stands for.
func stepName(parts []parser.Node) string {
	if len(parts) == 0 || literal(&parts[0]) == "" {
		return "clause"
	}
	return strings.ToUpper(literal(&parts[0]))
}

func handledField(field string) bool {
	switch field {
	case "targetList", "fromClause", "whereClause", "groupClause", "groupDistinct", "havingClause", "windowClause",
		"distinctClause", "sortClause", "limitCount", "limitOffset", "limitOption", "withClause", "valuesLists",
		"op", "all", "larg", "rarg", parser.ByName, parser.AsStruct:
		return true
	}
	return false
}

// isOne reports whether an expression is the number 1 in every run.
func (r *resolver) isOne(n *parser.Node) bool {
	return n.Is("A_Const") && r.constant(n).sum == constantValue("i1").sum
}

func (r *resolver) order(keys []parser.Node, s *scope) []value {
	values := make([]value, len(keys))
	for i := range keys {
		values[i] = r.sortKey(&keys[i], r.outputOrExpr(keys[i].Get("node"), s))
	}
	return values
}

// outputOrExpr evaluates a key of ORDER BY or DISTINCT ON, where a number or a bare name means an output column first.
func (r *resolver) outputOrExpr(n *parser.Node, s *scope) value {
	if n.Func() == parser.All {
		return r.read(bundle(s.list.all(), false))
	}
	if place, isOrdinal := r.ordinal(n); isOrdinal {
		c, found := at(s.list.all(), place)
		if !found {
			r.fail(n.Pos, "position %d is not in the select list", place+1)
		}
		return r.read(c)
	}
	if name := bareName(n); name != "" {
		var m match
		(&table{relation: &relation{columns: s.list.all()}}).find(name, r.names, &m)
		if m.sure > 0 {
			return r.read(m.best())
		}
		if m.unsure > 0 {
			return r.read(either(m.best(), r.columnRef(n, s)))
		}
	}
	return r.expr(n, s)
}

// ordinal returns the place, from zero, that a number in GROUP BY or ORDER BY picks.
func (r *resolver) ordinal(n *parser.Node) (place int, isOrdinal bool) {
	if n.Is("ParamRef") || n.Is("CollateClause") && strings.HasPrefix(n.Get("arg").Text, "i") {
		r.doubt(start(n), "this number may pick a column of the input or of the select list")
	}
	if !n.Is("A_Const") || !strings.HasPrefix(n.Text, "i") {
		return 0, false
	}
	place, err := strconv.Atoi(literal(n))
	return place - 1, err == nil && place > 0
}
