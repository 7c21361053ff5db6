package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/suggest"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// Refusal says why dbt is certain to refuse a node in the default run, whatever its template renders. It is nil otherwise.
func (p *Project) Refusal(node *Node) *Note {
	d := node.definition
	if d.compiled != nil || d.Dormant || d.Kind == Source || p.partial || len(p.unread) > 0 {
		return nil
	}
	if why := cmp.Or(d.refusedReference(), d.refusedConfig(), d.refusedPlace()); why != "" {
		return &Note{d.File, d.Line, why}
	}
	// These adapters put the query in brackets.
	if slices.Contains([]string{"postgres", "duckdb", "redshift", "snowflake"}, p.loader.adapter.Name) && d.Kind == Model && !d.Python &&
		d.Config.CustomMaterialization == "" && d.Config.Values[BuildMacros] == "" && d.Config.Materialized != "ephemeral" {
		text := strings.TrimRight(d.Text, " \t\n")
		if last := text[strings.LastIndexByte(text, '\n')+1:]; strings.HasSuffix(last, ";") && !mentionsAny(last, []string{"--", "//"}) {
			return &Note{d.File, d.Line + strings.Count(text, "\n"), "the query ends in a semicolon, and dbt puts it in brackets; remove the semicolon"}
		}
	}
	return nil
}

func (d *definition) refusedReference() string {
	if d.found.blind {
		return ""
	}
	for _, target := range d.found.needs {
		if why := d.pkg.dangling(target); why != "" {
			return why
		}
		if parent := d.pkg.resolve(target); parent != nil && parent.Config.Values["access"] == "'private'" &&
			parent.Config.Values["group"] != d.Config.Values["group"] {
			return target.String() + " names a model that is private to the group " + parent.Config.Values["group"]
		}
	}
	return ""
}

// dangling says why a reference is sure to find nothing, or returns "".
func (pkg *dbtPackage) dangling(target reference) string {
	switch found := pkg.resolve(target); {
	case found == nil && !pkg.project.lacksModels() && !pkg.project.isOtherProject(target.pkg):
		return target.String() + " names a node that does not exist"
	case found != nil && found.state == disabled:
		return target.String() + " names a node that is disabled"
	}
	return ""
}

func (d *definition) refusedConfig() string {
	c := d.Config
	switch {
	case d.found.doubt != nil || d.found.cutShort:
	case !isBuiltinMaterialization(c.Materialized) && c.CustomMaterialization == "" && !IsInput(c.Values["materialized"]):
		// Adapters add their own, so only a slip of the keyboard is certain.
		if meant := suggest.Closest(c.Materialized, builtinMaterializations()); meant != "" {
			return "there is no materialization named " + c.Materialized + "; did you mean " + meant + "?"
		}
	case d.Kind == Model && c.Contract && len(d.Columns) == 0 && c.Materialized != "ephemeral" && c.CustomMaterialization == "":
		return "its contract is enforced, but its YAML declares no columns"
	case d.Kind == Snapshot && (c.SnapshotStrategy == "" || c.UniqueKey == nil):
		return "a snapshot needs a strategy and a unique_key"
	case c.SnapshotStrategy == "check" && !c.CheckAll && c.CheckColumns == nil:
		return "the check strategy needs check_cols"
	case c.SnapshotStrategy == "timestamp" && c.UpdatedAt == "":
		return "the timestamp strategy needs updated_at"
	}
	return ""
}

func (d *definition) refusedPlace() string {
	for _, other := range d.pkg.project.places[strings.ToLower(d.Relation.Identifier)] {
		// The same Place is the same relation in every run.
		if other != d && other.Kind != Source && !other.Dormant && other.Place == d.Place && d.found.place.exact && d.Config.Materialized != "ephemeral" {
			return other.Name + " is built in the same relation; give one of them another alias or schema"
		}
	}
	return ""
}

// Refused is a reason why dbt will not read a project at all, found outside its models, seeds and snapshots.
type Refused struct { //nolint:errname // It is a finding, and an error only through its Note.
	// Name is the missing node's, or the macro's.
	Name string
	Note
}

