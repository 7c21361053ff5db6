package oracle

import (
	"maps"
	"slices"
)

// site is one query of one model, where an edit is tried.
type site struct {
	model *relation
	*query
}

// editKind is one way to edit a project. apply reports false, having changed nothing, if it does not fit the site.
type editKind struct {
	name   string
	weight int
	apply  func(site) bool
}

// editKinds is the mix of edits. Published figures of precision depend on it.
func (g *generator) editKinds() []editKind {
	return []editKind{
		{"add a column", 10, g.addColumn},
		{"redefine a column", 14, g.redefineColumn},
		{"change a column's type", 3, g.castColumn},
		{"remove a column", 4, func(s site) bool { return g.removeColumn(s, false) }},
		{"remove a column and its uses", 3, func(s site) bool { return g.removeColumn(s, true) }},
		{"rename a column", 3, func(s site) bool { return g.renameColumn(s, 0) }},
		{"rename a column and some of its uses", 2, func(s site) bool { return g.renameColumn(s, 50) }},
		{"rename a column and its uses", 4, func(s site) bool { return g.renameColumn(s, 100) }},
		{"swap two columns' names", 1, g.swapNames},
		{"reorder columns", 2, g.reorderColumns},

		{"add a filter", 5, g.addFilter},
		{"change a filter", 4, g.changeFilter},
		{"remove a filter", 2, g.removeFilter},
		{"add a join", 2, func(s site) bool { return g.joinAnother(s, false) }},
		{"add a lookup", 3, func(s site) bool { return g.joinAnother(s, true) }},
		{"change a join's kind", 3, g.changeJoinKind},
		{"change a join's condition", 2, g.changeJoinCondition},
		{"change the grouping", 2, g.changeGrouping},
		{"change a window or an order", 2, g.changeOrdering},
		{"toggle distinct", 2, g.toggleDistinct},
		{"change a set operation or a limit", 1, g.changeOperator},

		{"reformat", 3, g.reformat},
		{"rename CTEs and aliases", 2, g.renameLocals},
		{"spell out a star", 2, g.expandStar},
		{"move between CTE and subquery", 2, g.moveLocal},
		{"move a CTE into a model", 2, g.extractModel},
		{"add a CTE", 2, g.addCTE},
		{"swap operands", 2, g.swapOperands},
		{"split a filter", 1, g.splitFilter},
		{"respell a grouping or a join", 1, g.respell},

		{"add a model", 1, g.addLeaf},
		{"remove a model", 1, g.removeModel},
		{"rename a model", 1, g.renameModel},
		{"change the materialization", 1, g.rematerialize},
		{"edit a macro or a var", 2, g.editConstant},
		{"edit a seed", 2, g.editSeed},
	}
}

// edit makes one edit, or three times in ten a few at once.
func (g *generator) edit() Edit {
	var deck []editKind
	for _, kind := range g.editKinds() {
		deck = append(deck, slices.Repeat([]editKind{kind}, kind.weight)...)
	}
	count := 1
	if g.chance(30) {
		count = 2 + g.IntN(3)
	}
	var kinds []string
	base := maps.Clone(g.files)
	for len(kinds) < count || maps.Equal(base, g.files) {
		if kind := pick(g, deck); g.try(kind) {
			kinds = append(kinds, kind.name)
		}
	}
	return Edit{Kinds: kinds, Head: g.files}
}

func (g *generator) try(kind editKind) bool {
	for range 30 {
		m := pick(g, g.models)
		queries, _ := m.parts()
		s := site{m, pick(g, queries)}
		g.style, g.imported = m.style, map[*relation]*relation{}
		if len(s.columns()) > 0 && len(s.scope()) > 0 && kind.apply(s) {
			if slices.Contains(g.models, m) {
				g.write(m)
			}
			return true
		}
	}
	return false
}

// followThrough prints some share of the models again, which brings them in line with the edits so far.
func (g *generator) followThrough(percent int) {
	g.write(only(g.models, func(*relation) bool { return g.chance(percent) })...)
}

// fields lists the columns that a query spells out.
func (q *query) fields() []*field {
	return mapped(only(q.items, func(it *item) bool { return it.star == nil }), func(it *item) *field { return it.field })
}

// fixedWidth reports whether the query is an arm of a set operation or sits in an expression, where a change to the
// number of columns is a slip that nobody would commit.
func (s site) fixedWidth() bool {
	_, locals := s.model.parts()
	return s.next != nil || !slices.ContainsFunc(append(locals, s.model), func(r *relation) bool { return r.query == s.query })
}

// earlier lists the models that a model can read without making a cycle.
func (g *generator) earlier(m *relation) []*relation { return g.models[:slices.Index(g.models, m)] }

func (g *generator) addLeaf(site) bool {
	if slices.ContainsFunc(g.models, func(m *relation) bool { return !m.sound() }) {
		return false
	}
	g.write(g.addMart())
	return true
}

// sound reports whether edits have left a relation with columns, its key among them.
func (r *relation) sound() bool {
	return len(r.columns()) > 0 && len(without(r.key, r.columns()...)) == 0
}

func (g *generator) removeModel(s site) bool {
	g.models = without(g.models, s.model)
	delete(g.files, s.model.path())
	return true
}

func (g *generator) renameModel(s site) bool {
	delete(g.files, s.model.path())
	s.model.name = g.fresh("renamed")
	g.followThrough(pick(g, []int{50, 100, 100}))
	return true
}

func (g *generator) rematerialize(s site) bool {
	s.model.materialized = pick(g, without([]string{"table", "view"}, s.model.materialized))
	return true
}

func (g *generator) editConstant(site) bool {
	*pick(g, []*int{&g.floor, &g.divisor}) += 4
	g.writeInputs()
	return true
}

func (g *generator) editSeed(site) bool {
	r := pick(g, g.raw)
	if r.role != seed {
		return false
	}
	i := g.IntN(len(r.rows))
	if g.chance(30) {
		r.rows = slices.Delete(r.rows, i, i+1)
	} else {
		// A row and its repeats share their cells, so the key still settles the row.
		column := 1 + g.IntN(len(r.stored)-1)
		r.rows[i][column] = g.cell(r.stored[column])
	}
	g.writeInputs()
	return true
}
