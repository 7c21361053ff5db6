package classify

import (
	"maps"
	"slices"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// edits are the parts of a node's definition that differ between the revisions.
type edits uint8

const (
	// editedText is the node's own file.
	editedText edits = 1 << iota
	// editedReach is a macro, a var, a package or the target of a ref.
	editedReach
	editedConfig
	editedPlace
	editedTests
	droppedTests
	editedDocs
)

// findEdits pairs the nodes whose own definitions differ, and returns those that were removed.
func (c *comparison) findEdits() (removed []*pair) {
	var candidates, added []*manifest.Node
	for _, head := range c.Head.Nodes {
		switch base := c.Base.Node(head.ID); {
		case base == nil:
			c.pairs[head.ID] = &pair{head: head}
			added = append(added, head)
		case base.Digest != head.Digest || base.Docs != head.Docs || base.Twin != head.Twin || base.Place != head.Place:
			candidates = append(candidates, head)
		}
	}
	c.HeadGraph.Prepare(slices.Concat(candidates, added))
	for _, head := range candidates {
		p := &pair{base: c.Base.Node(head.ID), head: head}
		if p.edits = c.editsOf(p); p.edits != 0 {
			c.pairs[head.ID] = p
		}
	}

	for _, base := range c.Base.Nodes {
		if c.Head.Node(base.ID) == nil {
			c.pairs[base.ID] = &pair{base: base}
			removed = append(removed, c.pairs[base.ID])
		}
	}
	removed = c.pairRenamed(removed, added)
	c.findEditedTests()
	return removed
}

func (c *comparison) editsOf(p *pair) (found edits) {
	base, head := p.base, p.head
	if base.Docs != head.Docs {
		found |= editedDocs
	}
	if base.Place != head.Place {
		found |= editedPlace
	}
	if len(changedSettings(base, head)) > 0 {
		found |= editedConfig
	}
	if base.Text != head.Text {
		return found | editedText
	}
	if base.Digest == head.Digest && base.Twin == head.Twin {
		return found
	}

	old, current := c.BaseGraph.Meaning(base.ID), c.HeadGraph.Meaning(head.ID)
	switch {
	case head.Kind == manifest.Seed || head.Kind == manifest.Source:
		if found&(editedConfig|editedPlace) == 0 || !lineage.Identical(old, current) {
			found |= editedText
		}
	case slices.ContainsFunc(base.Parents, func(id string) bool { return c.Head.Node(id) == nil }) && (current.Fails() || c.Head.Refusal(head) != nil):
		// A reader of a removed model is not itself edited. It is in the radius as a descendant.
	case base.Logic == head.Logic && slices.Equal(base.Parents, head.Parents):
	case !lineage.SameSQL(old, current):
		found |= editedReach
	case found&^editedDocs == 0 && !lineage.Identical(old, current) && lineage.Diff(c.replay(p), current).Affects():
		// Such as a contract's types, or a function that the SQL calls.
		found |= editedReach
	}
	if found&^editedDocs == 0 && head.Config != nil && head.Config.Contract && !slices.EqualFunc(base.Columns, head.Columns, sameDeclaration) {
		found |= editedConfig
	}
	if found == 0 && current != nil && len(current.NewFailures(old)) > 0 && len(base.Parents) == len(head.Parents) {
		found |= editedReach
	}
	return found
}

func sameDeclaration(a, b manifest.DocumentedColumn) bool {
	return a.Name == b.Name && a.Quoted == b.Quoted && a.Type == b.Type && slices.Equal(a.Constraints, b.Constraints)
}

// changedSettings lists the config keys whose values differ.
func changedSettings(base, head *manifest.Node) (keys []string) {
	if base.Config == nil || head.Config == nil {
		return nil
	}
	before, after := base.Config.Values, head.Config.Values
	for key := range maps.Keys(before) {
		if _, kept := after[key]; !kept {
			keys = append(keys, key)
		}
	}
	for key, value := range after {
		if old, had := before[key]; !had || old != value {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// pairRenamed pairs each removed node with an added one that has its text or its meaning, and returns the others.
func (c *comparison) pairRenamed(removed []*pair, added []*manifest.Node) []*pair {
	if len(removed) == 0 || len(added) == 0 {
		return removed
	}
	type identity struct {
		kind    manifest.Kind
		text    string
		meaning [16]byte
	}
	byText := func(node *manifest.Node, _ *lineage.Graph) (identity, bool) {
		return identity{kind: node.Kind, text: node.Text}, node.Text != ""
	}
	byMeaning := func(node *manifest.Node, graph *lineage.Graph) (identity, bool) {
		return identity{kind: node.Kind, meaning: graph.Meaning(node.ID).Fingerprint()}, true
	}
	for _, identify := range []func(*manifest.Node, *lineage.Graph) (identity, bool){byMeaning, byText} {
		unpaired := map[identity][]*pair{}
		for _, node := range added {
			if key, ok := identify(node, c.HeadGraph); ok && c.pairs[node.ID].base == nil {
				unpaired[key] = append(unpaired[key], c.pairs[node.ID])
			}
		}
		removed = slices.DeleteFunc(removed, func(gone *pair) bool {
			key, ok := identify(gone.base, c.BaseGraph)
			if !ok || len(unpaired[key]) == 0 {
				return false
			}
			p := unpaired[key][0]
			unpaired[key] = unpaired[key][1:]
			p.base, c.pairs[gone.base.ID] = gone.base, p
			// A node that only moves to another package keeps its name and its table.
			if p.edits = c.editsOf(p); p.base.Name != p.head.Name {
				p.edits |= editedPlace
			}
			return true
		})
	}
	return removed
}

// replay evaluates a node's text at base over its parents at head.
func (c *comparison) replay(p *pair) *lineage.Meaning {
	old := c.BaseGraph.Meaning(p.base.ID)
	if !slices.ContainsFunc(lineage.Inputs(p.base), func(id string) bool { return !c.Identical(id) }) {
		return old
	}
	replayed := c.HeadGraph.Replay(p.base, func(id string) lineage.Successor {
		if parent := c.pairs[id]; parent != nil && parent.head != nil {
			return lineage.Successor{ID: parent.head.ID, Renames: parent.renames}
		}
		return lineage.Successor{ID: id}
	})
	if replayed.Unknown != nil && old.Unknown == nil && c.HeadGraph.Meaning(p.head.ID).Unknown == nil {
		// The old text does not fit the new parents, and the edit mends that.
		return old
	}
	return replayed
}

// findRenames pairs the columns that a difference removes with added ones that hold the same values, or that a
// parent's rename accounts for.
func (c *comparison) findRenames(p *pair, old *lineage.Meaning, diff lineage.Difference) map[string]string {
	if len(diff.Removed) == 0 || len(diff.Added) == 0 {
		return nil
	}
	findOld, findNew := old.Finder(), p.current.Finder()
	added, free := map[[16]byte][]string{}, map[string]bool{}
	for _, name := range diff.Added {
		if column, _ := findNew(name); name != lineage.Rest {
			added[column.Fingerprint], free[name] = append(added[column.Fingerprint], name), true
		}
	}
	renames, parents := map[string]string{}, c.parents(p)
	for _, name := range diff.Removed {
		column, _ := findOld(name)
		candidates := slices.Clone(added[column.Fingerprint])
		for _, parent := range parents {
			candidates = append(candidates, parent.renames[name])
		}
		if i := slices.IndexFunc(candidates, func(name string) bool { return free[name] }); i >= 0 {
			renames[name], free[candidates[i]] = candidates[i], false
		}
	}
	return renames
}
