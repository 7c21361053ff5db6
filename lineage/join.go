package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// join is a JoinExpr, with what lowering wrote into its condition taken out again.
type join struct {
	// kind is inner, left, right, full, or one that parser.Join lists.
	kind    string
	on      []*parser.Node
	using   []string
	natural bool
	pos     int32
}

func (r *resolver) joinOf(n *parser.Node) join {
	j := join{kind: strings.ToLower(strings.TrimPrefix(n.Str("jointype"), "JOIN_")), natural: n.Bool("isNatural"), pos: start(n.Get("rarg"))}
	if using := n.List("usingClause"); len(using) > 0 {
		j.using = texts(using)
	}
	if n.Get("join_using_alias") != nil {
		r.doubt(j.pos, "an alias for USING is not analysed")
	}
	on := n.Get("quals")
	if on.Func() != parser.Join {
		if on != nil {
			j.on = []*parser.Node{on}
		}
		return j
	}
	args := on.List("args")
	if kind := literal(&args[0]); kind != "inner" || j.kind == "inner" {
		j.kind = kind
	}
	for i := range args[1:] {
		part := &args[i+1]
		if part.Func() != parser.Using {
			j.on = append(j.on, part)
			continue
		}
		for _, name := range part.List("args") {
			j.using = append(j.using, lastName(&name))
		}
	}
	return j
}

// matchedSide marks the values of an input while a condition that decides its own side is evaluated.
func matchedSide(which int) side { return side{label: digest("matched", number(which)), mode: kept} }

func (r *resolver) join(j join, left, right joined, outer *scope) joined {
	if j.natural {
		j.using = r.commonNames(left.tables, right.tables)
	}
	height := len(r.reads)
	result := joined{tables: slices.Concat(left.tables, right.tables)}
	before := combine(left.rows.from, right.rows.from)
	if right.correlated {
		// What it reads from the left is relative to these rows.
		right.rows = right.rows.subset("lateral", value{sum: left.rows.core}).keepingSingle(right.rows)
	}
	for _, input := range []joined{left, right} {
		for _, t := range input.tables {
			r.needInside(input.rows, t.relation)
		}
	}
	var c condition
	// evaluate reads the condition once both inputs have their sides.
	evaluate := func(preserved, other joined) condition {
		c = r.joinCondition(j, preserved.tables, other.tables, outer)
		return c
	}

	switch j.kind {
	case "inner":
		result.rows = innerJoin(left, right, evaluate)
	case "left":
		result.rows = leftJoin(left, right, evaluate)
	case "right":
		result.rows = leftJoin(right, left, evaluate)
	case "semi", "anti":
		result = semiJoin(j.kind, left, right, evaluate)
	case "right semi", "right anti":
		result = semiJoin(strings.TrimPrefix(j.kind, "right "), right, left, evaluate)
	default:
		result.rows = otherJoin(j.kind, left, right, evaluate)
	}
	result.rows.keysFrom = nil
	if left.rows.mayHaveKeys() && right.rows.mayHaveKeys() {
		result.rows.keysFrom = slices.Concat(left.rows.keysFrom, right.rows.keysFrom)
	}
	result.rows.traits |= left.rows.traits | right.rows.traits
	own := append(slices.Clone(c.terms), constantValue(j.kind))
	result.rows.from = r.decide(before, "join", j.pos, height, own...)
	if len(j.using) > 0 && len(result.tables) == len(left.tables)+len(right.tables) {
		result.tables = slices.Insert(result.tables, 0, r.merge(j, left.tables, right.tables))
	}
	return result
}

func (r rows) exactlyOne() bool { return r.single && len(r.filters) == 0 }

func (r rows) keepingSingle(old rows) rows {
	r.single = old.exactlyOne()
	return r
}

// innerJoin pools the inputs and the filters of both sides.
func innerJoin(left, right joined, evaluate func(left, right joined) condition) rows {
	mode := kept
	if right.correlated {
		mode = sealed
	}
	if left.rows.exactlyOne() && !right.rows.exactlyOne() && !right.correlated {
		left, right = right, left
	}
	if right.rows.exactlyOne() {
		// One row, such as a grand total, adds columns and nothing else.
		right.tables.enter(side{label: digest("single", right.rows.core), mode: mode})
		c := evaluate(left, right)
		return left.rows.where(c.terms...).fixing(c.fixed)
	}

	a, leftSide := left.rows.asFactors(nil)
	b, rightSide := right.rows.asFactors(a.factors)
	if right.correlated {
		rightSide.mode = sealed
		b.keys = right.rows.through(rightSide).keys
	}
	left.tables.enter(leftSide)
	right.tables.enter(rightSide)
	c := evaluate(left, right)

	a, b = a.fixing(c.fixed), b.fixing(c.fixed)
	result := a.withFactors(b.factors...).where(slices.Concat(b.filters, c.terms)...)
	result.keys = nil
	if len(a.keys) > 0 && len(b.keys) > 0 {
		result = result.withKey(slices.Concat(a.keys[0], b.keys[0])...)
	}
	if !right.correlated && a.uniqueOn(c.leftMatched) {
		result.keys = slices.Concat(b.keys, result.keys)
	}
	if b.uniqueOn(c.rightMatched) {
		result.keys = slices.Concat(a.keys, result.keys)
	}
	result.keys = result.keys[:min(len(result.keys), maxKeys)]
	return result
}

