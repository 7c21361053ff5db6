package manifest

import (
	"cmp"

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
