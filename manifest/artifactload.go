package manifest

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// LoadArtifact is Load with dbt's own nodes and compiled SQL in place of ours. Only seeds are read from the
// repository, which may be nil.
func (l *Loader) LoadArtifact(artifact *Artifact, repository fs.FS, dir string) (*Project, error) {
	p := &Project{Name: artifact.content.Metadata.Project, loader: l, quoting: l.adapter.Quoting, Functions: map[string]string{}}
	p.root = &dbtPackage{project: p, name: p.Name, dir: dir, files: tree{FS: repository, cache: l.files}}
	p.root.reaches = newReaches(p.root)
	for _, function := range artifact.content.Functions {
		p.Functions[strings.ToLower(cmp.Or(function.Alias, function.Name))] = function.Raw
	}
	var nodes, tests []*definition
	for _, section := range []map[string]*artifactNode{artifact.content.Nodes, artifact.content.Sources} {
		for _, id := range slices.Sorted(maps.Keys(section)) {
			switch node := section[id]; node.Kind {
			case Model, Seed, Snapshot, Source:
				nodes = append(nodes, p.defineCompiled(id, node))
			case Test:
				tests = append(tests, p.defineCompiled(id, node))
			case "operation":
				p.addDefinitions(*cmp.Or(node.Compiled, &node.Raw), "", nil)
			}
		}
	}
	inParallel(slices.Concat(nodes, tests), func(d *definition) { d.readCompiled(artifact) })
	if repository != nil {
		if own, err := l.Load(repository, dir); err == nil {
			borrowPlaces(nodes, own)
		}
	}
	nodes, err := p.index(nodes)
	if err != nil {
		return nil, err
	}
	edges := make([]*links, len(nodes))
	for i, d := range nodes {
		edges[i] = &links{node: d, firm: p.definitions(d.compiled.node.DependsOn.Nodes)}
	}
	p.places = newPlaces(nodes)
	for _, l := range edges {
		l.twin = p.places.twinOf(l.node)
	}
	if p.Nodes, err = p.order(edges); err != nil {
		return nil, err
	}
	p.nameNodes()
	for _, d := range tests {
		if d.Parents = ids(p.definitions(d.compiled.node.DependsOn.Nodes)); d.state == enabled {
			d.checkCompiled()
			p.byID[d.ID], p.Tests = d.Node, append(p.Tests, d.Node)
		}
	}
	inParallel(slices.Concat(nodes, tests), (*definition).sealCompiled)
	p.addArtifactUses(artifact)
	return p, nil
}

