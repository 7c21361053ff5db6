package oracle

import (
	"strings"
)

func (g *generator) addFilter(s site) bool {
	s.where = append(s.where, g.condition(s.scope()))
	return true
}

func (g *generator) changeFilter(s site) bool {
	if len(s.where) == 0 {
		return false
	}
	i := g.IntN(len(s.where))
	scope := s.scope()
	if args := s.where[i].args; len(args) > 0 && args[0].field != nil {
		scope = args[:1]
	}
	s.where[i] = g.condition(scope)
	return true
}

func (g *generator) removeFilter(s site) bool {
	if len(s.where) == 0 {
		return false
	}
	s.where = without(s.where, pick(g, s.where))
	return true
}

// joinAnother joins one more model for one of its columns. A lookup first brings it to one row a key.
func (g *generator) joinAnother(s site, lookup bool) bool {
	models := only(g.earlier(s.model), (*relation).sound)
	if s.fixedWidth() || s.grouping != ungrouped || len(models) == 0 || len(s.inputs[0].all()) == 0 {
		return false
	}
	other, own, theirs := g.partner(s.inputs[0].relation, models)
	if other == nil {
		return false
	}
	if other = g.read(other); lookup {
		other, theirs = g.onePer(other, theirs)
	}
	in := g.addJoin(s.query, pick(g, []string{"left join", "left join", "left join", "inner join"}), other, own, theirs)
	s.add(g.fresh("added"), pick(g, in.all()))
	return true
}

func (g *generator) changeJoinKind(s site) bool {
	if len(s.inputs) < 2 {
		return false
	}
	in := pick(g, s.inputs[1:])
	in.join = pick(g, without([]string{"left join", "left join", "inner join", "inner join", "full join", "right join"}, in.join))
	return true
}

func (g *generator) changeJoinCondition(s site) bool {
	if len(s.inputs) < 2 {
		return false
	}
	in := pick(g, s.inputs[1:])
	keys := only(ofKind(in.all(), identifier), func(e *expr) bool { return e.field != in.on[0].args[1].field })
	switch {
	case len(keys) > 0 && g.chance(50):
		in.on[0].args[1] = pick(g, keys)
	case len(in.all()) > 0:
		in.on = append(in.on, g.condition(in.all()))
	}
	return true
}

func (g *generator) changeGrouping(s site) bool {
	switch {
	case s.grouping == ungrouped:
		return false
	case len(s.groupBy) > 1 && g.chance(40):
		s.remove(pick(g, s.groupBy))
	default:
		s.groupBy = append(s.groupBy, g.take(s.query, g.category(s.scope())))
	}
	return true
}

func (g *generator) changeOrdering(s site) bool {
	for _, e := range s.expressions() {
		switch {
		case strings.Contains(e.form, "(partition by $1") && g.chance(40):
			e.args[0] = g.category(s.scope())
		case e.form == "$1, $*":
			e.form = "$1 desc, $*"
		case e.form == "$1 desc, $*":
			e.form = "$1, $*"
		default:
			continue
		}
		return true
	}
	return false
}

func (g *generator) toggleDistinct(s site) bool {
	s.distinct = !s.distinct
	return true
}

func (g *generator) changeOperator(s site) bool {
	switch {
	case s.next != nil:
		s.operator = pick(g, without([]string{"union all", "union", "except", "intersect"}, s.operator))
	case s.orderBy != nil:
		s.limit /= 2
	}
	return s.next != nil || s.orderBy != nil
}
