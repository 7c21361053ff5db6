package manifest

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// testArguments is the function by which a generic test's template gets its arguments.
const testArguments = "_test_arguments"

// testSpec is a generic test as YAML declares it. Revisions share it.
type testSpec struct {
	// generic is the name of the macro without test_, and with its package if it is written so.
	generic string
	// name is the test's own, and hash what dbt adds to make it unique.
	name, hash string
	subject    reference
	line       int
	column     DocumentedColumn
	// arguments are as written, with column_name and without model.
	arguments *jinja.Dict
	// templates are the arguments that hold Jinja.
	templates []string
	// call is the template of every test of this generic.
	call   string
	config *layer
	sum    Digest
}

func isTestConfig(key string) bool {
	return slices.Contains([]string{"severity", "tags", "enabled", "where", "limit", "warn_if", "error_if", "fail_calc",
		"store_failures", "store_failures_as", "meta", "database", "schema", "alias"}, key)
}

// readTest reads one item of data_tests. column is nil for a test of the whole node.
func (pkg *dbtPackage) readTest(on *patch, entry *yamldoc.Node, column *DocumentedColumn) *testSpec {
	spec := &testSpec{generic: entry.String(), subject: on.reference(), line: entry.Line, arguments: jinja.NewDict()}
	body := entry
	if name := entry.Get("test_name"); name != nil {
		spec.generic = name.String()
	} else if len(entry.Keys) > 0 {
		spec.generic, body = entry.Keys[0], entry.Items[0]
	}
	if column != nil {
		spec.column = *column
		if spec.arguments.Set("column_name", jinja.String(column.Name)); column.Quoted {
			spec.arguments.Set("column_name", jinja.String(pkg.project.loader.adapter.Quote(column.Name)))
		}
	}
	for _, level := range []*yamldoc.Node{body, body.Get("arguments")} {
		for key, value := range level.Pairs {
			switch {
			case key == "name":
				spec.name = value.String()
			case isTestConfig(key):
				spec.config = spec.config.withYAML(pkg, key, value)
			case key == "config":
				spec.config = spec.config.with(pkg.layerOf(level))
			case key == "column_name" && column != nil && level == body:
			case key != "test_name" && key != "description" && (key != "arguments" || level != body):
				spec.arguments.Set(key, convert(value, nil))
			}
		}
	}
	if column == nil {
		spec.column = DocumentedColumn{Name: text(spec.arguments.Get("column_name")), File: on.file, Line: entry.Line}
	}
	for key, value := range spec.arguments.All() {
		if text(key) != "column_name" {
			mapStrings(value, func(written string) jinja.Value {
				if template := argumentTemplate(written); template != "" {
					spec.templates = append(spec.templates, template)
				}
				return nil
			})
		}
	}
	spec.identify()
	dot := strings.Index(spec.generic, ".") + 1
	spec.call = "{{ " + spec.generic[:dot] + "test_" + spec.generic[dot:] + "(**" + testArguments + "(get_where_subquery)) }}"
	return spec
}

// argumentTemplate gives the template of a test's argument, or nothing if it is plain text. A lone call needs no braces.
func argumentTemplate(written string) string {
	function, rest, _ := strings.Cut(strings.TrimSpace(written), "(")
	if slices.Contains([]string{"ref", "source", "var", "env_var", "doc"}, strings.TrimSpace(function)) && strings.HasSuffix(rest, ")") {
		return "{{ " + written + " }}"
	}
	if jinja.HasTags(written) {
		return written
	}
	return ""
}

// mapStrings copies a value, with each string replaced.
func mapStrings(value jinja.Value, replace func(string) jinja.Value) jinja.Value {
	switch value := value.(type) {
	case jinja.String:
		return replace(string(value))
	case *jinja.List:
		list := make([]jinja.Value, len(value.Items))
		for i, item := range value.Items {
			list[i] = mapStrings(item, replace)
		}
		return jinja.NewList(list...)
	case *jinja.Dict:
		dict := jinja.NewDict()
		for key, item := range value.All() {
			dict.Store(key, mapStrings(item, replace))
		}
		return dict
	}
	return value
}

// subjectCall spells the ref or source of the tested node as dbt does, since a test's ID hashes it.
func (spec *testSpec) subjectCall() string {
	if spec.subject.version != "" {
		return "ref('" + spec.subject.name + "', version='" + spec.subject.version + "')"
	}
	return spec.subject.String()
}

// withModel gives the arguments as dbt records them.
func (spec *testSpec) withModel() *jinja.Dict {
	return spec.arguments.Clone().Set("model", jinja.String("{{ get_where_subquery("+spec.subjectCall()+") }}"))
}

func (spec *testSpec) split() (namespace, name string) {
	dot := strings.Index(spec.generic, ".")
	return spec.generic[:max(dot, 0)], spec.generic[dot+1:]
}

