package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// properties is what one YAML file says about nodes. It holds nothing of a revision, so that revisions share it.
type properties struct {
	patches []*patch
	root    *yamldoc.Node
}

type propertiesKey struct {
	file *file
	pkg  string
	vars Digest
}

// patch is the YAML of one model version, seed, snapshot or source table.
type patch struct {
	kind         Kind
	source, name string
	version      string
	// definedIn is the name of a version's file, if the YAML gives it.
	definedIn     string
	latestVersion string
	file          string
	entry         *yamldoc.Node
	// parent is the entry of the source, for a table.
	parent *yamldoc.Node

	config        *layer
	columns       []DocumentedColumn
	columnEntries []*yamldoc.Node
	tests         []*testSpec
	docs          Digest
	// contract stands for the declared columns and constraints.
	contract Digest
}

func (pkg *dbtPackage) readProperties(file *file) *properties {
	read := &properties{root: file.yaml().root}
	for _, kind := range []Kind{Model, Seed, Snapshot} {
		for _, entry := range read.root.Get(string(kind) + "s").List() {
			whole := patch{kind: kind, name: pkg.text(entry.Get("name")), file: file.path, entry: entry}
			whole.config = pkg.layerOf(entry, "meta", "docs", "access", "group")
			if versions := entry.Get("versions").List(); len(versions) > 0 {
				read.patches = append(read.patches, pkg.readVersions(whole, versions)...)
				continue
			}
			read.patches = append(read.patches, pkg.finishPatch(whole, entry.Get("columns").List(), entry))
		}
	}
	for _, source := range read.root.Get("sources").List() {
		shared := pkg.layerOf(source, sourceKeys()...)
		for _, table := range source.Get("tables").List() {
			one := patch{kind: Source, source: pkg.text(source.Get("name")), name: pkg.text(table.Get("name")),
				file: file.path, entry: table, parent: source, config: shared.with(pkg.layerOf(table, sourceKeys()...))}
			one.config = one.config.with(externalColumns(table))
			read.patches = append(read.patches, pkg.finishPatch(one, table.Get("columns").List(), table))
		}
	}
	return read
}

// sourceKeys are the keys of a source or of its table that count as config. Freshness changes no data.
func sourceKeys() []string { return []string{"meta", "tags", "loaded_at_field", "external", "quoting"} }

// externalColumns gives the columns of an external table as config, since dbt_external_tables creates it from them.
func externalColumns(table *yamldoc.Node) (columns *layer) {
	if table.Get("external") == nil {
		return nil
	}
	sum := newDigester()
	for _, column := range table.Get("columns").List() {
		sum = sum.yaml(column.Get("name"), column.Get("data_type"), column.Get("expression"), column.Get("alias"))
	}
	return columns.withSetting(ExternalColumns, jinja.String(sum.sum().hex()))
}

func (pkg *dbtPackage) readVersions(whole patch, versions []*yamldoc.Node) []*patch {
	var names []string
	for _, version := range versions {
		names = append(names, pkg.text(version.Get("v")))
	}
	whole.latestVersion = cmp.Or(pkg.text(whole.entry.Get("latest_version")), slices.MaxFunc(names, compareVersions))
	var patches []*patch
	for i, version := range versions {
		one := whole
		one.version, one.definedIn = names[i], pkg.text(version.Get("defined_in"))
		one.config = whole.config.with(pkg.layerOf(version, "docs", "access"))
		tested := whole.entry
		if testsOf(version) != nil {
			tested = version
		}
		finished := pkg.finishPatch(one, versionColumns(whole.entry.Get("columns").List(), version.Get("columns").List()), tested)
		finished.docs = newDigester().digest(finished.docs).yaml(version.Get("description")).sum()
		finished.contract = newDigester().digest(finished.contract).yaml(version.Get("constraints")).sum()
		patches = append(patches, finished)
	}
	return patches
}

func compareVersions(a, b string) int {
	first, errA := strconv.ParseFloat(a, 64)
	second, errB := strconv.ParseFloat(b, 64)
	if errA != nil || errB != nil {
		return strings.Compare(a, b)
	}
	return cmp.Compare(first, second)
}

// versionColumns applies a version's include and exclude to the model's columns, and adds its own.
func versionColumns(inherited, listed []*yamldoc.Node) []*yamldoc.Node {
	columns := slices.Clone(inherited)
	for _, each := range listed {
		name := each.Get("name").String()
		columns = slices.DeleteFunc(columns, func(column *yamldoc.Node) bool {
			other, include := column.Get("name").String(), each.Get("include")
			if name != "" || !slices.Contains(inherited, column) {
				return other == name
			}
			return include.Is(yamldoc.List) && !slices.Contains(include.Strings(), other) || slices.Contains(each.Get("exclude").Strings(), other)
		})
		if name != "" {
			columns = append(columns, each)
		}
	}
	return columns
}

func testsOf(entry *yamldoc.Node) *yamldoc.Node {
	return cmp.Or(entry.Get("data_tests"), entry.Get("tests"))
}

