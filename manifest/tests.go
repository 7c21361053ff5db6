package manifest

import (
	"cmp"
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