// Dangling lists the refs to missing nodes in exposures, semantic models, unit tests, analyses and run hooks.
func (p *Project) Dangling() (all []Refused) {
	if p.partial || len(p.unread) > 0 {
		return nil
	}
	check := func(pkg *dbtPackage, what, file string, line int, targets []reference) {
		for _, target := range targets {
			if why := pkg.dangling(target); why != "" {
				all = append(all, Refused{strings.TrimPrefix(target.source+"."+target.name, "."), Note{file, line, what + ": " + why}})
			}
		}
	}
	for _, each := range p.contents {
		switch pkg := each.pkg; each.role {
		case propertiesRole:
			each.listReaders(func(what string, at *yamldoc.Node, targets []reference) {
				check(pkg, what, each.name, at.Line, targets)
			})
		case analysisRole:
			settings := pkg.projectConfig("analyse", each.fqn(each.stem())).with(p.root.projectConfig("analyse", each.fqn(each.stem())))
			check(pkg, "analysis "+each.stem(), each.name, 1, pkg.usualReferences(pkg.files.file(each.name).code(), settings))
		}
	}
	for _, hook := range p.root.runHooks() {
		check(p.root, "run hook", p.root.projectFile(), hook.Line, p.root.usualReferences(p.loader.snippet(hook.Text), nil))
	}
	return all
}

// listReaders visits the entries of a YAML file that refer to nodes.
func (e *entry) listReaders(visit func(what string, at *yamldoc.Node, targets []reference)) {
	for _, section := range []struct {
		kind Kind
		key  string
	}{{"exposure", "depends_on"}, {"semantic_model", "model"}} {
		for _, written := range e.properties.root.Get(string(section.kind) + "s").List() {
			if e.isOff(section.kind, written) {
				continue
			}
			what := strings.ReplaceAll(string(section.kind), "_", " ") + " " + written.Get("name").String()
			for _, call := range written.Get(section.key).Strings() {
				visit(what, written, e.pkg.reaches.ofSnippet(argumentTemplate(call)).references)
			}
		}
	}
	for _, written := range e.properties.root.Get("unit_tests").List() {
		// dbt disables the unit tests of a disabled model.
		if target := (reference{name: e.pkg.text(written.Get("model"))}); e.pkg.project.named[target] == nil && !e.isOff("unit_test", written) {
			visit("unit test "+written.Get("name").String(), written, []reference{target})
		}
	}
}

// isOff reports whether config disables an entry that is not a node.
func (e *entry) isOff(kind Kind, written *yamldoc.Node) bool {
	fqn := e.fqn(e.pkg.text(written.Get("name")))
	section := Kind(strings.Replace(string(kind), "semantic_", "semantic-", 1))
	return isFalse(e.pkg.projectConfig(section, fqn).with(e.pkg.project.root.projectConfig(section, fqn)).with(e.pkg.layerOf(written)).get("enabled"))
}

// usualReferences gives what a template that is not a node's refers to in the default run, if it is enabled.
func (pkg *dbtPackage) usualReferences(template *code, settings *layer) []reference {
	s := pkg.operation().newSession(parsing, &branch.Path{}, settings)
	if _, err := s.render(template); err != nil || s.blind || isFalse(settings.with(s.called).get("enabled")) {
		return nil
	}
	return slices.DeleteFunc(s.references, reference.isPattern)
}

// BrokenMacros lists the project's macros that are defined twice or do not parse, unless an earlier revision has them so.
func (p *Project) BrokenMacros(earlier *Project) (all []Refused) {
	if p.root == nil {
		return nil
	}
	for _, macro := range sortedUnits(p.root.macros) {
		var old *unit
		if earlier.root != nil {
			old = earlier.root.macros[macro.name]
		}
		switch {
		case macro.repeats != nil && (old == nil || old.repeats == nil):
			all = append(all, Refused{macro.name, *notef(macro.code.file, macro.code.line, "%s also defines the macro %s; rename or remove one", macro.repeats.file, macro.name)})
		case macro.code.macro == nil || old != nil && old.code.text == macro.code.text:
		case certain(macro.code.parse().err):
			all = append(all, Refused{macro.name, *errorNote(macro.code.parse().err, macro.code.file)})
		}
	}
	return all
}