func (p *Project) addArtifactUses(artifact *Artifact) {
	for _, id := range slices.Sorted(maps.Keys(artifact.content.UnitTests)) {
		written := yamldoc.FromJSON(artifact.content.UnitTests[id])
		file := &entry{pkg: p.root, name: path.Join(p.root.dir, written.Get("original_file_path").String())}
		if models := p.definitions(written.Get("depends_on").Get("nodes").Strings()); len(models) > 0 {
			p.UnitTests = append(p.UnitTests, file.readUnitTest(written, models[0], nil))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(artifact.content.Exposures)) {
		each := artifact.content.Exposures[id]
		owner := texts(cmp.Or(fromJSON(each.Owner.Name), fromJSON(each.Owner.Email)))
		p.Exposures = append(p.Exposures, &Exposure{each.Name, each.Type, strings.Join(owner, ", "), each.URL, ids(p.definitions(each.DependsOn.Nodes))})
	}
}

// borrowPlaces spells each place as Load does, wherever the two agree on what decides it. A manifest can then be
// compared with a revision that we render.
func borrowPlaces(nodes []*definition, own *Project) {
	for _, d := range nodes {
		other := own.byID[d.ID]
		if other == nil || other.Relation.Identifier != d.Relation.Identifier {
			continue
		}
		agree := func(key string) bool {
			return text(d.found.outcomes.Default().settings.get(key)) == text(other.definition.found.outcomes.Default().settings.get(key))
		}
		if d.Kind == Source && (other.Relation.Schema == d.Relation.Schema || strings.Contains(other.definition.spelledPlace[1], "(")) ||
			d.Kind != Source && agree("database") && agree("schema") && agree("target_schema") {
			d.Place, d.External = other.Place, other.External
		}
		if strings.TrimSpace(other.Text) == d.Text {
			d.Text, d.Line, d.compiled.rendered = other.Text, other.Line, other.definition
		}
		d.File = other.File
		for key, value := range other.Config.Values {
			if Derived(key) {
				d.Config.Values[key] = value
			}
		}
	}
}

func (p *Project) definitions(ids []string) []*definition {
	var found []*definition
	for _, id := range ids {
		if node := p.byID[id]; node != nil {
			found = append(found, node.definition)
		}
	}
	return found
}

// fromJSON gives a value of the artifact as templates hold it, and nil for null.
func fromJSON(raw json.RawMessage) jinja.Value {
	if node := yamldoc.FromJSON(raw); !node.Is(yamldoc.Null) {
		return convert(node, nil)
	}
	return nil
}

func (p *Project) defineCompiled(id string, node *artifactNode) *definition {
	d := &definition{pkg: p.root, name: node.Name, source: node.Source, fqn: node.FQN, compiled: &compiledSQL{node: node}}
	d.Node = &Node{ID: id, Name: node.Name, Kind: node.Kind, Package: node.Package, Version: text(fromJSON(node.Version)),
		Line: 1, Text: node.Raw, Python: node.Language == "python", Relation: node.relation(), Catalog: p.loader.catalog[id].columnsOf(node.relation()), definition: d}
	if d.File = path.Join(p.root.dir, strings.ReplaceAll(node.File, `\`, "/")); node.Package != p.Name && p.Name != "" {
		d.File = path.Join(p.root.dir, "dbt_packages", node.Package, strings.ReplaceAll(node.File, `\`, "/"))
	}
	if len(d.fqn) == 0 {
		d.fqn = []string{node.Package, node.Name}
	}
	if d.Version != "" {
		d.Name, d.latest = d.Name+".v"+d.Version, d.Version == text(fromJSON(node.Latest))
	} else if d.Kind == Source {
		d.Name = node.Source + "." + node.Name
	}
	quoted := func(part string) bool {
		return strings.Contains(node.Spelled, p.loader.adapter.Quote(part)) || node.Spelled == ""
	}
	d.quoting.Database, d.quoting.Schema, d.quoting.Identifier = quoted(node.Database), quoted(node.Schema), quoted(d.Relation.Identifier)
	return d
}

// readCompiled reads a node's config and columns.
func (d *definition) readCompiled(artifact *Artifact) {
	node := d.compiled.node
	var settings *layer
	for key, value := range yamldoc.FromJSON(node.Config).Pairs {
		if converted := convert(value, nil); !isArtifactDefault(key, converted) {
			settings = settings.withSetting(key, converted)
		}
	}
	if isFalse(settings.get("enabled")) {
		d.state = disabled
	}
	d.found = &discovery{outcomes: &branch.Tree[*outcome]{Leaf: &outcome{settings: settings, enabled: true}}}
	d.found.readConfig(d.Kind)
	d.found.place.parts = [3][]string{{d.Relation.Database}, {d.Relation.Schema}, {d.Relation.Identifier}}
	d.Config, d.compiled.spelled = d.found.config, node.Spelled
	if d.Config.Materialized == "ephemeral" {
		d.compiled.spelled = d.cteName()
	}
	// Two manifests seldom come from one target, so a built node's database and schema count only as config.
	if d.Place = d.Relation.Identifier; d.Kind == Source {
		d.Place = cmp.Or(node.Spelled, d.Relation.Identifier)
	}

	columns := yamldoc.FromJSON(node.Columns)
	declared := newDigester()
	for name, entry := range columns.Pairs {
		column := DocumentedColumn{Name: name, Quoted: entry.Get("quote").True(), Type: entry.Get("data_type").String(), File: d.File, Line: 1}
		for _, constraint := range entry.Get("constraints").List() {
			column.Constraints = append(column.Constraints, constraint.Get("type").String())
		}
		d.Columns, declared = append(d.Columns, column), declared.text(column.Name, column.Type).yaml(entry.Get("constraints"))
	}
	d.Docs = newDigester().text(node.Description).yaml(columns).sum()
	d.compiled.macros = artifact.digestMacros(node.DependsOn.Macros)
	for i, hook := range d.Config.Hooks {
		if !hook.Exact {
			d.Config.Hooks[i].SQL += "\n-- " + d.compiled.macros.hex()
		}
	}
	if d.Kind == Model && !isBuiltinMaterialization(d.Config.Materialized) {
		d.Config.CustomMaterialization = artifact.digestMaterialization(d.Config.Materialized).hex()
	}
	if d.Config.Contract {
		d.content = declared.sum()
	}
}

// isArtifactDefault reports whether a config value is one that dbt writes for every node.
func isArtifactDefault(key string, value jinja.Value) bool {
	switch key {
	case "on_schema_change":
		return text(value) == "ignore"
	case "on_configuration_change":
		return text(value) == "apply"
	case "contract":
		return !isTrue(member(value, "enforced"))
	case "lookback":
		return text(value) == "1"
	case "access":
		return text(value) == "protected"
	case "delimiter":
		return text(value) == ","
	case "snapshot_meta_column_names":
		return !strings.Contains(spell(value), ": '")
	case "docs", "freshness":
		return true
	}
	return unset(value)
}

// digestMacros stands for some macros and all that they call.
func (a *Artifact) digestMacros(ids []string) Digest {
	sum := newDigester()
	ids = slices.Clone(ids)
	for i := 0; i < len(ids); i++ {
		macro := a.content.Macros[ids[i]]
		sum, ids = sum.text(ids[i], macro.SQL), addNew(ids, macro.DependsOn.Macros...)
	}
	return sum.sum()
}

func (a *Artifact) digestMaterialization(name string) Digest {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(a.content.Macros)), func(id string) bool {
		return !strings.Contains(id, ".materialization_"+name+"_")
	})
	return a.digestMacros(ids)
}

func (d *definition) checkCompiled() {
	node := d.compiled.node
	d.Selector, d.Check = d.name, &Check{Generic: strings.TrimPrefix(node.Generic.Namespace+"."+node.Generic.Name, "."), Column: node.Column}
	if d.Check.Subject = node.Subject; node.Subject == "" && d.Check.Generic != "" && len(node.DependsOn.Nodes) > 0 {
		d.Check.Subject = node.DependsOn.Nodes[len(node.DependsOn.Nodes)-1] // A source's tests are attached to nothing.
	}
	if arguments, ok := fromJSON(node.Generic.Kwargs).(*jinja.Dict); ok && d.Config.Where == "" {
		d.Check.Key = declaredKey(d.Check.Generic, cmp.Or(node.Column, text(arguments.Get("column_name"))), arguments)
	}
}
