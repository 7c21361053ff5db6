package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/parser"
)

// recurses reports whether a CTE is a union whose last branch reads the CTE itself.
func (r *resolver) recurses(c *cte, body *parser.Node) bool {
	if body.Str("op") != "SETOP_UNION" || !c.recursive && !r.dialect.ImplicitRecursion {
		return false
	}
	reads := func(n *parser.Node) bool {
		return n.Is("RangeVar") && n.Str("schemaname") == "" && r.names.same(n.Str("relname"), c.name)
	}
	if !contains(body.Get("rarg"), reads) {
		return false
	}
	if body.Get("withClause") != nil || contains(body.Get("larg"), reads) {
		r.doubt(c.node.Pos, "CTE %s is recursive in a form that is not analysed", c.name)
		return false
	}
	return true
}

// recursion evaluates the step once, over placeholders for the previous round. A column then depends on the anchor
// and the step of every column that feeds it, however many rounds that takes.
func (r *resolver) recursion(c *cte, body *parser.Node) *relation {
	anchor := r.renamed(r.query(body.Get("larg"), c.scope), c.node.List("aliascolnames"), c.node.Pos)
	first := anchor.all()

	round := digest("round", anchor.rows.sum())
	previous := &relation{rows: rows{core: round}, columns: slices.Clone(first)}
	taken := make([]sum, 0, len(first))
	for i := range first {
		// Placeholders go by their first values, so that neither names nor places matter.
		taken = append(taken, unusedLabel(digest("previous", round, first[i].whole().sum), taken))
		previous.columns[i].value = value{sum: taken[i], sqlType: first[i].sqlType}
		if first[i].isRest() {
			previous.columns[i] = opaqueRest(previous.columns[i].value, origin{})
		}
	}
	previous = previous.ownedBy("")
	self := &cte{name: c.name, relation: previous}
	r.ctes = &cteList{ctes: []*cte{self}, visible: 1, outer: r.ctes}
	step := r.query(body.Get("rarg"), c.scope)

	both := r.unionAll(body, anchor, step)
	lump := !anchor.exact() || !step.exact() || len(both.columns) != len(first)
	everything := bundle(both.columns, true)
	// fed returns what the columns that feed some origin are made of.
	fed := func(from origin) column {
		if lump {
			return everything
		}
		places := feeders(from, both.columns, previous.owner.leaf)
		slices.SortFunc(places, func(a, b int) int { return compareSums(taken[a], taken[b]) })
		var parts []column
		for _, i := range places {
			parts = append(parts, previous.columns[i], both.columns[i])
		}
		for i := 0; i < len(parts); i += 2 {
			parts[i].from = origin{}
		}
		return bundle(parts, false)
	}

	height := len(r.reads)
	deciding := r.read(fed(both.rows.from))
	result := &relation{rows: both.rows.then("recursion", deciding)}
	result.rows.from = r.decide(both.rows.from, "recursion", c.node.Pos, height, deciding)
	for _, own := range both.columns {
		others := fed(own.from)
		result.columns = append(result.columns, own.mapped(func(c column) column {
			c.value, c.from = derive("recursion", sum{}, c.value, others.value).typed(c.sqlType), combine(c.from, others.from)
			return c
		}))
	}
	if !body.Bool("all") {
		result.rows = r.distinct(result.rows, result.columns, "union", c.node.Pos)
	}
	s := newScope(tables{{relation: result}}, c.scope)
	s.rows, s.list = result.rows, &selectList{columns: result.columns}
	r.finish(body, s)
	return &relation{rows: s.rows, columns: result.columns}
}

// feeders lists the places of the columns whose previous round an origin reads, directly or through one another.
func feeders(from origin, columns []column, previous *leaf) []int {
	var places []int
	note := func(l *leaf, index int32, _ string) {
		if l == previous && index != leafRows && !slices.Contains(places, int(index)) {
			places = append(places, int(index))
		}
	}
	from.walk(note, nil)
	for done := 0; done < len(places); done++ {
		columns[places[done]].from.walk(note, nil)
	}
	return places
}
