// Package classify compares two revisions of a dbt project. It gives each edit a class, and puts each node downstream of
// one among those to validate, those to build, or those that are proven unchanged.
package classify

import (
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"slices"
)

// pair is one node in both revisions, and what is found out about it. Base is nil if it was added, head if removed.
type pair struct {
	base, head   *manifest.Node
	old, current *lineage.Meaning

	// edits are the parts of the node's own definition that differ.
	edits edits
	// change is set if there are any.
	change *Change
	// rowsEdited is whether the node's own edit changes its rows.
	rowsEdited bool

	// diff is from base to head, whatever the cause, and renames maps the old names of columns to the new.
	diff    lineage.Difference
	renames map[string]string
	// failures stop the node's build. doomedBy is set if it or an ancestor has any.
	failures []manifest.Note
	doomedBy *pair

	outcome    outcome
	why        string
	unexecuted string
	paths      map[string]*hop
}

type outcome uint8

const (
	pruned outcome = iota
	built
	validated
)

// comparison is a Plan in the making.
type comparison struct {
	*Plan
	options lineage.Options
	// pairs holds the nodes that may differ, by their IDs in both revisions.
	pairs map[string]*pair
	// radius holds those that exist at head, sources too, in dependency order.
	radius []*pair
}

// Compare works out what the change from base to head means.
func Compare(base, head *manifest.Project, options lineage.Options) *Plan {
	plan := &Plan{
		Changes: []Change{}, Radius: []string{}, Validate: []Kept{}, Build: []Entry{}, Pruned: []Entry{},
		Errors: []lineage.Problem{}, Warnings: []Warning{}, Unknowns: lineage.ProjectProblems(head), Exposures: []Exposure{}, Tests: []Test{},
		Base: base, Head: head,
	}
	plan.BaseGraph, plan.HeadGraph = lineage.Pair(base, head, options)
	c := &comparison{Plan: plan, options: options, pairs: map[string]*pair{}}

	removed := c.findEdits()
	c.findRadius()
	for _, p := range c.radius {
		c.weigh(p)
		c.place(p)
	}
	c.buildNeededParents()
	c.findTests()
	c.findExposures()
	c.list(removed)
	c.checkProject()
	return plan
}

// Identical reports whether the node with the given ID has the same rows and the same ordered columns on both sides,
// so that one copy can serve both.
func (p *Plan) Identical(id string) bool {
	return lineage.Identical(p.BaseGraph.Meaning(id), p.HeadGraph.Meaning(id))
}

// findRadius adds the descendants, in either revision, of the nodes that were edited.
func (c *comparison) findRadius() {
	reached := make(map[string]bool, len(c.pairs))
	for id := range c.pairs {
		reached[id] = true
	}
	lineage.AddDescendants(reached, c.Base, c.Head)
	for id := range reached {
		if c.pairs[id] == nil {
			c.pairs[id] = &pair{base: c.Base.Node(id), head: c.Head.Node(id)}
		}
	}
	var nodes []*manifest.Node
	for _, node := range c.Head.Nodes {
		if p := c.pairs[node.ID]; p != nil {
			c.radius, nodes = append(c.radius, p), append(nodes, node)
		}
	}
	c.HeadGraph.Prepare(nodes)
}

// parents lists the node's inputs at head that are in the radius.
func (c *comparison) parents(p *pair) (parents []*pair) {
	for _, id := range lineage.Inputs(p.head) {
		if parent := c.pairs[id]; parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// weigh finds how a node differs, whether it will fail, and how much of that is its own edit's doing.
func (c *comparison) weigh(p *pair) {
	p.current = c.HeadGraph.Meaning(p.head.ID)
	if p.base != nil {
		p.old = c.BaseGraph.Meaning(p.base.ID)
		p.diff = lineage.Diff(p.old, p.current)
		p.renames = c.findRenames(p, p.old, p.diff)
	}
	p.failures = p.current.NewFailures(p.old)
	c.checkRefusal(p)
	c.checkSeed(p)
	if p.edits != 0 || p.base == nil {
		c.classify(p)
	}
	c.checkStoredState(p)

	if len(p.failures) > 0 {
		p.doomedBy = p
	}
	for _, parent := range c.parents(p) {
		if p.doomedBy == nil && p.head.Kind != manifest.Source {
			p.doomedBy = parent.doomedBy
		}
		if p.unexecuted == "" && parent.unexecuted != "" && p.diff.Affects() {
			p.unexecuted = parent.unexecuted
		}
		// Both sides would read the table that is there now.
		if slices.Contains(p.head.Implied, parent.head.ID) && parent.diff.Affects() {
			p.unexecuted = "the change to " + parent.head.Name + ", which " + p.head.Name + " reads without ref()"
		}
	}
	if p.old != nil && p.diff.Affects() {
		if own := lineage.Unexecuted(p.old, p.current); own != "" {
			p.unexecuted = own + " in " + p.head.Name
		}
	}
}

// list writes the findings into the plan.
func (c *comparison) list(removed []*pair) {
	for _, p := range c.radius {
		if p.change != nil {
			c.Changes = append(c.Changes, *p.change)
		}
		if p.head.Kind == manifest.Source {
			continue
		}
		c.Radius = append(c.Radius, p.head.Name)
		entry := Entry{Name: p.head.Name, Why: p.why, Base: p.base, Head: p.head}
		switch p.outcome {
		case validated:
			c.Validate = append(c.Validate, Kept{
				Entry: entry, Rows: p.base == nil || p.diff.Rows || p.doomedBy != nil, Columns: p.affectedColumns(),
				Renames: p.renames, Unexecuted: p.unexecuted,
			})
		case built:
			c.Build = append(c.Build, entry)
		case pruned:
			c.Pruned = append(c.Pruned, entry)
		}

		for _, note := range p.failures {
			c.Errors = append(c.Errors, lineage.NewProblem(p.head, note))
		}
		switch {
		case len(p.failures) > 0:
		case p.current.Unknown != nil:
			c.Unknowns = append(c.Unknowns, lineage.NewProblem(p.head, *p.current.Unknown))
		case p.old != nil && p.old.Unknown != nil:
			c.Unknowns = append(c.Unknowns, lineage.NewProblem(p.head, manifest.Note{Message: "at base, " + p.old.Unknown.Message}))
		}
	}
	for _, p := range removed {
		c.Changes = append(c.Changes, Change{
			Name: p.base.Name, Type: string(p.base.Kind), Status: "removed", Class: Breaking, File: p.base.File, Columns: []ColumnChange{},
			Reasons: []Reason{{Rule: "removed", Message: "the " + string(p.base.Kind) + " was removed or disabled"}},
		})
	}
}

// affectedColumns lists the columns at base that may differ or are gone.
func (p *pair) affectedColumns() []string {
	switch {
	case p.old == nil:
		return []string{}
	case p.diff.Rows:
		return p.old.Columns()
	}
	return append(append([]string{}, p.diff.Redefined...), p.diff.Removed...)
}

func (c *comparison) findExposures() {
	for _, exposure := range c.Head.Exposures {
		var via []string
		for _, id := range exposure.Parents {
			if p := c.pairs[id]; p != nil && p.outcome == validated {
				via = append(via, p.head.Name)
			}
		}
		if len(via) > 0 {
			c.Exposures = append(c.Exposures, Exposure{Name: exposure.Name, Owner: exposure.Owner, Type: exposure.Type, URL: exposure.URL, Via: via})
		}
	}
}
