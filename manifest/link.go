package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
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

// active picks the file that defines the node on a path, or nil if it is disabled there.
func (d *definition) active(path *branch.Path) *definition {
	if d.found.enabled.Follow(path) {
		return d
	}
	for _, other := range d.alternates {
		if other.found.enabled.Follow(path) {
			return other
		}
	}
	return nil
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

// nameNodes qualifies the names that clash, and gives each node its selector.
func (p *Project) nameNodes() {
	counts, prefixes := make(map[string]int, len(p.Nodes)), map[string]bool{}
	for _, node := range p.Nodes {
		counts[node.Name]++
		// dbt also matches a bare word against packages and their top folders.
		fqn := node.definition.fqn
		if prefixes[fqn[0]] = true; len(fqn) > 2 && node.Kind != Source && (node.Version == "" || len(fqn) > 3) {
			prefixes[fqn[1]] = true
		}
	}
	for _, node := range p.Nodes {
		d := node.definition
		switch {
		case node.Kind == Source:
			node.Selector = "source:" + node.Package + "." + node.Name
		case counts[node.Name] > 1 || prefixes[d.name]:
			node.Selector = strings.Join(d.fqn, ".") + ",file:" + node.File[strings.LastIndex(node.File, "/")+1:]
		}
		node.Selector = strings.ReplaceAll(cmp.Or(node.Selector, node.Name), " ", "?")
		if counts[node.Name] > 1 {
			node.Name = node.Package + "." + node.Name
		}
	}
}
