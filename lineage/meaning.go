package lineage

import (
	"encoding/hex"
	"slices"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Meaning is what a node holds, and what that is made from. It does not change.
type Meaning struct {
	// Unknown says why the analysis fell back, so that the node depends on all of its parents. It is nil otherwise.
	Unknown *manifest.Note

	names naming
	// own has origins in the parents, and exported, which is what readers see, in the node itself.
	own, exported *relation
	// executed is what a plain build would give, if that leaves out a branch.
	executed *relation
	// hooks fingerprints the SQL that runs beside the query and may change its result.
	hooks sum
	// rendered holds the variants, and variant the default run's.
	rendered []*manifest.Variant
	variant  *manifest.Variant
	computed []origin
	hasTies  bool

	failures []failure
	// working lists the conditions of the variants that render.
	working [][]manifest.Condition

	wholeOnce sync.Once
	wholeSum  value
}

// whole returns a column that depends on everything about the node, as its readers see it.
func (m *Meaning) whole() column {
	m.wholeOnce.Do(func() {
		m.wholeSum = derive("node", m.own.rows.sum(), bundle(m.own.columns, true).value)
	})
	parts := make([]origin, len(m.own.columns)+1)
	for i := range parts {
		parts[i] = origin{m.exported.owner, int32(i - 1)}
	}
	return column{value: m.wholeSum, from: origin{of: &ancestry{parts: parts}}}
}

// Columns lists the node's columns in order, with Rest where some are not known.
func (m *Meaning) Columns() []string {
	names := make([]string, len(m.own.columns))
	for i := range names {
		names[i] = m.own.columns[i].name
	}
	return names
}

// Column is one column of a node.
type Column struct {
	Name string
	// Fingerprint is equal for two columns only if, given the same rows, they hold the same values.
	Fingerprint [16]byte
	// Type is empty unless the SQL states it.
	Type string
	// Line is where the node's file defines the column, or zero.
	Line int
	// Listed is false for a column that the node may only have among those that are not known.
	Listed bool

	from origin
}

// Column finds a column by name, and reports whether the node may have it.
func (m *Meaning) Column(name string) (Column, bool) { return m.Finder()(name) }

// Finder returns a Column that is faster over many names, for use by one goroutine.
func (m *Meaning) Finder() func(name string) (Column, bool) {
	t := &table{relation: m.own}
	return func(name string) (Column, bool) {
		var found match
		t.find(name, m.names, &found)
		c := found.best()
		result := Column{Name: c.name, Fingerprint: c.sum, Type: c.sqlType.String(), Listed: found.sure+found.unsure > 0, from: c.from}
		if c.pos >= 0 && m.variant != nil && found.found() {
			result.Line = m.variant.Line(int(c.pos))
		}
		return result, found.found()
	}
}

// From lists the parents' columns that the column is made from. In these and all of a Meaning's edges, Node is an ID,
// and an edge with no Column is to the parent's rows.
func (c Column) From() []Edge { return c.from.edges() }

// RowsFrom lists what decides the node's rows, or which rows its lookups match.
func (m *Meaning) RowsFrom() []Edge { return m.own.rows.from.edges() }

// Computed lists the parents' columns that some expression takes, even one whose result is never used.
func (m *Meaning) Computed() []Edge { return origin{of: &ancestry{parts: m.computed}}.edges() }

// Edges lists everything in the parents that the node reads.
func (m *Meaning) Edges() []Edge {
	return combine(append(slices.Clone(m.computed), m.own.rows.from, bundle(m.own.all(), false).from)...).edges()
}

// Fingerprint covers the node's rows and its columns, with their names and order.
func (m *Meaning) Fingerprint() [16]byte { return m.whole().sum }

// Step is a clause that decides rows.
type Step struct {
	// Kind is a few plain words, such as filter or join.
	Kind string
	// Fingerprint covers the clause, but not the rows that it starts from.
	Fingerprint [16]byte
	Line        int
}

// Steps lists the clauses that decide the node's rows, each after those that it builds on.
func (m *Meaning) Steps() (steps []Step) {
	m.own.rows.from.walk(func(*leaf, int32, string) {}, func(s *step) {
		result := Step{Kind: s.kind, Fingerprint: s.own}
		if s.variant != nil && s.pos >= 0 {
			result.Line = s.variant.Line(int(s.pos))
		}
		steps = append(steps, result)
	})
	return steps
}

// adapterColumns lists the columns as a warehouse would, if all are known.
func (m *Meaning) adapterColumns() ([]manifest.Column, bool) {
	if m == nil {
		return nil, false
	}
	columns := make([]manifest.Column, len(m.own.columns))
	for i, c := range m.own.columns {
		if c.vague != nil {
			return nil, false
		}
		// The stand-in changes whenever the type may, so a cast to it keeps that dependency.
		typeSum := c.sum
		if name := c.sqlType.String(); name != "" && name != someText && name != someInteger {
			typeSum = digestTexts(name)
		}
		columns[i] = manifest.Column{Name: m.names.dialect.Stored(c.name), Type: "type_" + hex.EncodeToString(typeSum[:])}
	}
	return columns, true
}

// Grain lists the sets of columns that a node's SQL proves to be unique.
func (g *Graph) Grain(id string) (grain [][]string) {
	m := g.Meaning(id)
	if m == nil {
		return nil
	}
	for _, key := range m.own.rows.keys {
		var names []string
		for _, c := range m.own.columns {
			if i := slices.IndexFunc(key, func(v value) bool { return v.sum == c.sum }); i >= 0 && c.vague == nil {
				names, key = append(names, g.dialect.Stored(c.name)), slices.Delete(slices.Clone(key), i, i+1)
			}
		}
		if len(key) == 0 && len(names) > 0 {
			grain = append(grain, names)
		}
	}
	return grain
}

// Noise says what can differ between two builds of the same SQL.
type Noise struct {
	// Volatile are the columns that hold a random value.
	Volatile []string
	// Possible is whether volatile calls or ties (LIMIT, row_number, any_value) can move rows or other columns.
	Possible bool
}

// Noise says what can differ between two builds of a node.
func (g *Graph) Noise(id string) (noise Noise) {
	m := g.Meaning(id)
	if m == nil {
		return noise
	}
	for _, c := range m.own.columns {
		if c.is(random) && !c.isRest() {
			noise.Volatile = append(noise.Volatile, g.dialect.Stored(c.name))
		}
	}
	noise.Possible = m.hasTies || m.own.rows.traits&random != 0 || m.Unknown != nil
	return noise
}
