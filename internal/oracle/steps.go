package oracle

import "slices"

// step gives a CTE or subquery that takes a relation one step further.
func (g *generator) step(r *relation) *relation {
	steps := []func(*relation) *relation{
		g.projection, g.projection, g.projection, g.filter, g.filter, g.join, g.join, g.join, g.lookup, g.lookup,
		g.grouped, g.grouped, g.distinct, g.windowed, g.deduplicated, g.setOperation, g.correlated, g.rarity,
	}
	return pick(g, steps)(r)
}

func (g *generator) input(r *relation) *input { return &input{relation: r, alias: g.fresh("t")} }

func (g *generator) from(r *relation) (*query, *input) {
	in := g.input(r)
	return &query{inputs: []*input{in}}, in
}

// local names a query. Its key is that of its inputs if it passes those on, and else all its columns.
func (g *generator) local(q *query) *relation {
	var key []*field
	for _, in := range q.inputs {
		key = append(key, mapped(in.refs(in.relation.key), q.output)...)
	}
	if slices.Contains(key, nil) {
		key = q.columns()
	}
	return g.keyed(q, key)
}

func (g *generator) keyed(q *query, key []*field) *relation {
	r := &relation{name: g.fresh("step"), role: cte, query: q, key: slices.Clone(key)}
	if !g.style.imports && g.chance(25) {
		r.role = subquery
	}
	return r
}

func (g *generator) passThrough(r *relation) *relation {
	q, in := g.from(r)
	q.items = []*item{{star: in}}
	return g.local(q)
}

// carry selects all of an input's columns with a star, or some by name.
func (g *generator) carry(q *query, in *input) {
	if g.chance(40) {
		star := &item{star: in, byMacro: g.chance(15)}
		if spare := without(in.relation.columns(), in.relation.key...); len(spare) > 0 && g.chance(15) {
			star.exclude = []*field{pick(g, spare)}
		}
		q.items = append(q.items, star)
		return
	}
	for i, ref := range in.all() {
		if i == 0 || g.chance(55) || ref.kind == identifier && g.chance(70) {
			q.add("", ref)
		}
	}
}

// take selects one column, under another name if its own is in use.
func (g *generator) take(q *query, ref *expr) *field {
	if q.has(ref.field.name()) || g.chance(10) {
		return q.add(g.fresh("other"), ref)
	}
	return q.add("", ref)
}

func (g *generator) projection(r *relation) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	for range g.IntN(3) {
		q.add(g.fresh("calc"), g.value(in.all()))
	}
	return g.local(q)
}

func (g *generator) filter(r *relation) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	for range 1 + g.IntN(2) {
		q.where = append(q.where, g.condition(in.all()))
	}
	return g.local(q)
}

// partner finds one of some models that shares an identifier with a relation: own in the relation, theirs in the model.
func (g *generator) partner(r *relation, models []*relation) (other *relation, own, theirs *field) {
	for range 20 {
		other, own = pick(g, models), pick(g, r.columns())
		matches := only(other.columns(), func(f *field) bool { return f.kind == identifier && f.entity == own.entity })
		if len(matches) > 0 {
			return other, own, pick(g, matches)
		}
	}
	return nil, nil, nil
}

func (g *generator) addJoin(q *query, join string, other *relation, own, theirs *field) *input {
	in := g.input(other)
	in.join, in.using = join, g.chance(25)
	in.on = []*expr{call(flags(), "$1 = $2", q.inputs[0].ref(own), in.ref(theirs))}
	q.inputs = append(q.inputs, in)
	return in
}

func (g *generator) join(r *relation) *relation {
	other, own, theirs := g.partner(r, g.models)
	if other == nil {
		return g.projection(r)
	}
	q, left := g.from(r)
	join := pick(g, []string{"left join", "left join", "left join", "left join", "inner join", "join", "full join"})
	right := g.addJoin(q, join, g.read(other), own, theirs)
	if g.chance(15) {
		right.on = append(right.on, g.condition(right.all()))
	}
	g.carry(q, left)
	for _, ref := range right.all() {
		if g.chance(35) {
			g.take(q, ref)
		}
	}
	if g.chance(30) {
		q.add(g.fresh("calc"), g.value(q.scope()))
	}
	if join == "full join" {
		return g.keyed(q, q.columns())
	}
	return g.local(q)
}

// onePer gives a relation with one row for each value of a column, and that column in it.
func (g *generator) onePer(r *relation, by *field) (*relation, *field) {
	if g.chance(65) {
		r = g.groupedBy(r, by)
	} else {
		r = g.firstPer(r, by)
	}
	return r, r.key[0]
}

func (g *generator) lookup(r *relation) *relation {
	other, own, theirs := g.partner(r, g.models)
	if other == nil {
		return g.grouped(r)
	}
	other, theirs = g.onePer(g.read(other), theirs)
	q, left := g.from(r)
	right := g.addJoin(q, "left join", other, own, theirs)
	g.carry(q, left)
	looked := without(other.columns(), theirs)
	if len(looked) > 0 && !slices.ContainsFunc(looked, func(f *field) bool { return q.has(f.name()) }) && g.chance(25) {
		q.items = append(q.items, &item{star: right, exclude: []*field{theirs}})
		looked = nil
	}
	for _, ref := range right.refs(looked) {
		switch {
		case ref.kind == number && g.chance(40):
			q.add(g.fresh("filled"), call(ref.domain, "coalesce($1, 0)", ref))
		case g.chance(70):
			g.take(q, ref)
		}
	}
	if key := mapped(left.refs(r.key), q.output); !slices.Contains(key, nil) {
		return g.keyed(q, key)
	}
	return g.keyed(q, q.columns())
}

