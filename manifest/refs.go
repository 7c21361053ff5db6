package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// reference is the arguments of a ref or a source.
type reference struct {
	// source is the name of the source, and empty for a ref.
	source             string
	pkg, name, version string
}

func newReference(function string, args jinja.Args, str func(jinja.Value) string) (reference, error) {
	var names []string
	for _, each := range args.Positional {
		names = append(names, str(each))
	}
	if function == "source" {
		if len(names) != 2 || names[0] == "" {
			return reference{}, jinja.Errorf("source() takes the name of a source and the name of a table")
		}
		return reference{source: names[0], name: names[1]}, nil
	}
	if len(names) != 1 && len(names) != 2 {
		return reference{}, jinja.Errorf("ref() takes a name, or a package and a name")
	}
	target := reference{name: names[len(names)-1]}
	if len(names) == 2 {
		target.pkg = names[0]
	}
	for _, key := range []string{"v", "version"} {
		if version := args.Keyword(key); !unset(version) {
			target.version = str(version)
		}
	}
	return target, nil
}

func (r reference) String() string {
	switch {
	case r.source != "":
		return fmt.Sprintf("source('%s', '%s')", r.source, r.name)
	case r.version != "":
		return strings.TrimSuffix(reference{pkg: r.pkg, name: r.name}.String(), ")") + ", v=" + r.version + ")"
	case r.pkg != "":
		return fmt.Sprintf("ref('%s', '%s')", r.pkg, r.name)
	}
	return fmt.Sprintf("ref('%s')", r.name)
}

// resolve finds the node that a reference in one of the package's nodes means. It may be dormant or disabled.
func (pkg *dbtPackage) resolve(target reference) *definition {
	var best *definition
	for _, candidate := range pkg.project.named[reference{source: target.source, name: target.name}] {
		if target.pkg != "" && candidate.Package != target.pkg ||
			candidate.Version != target.version && (target.version != "" || !candidate.latest) {
			continue
		}
		if best == nil || pkg.rank(candidate) < pkg.rank(best) {
			best = candidate
		}
	}
	return best
}

// rank orders the definitions that one name can mean in the package's nodes. The lowest wins.
func (pkg *dbtPackage) rank(d *definition) int {
	root := pkg.project.root
	order := []*dbtPackage{root, pkg}
	if root.file.Get("flags").Get("require_ref_searches_node_package_before_root").True() {
		slices.Reverse(order)
	}
	nearness := len(order)
	if i := slices.Index(order, d.pkg); i >= 0 {
		nearness = i
	}
	return int(d.state)*(len(order)+1) + nearness
}

// parentsOf gives the IDs of the nodes that some references mean.
func (pkg *dbtPackage) parentsOf(targets []reference) (parents []string) {
	for _, target := range targets {
		if found := pkg.resolve(target); found != nil {
			parents = addNew(parents, found.ID)
		}
	}
	return parents
}

// isOtherProject reports whether dependencies.yml names a project whose public models live elsewhere.
func (p *Project) isOtherProject(name string) bool {
	if name == "" || p.byName[name] != nil {
		return false
	}
	listed := p.root.files.file(path.Join(p.root.dir, dependenciesFile)).yaml().root.Get("projects").List()
	return slices.ContainsFunc(listed, func(entry *yamldoc.Node) bool { return entry.Get("name").String() == name })
}

func (r reference) isPattern() bool { return strings.Contains(r.name, anyText) }

// pattern gives a reference with anyText for the part of its name that the run fills in, if some of it is fixed.
func (r reference) pattern(name jinja.Value) (reference, bool) {
	symbol, ok := name.(*jinja.Symbol)
	if !ok || symbol.Spans() == nil {
		return r, false
	}
	spans := symbol.Spans()
	r.name = r.name[:spans[0].Start] + anyText + r.name[spans[len(spans)-1].End:]
	return r, r.name != anyText
}

// refer is ref() and source().
func (s *session) refer(state *jinja.State, function string, args jinja.Args) (jinja.Value, error) {
	for _, each := range args.Positional {
		if unknown, ok := each.(*jinja.Unknown); ok {
			s.fallBack(state, unknown.Reason)
			s.blind = true
			return unknown, nil
		}
		if symbol, ok := each.(*jinja.Symbol); ok && mentionsAny(symbol.Name(), s.standIns) {
			s.fallBack(state, "only the run knows the name in "+function+"("+symbol.Name()+")")
			s.blind = s.blind || s.path.Usual()
		}
	}
	target, err := newReference(function, args, state.Str)
	if err != nil {
		return nil, err
	}
	s.references = append(s.references, target)
	if pattern, open := target.pattern(args.Positional[len(args.Positional)-1]); open && s.phase == parsing {
		s.references = append(s.references, pattern)
	}
	if s.collecting {
		return s.standIn(), nil
	}
	found := s.pkg.resolve(target)
	switch {
	case found == nil && s.pkg.project.isOtherProject(target.pkg):
		why := target.String() + " names a model of another project, whose place only dbt knows"
		if s.approximate = cmp.Or(s.approximate, s.here(state, why)); s.compilation != nil {
			s.fallBack(state, why)
		}
		return s.pkg.project.relation(nil, Relation{Schema: target.pkg, Identifier: strings.TrimSuffix(target.name+"_v"+target.version, "_v")}), nil
	case found == nil && s.pkg.project.lacksModels():
		s.fallBack(state, target.String()+" finds nothing, and may name a node of a package that is not installed")
		return s.pkg.project.relation(nil, Relation{Identifier: target.name}), nil
	case found == nil:
		return nil, jinja.Errorf("%s names a node that does not exist", target)
	case found.state == disabled || found.state == dormant && found.active(s.path) == nil:
		s.metDisabled = true
		return nil, jinja.Errorf("%s names a node that is disabled", target)
	case s.compilation == nil && found.ID != s.node.ID && !slices.Contains(s.parents, found.ID):
		s.fallBack(state, fmt.Sprintf("dbt cannot see %s while it parses; add the line `-- depends_on: {{ %[1]s }}`", target))
	}
	return s.hand(found)
}
