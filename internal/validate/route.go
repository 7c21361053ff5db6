package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// This file decides, with no warehouse, where each side's copy of a node comes from.

// The values of Step.Action.
const (
	actionBuild = "build"
	actionLoad  = "load"
	actionRead  = "read"
	actionTest  = "test"
)

// copyOf is one side's copy of a node.
type copyOf struct {
	side *side
	node *manifest.Node
}

// parents are the copies that a node or a test reads.
func (c copyOf) parents() []copyOf {
	ids := c.node.Parents
	if c.node.Twin != "" {
		ids = []string{c.node.Twin}
	}
	var parents []copyOf
	for _, id := range ids {
		if parent := c.side.project.Node(id); parent != nil && !c.side.disabled(parent) {
			parents = append(parents, copyOf{c.side, parent})
		}
	}
	return parents
}

// shared reports whether one copy of the node with the given ID serves both sides.
func (r *run) shared(id string) bool {
	base, head := r.base.project.Node(id), r.head.project.Node(id)
	switch {
	case base == nil || head == nil:
		return false
	case head.Kind == manifest.Source:
		return base.Place == head.Place && base.Twin == head.Twin && (head.Twin == "" || r.shared(head.Twin))
	}
	return !r.radius[id] || !r.VerifyPruned && r.plan.Identical(id)
}

// owner gives the copy that is read in place of the one asked for: head's, if it is shared.
func (r *run) owner(c copyOf) copyOf {
	if r.shared(c.node.ID) {
		return copyOf{r.head, r.head.project.Node(c.node.ID)}
	}
	return c
}

// isAncestor reports whether a node is needed only as a parent, and is the same on both sides.
func (r *run) isAncestor(node *manifest.Node) bool {
	return r.byID[node.ID] == nil && r.shared(node.ID)
}

// testedInProduction reports whether nothing but a node's tests changed, so that they can run on production's table.
func (r *run) testedInProduction(entry classify.Entry) bool {
	base, head := entry.Base, entry.Head
	if r.Production == nil || base == nil || base.Digest != head.Digest || head.Config.Contract && base.Docs != head.Docs {
		return false
	}
	return r.shared(head.ID) &&
		!slices.ContainsFunc(head.Parents, func(id string) bool { return !r.shared(id) }) &&
		slices.ContainsFunc(r.plan.Tests, func(test classify.Test) bool { return test.Node == entry.Name })
}

// inlined reports whether a node's SQL goes into that of its children, as dbt does it. An ephemeral model that is
// checked needs a table, and its children then read that.
func (r *run) inlined(node *manifest.Node) bool {
	return node.Kind == manifest.Model && node.Config.Materialized == "ephemeral" && r.byID[node.ID] == nil
}

// action says how a parent comes about.
func (r *run) action(node *manifest.Node) string {
	switch {
	case node.Kind == manifest.Source, r.Production != nil && r.isAncestor(node) && !r.inlined(node):
		return actionRead
	case node.Kind == manifest.Seed:
		return actionLoad
	}
	return actionBuild
}

// upstream lists the copies that must be there before one can be made.
func (r *run) upstream(c copyOf) []copyOf {
	if c.node.Twin == "" && r.action(c.node) == actionRead {
		return nil
	}
	return c.parents()
}

// compared reports whether a subject's head is set against its base.
func (r *run) compared(s *subject) bool {
	return s.Base != nil && !r.base.disabled(s.Base) && (s.role == RoleValidate || r.VerifyPruned)
}

// roots lists the copies that the checks of a subject are sure to ask for.
func (r *run) roots(s *subject) []copyOf {
	var roots []copyOf
	if s.built() && !r.head.disabled(s.Head) {
		if r.compared(s) || s.Base != nil && storesRows(s.Head) {
			roots = append(roots, copyOf{r.base, s.Base})
		}
		roots = append(roots, copyOf{r.head, s.Head})
	}
	for _, test := range s.tests {
		if test.Head != nil {
			roots = append(roots, copyOf{r.head, test.Head}.parents()...)
		} else {
			roots = append(roots, copyOf{r.head, r.head.project.Node(test.Unit.Model)}.parents()...)
		}
	}
	if s.query != nil {
		for _, side := range []*side{r.base, r.head} {
			for _, node := range s.query.nodes(side.project) {
				roots = append(roots, copyOf{side, node})
			}
		}
	}
	return roots
}

// schedule lists every copy that the run is sure to need, parents first.
func (r *run) schedule() []copyOf {
	var order []copyOf
	seen := map[copyOf]bool{}
	var visit func(copyOf)
	visit = func(c copyOf) {
		if c = r.owner(c); seen[c] {
			return
		}
		seen[c] = true
		for _, parent := range r.upstream(c) {
			visit(parent)
		}
		if !r.inlined(c.node) && c.node.Twin == "" {
			order = append(order, c)
		}
	}
	for _, s := range r.subjects {
		for _, root := range r.roots(s) {
			visit(root)
		}
	}
	return order
}

// needsConsent reports whether building a node would spend the user's money on a model that did not change.
func (r *run) needsConsent(node *manifest.Node) bool {
	return !r.mayBuildAncestors() && r.action(node) == actionBuild && r.isAncestor(node) && !r.inlined(node)
}

func (r *run) mayBuildAncestors() bool { return r.BuildAncestors || r.Engine == "duckdb" }

const consentAdvice = "pass --defer TARGET to read from production, or --build-ancestors to build"

// checkConsent stops a run before it has cost anything.
func (r *run) checkConsent() error {
	const shown = 5
	var names []string
	for _, c := range r.schedule() {
		if r.needsConsent(c.node) {
			names = append(names, c.node.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return fmt.Errorf("validating needs models that did not change (%s): %s them", strings.Join(names, ", "), consentAdvice)
}

// production gives the place of a node in production, which was built from base.
func (r *run) production(node *manifest.Node) (manifest.Relation, bool) {
	if r.Production.Artifact != nil {
		return r.Production.Artifact.Relation(node.ID)
	}
	project := r.base.project
	relation, err := project.Locate(project.Node(node.ID), manifest.Run{Target: &r.Production.Target, Environment: r.Environment})
	return relation, err == nil
}
