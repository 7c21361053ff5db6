package lineage

import (
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Rest is the name of a column that stands for any number of columns whose names are not known.
const Rest = "*"

// maxColumns is well above any warehouse's limit. It stops a chain of `select *, *` from doubling without end.
const maxColumns = 20_000

type column struct {
	name string
	value
	from origin
	// vague is set unless the column is sure to be there, alone in its place and under its name.
	vague *vagueness
	// pos is where the node's SQL defines the column, or -1.
	pos int32
}

// vagueness is what is not known about a column.
type vagueness struct {
	// field is set on a Rest. It gives the column that a name would pick.
	field func(name string) column
	// except lists the names that a Rest does not hold.
	except []string
	// unnamed is set when the warehouse makes up the name.
	unnamed bool
	// varies is set when the column's presence or place depends on the run, and any answer in absent removes it.
	varies bool
	absent []manifest.Condition
	// place fingerprints where the runs put the column.
	place sum
}

func (c *column) isRest() bool  { return c.vague != nil && c.vague.field != nil }
func (c *column) unnamed() bool { return c.vague != nil && c.vague.unnamed }
func (c *column) varies() bool  { return c.vague != nil && c.vague.varies }

// shifts reports whether the places of the columns from this one on are unknown.
func (c *column) shifts() bool { return c.isRest() || c.varies() }

// newRest returns a Rest. Its value must settle the value of every field.
func newRest(v value, from origin, field func(name string) column) column {
	return column{name: Rest, value: v, from: from, pos: -1, vague: &vagueness{field: field}}
}

// opaqueRest returns a Rest whose every field depends on all of a value.
func opaqueRest(v value, from origin) column {
	return newRest(v, from, func(name string) column {
		return column{name: name, value: derive("field", digestTexts(name), v), from: from, pos: -1}
	})
}

// remembered saves a look-up's answers, so that long or branching chains of stars are walked once a name.
func remembered(field func(name string) column) func(name string) column {
	var known sync.Map
	return func(name string) column {
		if c, found := known.Load(name); found {
			return c.(column)
		}
		c := field(name)
		known.Store(name, c)
		return c
	}
}

// mapped returns the column after a change, which reaches every field of a Rest.
func (c column) mapped(change func(column) column) column {
	result := change(c)
	if c.isRest() {
		vague, field := *c.vague, c.vague.field
		vague.field = remembered(func(name string) column { return change(field(name)) })
		result.vague = &vague
	}
	return result
}

func (c column) through(s side) column {
	switch {
	case s.mode == noSide:
	case c.isRest():
		return c.mapped(func(c column) column { c.value = s.wrap(c.value); return c })
	default:
		c.value = s.wrap(c.value)
	}
	return c
}

// without returns a Rest that lacks the given names.
func (c column) without(names ...string) column {
	vague := *c.vague
	vague.except = slices.Concat(vague.except, names)
	slices.Sort(vague.except)
	vague.except = slices.Compact(vague.except)
	c.vague = &vague
	return c
}

// whole is the column's value, or that of all the columns which a Rest stands for.
func (c *column) whole() value {
	if c.isRest() && len(c.vague.except) > 0 {
		return derive("except", digestTexts(c.vague.except...), c.value)
	}
	return c.value
}

// either returns a column that changes when one of two does, for a name that may mean either.
func either(a, b column) column {
	a.from = combine(a.from, b.from)
	if a.sum != b.sum {
		a.value = derive("either", sum{}, a.value, b.value)
		a.traits |= guessed
	}
	return a
}

// bundle returns one column that depends on all the given ones in order, and on their names if asked.
func bundle(columns []column, withNames bool) column {
	values, origins := make([]value, len(columns)), make([]origin, len(columns))
	var names []string
	for i := range columns {
		values[i], origins[i] = columns[i].whole(), columns[i].from
		if vague := columns[i].vague; vague != nil && vague.place != (sum{}) {
			values[i] = derive("placed", vague.place, values[i])
		}
		if withNames {
			names = append(names, columns[i].name)
		}
	}
	return column{value: derive("row", digestTexts(names...), values...), from: combine(origins...), pos: -1}
}

// at returns the column in a place, counting from zero. Past a column that shifts, it could be any.
func at(columns []column, place int) (c column, found bool) {
	known := slices.IndexFunc(columns[:min(place+1, len(columns))], func(c column) bool { return c.shifts() })
	if known >= 0 {
		c = bundle(columns[known:], false)
		c.value = derive("place", number(place-known), c.value)
		return c, true
	}
	if place >= len(columns) {
		return column{}, false
	}
	return columns[place], true
}

// relation is a table, or the result of a query. It does not change once made.
type relation struct {
	rows    rows
	columns []column
	// owner, if set, is the origin of every column. It lets `select *` share a parent's columns.
	owner *ancestry
	// former are columns that the relation no longer has, which Graph.Replay lets the old SQL read by name.
	former []column
}

func (r *relation) column(i int) column {
	c := r.columns[i]
	if r.owner == nil {
		return c
	}
	c.from, c.pos = origin{r.owner, int32(i)}, -1
	if c.isRest() {
		vague := *c.vague
		vague.field = remembered(func(name string) column { return r.field(i, name) })
		c.vague = &vague
	}
	return c
}

// field gives the column that a name picks from the Rest in a place.
func (r *relation) field(i int, name string) column {
	c := r.columns[i].vague.field(name)
	if r.owner != nil {
		c.from = origin{of: newLeaf(leaf{node: r.owner.leaf.node, field: c.name})}
	}
	return c
}

// all returns the columns, in a slice that the caller may change.
func (r *relation) all() []column {
	columns := make([]column, len(r.columns))
	for i := range columns {
		columns[i] = r.column(i)
	}
	return columns
}

func (r *relation) open() bool {
	return slices.ContainsFunc(r.columns, func(c column) bool { return c.isRest() })
}

// exact reports whether every column's place is known.
func (r *relation) exact() bool {
	return !slices.ContainsFunc(r.columns, func(c column) bool { return c.shifts() })
}

// ownedBy returns the relation as the readers of a node see it.
func (r *relation) ownedBy(node string) *relation {
	result := *r
	result.owner = newLeaf(leaf{node: node, columns: r.columns})
	result.rows.from = origin{result.owner, leafRows}
	return &result
}

// openRelation returns a relation of which nothing is known but that the given value settles it.
func openRelation(v value, from origin) *relation {
	return &relation{rows: rows{core: v.sum, traits: v.traits & noisy, from: from}, columns: []column{opaqueRest(v, from)}}
}

// naming is how a dialect matches names.
type naming struct{ dialect *parser.Dialect }

func (n naming) same(a, b string) bool {
	// Nearly all comparisons are settled without building a key: no warehouse cuts a name shorter than this.
	const long = 60
	switch {
	case a == b:
		return true
	case (len(a) < long || len(b) < long) && (!n.dialect.IgnoresCase || len(a) != len(b) || !strings.EqualFold(a, b)):
		return false
	}
	return n.key(a) == n.key(b)
}

func (n naming) key(name string) string { return n.dialect.Key(name) }

func (n naming) among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return n.same(other, name) })
}
