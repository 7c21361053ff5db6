package oracle

import "slices"

func (g *generator) addColumn(s site) bool {
	if s.fixedWidth() {
		return false
	}
	name := g.fresh("added")
	// A name that another model has can make a reference downstream ambiguous, or capture it.
	if others := pick(g, g.models).columns(); len(others) > 0 && g.chance(15) {
		if taken := pick(g, others).name(); !s.has(taken) {
			name = taken
		}
	}
	if s.grouping == ungrouped {
		s.add(name, g.value(s.scope()))
	} else {
		s.add(name, g.aggregate(s.scope()))
	}
	if last := len(s.items) - 1; g.chance(40) {
		s.items = slices.Insert(s.items[:last:last], g.IntN(last+1), s.items[last])
	}
	return true
}

// rewrite replaces the expression of one of a query's columns, which keeps its name.
func (g *generator) rewrite(s site, change func(*field) *expr) bool {
	if len(s.fields()) == 0 {
		return false
	}
	f := pick(g, s.fields())
	f.alias, f.expr = f.name(), change(f)
	return true
}

func (g *generator) redefineColumn(s site) bool {
	return g.rewrite(s, func(f *field) *expr {
		old := f.expr
		if old.field == nil {
			old = call(old.domain, "($1)", old)
		}
		if s.grouping != ungrouped && !slices.Contains(s.groupBy, f) {
			return g.variation([]*expr{old}, old)
		}
		return g.variation(s.scope(), old)
	})
}

func (g *generator) castColumn(s site) bool {
	return g.rewrite(s, func(f *field) *expr {
		to := [...]string{number: "decimal(18, 1)", text: "varchar", date: "timestamp", truth: "integer", identifier: "bigint"}[f.kind]
		return call(f.domain, pick(g, []string{"cast($1 as " + to + ")", "($1)::" + to}), f.expr)
	})
}

func (g *generator) removeColumn(s site, withUses bool) bool {
	if s.fixedWidth() || len(s.items) < 2 || len(s.fields()) == 0 {
		return false
	}
	s.remove(pick(g, s.fields()))
	if withUses {
		for _, m := range g.models {
			queries, _ := m.parts()
			for _, q := range queries {
				q.dropDangling()
			}
		}
		g.followThrough(100)
	}
	return true
}

func (q *query) remove(f *field) {
	q.items = only(q.items, func(it *item) bool { return it.field != f })
	q.groupBy = without(q.groupBy, f)
}

// dropDangling removes the columns and filters that read a column which is gone. Joins and orders stay broken.
func (q *query) dropDangling() {
	for _, f := range q.fields() {
		if f.expr.dangling() && len(q.items) > 1 {
			q.remove(f)
		}
	}
	for _, it := range q.items {
		it.exclude = only(it.exclude, func(f *field) bool { return !it.star.ref(f).dangling() })
	}
	q.where = slices.DeleteFunc(q.where, (*expr).dangling)
}

// renameColumn renames a column, and follows that through in some share of the models.
func (g *generator) renameColumn(s site, percent int) bool {
	if len(s.fields()) == 0 {
		return false
	}
	f := pick(g, s.fields())
	// Some authors keep the old name further down: new as old.
	if percent > 0 && g.chance(40) {
		for _, m := range without(g.models, s.model) {
			queries, _ := m.parts()
			for _, q := range queries {
				for _, reader := range q.fields() {
					if reader.expr.field == f {
						reader.alias = reader.name()
					}
				}
			}
		}
	}
	f.alias = g.fresh("renamed")
	g.followThrough(percent)
	return true
}

func (g *generator) swapNames(s site) bool {
	if len(s.fields()) < 2 {
		return false
	}
	a, b := pick(g, s.fields()), pick(g, s.fields())
	if a == b || a.kind != b.kind {
		return false
	}
	a.alias, b.alias = b.name(), a.name()
	g.followThrough(pick(g, []int{0, 100}))
	return true
}

func (g *generator) reorderColumns(s site) bool {
	i, j := g.IntN(len(s.items)), g.IntN(len(s.items))
	s.items[i], s.items[j] = s.items[j], s.items[i]
	return i != j
}
