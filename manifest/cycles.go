package manifest

import (
	"slices"
	"strings"

	"github.com/dominikbraun/graph"
)

// modelGraph has an edge from each node to each of its children. Its keys are IDs.
type modelGraph struct {
	graph.Graph[string, *definition]
}

func newModelGraph(all []*links, parents func(*links) []*definition) modelGraph {
	g := modelGraph{graph.New(func(d *definition) string { return d.ID }, graph.Directed())}
	for _, l := range all {
		_ = g.AddVertex(l.node) // IDs are unique.
	}
	for _, l := range all {
		g.link(parents(l), l.node)
	}
	return g
}

func (g modelGraph) link(parents []*definition, child *definition) {
	for _, parent := range parents {
		_ = g.AddEdge(parent.ID, child.ID) // It fails only for an edge that is there already.
	}
}

// loops numbers the nodes from one, so that two share a number only if each can be reached from the other.
func (g modelGraph) loops() (map[string]int, error) {
	components, err := graph.StronglyConnectedComponents(g.Graph)
	numbers := map[string]int{}
	for i, component := range components {
		for _, id := range component {
			numbers[id] = i + 1
		}
	}
	return numbers, err
}

// untangle drops the loose edges that close a cycle, from the links and from edges. A cycle of firm ones is an error.
func (p *Project) untangle(all []*links, edges map[*definition][]*definition) error {
	loops, err := newModelGraph(all, func(l *links) []*definition { return edges[l.node] }).loops()
	if err != nil {
		return err
	}
	// Only an edge within a loop can close a cycle.
	within := func(l *links, parents []*definition) []*definition {
		return slices.DeleteFunc(slices.Clone(parents), func(d *definition) bool { return d == nil || loops[d.ID] != loops[l.node.ID] })
	}
	kept := newModelGraph(all, func(l *links) []*definition { return within(l, l.firm) })
	if err := refuseCycle(all, kept); err != nil {
		return err
	}

	// Models come before sources, so a ref is kept in preference to a twin.
	for _, l := range all {
		if len(within(l, append([]*definition{l.twin}, l.loose...))) == 0 {
			continue
		}
		below := map[string]bool{}
		if err := graph.BFS(kept.Graph, l.node.ID, func(id string) bool { below[id] = true; return false }); err != nil {
			return err
		}
		l.loose = slices.DeleteFunc(l.loose, func(d *definition) bool { return below[d.ID] })
		added := l.loose
		if l.twin != nil && below[l.twin.ID] {
			p.note(notef(l.node.File, l.node.Line, "the source %s is the table of %s, which is built from it; a change is not followed around that loop",
				l.node.Name, l.twin.Name))
			l.twin = nil
		} else if l.twin != nil {
			added = []*definition{l.twin}
		}
		kept.link(within(l, added), l.node)
		edges[l.node] = slices.Concat(l.firm, added)
	}
	return nil
}

// refuseCycle names a cycle in the graph of firm edges, if there is one.
func refuseCycle(all []*links, firm modelGraph) error {
	loops, err := firm.loops()
	if err != nil {
		return err
	}
	// next holds, for each node on a cycle, a parent that is on one with it.
	next := map[string]*definition{}
	for _, l := range all {
		if i := slices.IndexFunc(l.firm, func(d *definition) bool { return loops[d.ID] == loops[l.node.ID] }); i >= 0 {
			next[l.node.ID] = l.firm[i]
		}
	}
	start := slices.IndexFunc(all, func(l *links) bool { return next[l.node.ID] != nil })
	if start < 0 {
		return nil
	}
	var trail []*definition
	at := all[start].node
	for ; !slices.Contains(trail, at); at = next[at.ID] {
		trail = append(trail, at)
	}
	var names []string
	for _, d := range append(trail[slices.Index(trail, at):], at) {
		names = append(names, d.Name)
	}
	return notef(at.File, 0, "these models refer to each other in a cycle: %s; remove one of the refs", strings.Join(names, " → "))
}
