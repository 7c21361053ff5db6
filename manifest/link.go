package manifest

import (
	"slices"
	"strings"
)

// link resolves the nodes' references, and puts them in order.
func (p *Project) link(all []*definition) error {
	nodes, err := p.index(all)
	if err != nil {
		return err
	}
	edges := make([]*links, len(nodes))
	for i, d := range nodes {
		edges[i] = &links{node: d}
	}
	p.places = newPlaces(nodes)
	for _, d := range nodes { // `graph` lists them, in any order.
		p.Nodes = append(p.Nodes, d.Node)
	}
	inParallel(edges, func(l *links) { l.resolve(nodes) })
	if p.Nodes, err = p.order(edges); err != nil {
		return err
	}
	p.nameNodes()
	p.findWriters(nodes, p.places)
	inParallel(nodes, (*definition).seal)
	for _, d := range nodes {
		if d.Kind == Seed && len(d.found.hooks) > 0 { // No one renders a seed later.
			d.Config.Hooks = d.renderHooks(d.found.config.Hooks, d.found.outcomes.Default().settings)
		}
	}
	return nil
}

// index files the definitions by name and ID, and returns one for each node that some run has.
func (p *Project) index(all []*definition) ([]*definition, error) {
	p.byID, p.named = make(map[string]*Node, len(all)), make(map[reference][]*definition, len(all))
	var nodes []*definition
	for _, wanted := range []state{enabled, dormant, disabled} {
		for _, d := range all {
			if d.state != wanted {
				continue
			}
			d.Dormant = d.state == dormant
			switch first := p.byID[d.ID]; {
			case first != nil && d.state == enabled:
				return nil, notef(d.File, d.Line, "%s also defines the %s %s; rename or disable one of them", first.File, d.Kind, d.Name)
			case first != nil && d.state == dormant:
				first.definition.alternates = append(first.definition.alternates, d)
				continue
			case d.state != disabled:
				p.byID[d.ID], nodes = d.Node, append(nodes, d)
			}
			key := reference{source: d.source, name: d.name}
			p.named[key] = append(p.named[key], d)
		}
	}
	slices.SortFunc(nodes, func(a, b *definition) int { return strings.Compare(a.ID, b.ID) })
	return nodes, nil
}

// links are the edges from one node to those before it.
type links struct {
	node *definition
	// firm edges are the default run's, so a cycle of them is an error. A loose one gives way.
	firm, loose []*definition
	// implied are those of loose that no ref or source gives.
	implied []*definition
	twin    *definition
}

func (l *links) resolve(all []*definition) {
	add := func(list *[]*definition, from *definition, targets []reference) {
		for _, target := range targets {
			if found := from.pkg.resolve(target); found != nil && found.state != disabled {
				*list = append(*list, found)
			}
		}
	}
	for _, d := range append([]*definition{l.node}, l.node.alternates...) {
		if d.state == enabled {
			add(&l.firm, d, d.needs)
		}
		add(&l.loose, d, d.mayNeed)
		if d.found.doubt != nil || d.found.cutShort {
			add(&l.loose, d, d.reach.references)
			l.loose = append(l.loose, d.guessParents(all)...)
		}
		add(&l.implied, d, d.reach.implied)
		l.implied = append(l.implied, d.pkg.project.places.spelledBy(d)...)
		for _, pattern := range d.found.patterns {
			l.implied = append(l.implied, matching(pattern, all)...)
		}
	}
	l.implied = slices.DeleteFunc(l.implied, func(d *definition) bool { return slices.Contains(l.firm, d) || slices.Contains(l.loose, d) })
	l.twin = l.node.pkg.project.places.twinOf(l.node)
	l.loose = slices.DeleteFunc(append(l.loose, l.implied...), func(d *definition) bool { return d == l.node })
}

// guessParents lists the nodes that a template might refer to, where it could not be followed to its end.
func (d *definition) guessParents(all []*definition) []*definition {
	if d.reach.traits&computes != 0 && (d.found.cutShort || d.found.blind) {
		return all
	}
	if !d.found.cutShort && !d.pkg.project.lacksModels() {
		return nil
	}
	quoted := map[string]bool{}
	for _, quote := range []string{`'`, `"`} {
		for part := range strings.SplitSeq(d.Text, quote) {
			quoted[part] = true
		}
	}
	var named []*definition
	for _, other := range all {
		if quoted[other.name] && (other.source == "" || quoted[other.source]) {
			named = append(named, other)
		}
	}
	return named
}
