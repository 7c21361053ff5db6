package manifest

import "slices"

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
	sorted, isOrdered := sortNodes(nodes, edges)
	if !isOrdered {
		if err := p.untangle(all, edges); err != nil {
			return nil, err
		}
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

// sortNodes puts each node after those that its edges lead to, unless there is a cycle. It stands in for
// graph.TopologicalSort, which is quadratic.
func sortNodes(nodes []*definition, edges map[*definition][]*definition) (sorted []*Node, isOrdered bool) {
	const open, done = 1, 2
	marks := make(map[*definition]int, len(nodes))
	var isStuck func(d *definition) bool
	isStuck = func(d *definition) bool {
		if marks[d] != 0 {
			return marks[d] == open
		}
		if marks[d] = open; slices.ContainsFunc(edges[d], isStuck) {
			return true
		}
		marks[d], sorted = done, append(sorted, d.Node)
		return false
	}
	isOrdered = !slices.ContainsFunc(nodes, isStuck)
	return sorted, isOrdered
}
