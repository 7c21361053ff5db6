package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// branch is the relation that a node has under some conditions, or nil if it has none.
type branch struct {
	conditions []manifest.Condition
	relation   *relation
}

type resolvedVariant struct {
	*manifest.Variant
	relation *relation
}

// resolvedLike returns the relation of an earlier variant that differs from this one only in its conditions, or nil.
func (in *inputs) resolvedLike(v *manifest.Variant) *relation {
	i := slices.IndexFunc(in.resolved, func(other resolvedVariant) bool {
		return other.SQL == v.SQL && slices.Equal(other.Tables, v.Tables) && slices.Equal(other.Symbols, v.Symbols) &&
			in.config(other.Variant).Materialized == in.config(v).Materialized
	})
	// Whether it reads a column that a parent lacks in some runs does depend on its conditions.
	lacks := func(c column) bool { return c.vague != nil && len(c.vague.absent) > 0 }
	if i < 0 || slices.ContainsFunc(in.node.Parents, func(id string) bool { return in.selected[id] && slices.ContainsFunc(in.parent(id).own.columns, lacks) }) {
		return nil
	}
	return in.resolved[i].relation
}

func isIncremental(c manifest.Condition) bool { return strings.Contains(c.Question, "is_incremental") }

// runsWith reports whether validating one branch also runs this one, as it does the incremental branch.
func (b branch) runsWith(other branch) bool {
	return compatible(slices.DeleteFunc(slices.Clone(b.conditions), isIncremental), other.conditions)
}

// merge folds the branches' decision tree into one relation. What is the same under both answers to a question does
// not depend on the question, so readers are resolved once rather than for every combination of answers.
func (in *inputs) merge(branches []branch) *relation {
	if len(branches) == 1 {
		return branches[0].relation
	}
	for _, c := range branches[0].conditions {
		var same, others []branch
		for _, b := range branches {
			if compatible(b.conditions, []manifest.Condition{c}) {
				same = append(same, b)
			} else {
				others = append(others, b)
			}
		}
		if len(others) > 0 {
			return in.choose(c, in.merge(same), in.merge(others))
		}
	}
	return in.choose(manifest.Condition{Question: describe(branches[0].conditions), Answer: true}, branches[0].relation, in.merge(branches[1:]))
}

// choice is a question with two outcomes, of which the first has the condition's answer.
type choice struct {
	manifest.Condition
	question sum
}

func (c choice) value(a, b value) value {
	if a.sum == b.sum {
		return a
	}
	if !c.Answer {
		a, b = b, a
	}
	return derive("when", c.question, a, b).typed(commonType(a.sqlType, b.sqlType))
}

func (c choice) column(a, b column) column {
	result := a
	result.value, result.from = c.value(a.whole(), b.whole()), combine(a.from, b.from)
	switch {
	case a.isRest() && a.whole().sum == b.whole().sum:
		result.value = a.value
	case a.isRest():
		result = newRest(result.value, result.from, remembered(func(name string) column {
			return c.column(a.vague.field(name), b.vague.field(name))
		}))
	case a.varies() || b.varies():
		result.vague = &vagueness{varies: true, unnamed: a.unnamed(), place: bundle([]column{a, b}, false).sum}
		if a.varies() && b.varies() {
			result.vague.absent = slices.DeleteFunc(slices.Clone(a.vague.absent), func(c manifest.Condition) bool { return !slices.Contains(b.vague.absent, c) })
		}
	}
	return result
}

