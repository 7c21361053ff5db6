package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/parser"
)

// cteList is a WITH clause, linked to those around it.
type cteList struct {
	ctes []*cte
	// visible is how many of them are in reach.
	visible int
	outer   *cteList
}

// cte is evaluated when it is first read, so that the faults of one that nothing reads can be told apart.
type cte struct {
	name string
	node *parser.Node
	// reach and scope are what its body sees.
	reach     *cteList
	scope     *scope
	recursive bool

	relation *relation
	busy     bool
	// correlated is whether it reads an outer query, which each use of it then does too.
	correlated bool
}

// query gives the relation of a SelectStmt. The scope is that of the expression or LATERAL that holds it.
func (r *resolver) query(n *parser.Node, outer *scope) *relation {
	if r.tree == nil {
		r.tree = n
	}
	with := n.Get("withClause")
	if with == nil {
		return r.body(n, outer)
	}
	around := r.ctes
	list := with.List("ctes")
	ctes := make([]*cte, len(list))
	for i := range list {
		reach := &cteList{ctes: ctes, visible: i, outer: around}
		if with.Bool("recursive") {
			reach.visible = len(list)
		}
		if name := list[i].Str("ctename"); slices.ContainsFunc(ctes[:i], func(c *cte) bool { return r.names.same(c.name, name) }) {
			r.failUnless(r.dialect.RepeatsCTEs, list[i].Pos, "CTE %s is defined twice", name)
		}
		ctes[i] = &cte{name: list[i].Str("ctename"), node: &list[i], reach: reach, scope: outer, recursive: with.Bool("recursive")}
	}
	r.ctes = &cteList{ctes: ctes, visible: len(ctes), outer: around}
	rel := r.body(n, outer)
	r.ctes = around
	for _, c := range ctes {
		if c.relation == nil {
			r.checkUnused(c)
		}
	}
	return rel
}

// checkUnused keeps only those faults of a dead CTE that could stop the query.
func (r *resolver) checkUnused(c *cte) {
	height, absences := len(r.faults), r.absences
	r.cteRelation(c)
	r.absences = absences
	found := slices.Clone(r.faults[height:])
	r.faults = r.faults[:height]
	for _, f := range found {
		if f.certain && r.dialect.FailsOnUnusedCTE != parser.No {
			f.certain = r.dialect.FailsOnUnusedCTE == parser.Yes
			r.record(f)
		}
	}
}

// findCTE returns the CTE that a table's name means, or nil.
func (r *resolver) findCTE(name string, pos int32) *cte {
	var later *cte
	for list := r.ctes; list != nil; list = list.outer {
		for i, c := range list.ctes {
			switch {
			case !r.names.same(c.name, name):
			case i < list.visible:
				return c
			case i > list.visible:
				later = c
			}
		}
	}
	if later != nil {
		r.doubt(pos, "%s is read before the CTE of that name is defined", name)
	}
	return nil
}

func (r *resolver) cteRelation(c *cte) *relation {
	if c.relation != nil {
		for s := c.scope; s != nil && c.correlated; s = s.outer {
			for _, t := range s.tables {
				t.reads++
			}
		}
		return c.relation
	}
	if c.busy {
		r.doubt(c.node.Pos, "CTE %s is recursive in a form that is not analysed", c.name)
		return lost()
	}
	for _, field := range []string{"search_clause", "cycle_clause"} {
		if c.node.Get(field) != nil {
			r.doubt(c.node.Pos, "SEARCH and CYCLE, in CTE %s, are not analysed", c.name)
		}
	}

	ctes, parameters, lenient, before := r.ctes, r.parameters, r.lenient, c.scope.allReads()
	r.ctes, r.parameters, r.lenient, c.busy = c.reach, nil, 0, true
	var rel *relation
	if body := c.node.Get("ctequery"); r.recurses(c, body) {
		rel = r.recursion(c, body)
	} else {
		rel = r.renamed(r.query(body, c.scope), c.node.List("aliascolnames"), c.node.Pos)
	}
	r.ctes, r.parameters, r.lenient = ctes, parameters, lenient
	c.relation, c.correlated = rel, c.scope.allReads() != before
	return rel
}

// renamed gives the first columns of a relation new names.
func (r *resolver) renamed(rel *relation, names []parser.Node, pos int32) *relation {
	if len(names) == 0 {
		return rel
	}
	columns := rel.all()
	result := &relation{rows: rel.rows}
	for i := range names {
		c, found := at(columns, i)
		if !found {
			r.fail(pos, "%d column names are given for %d columns", len(names), len(columns))
			return lost()
		}
		c.name, c.vague = names[i].Text, nil
		result.columns = append(result.columns, c)
	}
	if named := columns[:min(len(names), len(columns))]; slices.ContainsFunc(named, func(c column) bool { return c.shifts() }) {
		others := bundle(columns, true)
		result.columns = append(result.columns, opaqueRest(derive("after", number(len(names)), others.value), others.from))
	} else {
		result.columns = append(result.columns, columns[len(names):]...)
	}
	return result
}

// body evaluates a query without its WITH clause.
func (r *resolver) body(n *parser.Node, outer *scope) *relation {
	var rel *relation
	switch {
	case n.Get("larg") != nil:
		rel = r.setOperation(n, r.query(n.Get("larg"), outer), r.query(n.Get("rarg"), outer))
	case n.Get("valuesLists") != nil:
		rel = r.values(n, outer)
	default:
		return r.selection(n, outer)
	}
	s := newScope(tables{{relation: rel}}, outer)
	s.rows, s.list = rel.rows, &selectList{}
	if n.Get("sortClause") != nil {
		s.list.columns = rel.all()
	}
	if !r.dialect.NamesCalls {
		// Outside PostgreSQL and its kin, ORDER BY may take its names from any arm.
		r.lenient++
		defer func() { r.lenient-- }()
	}
	r.finish(n, s)
	result := *rel
	result.rows = s.rows
	return &result
}