func (g *generator) groupedBy(r *relation, keys ...*field) *relation {
	q, in := g.from(r)
	q.grouping = pick(g, []grouping{byExpression, byExpression, byOrdinal, byOrdinal, byAll})
	for _, key := range keys {
		q.groupBy = append(q.groupBy, q.add("", in.ref(key)))
	}
	for range 1 + g.IntN(3) {
		q.add(g.fresh("total"), g.aggregate(in.all()))
	}
	if g.chance(20) {
		q.where = append(q.where, g.condition(in.all()))
	}
	return g.keyed(q, q.groupBy)
}

func (g *generator) grouped(r *relation) *relation {
	scope := g.input(r).all()
	keys := []*field{g.category(scope).field}
	if second := pick(g, scope).field; second != keys[0] && g.chance(50) {
		keys = append(keys, second)
	}
	r = g.groupedBy(r, keys...)
	switch q := r.query; g.IntN(12) {
	case 0:
		q.grouping, r.key = byRollup, q.columns()
	case 1:
		q.having = append(q.having, call(flags(), "count($1) > 0", pick(g, q.scope())))
	}
	return r
}

func (g *generator) distinct(r *relation) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	q.distinct = true
	return g.local(q)
}

func (g *generator) windowed(r *relation) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	window := q.add(g.fresh("win"), g.window(in))
	r = g.local(q)
	if !slices.Contains(r.key, window) {
		r.key = append(r.key, window)
	}
	return r
}

func (g *generator) deduplicated(r *relation) *relation {
	scope := g.input(r).all()
	if identifiers := ofKind(scope, identifier); len(identifiers) > 0 {
		scope = identifiers
	}
	return g.firstPer(r, pick(g, scope).field)
}

func (g *generator) firstPer(r *relation, by *field) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	key := q.output(in.ref(by))
	if key == nil {
		key = g.take(q, in.ref(by))
	}
	if g.chance(40) {
		q.qualify = []*expr{call(flags(), "$1 = 1", g.rowNumber(in, in.ref(by)))}
		return g.keyed(q, []*field{key})
	}
	position := q.add(g.fresh("rn"), g.rowNumber(in, in.ref(by)))
	first, numbered := g.from(g.keyed(q, []*field{key, position}))
	first.items = []*item{{star: numbered}}
	if g.chance(50) {
		first.items[0].exclude = []*field{position}
	}
	first.where = []*expr{call(flags(), "$1 = 1", numbered.ref(position))}
	return g.keyed(first, []*field{key})
}

func (g *generator) setOperation(r *relation) *relation {
	q, in := g.from(r)
	q.operator = pick(g, []string{"union all", "union all", "union all", "union", "except"})
	if g.chance(35) {
		var again *input
		q.next, again = g.from(r)
		q.items, q.next.items = []*item{{star: in}}, []*item{{star: again}}
		q.next.where = []*expr{call(flags(), "($1) is not true", g.condition(again.all()))}
		q.operator = pick(g, []string{q.operator, q.operator, "union all by name"})
		return g.keyed(q, q.columns())
	}
	q.next, _ = g.from(g.read(g.parent()))
	for i, ref := range in.all() {
		if i > 0 && g.chance(50) {
			continue
		}
		q.add("", ref)
		alike := only(q.next.scope(), func(e *expr) bool { return e.kind == ref.kind && e.entity == ref.entity })
		q.next.add(ref.field.name(), pick(g, append(alike, g.literal(ref))))
	}
	return g.keyed(q, q.columns())
}

// correlated reads another model in a subquery, to filter rows or to add a column.
func (g *generator) correlated(r *relation) *relation {
	other, own, theirs := g.partner(r, g.models)
	if other == nil {
		return g.filter(r)
	}
	q, outer := g.from(r)
	g.carry(q, outer)
	sub, inner := g.from(g.read(other))
	if g.chance(40) {
		sub.where = append(sub.where, g.condition(inner.all()))
	}
	e := &expr{sub: sub, domain: flags()}
	if g.chance(35) {
		sub.add("", inner.ref(theirs))
		e.form, e.args = "$1 in $q", []*expr{outer.ref(own)}
		q.where = append(q.where, e)
		return g.local(q)
	}
	outer.correlated, inner.correlated = true, true
	sub.where = append(sub.where, call(flags(), "$1 = $2", inner.ref(theirs), outer.ref(own)))
	if g.chance(50) {
		e.form, e.domain = "$q", sub.add(g.fresh("total"), g.aggregate(inner.all())).domain
		q.add(g.fresh("calc"), e)
	} else {
		sub.add("one", call(numbers(), "1"))
		e.form = pick(g, []string{"exists $q", "exists $q", "not exists $q"})
		q.where = append(q.where, e)
	}
	return g.local(q)
}

// rarity is what few models do and a careless analysis gets wrong.
func (g *generator) rarity(r *relation) *relation {
	q, in := g.from(r)
	g.carry(q, in)
	switch e := pick(g, in.all()); g.IntN(3) {
	case 0:
		q.orderBy, q.limit = g.ordering(in), 20
	case 1:
		q.add(g.fresh("each"), call(e.domain, "unnest(list_distinct([$1, $2]))", e, g.peer(in.all(), e)))
	default:
		in.correlated = true
		q.add(g.fresh("whole"), &expr{form: "md5(to_json($t))", from: in, domain: words("x")})
	}
	return g.keyed(q, q.columns())
}
