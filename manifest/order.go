package manifest

import (
	"slices"
	"strings"
)

// order sorts the nodes, parents and twins first, and sets their Parents and Twin.
func (p *Project) order(all []*links) ([]*Node, error) {
	edges := make(map[*definition][]*definition, len(all))
	nodes := make([]*definition, len(all))
	for i, l := range all {
		nodes[i], edges[l.node] = l.node, slices.Concat(l.firm, l.loose)
		if l.twin != nil {
			edges[l.node] = append(edges[l.node], l.twin)
		}
	}
	sorted, cycle := sortNodes(nodes, edges)
	if cycle != nil {
		for _, l := range all {
			edges[l.node] = l.firm
		}
		if _, cycle = sortNodes(nodes, edges); cycle != nil {
			return nil, cycleError(cycle)
		}
		p.addLooseEdges(all, edges)
		sorted, _ = sortNodes(nodes, edges)
	}
	for _, l := range all {
		if l.twin != nil {
			l.node.Twin = l.twin.ID
		}
		l.node.Parents = ids(slices.Concat(l.firm, l.loose))
		if l.implied != nil {
			l.node.Implied = ids(slices.DeleteFunc(l.implied, func(d *definition) bool { return !slices.Contains(l.loose, d) }))
		}
	}
	return sorted, nil
}

func ids(nodes []*definition) []string {
	all := make([]string, len(nodes))
	for i, d := range nodes {
		all[i] = d.ID
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// addLooseEdges adds the edges that close no cycle, and drops the others from their links.
func (p *Project) addLooseEdges(all []*links, edges map[*definition][]*definition) {
	children := map[*definition][]*definition{}
	for _, l := range all {
		for _, parent := range l.firm {
			children[parent] = append(children[parent], l.node)
		}
	}
	// Models come before sources, so a ref is kept in preference to a twin.
	for _, l := range all {
		if len(l.loose) == 0 && l.twin == nil {
			continue
		}
		below := map[*definition]bool{}
		for pending := []*definition{l.node}; len(pending) > 0; pending = pending[1:] {
			if !below[pending[0]] {
				below[pending[0]], pending = true, append(pending, children[pending[0]]...)
			}
		}
		l.loose = slices.DeleteFunc(l.loose, func(d *definition) bool { return below[d] })
		added := l.loose
		if below[l.twin] {
			p.note(notef(l.node.File, l.node.Line, "the source %s is the table of %s, which is built from it; a change is not followed around that loop",
				l.node.Name, l.twin.Name))
			l.twin = nil
		} else if l.twin != nil {
			added = []*definition{l.twin}
		}
		for _, parent := range added {
			children[parent] = append(children[parent], l.node)
		}
		edges[l.node] = slices.Concat(l.firm, added)
	}
}

// sortNodes puts each node after those that its edges lead to, or returns a cycle.
func sortNodes(nodes []*definition, edges map[*definition][]*definition) (sorted []*Node, cycle []*definition) {
	const open, done = 1, 2
	marks := make(map[*definition]int, len(nodes))
	var trail []*definition
	var visit func(d *definition) bool
	visit = func(d *definition) bool {
		if marks[d] == open {
			cycle = append(slices.Clone(trail[slices.Index(trail, d):]), d)
		}
		if marks[d] != 0 {
			return cycle == nil
		}
		marks[d], trail = open, append(trail, d)
		for _, parent := range edges[d] {
			if !visit(parent) {
				return false
			}
		}
		marks[d], trail, sorted = done, trail[:len(trail)-1], append(sorted, d.Node)
		return true
	}
	for _, d := range nodes {
		if !visit(d) {
			return nil, cycle
		}
	}
	return sorted, nil
}

func cycleError(cycle []*definition) error {
	names := make([]string, len(cycle))
	for i, d := range cycle {
		names[i] = d.Name
	}
	return notef(cycle[0].File, 0, "these models refer to each other in a cycle: %s; remove one of the refs", strings.Join(names, " → "))
}