func (in *inputs) choose(condition manifest.Condition, a, b *relation) *relation {
	if a == b {
		return a
	}
	c := choice{condition, digestTexts(condition.Question)}
	if a == nil {
		c.Answer, a, b = !c.Answer, b, a
	}
	if b == nil {
		result, only := *a, c.value(value{sum: number(1)}, value{})
		result.rows = a.rows.subset("only", only)
		result.rows.from = stepOver(a.rows.from, "condition on the run", only.sum)
		return &result
	}

	result := &relation{rows: a.rows, columns: in.chooseColumns(c, a, b)}
	result.rows.from = combine(a.rows.from, b.rows.from)
	if x, y := a.rows.sum(), b.rows.sum(); x != y {
		result.rows = rows{
			core: c.value(value{sum: x}, value{sum: y}).sum, traits: a.rows.traits | b.rows.traits,
			from: stepOver(result.rows.from, "condition on the run", c.question), keysFrom: slices.Concat(a.rows.keysFrom, b.rows.keysFrom),
			keys: slices.DeleteFunc(slices.Clone(a.rows.keys), func(key []value) bool { return !b.rows.uniqueOn(key) }),
		}
	}
	return result
}

// chooseColumns pairs the columns of two branches by name.
func (in *inputs) chooseColumns(c choice, a, b *relation) []column {
	first, second := a.all(), b.all()
	for i := range second {
		second[i].pos = -1 // Lines are found through the first variant.
	}
	partners := in.names.pairUp(first, second)
	last := -1
	inOrder := !slices.ContainsFunc(partners, func(j int) bool {
		before := last
		last = max(last, j)
		return j >= 0 && j < before
	})

	taken := make([]bool, len(second))
	var columns []column
	for i, j := range partners {
		if j < 0 {
			columns = append(columns, in.onlyIn(c, first[i], i, b))
			continue
		}
		both := c.column(first[i], second[j])
		if taken[j] = true; !inOrder {
			both = varying(both, digest("places", number(i), number(j)))
		}
		columns = append(columns, both)
	}
	c.Answer = !c.Answer
	for j := range second {
		if !taken[j] {
			columns = append(columns, in.onlyIn(c, second[j], j, a))
		}
	}
	return columns
}

// onlyIn returns a column that only the choice's first outcome lists. In the other, it may be among the unknown ones.
func (in *inputs) onlyIn(c choice, own column, place int, other *relation) column {
	names, open := in.names, other.open()
	result := varying(own.mapped(func(field column) column {
		var m match
		if field.name != Rest {
			(&table{relation: other}).find(field.name, names, &m)
		}
		field.value, field.from = c.value(field.value, m.best().value), combine(field.from, m.best().from)
		return field
	}), number(place))
	if !own.isRest() && !open && !isIncremental(c.Condition) {
		result.vague.absent = []manifest.Condition{{Question: c.Question, Answer: !c.Answer}}
	}
	return result
}

// varying marks a column whose place depends on the run. Only what reads columns by place depends on that place.
func varying(c column, place sum) column {
	vague := vagueness{}
	if c.vague != nil {
		vague = *c.vague
	}
	vague.varies, vague.absent, vague.place = !c.isRest(), nil, digest("place", vague.place, place)
	c.vague = &vague
	return c
}

// pairUp gives, for each column of a, the place in b of the column with its name, or -1. Namesakes pair in order.
func (n naming) pairUp(a, b []column) []int {
	partners := make([]int, len(a))
	same := 0
	for ; same < min(len(a), len(b)) && a[same].name == b[same].name; same++ {
		partners[same] = same
	}
	if same == len(a) {
		return partners
	}
	places := make(map[string][]int, len(b)-same)
	for j := same; j < len(b); j++ {
		key := n.key(b[j].name)
		places[key] = append(places[key], j)
	}
	for i := same; i < len(a); i++ {
		partners[i] = -1
		if key := n.key(a[i].name); len(places[key]) > 0 {
			partners[i], places[key] = places[key][0], places[key][1:]
		}
	}
	return partners
}

func compatible(a, b []manifest.Condition) bool {
	return !slices.ContainsFunc(a, func(c manifest.Condition) bool {
		return slices.Contains(b, manifest.Condition{Question: c.Question, Answer: !c.Answer})
	})
}

func describe(conditions []manifest.Condition) string {
	var parts []string
	for _, c := range conditions {
		part := c.Question + " is false"
		if c.Answer {
			part = c.Question + " is true"
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " and ")
}
