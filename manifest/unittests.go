package manifest

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// addUnitTests reads each unit test, once for each version of its model.
func (p *Project) addUnitTests(entries []*entry) {
	fixtures := map[[2]string]*entry{}
	for _, each := range entries {
		if each.role == fixtureRole {
			fixtures[[2]string{each.pkg.name, path.Base(each.name)}] = each
		}
	}
	for _, each := range entries {
		if each.role != propertiesRole {
			continue
		}
		for _, written := range each.properties.root.Get("unit_tests").List() {
			if isFalse(each.pkg.layerOf(written).get("enabled")) {
				continue
			}
			for _, model := range p.named[reference{name: each.pkg.text(written.Get("model"))}] {
				include, exclude := written.Get("versions").Get("include").Strings(), written.Get("versions").Get("exclude").Strings()
				if model.pkg == each.pkg && model.state != disabled && (include == nil || slices.Contains(include, model.Version)) &&
					!slices.Contains(exclude, model.Version) {
					p.UnitTests = append(p.UnitTests, each.readUnitTest(written, model, fixtures))
				}
			}
		}
	}
}

func (e *entry) readUnitTest(written *yamldoc.Node, model *definition, fixtures map[[2]string]*entry) *UnitTest {
	test := &UnitTest{Name: written.Get("name").String(), Model: model.ID, File: e.name, Line: written.Line, overrides: written.Get("overrides")}
	if model.Version != "" {
		test.Name += "_v" + model.Version
	}
	for _, given := range written.Get("given").List() {
		input := model
		if call := strings.TrimSpace(given.Get("input").String()); call != "this" {
			input = e.pkg.resolveCall(call)
		}
		if input != nil && input.state != disabled {
			test.Given = append(test.Given, e.readFixture(given, input, fixtures))
		}
	}
	test.Expect = e.readFixture(cmp.Or(written.Get("expect"), written), model, fixtures)
	test.Digest = test.digest()
	return test
}

func (test *UnitTest) digest() Digest {
	sum := newDigester().text(test.Model).yaml(test.overrides)
	for _, fixture := range append(slices.Clip(test.Given), test.Expect) {
		rows, _ := json.Marshal(fixture.Rows) // Strings and booleans always encode.
		sum = sum.text(fixture.Node, fixture.SQL, string(rows)).text(fixture.Columns...)
	}
	return sum.sum()
}

// resolveCall finds the node of a ref or source that YAML writes without braces, or nil.
func (pkg *dbtPackage) resolveCall(call string) *definition {
	if targets := pkg.reaches.ofSnippet(argumentTemplate(call)).references; len(targets) > 0 {
		return pkg.resolve(targets[0])
	}
	return nil
}

func (e *entry) readFixture(written *yamldoc.Node, node *definition, fixtures map[[2]string]*entry) Fixture {
	fixture := Fixture{Node: node.ID, File: e.name, Line: written.Line}
	format, content := written.Get("format").String(), written.Get("rows").String()
	if name := written.Get("fixture").String(); name != "" && written.Get("rows") == nil {
		found := fixtures[[2]string{e.pkg.name, name + "." + format}]
		if found == nil {
			e.pkg.project.note(notef(e.name, written.Line, "no folder of test-paths holds fixtures/%s.%s", name, format))
			return fixture
		}
		file := e.pkg.files.file(found.name)
		if content, fixture.File, fixture.Line = file.text, file.path, 1; file.err != nil {
			e.pkg.project.note(file.fault())
			return fixture
		}
	}
	if written.Get("rows").Is(yamldoc.List) {
		format = "dict" // A manifest.json holds CSV already split.
	}
	switch format {
	case "sql":
		fixture.SQL = content
	case "csv":
		if err := fixture.readCSV(content); err != nil {
			e.pkg.project.note(notef(fixture.File, fixture.Line, "the fixture is not valid CSV: %v", err))
		}
	default:
		fixture.readRows(e.pkg, written.Get("rows").List())
	}
	return fixture
}

func (f *Fixture) readCSV(content string) error {
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	records, err := reader.ReadAll()
	if len(records) == 0 {
		return err
	}
	f.Columns = records[0]
	for _, record := range records[1:] {
		row := make([]Cell, len(f.Columns))
		for i := range row {
			if row[i].Null = i >= len(record) || record[i] == ""; !row[i].Null {
				row[i].Text = record[i]
			}
		}
		f.Rows = append(f.Rows, row)
	}
	return nil
}

func (f *Fixture) readRows(pkg *dbtPackage, rows []*yamldoc.Node) {
	for _, written := range rows {
		f.Columns = addNew(f.Columns, written.Keys...)
	}
	for _, written := range rows {
		row := make([]Cell, len(f.Columns))
		for i, column := range f.Columns {
			switch value := written.Get(column); {
			case value == nil:
				row[i].Null = true
			case value.Kind == yamldoc.String:
				row[i].Text = pkg.text(value)
			case value.Kind == yamldoc.Bool:
				row[i].Text = strings.ToLower(text(convert(value, nil)))
			default:
				row[i].Text = jinja.Repr(convert(value, nil))
			}
		}
		f.Rows = append(f.Rows, row)
	}
}
