package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Successor is what has become of one of a node's parents, for Replay.
type Successor struct {
	// ID is the parent's at this revision.
	ID string
	// Renames maps the earlier names of its columns to their names now.
	Renames map[string]string
}

// Replay evaluates a node of the earlier revision over this revision's parents, in which its SQL still finds the
// columns that were renamed or removed. What then differs from the node at this revision is the edit's own doing.
func (g *Graph) Replay(old *manifest.Node, successor func(id string) Successor) *Meaning {
	parents := map[string]*Meaning{}
	parent := func(id string) *Meaning {
		if parents[id] == nil {
			now := successor(id)
			parents[id] = g.Meaning(now.ID).remembering(g.earlier.Meaning(id), now.Renames)
		}
		return parents[id]
	}
	columns := func(id string) ([]manifest.Column, bool) {
		if node := g.earlier.project.Node(id); node != nil && node.Catalog != nil {
			return node.Catalog, true
		}
		return parent(id).adapterColumns()
	}
	return (&inputs{Graph: g.earlier, node: old, parent: parent}).meaning(g.earlier.read(old, columns))
}

// remembering returns a meaning whose readers can still name the columns that it had before.
func (m *Meaning) remembering(before *Meaning, renames map[string]string) *Meaning {
	if m == nil || before == nil || m == before {
		if m == nil {
			return before
		}
		return m
	}
	exported := *m.exported
	now := &table{relation: m.exported}
	for i := range before.exported.columns {
		old := before.exported.column(i)
		var found match
		if now.find(old.name, m.names, &found); old.isRest() || found.sure+found.unsure > 0 || found.found() && renames[old.name] == "" {
			continue
		}
		if name := renames[old.name]; name != "" {
			found = match{}
			now.find(name, m.names, &found)
			old.value = found.best().value
		}
		exported.former = append(exported.former, old)
	}
	if before.own.open() && !m.own.open() {
		// The old SQL may read any of the columns that were not known.
		exported.former = append(exported.former, slices.DeleteFunc(before.exported.all(), func(c column) bool { return !c.isRest() })...)
	}
	return &Meaning{names: m.names, own: m.own, exported: &exported}
}
