package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

func (r *resolver) setOperation(n *parser.Node, left, right *relation) *relation {
	result := r.unionAll(n, left, right)
	operator, pos := n.Str("op"), start(n.Get("rarg"))
	kind := strings.ToLower(strings.TrimPrefix(operator, "SETOP_"))
	if operator != "SETOP_UNION" {
		height := len(r.reads)
		compared := valueSet(r.readAll(result.columns))
		result.rows = result.rows.then(operator+n.Str("all"), compared...)
		result.rows.from = r.decide(result.rows.from, kind, pos, height, compared...)
	}
	if !n.Bool("all") {
		result.rows = r.distinct(result.rows, result.columns, "DISTINCT", pos)
	}
	return result
}

func (r *resolver) readAll(columns []column) []value {
	values := make([]value, len(columns))
	for i := range columns {
		values[i] = r.read(columns[i])
	}
	return values
}

// distinct drops the rows that repeat in all the given columns.
func (r *resolver) distinct(input rows, columns []column, kind string, pos int32) rows {
	height := len(r.reads)
	compared := r.readAll(columns)
	result := input.grouped(compared)
	result.from = r.decide(input.from, kind, pos, height, compared...)
	return result
}

// unionAll puts the rows of one relation after those of another, pairing their columns as the operation says.
func (r *resolver) unionAll(n *parser.Node, left, right *relation) *relation {
	pos := start(n.Get("rarg"))
	result := &relation{rows: rows{core: digest("union", left.rows.sum(), right.rows.sum()), traits: left.rows.traits | right.rows.traits}}
	result.rows.from = r.decide(combine(left.rows.from, right.rows.from), "union", pos, len(r.reads), value{sum: right.rows.sum()})
	r.needInside(rows{}, left)
	r.needInside(rows{}, right)
	if n.Bool(parser.ByName) {
		result.columns = r.pairByName(left, right)
		return result
	}

	a, b := left.all(), right.all()
	if len(a) != len(b) && left.exact() && right.exact() {
		r.fail(pos, "the two sides of %s have %d and %d columns", strings.TrimPrefix(n.Str("op"), "SETOP_"), len(a), len(b))
		return lost()
	}
	// Columns pair off from both ends, as far as their places are known.
	head, tail := 0, 0
	for ; head < min(len(a), len(b)) && !a[head].shifts() && !b[head].shifts(); head++ {
		a[head] = pair(a[head], b[head])
	}
	for ; head+tail < min(len(a), len(b)); tail++ {
		i, j := len(a)-1-tail, len(b)-1-tail
		if a[i].shifts() || b[j].shifts() {
			break
		}
		a[i] = pair(a[i], b[j])
	}
	own, others := a[head:len(a)-tail], b[head:len(b)-tail]
	if len(own) == 0 && len(others) > 0 {
		result.rows.core = digest("surplus", result.rows.core, bundle(others, false).sum)
	}
	pairUnplaced(own, others)
	result.columns = a
	return result
}

func pair(a, b column) column {
	a.value = derive("union", sum{}, a.value, b.value).typed(commonType(a.sqlType, b.sqlType))
	a.from = combine(a.from, b.from)
	return a
}

// pairUnplaced pairs each of own with whichever of the others lies in its place.
func pairUnplaced(own, others []column) {
	if len(own) == 0 {
		return
	}
	anyOther := bundle(others, false)
	layout := make([]string, len(own))
	for i := range own {
		layout[i] = own[i].name
		if own[i].shifts() {
			whole := bundle(own[i:i+1], false).sum
			layout[i] = string(whole[:])
		}
	}
	anyOther.value = derive("unplaced", digestTexts(layout...), anyOther.value)
	for i := range own {
		own[i] = own[i].mapped(func(c column) column {
			placed := anyOther
			placed.value = derive("place", digestTexts(c.name), anyOther.value)
			return pair(c, placed)
		})
	}
}

func (r *resolver) pairByName(left, right *relation) []column {
	names := r.names
	// Each look-up has a table of its own, since the fields of a Rest are asked for from many goroutines.
	named := func(t *table, name string) column {
		var m match
		if t.find(name, names, &m); !m.found() {
			return column{name: name, value: constantValue("n"), pos: -1}
		}
		return m.best()
	}
	a, b := &table{relation: left}, &table{relation: right}
	var columns, rests []column
	seen := map[string]bool{}
	for i, c := range slices.Concat(left.all(), right.all()) {
		if c.isRest() {
			c.value = derive("branch", number(min(i/max(len(left.columns), 1), 1)), c.whole())
			c.vague = nil
			rests = append(rests, c)
		} else if !seen[names.key(c.name)] {
			seen[names.key(c.name)] = true
			both := pair(named(a, c.name), named(b, c.name))
			both.name, both.vague = c.name, c.vague
			columns = append(columns, both)
		}
	}
	if len(rests) == 0 {
		return columns
	}
	all := bundle(rests, false)
	rest := newRest(all.value, all.from, remembered(func(name string) column {
		return pair(named(&table{relation: left}, name), named(&table{relation: right}, name))
	}))
	// The unknown columns may come before any of the known ones.
	return slices.Insert(columns, 0, rest)
}

func (r *resolver) values(n *parser.Node, outer *scope) *relation {
	lists := n.List("valuesLists")
	s := newScope(nil, outer)
	result := &relation{rows: rows{core: digest("values", number(len(lists))), single: len(lists) == 1}}
	result.rows.from = r.decide(origin{}, "VALUES list", start(&lists[0]), len(r.reads), value{sum: result.rows.core})
	for i := range lists {
		if len(lists[i].Kids) != len(lists[0].Kids) {
			r.fail(start(&lists[i]), "this row of VALUES has %d columns, and the first has %d", len(lists[i].Kids), len(lists[0].Kids))
			return lost()
		}
	}
	cells := make([]value, len(lists))
	for place := range lists[0].Kids {
		height := len(r.reads)
		for i := range lists {
			cells[i] = r.expr(&lists[i].Kids[place], s)
		}
		result.columns = append(result.columns, column{
			name: r.dialect.ValuesColumn(place), value: derive("cells", sum{}, cells...), from: r.readsSince(height),
			pos: start(&lists[0].Kids[place]),
		})
	}
	return result
}
