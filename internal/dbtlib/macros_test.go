package dbtlib

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

const adapterNames = "postgres duckdb redshift snowflake bigquery databricks trino"

// host supplies what a project would.
func host(t testing.TB, name string) (*Adapter, *jinja.Env) {
	t.Helper()
	a, err := NewAdapter(name)
	if err != nil {
		t.Fatal(err)
	}
	macro := func(name string) jinja.Value {
		if m := a.Macro(name); m != nil {
			return m
		}
		return nil
	}
	dispatch := function("dispatch", func(s *jinja.State, args jinja.Args) jinja.Value {
		for _, prefix := range a.Prefixes {
			if m := macro(prefix + "__" + s.Str(args.Positional[0])); m != nil {
				return m
			}
		}
		return nil
	})
	project := jinja.NewDict().Set("dbt", &object{"dbt", macro}).Set("execute", jinja.Bool(true)).
		Set("config", jinja.NewDict()).Set("flags", jinja.NewDict().Set("STORE_FAILURES", jinja.Bool(false))).
		Set("run_query", constant("run_query", NewTable([]string{"n"}, [][]jinja.Value{{jinja.Int(3)}}))).
		Set("adapter", &object{"adapter", func(name string) jinja.Value {
			if name == "dispatch" {
				return dispatch
			}
			return a.Attr(name)
		}})
	return a, &jinja.Env{Lookup: func(name string) jinja.Value {
		for _, v := range []jinja.Value{project.Get(name), a.Global(name), macro(name)} {
			if v != nil {
				return v
			}
		}
		return nil
	}}
}

func render(env *jinja.Env, source string) (*jinja.Output, error) {
	template, err := jinja.Parse("model.sql", source)
	if err != nil {
		return nil, err
	}
	return template.Render(env)
}

// paragraphs reads a file of cases, without its heading.
func paragraphs(t testing.TB, file string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:]
}

func TestMacrosGiveTheTokensOfDbt(t *testing.T) {
	token := regexp.MustCompile(`'[^']*'|\w+|\S`)
	for _, paragraph := range paragraphs(t, "macros.txt") {
		call, results, _ := strings.Cut(paragraph, "\n")
		for result := range strings.Lines(results) {
			adapters, want, _ := strings.Cut(result, ": ")
			for name := range strings.FieldsSeq(adapters) {
				_, env := host(t, name)
				got := "error"
				output, err := render(env, "{{ dbt."+call+" }}")
				if err == nil {
					got = output.Text
				}
				if !slices.Equal(token.FindAllString(got, -1), token.FindAllString(want, -1)) {
					t.Errorf("%s on %s (%v):\n got %s\nwant %s", call, name, err, got, want)
				}
			}
		}
	}
}

func TestEveryMacroParses(t *testing.T) {
	for name := range strings.FieldsSeq(adapterNames) {
		a, _ := host(t, name)
		for _, prefix := range a.Prefixes {
			source, err := macroFiles.ReadFile("macros/" + prefix + ".sql")
			if err != nil {
				t.Fatal(err)
			}
			if _, err := jinja.Parse(prefix, string(source)); err != nil {
				t.Error(err)
			}
		}
		a.macrosOnce.Do(a.loadMacros)
		for _, m := range a.macros {
			if _, err := m.Template(); err != nil {
				t.Error(err)
			}
		}
	}
}