// leftJoin adds an optional input. If at most one of its rows can match, it is a lookup, which leaves the rows alone.
func leftJoin(left, right joined, evaluate func(left, right joined) condition) rows {
	a, leftSide := left.rows.asFactors(nil)
	matched := matchedSide(0)
	left.tables.enter(leftSide)
	right.tables.enter(matched)
	c := evaluate(left, right)
	right.tables.leave()

	// A term that reads only the right input is a filter on it.
	var across, own []value
	for _, term := range c.terms {
		if term.wrapped != nil && term.wrapped.side == matched {
			own = append(own, term.wrapped.inner)
		} else {
			across = append(across, term)
		}
	}
	matches := derive("left join", right.rows.where(own...).sum(), valueSet(across)...)
	rightSide := side{label: matches.sum, mode: optional}
	if right.correlated {
		rightSide.mode = sealed
	}
	if right.rows.through(matched).uniqueOn(slices.Concat(c.rightMatched, c.fixed)) {
		left.tables.leave()
		right.tables.enter(rightSide)
		return left.rows
	}
	rightSide.label = unusedLabel(rightSide.label, a.factors)
	right.tables.enter(rightSide)
	result := a.withFactors(rightSide.label)
	result.keys, result.traits, result.preserved = nil, a.traits|matches.traits, a.preserved
	if a.preserved == nil {
		preserved := a
		result.preserved = &preserved
	}
	return result
}

// semiJoin filters one input by whether the other has a match.
func semiJoin(kind string, left, right joined, evaluate func(left, right joined) condition) joined {
	right.tables.enter(matchedSide(0))
	c := evaluate(left, right)
	test := derive(kind, right.rows.sum(), valueSet(c.terms)...)
	return joined{tables: left.tables, rows: left.rows.where(test)}
}

// otherJoin is a join that no rewriting sees through.
func otherJoin(kind string, left, right joined, evaluate func(left, right joined) condition) rows {
	inputs := []tables{left.tables, right.tables}
	for i, ts := range inputs {
		ts.enter(matchedSide(i + 1))
	}
	// The order of the terms can matter, as in ASOF JOIN ... USING.
	c := evaluate(left, right)
	result := left.rows.then(kind+" join", append([]value{{sum: right.rows.sum()}}, c.terms...)...)
	for i, ts := range inputs {
		ts.leave()
		if i > 0 || kind != "asof left" {
			ts.enter(side{label: digest("input", result.core, number(i)), mode: sealed})
		}
	}
	if kind == "asof left" {
		return left.rows // It finds one match at most, so it is a lookup.
	}
	return result
}

func (r *resolver) joinCondition(j join, left, right tables, outer *scope) (c condition) {
	s := newScope(slices.Concat(left, right), outer)
	for _, on := range j.on {
		part := r.condition(on, s, right)
		c.terms, c.fixed = append(c.terms, part.terms...), append(c.fixed, part.fixed...)
		c.leftMatched, c.rightMatched = append(c.leftMatched, part.leftMatched...), append(c.rightMatched, part.rightMatched...)
	}
	for _, name := range j.using {
		c.equate("=", operand{value: r.read(r.usingColumn(name, left, j.pos)), readsLeft: true},
			operand{value: r.read(r.usingColumn(name, right, j.pos)), readsRight: true})
	}
	if j.natural && slices.ContainsFunc(s.tables, func(t *table) bool { return !t.relation.exact() }) {
		// Any of the unknown columns may be compared too.
		c.terms = append(c.terms, derive("natural", sum{}, r.read(bundle(r.expand(s.tables, nil), true))))
	}
	return c
}

func (r *resolver) usingColumn(name string, ts tables, pos int32) column {
	m := ts.find(name, r.names)
	switch {
	case !m.found():
		r.fail(pos, "column %s, which USING names, does not exist%s", name, r.hint(name, ts))
	case m.sure > 1 && (r.dialect.NamesCalls || r.dialect.RenamesDuplicates):
		r.fail(pos, "column %s, which USING names, is ambiguous", name)
	}
	return m.best()
}

func (r *resolver) commonNames(left, right tables) (names []string) {
	for _, c := range r.expand(left, nil) {
		if !c.isRest() && right.has(c.name, r.names) {
			names = append(names, c.name)
		}
	}
	return names
}

// merge returns the table of the columns that USING makes of two, and hides those two from unqualified names.
func (r *resolver) merge(j join, left, right tables) *table {
	rel := &relation{}
	for _, name := range j.using {
		c, other := r.usingColumn(name, left, j.pos), r.usingColumn(name, right, j.pos)
		switch j.kind {
		case "inner":
			// The two are equal, so either is where it comes from.
			c.from = combine(c.from, other.from)
		case "left", "asof", "asof left":
		case "right":
			c, other = other, c
		default:
			c.value, c.from = derive("merged", sum{}, c.value, other.value), combine(c.from, other.from)
		}
		if other.widens(c.value) {
			c.value = apply("widened", 0, c.value, constantValue(other.sqlType.String()))
		}
		c.vague = nil
		rel.columns = append(rel.columns, c)
	}
	for _, t := range slices.Concat(left, right) {
		t.merged = append(t.merged, j.using...)
	}
	return &table{relation: rel, isUsing: true}
}
