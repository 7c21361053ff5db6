package lineage

import (
	"slices"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// A change reaches few nodes, but those can have most of the project above them. A node that the change cannot reach
// is the same in both revisions, so its readers may take it as a symbol: a table of unknown columns, named by its ID.
// Its SQL is read only once a reader turns out to need its columns or its keys.

// reach says which nodes can differ between two revisions.
type reach struct {
	// inside holds the nodes that differ in any way, and their descendants in either revision.
	inside map[string]bool
	// exact holds the nodes that never take a parent as a symbol.
	exact map[string]bool
}

func newReach(base, head *manifest.Project) *reach {
	r := &reach{inside: map[string]bool{}, exact: map[string]bool{}}
	for _, project := range []*manifest.Project{base, head} {
		for _, node := range project.Nodes {
			old, current := base.Node(node.ID), head.Node(node.ID)
			if old != nil && current != nil && old.Digest == current.Digest && old.Twin == current.Twin && old.Place == current.Place {
				continue
			}
			r.inside[node.ID], r.exact[node.ID] = true, true
			if old != nil && current != nil {
				r.seeThrough(project, slices.DeleteFunc(slices.Clone(node.Parents), func(id string) bool {
					return slices.Contains(old.Parents, id) && slices.Contains(current.Parents, id)
				}))
			}
		}
	}
	AddDescendants(r.inside, base, head)
	return r
}

// seeThrough makes the nearest ancestors of some nodes exact. An edit that swaps parents may have only moved SQL.
func (r *reach) seeThrough(project *manifest.Project, ids []string) {
	const nearest = 64
	for i := 0; i < min(len(ids), nearest); i++ {
		r.exact[ids[i]] = true
		for _, id := range project.Node(ids[i]).Parents {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
}

// AddDescendants adds to a set of IDs those of the nodes below them in any of the projects.
func AddDescendants(ids map[string]bool, projects ...*manifest.Project) {
	for count := 0; count < len(ids); {
		count = len(ids)
		for _, project := range projects {
			for _, node := range project.Nodes {
				if !ids[node.ID] && slices.ContainsFunc(Inputs(node), func(id string) bool { return ids[id] }) {
					ids[node.ID] = true
				}
			}
		}
	}
}

// outside reports whether a node is known to be the same in both revisions.
func (g *Graph) outside(node *manifest.Node) bool {
	return g.reach != nil && node.Kind != manifest.Test && !g.reach.inside[node.ID]
}

// startingSymbols lists the parents that a node first takes as symbols.
func (g *Graph) startingSymbols(node *manifest.Node) []string {
	if g.reach == nil || g.reach.exact[node.ID] || node.Kind == manifest.Test {
		return nil
	}
	symbols := slices.DeleteFunc(slices.Clone(node.Parents), func(id string) bool {
		parent := g.project.Node(id)
		return !g.outside(parent) || parent.Kind == manifest.Source
	})
	// Inside the reach most parents turn out to be needed, so a second try only pays for a wide union.
	const many = 8
	if !g.outside(node) && len(symbols) < many {
		return nil
	}
	return symbols
}

// evaluate gives a node's meaning, taking as many parents as symbols as makes no difference to the comparison.
func (g *Graph) evaluate(node *manifest.Node, text *reading) *Meaning {
	for symbols := g.startingSymbols(node); ; {
		in := &inputs{Graph: g, node: node, parent: g.Meaning}
		if len(symbols) == 0 {
			return in.meaning(text)
		}
		in.symbols = make(map[string]*Meaning, len(symbols))
		for _, id := range symbols {
			in.symbols[id] = g.symbol(id)
		}
		in.parent = func(id string) *Meaning {
			if symbol := in.symbols[id]; symbol != nil {
				return symbol
			}
			return g.Meaning(id)
		}
		m := in.meaning(text)
		if m.Unknown == nil {
			in.need(m.own.rows, m.own)
		}
		if len(in.needed) == 0 {
			return m
		}
		var parents sync.WaitGroup
		for id := range in.needed {
			parents.Go(func() { g.Meaning(id) })
		}
		parents.Wait()
		symbols = slices.DeleteFunc(symbols, func(id string) bool { return in.needed[id] })
	}
}

func (g *Graph) symbol(id string) *Meaning {
	rel := openRelation(derive("symbol", digestTexts(id)), origin{})
	if !Stateful(g.project.Node(id)) {
		rel.rows.keysFrom = []string{id}
	}
	return &Meaning{names: g.names, own: rel, exported: rel.ownedBy(id)}
}

// need notes the symbols whose keys would carry over to some rows, or whose columns are among a relation's unknown ones.
func (in *inputs) need(r rows, rel *relation) {
	if in.symbols == nil {
		return
	}
	note := func(id string) {
		if in.symbols[id] != nil {
			if in.needed == nil {
				in.needed = map[string]bool{}
			}
			in.needed[id] = true
		}
	}
	for _, id := range r.keysFrom {
		note(id)
	}
	for i := range rel.columns {
		if rel.columns[i].isRest() {
			for _, e := range rel.column(i).from.edges() {
				if e.Column == Rest {
					note(e.Node)
				}
			}
		}
	}
}

// needInside is need for a step whose precision matters only where the revisions can differ.
func (in *inputs) needInside(r rows, rel *relation) {
	if in.symbols != nil && !in.outside(in.node) {
		in.need(r, rel)
	}
}
