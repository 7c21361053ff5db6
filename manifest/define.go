package manifest

import (
	"cmp"
	"crypto/sha256"
	"path"
	"strings"
)

// definer pairs the files of nodes with their YAML.
type definer struct {
	nodes, tests []*definition
	// byStem holds the nodes by the name that their file or block gives them.
	byStem map[string][]*definition
}

// define makes a definition of each model, seed, snapshot and source, and of each test.
func (p *Project) define(entries []*entry) (nodes, tests []*definition) {
	all := definer{byStem: map[string][]*definition{}}
	for _, each := range entries {
		all.addFile(each)
	}
	overrides := map[reference]*patch{}
	for _, each := range entries {
		if each.role != propertiesRole {
			continue
		}
		for _, one := range each.properties.patches {
			if overridden := one.parent.Get("overrides"); overridden != nil {
				overrides[reference{source: one.source, pkg: overridden.String(), name: one.name}] = one
				overrides[reference{source: one.source, pkg: overridden.String()}] = &patch{parent: one.parent}
			} else {
				all.addPatch(each, one)
			}
		}
	}
	inParallel(all.nodes, func(d *definition) {
		var own *layer
		if d.patch != nil {
			own, d.Columns, d.Docs = d.patch.config, d.patch.columns, d.patch.docs
		}
		if d.Kind != Source {
			d.configure(own)
			return
		}
		override := cmp.Or(overrides[reference{source: d.source, pkg: d.Package, name: d.name}], overrides[reference{source: d.source, pkg: d.Package}])
		if override != nil {
			own = own.with(override.config)
		}
		d.configure(own)
		d.placeSource(override)
		d.Catalog = p.loader.catalog[d.ID].columnsOf(d.Relation)
	})
	return all.nodes, all.tests
}

func (e *entry) newDefinition(kind Kind, name string, fqn []string) *definition {
	d := &definition{pkg: e.pkg, name: name, fqn: fqn, path: e.relative, quoting: e.pkg.project.quoting}
	d.Node = &Node{ID: string(kind) + "." + e.pkg.name + "." + name, Name: name, Kind: kind, Package: e.pkg.name,
		File: e.name, Line: 1, definition: d}
	return d
}

func (d *definition) withCode(c *code) *definition {
	d.code, d.Text, d.Line = c, c.text, c.line
	return d
}

func (all *definer) add(d *definition) {
	all.nodes = append(all.nodes, d)
	all.byStem[d.name] = append(all.byStem[d.name], d)
}

func (all *definer) addFile(e *entry) {
	switch stem := e.stem(); e.role {
	case "model":
		d := e.newDefinition(Model, stem, e.fqn(stem)).withCode(e.file.code())
		if d.Python = strings.EqualFold(path.Ext(e.name), ".py"); d.Python {
			d.content, d.code = d.code.digests().exact, e.pkg.project.loader.snippet("{{ config(materialized='table') }}"+pythonCalls(d.Text))
		}
		all.add(d)
	case "seed":
		d := e.newDefinition(Seed, stem, e.fqn(stem))
		d.content = e.pkg.files.seedDigest(e.name)
		all.add(d)
	case "snapshot":
		list := e.file.topBlocks()
		if list.fault != nil { // The file's name is the best guess at the snapshot's, and rendering it shows the fault.
			all.add(e.newDefinition(Snapshot, stem, e.fqn(stem, stem)).withCode(e.file.code()))
		}
		for _, each := range list.blocks {
			if each.Kind == "snapshot" {
				all.add(e.newDefinition(Snapshot, each.Name, e.fqn(stem, each.Name)).withCode(each.code))
			}
		}
	case "test":
		d := e.newDefinition(Test, stem, e.fqn(stem)).withCode(e.file.code())
		d.Check = &Check{}
		all.tests = append(all.tests, d)
	case propertiesRole:
		for _, one := range e.properties.patches {
			if relation := one.entry.Get("relation"); relation != nil && one.kind == Snapshot {
				query := &code{file: e.name, line: relation.Line, text: "select * from {{ " + relation.String() + " }}"}
				all.add(e.newDefinition(Snapshot, one.name, e.fqn(one.name)).withCode(query))
			}
		}
	}
}

// seedDigest stands for a seed's file, which is not read if the revision can name its content.
func (t tree) seedDigest(name string) Digest {
	if id := t.contentID(name); id != "" {
		return sha256.Sum256([]byte(id))
	}
	return t.read(name, maxSeedBytes).code().digests().exact
}

func (all *definer) addPatch(e *entry, one *patch) {
	var patched []*definition
	if one.kind == Source {
		d := e.newDefinition(Source, one.source+"."+one.name, e.fqn(one.source, one.name))
		d.name, d.source, d.Line = one.name, one.source, one.entry.Line
		all.nodes, patched = append(all.nodes, d), []*definition{d}
	} else {
		patched = all.patchedBy(e.pkg, one)
	}
	for _, d := range patched {
		if d.patch != nil {
			e.pkg.project.note(notef(one.file, one.entry.Line, "%s is also described in %s, which dbt refuses; keep one entry", one.name, d.patch.file))
		}
		d.patch = one
		if one.version != "" {
			d.name, d.Version, d.latest = one.name, one.version, one.version == one.latestVersion
			d.Name = one.name + ".v" + one.version
			d.ID = "model." + d.Package + "." + d.Name
			d.fqn = append(d.fqn[:len(d.fqn)-1], one.name, "v"+one.version)
		}
	}
	for _, spec := range one.tests {
		all.tests = append(all.tests, e.newTest(spec))
	}
}

// patchedBy finds the nodes that a YAML entry describes: those of its own package, or else of any other.
func (all *definer) patchedBy(pkg *dbtPackage, one *patch) []*definition {
	stems := []string{one.name}
	if one.version != "" {
		stems = []string{cmp.Or(one.definedIn, one.name+"_v"+one.version)}
		if one.version == one.latestVersion && one.definedIn == "" {
			stems = append(stems, one.name)
		}
	}
	for _, anyPackage := range []bool{false, true} {
		for _, stem := range stems {
			var found []*definition
			for _, d := range all.byStem[stem] {
				if d.Kind == one.kind && (d.pkg == pkg || anyPackage && d.patch == nil) {
					found = append(found, d)
				}
			}
			if found != nil {
				return found
			}
		}
	}
	return nil
}