// finishPatch reads the columns, their tests, and the tests of the entry tested.
func (pkg *dbtPackage) finishPatch(one patch, columns []*yamldoc.Node, tested *yamldoc.Node) *patch {
	described := func(sum digester, entry *yamldoc.Node) digester {
		return sum.yaml(entry.Get("description"), entry.Get("meta"), entry.Get("config").Get("meta"))
	}
	docs := described(described(newDigester(), one.entry), one.parent)
	contract := newDigester().yaml(one.entry.Get("constraints"))
	quoteAll := isTrue(member(one.config.get("quoting"), "column"))
	one.columnEntries, one.columns = columns, make([]DocumentedColumn, len(columns))
	for i, entry := range columns {
		column := DocumentedColumn{Name: pkg.text(entry.Get("name")), Type: pkg.text(entry.Get("data_type")),
			Quoted: entry.Get("quote").True() || quoteAll && entry.Get("quote") == nil, File: one.file, Line: entry.Line}
		for _, constraint := range entry.Get("constraints").List() {
			column.Constraints = append(column.Constraints, constraint.Get("type").String())
		}
		one.columns[i] = column
		contract = contract.text(column.Name, column.Type).yaml(entry.Get("quote"), entry.Get("constraints")).fold()
		docs = described(docs, entry).yaml(entry.Get("tags"), entry.Get("policy_tags")).fold()
		for _, test := range testsOf(entry).List() {
			one.tests = append(one.tests, pkg.readTest(&one, test, &one.columns[i]))
		}
	}
	for _, test := range testsOf(tested).List() {
		one.tests = append(one.tests, pkg.readTest(&one, test, nil))
	}
	one.contract = contract.sum()
	if one.docs = docs.digest(one.contract).sum(); len(columns) == 0 && one.entry.Get("description") == nil &&
		one.parent.Get("description") == nil && one.config.get("meta") == nil && one.entry.Get("constraints") == nil {
		one.docs = Digest{} // An entry that documents nothing is like none.
	}
	return &one
}

// reference gives the call that names the patch's node.
func (one *patch) reference() reference {
	return reference{source: one.source, name: one.name, version: one.version}
}

// placeSource settles a source's place. override is the root project's entry for it, if it has one.
func (d *definition) placeSource(override *patch) {
	part := func(key string, ofTable bool, fallback jinja.Value) jinja.Value {
		for _, each := range []struct {
			pkg   *dbtPackage
			patch *patch
		}{{d.pkg.project.root, override}, {d.pkg, d.patch}} {
			if each.patch == nil {
				continue
			}
			entry := each.patch.parent
			if ofTable {
				entry = each.patch.entry
			}
			for alias := range strings.SplitSeq(key, " ") {
				if value := each.pkg.setting(entry.Get(alias)); text(value) != "" || isSymbol(value) {
					return value
				}
			}
		}
		return fallback
	}
	database := part("database project catalog", false, d.pkg.newSession(nil, configuring, nil).targetField("database"))
	schema, identifier := part("schema dataset", false, jinja.String(d.source)), part("identifier", true, jinja.String(d.name))
	d.Relation = Relation{text(database), text(schema), text(identifier)}
	d.spelledPlace = [3]string{spell(database), spell(schema), spell(identifier)}
	d.Place = strings.Join(d.spelledPlace[:], ".")
	if d.pkg.project.loader.adapter.Name == "duckdb" {
		d.placeExternal()
	}
}

// placeExternal reads dbt-duckdb's external_location, which takes the place of the table.
func (d *definition) placeExternal() {
	settings := d.below.with(d.above)
	get := func(key string) jinja.Value {
		if meta, ok := settings.get("meta").(*jinja.Dict); ok && settings.get(key) == nil {
			return meta.Get(key)
		}
		return settings.get(key)
	}
	location := text(get("external_location"))
	if location == "" {
		return
	}
	fields := map[string]string{"name": d.name, "identifier": d.Relation.Identifier, "schema": d.Relation.Schema, "database": d.Relation.Database}
	if meta, ok := settings.get("meta").(*jinja.Dict); ok {
		for key, value := range meta.All() {
			fields[text(key)] = text(value)
		}
	}
	pairs := []string{"{{", "{", "}}", "}"}
	for name, value := range fields {
		pairs = append(pairs, "${"+name+"}", value, "{"+name+"}", value, "%("+name+")s", value)
	}
	if text(get("formatter")) == "template" {
		pairs = pairs[4:]
		for _, name := range []string{"name", "identifier", "schema", "database"} {
			pairs = append(pairs, "$"+name, fields[name])
		}
	}
	location = strings.NewReplacer(pairs...).Replace(location)
	if !strings.Contains(location, "(") && !strings.HasPrefix(location, "'") {
		location = "'" + location + "'"
	}
	d.External = location
	d.Place += " at " + location + " from " + spell(get("external_location"))
}
