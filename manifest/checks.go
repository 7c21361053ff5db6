package manifest

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

func (e *entry) newTest(spec *testSpec) *definition {
	d := e.newDefinition(Test, spec.name, e.fqn(spec.name))
	d.ID += "." + spec.hash
	d.test, d.content, d.Line = spec, spec.sum, spec.line
	d.code = e.pkg.project.loader.snippet(spec.call)
	d.Check = &Check{Generic: spec.generic, Column: spec.column.Name}
	return d
}

// linkTests keeps the tests that some run has. Like dbt, it drops a test of a node that is missing or disabled.
func (p *Project) linkTests(tests []*definition) {
	nodes := make([]*definition, len(p.Nodes))
	for i, node := range p.Nodes {
		nodes[i] = node.definition
	}
	inParallel(tests, func(d *definition) {
		var own *layer
		if d.test != nil {
			own = d.test.config
		}
		d.configure(own)
		d.discover()
		d.linkTest(nodes)
	})
	for _, d := range tests {
		if d.state != disabled && p.byID[d.ID] == nil {
			p.byID[d.ID], p.Tests = d.Node, append(p.Tests, d.Node)
		}
	}
}

func (d *definition) linkTest(nodes []*definition) {
	edges := links{node: d}
	edges.resolve(nodes)
	for _, target := range d.needs {
		if found := d.pkg.resolve(target); found == nil {
			d.state = disabled
		} else {
			d.state = max(d.state, found.state)
		}
	}
	if d.test != nil {
		if subject := d.pkg.resolve(d.test.subject); subject == nil || subject.state == disabled {
			d.state = disabled
		} else {
			edges.firm = append(edges.firm, subject)
			d.describeCheck(subject)
		}
	}
	if d.state != disabled {
		d.Parents, d.Dormant, d.Selector = ids(slices.Concat(edges.firm, edges.loose)), d.state == dormant, d.name
		d.seal()
	}
}

// describeCheck says what a generic test reads and declares, as far as its name tells.
func (d *definition) describeCheck(subject *definition) {
	spec, check := d.test, d.Check
	if check.Subject = subject.ID; d.Config.Values["where"] != "" {
		return
	}
	check.Key = declaredKey(spec.generic, spec.column.Name, spec.arguments)
	if !slices.Contains([]string{"unique", "not_null", "accepted_values", "relationships"}, spec.generic) ||
		d.pkg.reaches.ofSnippet(spec.call).traits&isCustom != 0 ||
		!spec.column.Quoted && !isPlainName(spec.column.Name) || isFalse(spec.arguments.Get("quote")) && !isLiteralList(spec.arguments.Get("values")) {
		return
	}
	reads := []ColumnUse{{subject.ID, spec.column.Name, spec.column.Quoted, d.File, d.Line}}
	if spec.generic == "relationships" {
		field, targets := text(spec.arguments.Get("field")), d.reach.references
		if len(targets) != 1 || !isPlainName(field) || d.pkg.resolve(targets[0]) == nil || jinja.HasTags(text(spec.arguments.Get("to"))) {
			return
		}
		reads = append(reads, ColumnUse{Node: d.pkg.resolve(targets[0]).ID, Column: field, File: d.File, Line: d.Line})
	}
	check.Reads = reads
}

// isLiteralList reports whether values that are printed without quotes can name no column.
func isLiteralList(values jinja.Value) bool {
	return !slices.ContainsFunc(items(values), func(value jinja.Value) bool { return value.TypeName() == "str" })
}

func isPlainName(name string) bool {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return false
		}
	}
	return name != "" && (name[0] < '0' || name[0] > '9')
}

// declaredKey lists the columns that a test declares unique together.
func declaredKey(generic, column string, arguments *jinja.Dict) []string {
	switch {
	case generic == "unique":
		return texts(optional(column))
	case generic == "dbt_utils.unique_combination_of_columns":
		return texts(arguments.Get("combination_of_columns"))
	case generic == "dbt_expectations.expect_compound_columns_to_be_unique" && arguments.Get("row_condition") == nil:
		return texts(arguments.Get("column_list"))
	}
	return nil
}
