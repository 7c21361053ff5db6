package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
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

// hand gives a template the relation of a node.
func (s *session) hand(d *definition) (jinja.Value, error) {
	place, moved := d.Relation, false
	if s.compilation != nil {
		place, moved = s.compilation.place(d)
	}
	if s.compilation != nil && !moved {
		if d.External != "" {
			return jinja.String(d.External), nil
		}
		if jinja.HasTags(place.Database + place.Schema + place.Identifier) {
			return nil, jinja.Unsupportedf("the place of %s cannot be worked out; set the vars and environment variables that %s reads", d.Name, d.File)
		}
	}
	relation := s.relation(d, place)
	if d.Config.Materialized == "ephemeral" && !moved && d.ID != s.node.ID {
		place = Relation{Identifier: d.cteName()}
		relation = s.pkg.project.relation(d, place)
		relation.Type, relation.Quoting = "cte", dbtlib.Policy{}
		if err := s.compilation.inline(d); err != nil {
			return nil, err
		}
	}
	s.tables = addNew(s.tables, Table{place, d.ID})
	return relation, nil
}

// relation makes dbt's object for a place, quoted as the node is, or as the project's nodes are if that is nil.
func (p *Project) relation(d *definition, place Relation) *dbtlib.Relation {
	relation := p.loader.adapter.NewRelation(optional(place.Database), optional(place.Schema), optional(place.Identifier))
	relation.Quoting = p.quoting
	if d != nil {
		relation.Node, relation.Quoting = d.ID, d.quoting
	}
	return relation
}

// relation is Project.relation for a template. A part that another run may choose otherwise is read as a symbol.
func (s *session) relation(d *definition, place Relation) *dbtlib.Relation {
	relation := s.pkg.project.relation(d, place)
	if s.concrete() {
		return relation
	}
	if s.approximate == nil && d.placeIsGuessed() {
		s.approximate = notef(s.node.File, s.node.Line, "the place of %s holds a var or an environment variable with no default", d.Name)
	}
	relation.OnPart = func(part string, value jinja.Value) jinja.Value {
		spelled := d.spelledPlace[slices.Index([]string{"database", "schema", "identifier"}, part)]
		if spelled == text(value) || spelled == spell(value) || spelled == "" {
			return value
		}
		return jinja.NewTypedSymbol("place("+spelled+")", value)
	}
	return relation
}

// placeIsGuessed reports whether the node's place holds the name of a variable for want of its value.
func (d *definition) placeIsGuessed() bool {
	for rest, found := d.Place, true; found; {
		if _, rest, found = strings.Cut(rest, "var('"); found && strings.HasPrefix(rest[max(strings.IndexByte(rest, '\''), 0):], "')") {
			return true
		}
	}
	return false
}

func mentionsAny(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
}

// withQuoting applies a `quoting` setting.
func withQuoting(policy dbtlib.Policy, setting jinja.Value) dbtlib.Policy {
	if setting == nil {
		return policy
	}
	for key, choice := range map[string]*bool{"database": &policy.Database, "project": &policy.Database,
		"schema": &policy.Schema, "dataset": &policy.Schema, "identifier": &policy.Identifier} {
		if value := member(setting, key); !unset(value) {
			*choice = isTrue(value)
		}
	}
	return policy
}

// standIn is what this, ref and source give while dbt parses: the node's place before any config applies.
func (s *session) standIn() jinja.Value {
	target := s.pkg.project.loader.options.Target
	place := Relation{target.Database, target.Schema, "this"}
	if s.node != nil {
		place.Identifier = s.node.name
	}
	return s.pkg.project.relation(nil, place)
}

func (s *session) this() jinja.Value {
	if s.collecting || s.node.Kind == Test {
		return s.standIn()
	}
	relation, _ := s.hand(s.node) // What fails here fails again on a ref.
	return relation
}

// overridden wraps a project's own ref or source macro.
func (s *session) overridden(name string, macro jinja.Value) jinja.Value {
	return &jinja.Func{Name: name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
		if s.overriding {
			return state.Call(macro, args), nil
		}
		s.overriding = true
		defer func() { s.overriding = false }()
		if s.collecting {
			return s.collectAllPaths(state, macro, args), nil
		}
		before := len(s.references)
		result := state.Call(macro, args)
		if relation, ok := result.(*dbtlib.Relation); ok && len(s.references) == before+1 {
			return s.adopt(relation, s.pkg.resolve(s.references[before]))
		}
		return result, nil
	}}
}

// collectAllPaths runs an override down each of its own branches. What it returns while parsing is a stand-in, so
// those need not multiply the branches of the whole template.
func (s *session) collectAllPaths(state *jinja.State, macro jinja.Value, args jinja.Args) jinja.Value {
	outer := s.path
	defer func() { s.path = outer }()
	results, complete := branch.Explore(maxPaths, func(path *branch.Path) jinja.Value {
		if s.path = path; path.Usual() {
			return state.Call(macro, args)
		}
		result, _ := jinja.Call(&s.environment, macro, args) // The failure shows again when executing.
		return result
	})
	if !complete {
		s.fallBack(state, tooManyBranches)
	}
	return results.Default()
}

// adopt ties the relation that an override returns to the node that it was made from. Analysis goes on with the
// node's own relation, and notes what the override changed.
func (s *session) adopt(relation *dbtlib.Relation, d *definition) (jinja.Value, error) {
	if d == nil || relation.Type == "cte" {
		return relation, nil
	}
	if s.compilation != nil {
		if _, moved := s.compilation.place(d); moved {
			return s.hand(d)
		}
		adopted := *relation
		adopted.Node = d.ID
		return &adopted, nil
	}
	note := func(part, usual string, value jinja.Value, included bool) {
		if !included {
			value = s.targetField(part) // The connection supplies what the name leaves out.
		}
		if text(value) != usual || included && isSymbol(value) {
			s.consumed = addNew(s.consumed, fmt.Sprintf("an override sets the %s of a %s to %s", part, d.Kind, spell(value)))
		}
	}
	note("database", d.Relation.Database, relation.Database, relation.Include.Database)
	note("schema", d.Relation.Schema, relation.Schema, relation.Include.Schema)
	note("identifier", d.Relation.Identifier, relation.Identifier, relation.Include.Identifier)
	return s.hand(d)
}

// function is function(), which names a function of the functions folder.
func (s *session) function(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	target, err := newReference("ref", args, state.Str)
	if err != nil {
		return nil, err
	}
	run := s.pkg.project.loader.options.Target
	return s.pkg.project.relation(nil, cmp.Or(s.pkg.project.functionPlaces[target.name], Relation{run.Database, run.Schema, target.name})), nil
}
