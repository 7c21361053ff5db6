package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// origin says which of the parents' columns something is made from. Origins form a graph inside one node, which is
// flattened into edges only when a report asks. The zero value is made from nothing.
type origin struct {
	of *ancestry
	// index picks one of a leaf's columns, or is leafRows.
	index int32
}

// leafRows is the index of an origin that is a parent's rows rather than one of its columns.
const leafRows = -1

// ancestry is a parent, or several origins together.
type ancestry struct {
	leaf  *leaf
	parts []origin
	// step is set when the parts decide rows.
	step *step
}

// leaf names a parent's columns. Its node is empty for a table outside the project.
type leaf struct {
	node    string
	columns []column
	// field, if there are no columns, is one name among those that are not known.
	field string
}

func (l *leaf) name(index int32) string {
	switch {
	case index == leafRows:
		return ""
	case l.columns == nil:
		return l.field
	}
	return l.columns[index].name
}

// step is a clause that decides rows.
type step struct {
	kind string
	// own fingerprints the clause without the rows that it starts from.
	own     sum
	variant *manifest.Variant
	pos     int32
}

func newLeaf(l leaf) *ancestry {
	both := &struct {
		ancestry
		l leaf
	}{l: l}
	both.leaf = &both.l
	return &both.ancestry
}

// combine returns one origin for all of the parts. It does not keep the slice.
func combine(parts ...origin) origin {
	var only origin
	for _, part := range parts {
		switch {
		case part.of == nil || part == only:
		case only.of == nil:
			only = part
		default:
			return origin{of: &ancestry{parts: slices.Clone(parts)}}
		}
	}
	return only
}

// walk visits each leaf below an origin with the kind of the nearest step above it, and each step after those that
// it builds on.
func (o origin) walk(onLeaf func(l *leaf, index int32, kind string), onStep func(*step)) {
	type visit struct {
		of   *ancestry
		kind string
	}
	var seen map[visit]bool
	var descend func(o origin, kind string)
	descend = func(o origin, kind string) {
		switch {
		case o.of == nil:
			return
		case o.of.leaf != nil:
			onLeaf(o.of.leaf, o.index, kind)
			return
		case o.of.step != nil:
			kind = o.of.step.kind
		}
		if seen[visit{o.of, kind}] {
			return
		}
		if seen == nil {
			seen = map[visit]bool{}
		}
		seen[visit{o.of, kind}] = true
		for _, part := range o.of.parts {
			descend(part, kind)
		}
		if o.of.step != nil && onStep != nil {
			onStep(o.of.step)
		}
	}
	descend(o, "")
}

// edges lists the parents' columns below an origin, each once a step. Edge.Node is an ID, and an edge with no
// Column is to the parent's rows.
func (o origin) edges() []Edge {
	var edges []Edge
	var seen map[Edge]bool
	o.walk(func(l *leaf, index int32, kind string) {
		edge := Edge{Node: l.node, Column: l.name(index), Step: kind}
		if l.node == "" || seen[edge] {
			return
		}
		edges = append(edges, edge)
		if o.of.leaf == nil {
			if seen == nil {
				seen = map[Edge]bool{}
			}
			seen[edge] = true
		}
	}, nil)
	return edges
}

// stepOver returns the origin of rows that something outside the SQL's clauses decides.
func stepOver(before origin, kind string, own sum, reads ...origin) origin {
	return origin{of: &ancestry{parts: append([]origin{before}, reads...), step: &step{kind: kind, own: own, pos: -1}}}
}