// identify gives the test the name and the hash that dbt does.
func (spec *testSpec) identify() {
	namespace, bare := spec.split()
	prefix, subject := "", spec.subject.name
	if namespace != "" {
		prefix = namespace + "_"
	}
	if spec.subject.source != "" {
		prefix, subject = prefix+"source_", spec.subject.source+"_"+subject
	} else if spec.subject.version != "" {
		subject += "_v" + spec.subject.version
	}
	if spec.name == "" {
		var parts []string
		for _, key := range sortedKeys(spec.arguments) {
			values := []jinja.Value{spec.arguments.Get(key)}
			switch value := values[0].(type) {
			case *jinja.List:
				values = value.Items
			case *jinja.Dict:
				values = nil
				for _, item := range value.All() {
					values = append(values, item)
				}
			}
			for _, value := range values {
				parts = append(parts, underscored(pythonStr(value)))
			}
		}
		spec.name = prefix + bare + "_" + subject + "_" + strings.Join(parts, "__")
	}
	hashed := append(append(make([]byte, 0, 512), spec.name...), "{'kwargs': "...)
	hashed = appendHashable(hashed, spec.withModel())
	hashed = jinja.AppendQuoted(append(hashed, ", 'name': "...), bare)
	hashed = jinja.AppendQuoted(append(hashed, ", 'namespace': "...), cmp.Or(namespace, "None"))
	hashed = append(hashed, '}')
	sum := md5.Sum(hashed)
	spec.hash = hex.EncodeToString(sum[len(sum)-5:])
	spec.sum = digester(hashed).text(jinja.Repr(spec.arguments)).sum()
}

func pythonStr(value jinja.Value) string {
	if written, ok := value.(jinja.String); ok {
		return string(written)
	}
	return jinja.Repr(value)
}

// underscored replaces each run of bytes that a name cannot hold.
func underscored(written string) string {
	clean := make([]byte, 0, len(written))
	for i := range len(written) {
		if isWordByte(written[i]) {
			clean = append(clean, written[i])
		} else if i == 0 || isWordByte(written[i-1]) {
			clean = append(clean, '_')
		}
	}
	return string(clean)
}

// appendHashable appends Python's repr of a value, with its keys sorted and every scalar made a string.
func appendHashable(written []byte, value jinja.Value) []byte {
	separator := ""
	switch value := value.(type) {
	case *jinja.List:
		written = append(written, '[')
		for _, item := range value.Items {
			written, separator = appendHashable(append(written, separator...), item), ", "
		}
		return append(written, ']')
	case *jinja.Dict:
		written = append(written, '{')
		for _, key := range sortedKeys(value) {
			written = jinja.AppendQuoted(append(written, separator...), key)
			written, separator = appendHashable(append(written, ": "...), value.Get(key)), ", "
		}
		return append(written, '}')
	}
	return jinja.AppendQuoted(written, pythonStr(value))
}

func (spec *testSpec) reach(pkg *dbtPackage) *reach {
	macro := pkg.reaches.ofSnippet(spec.call)
	if len(spec.templates) == 0 {
		return macro
	}
	total, parts := &reach{}, []digests{macro.digests}
	total.add(macro)
	for _, template := range spec.templates {
		argument := pkg.reaches.ofSnippet(template)
		total.add(argument)
		parts = append(parts, argument.digests)
	}
	total.digests = combine(parts...)
	return total
}

// literal reports whether every reference that the test can reach is one that it always makes.
func (spec *testSpec) literal(pkg *dbtPackage) bool {
	return len(pkg.reaches.ofSnippet(spec.call).references) == 0 && !slices.ContainsFunc(spec.templates, func(template string) bool {
		mentions := pkg.project.loader.snippet(template).facts().mentions
		return len(pkg.reaches.ofSnippet(template).references) > 0 && (len(mentions) != 1 || strings.Contains(template, "{%"))
	})
}

// testArguments renders a generic test's arguments. It is given the macro that applies the test's `where`.
func (s *session) testArguments(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	spec := s.node.test
	var failure error
	render := func(template string) jinja.Value {
		parsed := s.pkg.project.loader.snippet(template).parse()
		if parsed.err != nil {
			failure = cmp.Or(failure, parsed.err)
			return nil
		}
		value, err := parsed.template.RenderNative(&s.environment)
		failure = cmp.Or(failure, err)
		return value
	}
	rendered := jinja.NewDict()
	for key, value := range spec.arguments.All() {
		rendered.Store(key, mapStrings(value, func(written string) jinja.Value {
			if template := argumentTemplate(written); template != "" && text(key) != "column_name" {
				return render(template)
			}
			return jinja.String(written)
		}))
	}
	subject := render("{{ " + spec.subjectCall() + " }}")
	if failure != nil {
		return nil, failure
	}
	return rendered.Set("model", state.Call(args.Positional[0], jinja.Positional(subject))), nil
}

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

func isFalse(value jinja.Value) bool { return !unset(value) && !isTrue(value) }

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
