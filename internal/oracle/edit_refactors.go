package oracle

import (
	"slices"
	"strings"
)

func (g *generator) reformat(s site) bool {
	s.model.style = g.randomStyle()
	s.model.style.comment = pick(g, []string{"", "-- One row a key.\n", "{# owner: finance #}\n", "/* select * from nothing */\n"})
	return true
}

func (g *generator) renameLocals(s site) bool {
	queries, locals := s.model.parts()
	for _, local := range locals {
		local.name = g.fresh("part")
	}
	for _, q := range queries {
		for _, in := range q.inputs {
			in.alias = g.fresh("r")
		}
	}
	return len(locals) > 0 || len(s.inputs) > 1
}

func (g *generator) expandStar(s site) bool {
	i := slices.IndexFunc(s.items, func(it *item) bool { return it.star != nil })
	if i < 0 || len(s.items[i].columns()) == 0 {
		return false
	}
	// Readers keep pointing at the fields behind the star, so this stays a matter of spelling.
	s.items[i].spelledOut = true
	return true
}

func (g *generator) moveLocal(s site) bool {
	switch r := pick(g, s.inputs).relation; r.role {
	case cte:
		r.role = subquery
	case subquery:
		r.role = cte
	default:
		return false
	}
	return true
}

func (g *generator) extractModel(s site) bool {
	r := pick(g, s.inputs).relation
	if r.role < cte {
		return false
	}
	r.name, r.role, r.style = g.fresh("int"), model, s.model.style
	g.models = slices.Insert(g.models, slices.Index(g.models, s.model), r)
	g.write(r)
	return true
}

// addCTE adds one that nothing reads, or one that passes an input on.
func (g *generator) addCTE(s site) bool {
	in := pick(g, s.inputs)
	if !in.relation.sound() {
		return false
	}
	if g.chance(40) {
		unused := g.filter(in.relation)
		unused.role = cte
		s.model.unused = append(s.model.unused, unused)
	} else {
		in.relation = g.passThrough(in.relation)
	}
	return true
}

func (g *generator) swapOperands(s site) bool {
	swapped := len(s.where) > 1
	slices.Reverse(s.where)
	for _, e := range s.expressions() {
		switch e.form {
		case "$1 = $2", "$1 <> $2", "($1 or $2)", "($1 and $2)":
			e.form, swapped = strings.NewReplacer("$1", "$2", "$2", "$1").Replace(e.form), true
		}
	}
	return swapped
}

// splitFilter moves one of a query's conditions into a step before it.
func (g *generator) splitFilter(s site) bool {
	if len(s.inputs) > 1 || s.inputs[0].correlated || len(s.where) < 2 {
		return false
	}
	in, moved := s.inputs[0], pick(g, s.where)
	s.where = without(s.where, moved)
	in.relation = g.passThrough(in.relation)
	before := in.relation.query
	before.where = []*expr{moved.reading(before.inputs[0])}
	return true
}

// reading copies an expression so that it reads another input with the same columns.
func (e *expr) reading(in *input) *expr {
	copied := *e
	if e.from != nil {
		copied.from = in
	}
	copied.args = mapped(e.args, func(arg *expr) *expr { return arg.reading(in) })
	return &copied
}

func (g *generator) respell(s site) bool {
	switch {
	case s.grouping != ungrouped && s.grouping != byRollup:
		s.grouping = pick(g, without([]grouping{byExpression, byOrdinal, byAll}, s.grouping))
	case len(s.inputs) > 1:
		s.inputs[1].using = !s.inputs[1].using
	default:
		return false
	}
	return true
}
