package classify

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// place decides whether a node is validated, built or pruned, and says why.
func (c *comparison) place(p *pair) {
	p.outcome = validated
	switch {
	case p.doomedBy == p:
		p.why = "will fail: " + p.failures[0].Message
	case p.doomedBy != nil:
		p.why = "depends on " + p.doomedBy.head.Name + ", which will fail"
	case p.base == nil:
		p.why = "added"
	case p.diff.Affects():
		p.why = c.whyKept(p)
	case p.edits&editedPlace != 0:
		p.why = p.change.Reasons[0].Message
	default:
		if p.outcome, p.why = built, c.whyBuilt(p); p.why == "" {
			p.outcome, p.why = pruned, c.whyPruned(p)
		}
	}
}

// whyBuilt says why a node whose existing columns are proven the same must still be built, or returns "".
func (c *comparison) whyBuilt(p *pair) string {
	const same = ", and its existing columns are proven the same"
	switch {
	case p.change != nil && len(p.change.Columns) > 0:
		return "gains " + columnList(p.diff.Added) + same
	case p.edits&editedText != 0 && p.head.Kind == manifest.Seed:
		return "its file changed" + same
	case p.edits&(editedText|editedReach) != 0:
		return "its SQL changed" + same
	case p.edits&editedConfig != 0:
		return "its config changed" + same
	case p.edits&editedTests != 0:
		return "its tests changed"
	case len(p.diff.Added) > 0 && lineage.Stateful(p.head) && (p.head.Kind == manifest.Snapshot || p.head.Config.OnSchemaChange != "ignore"):
		return "its stored table gains " + columnList(p.diff.Added) + same
	}
	parents := c.parents(p)
	if !slices.ContainsFunc(parents, func(parent *pair) bool { return parent.diff.Affects() }) {
		return ""
	}
	// A result that nothing uses cannot change the data, but the warehouse still checks the types in it.
	for _, e := range p.current.Computed() {
		if parent := c.pairs[e.Node]; parent != nil && parent.old != nil && slices.Contains(parent.diff.Redefined, e.Column) {
			old, _ := parent.old.Column(e.Column)
			if now, _ := parent.current.Column(e.Column); now.Type == "" || now.Type != old.Type {
				return "computes an unused value from " + parent.head.Name + "." + e.Column + ", whose type may have changed"
			}
		}
	}
	return ""
}

// buildNeededParents builds a pruned node whose new list of columns a built node reads: production's copy lacks it.
func (c *comparison) buildNeededParents() {
	for _, p := range slices.Backward(c.radius) {
		if p.outcome == pruned {
			continue
		}
		var edges []lineage.Edge
		for _, parent := range c.parents(p) {
			if parent.outcome != pruned || !parent.diff.Reshapes() {
				continue
			}
			if edges == nil {
				edges = p.current.Edges()
			}
			reads := func(e lineage.Edge) bool {
				return e.Node == parent.head.ID && (slices.Contains(parent.diff.Added, e.Column) || slices.Contains(parent.diff.Added, lineage.Rest))
			}
			if parent.diff.Reordered || p.doomedBy == p || slices.ContainsFunc(edges, reads) {
				parent.outcome, parent.why = built, p.head.Name+" needs its new list of columns"
			}
		}
	}
}
