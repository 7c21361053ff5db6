package dbtlib

import (
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

const prelude = `{% set re, dt, pytz, it = modules.re, modules.datetime, modules.pytz, modules.itertools -%}
{% set r, d = api.Relation.create('db', 's', 't', type='table'), dt.datetime(2024, 2, 29, 13, 5, 9) -%}`

func TestContextMatchesDbt(t *testing.T) {
	_, env := host(t, "postgres")
	lookup := env.Lookup
	env.Lookup = func(name string) jinja.Value {
		if name == "table" {
			return NewTable([]string{"k", "v"}, [][]jinja.Value{{jinja.String("a"), jinja.String("x")}, {jinja.String("b"), jinja.String("y")}})
		}
		return lookup(name)
	}
	for _, paragraph := range paragraphs(t, "context.txt") {
		expression, want, _ := strings.Cut(paragraph, "\n")
		got := "error"
		output, err := render(env, prelude+"{{ "+expression+" }}")
		if err == nil {
			got = output.Text
		}
		if got != want {
			t.Errorf("%s (%v)\n got %s\nwant %s", expression, err, got, want)
		}
	}
}

func TestClocksAreSymbols(t *testing.T) {
	_, env := host(t, "postgres")
	for source, want := range map[string]string{
		"run_started_at.strftime('%Y')":                 "2026 run_started_at.strftime('%Y')",
		"dt.date.today() - dt.timedelta(7)":             "2026-01-08 date.today() - <timedelta '7 days, 0:00:00'>",
		"(dt.datetime.now().date() - d.date()).days":    "686 (datetime.now().date() - datetime.date(2024, 2, 29)).days",
		"d.replace(year=run_started_at.year - 2).month": "2 datetime.datetime(2024, 2, 29, 13, 5, 9).replace(year=(run_started_at.year - 2)).month",
	} {
		output, err := render(env, prelude+"{{ "+source+" }}")
		if err != nil || len(output.Spans) != 1 {
			t.Fatalf("%s: got %v, %v", source, output, err)
		}
		if got := output.Text + " " + output.Spans[0].Name; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestWhatIsNotComputedIsUnknown(t *testing.T) {
	_, env := host(t, "postgres")
	for _, source := range []string{
		"re.sub('(?<=a)b', '', 'ab')", "re.match('a$', 'a\n')", "re.sub('x*', '-', 'axb')", "it.count()", "toyaml([])",
		"d.strftime('%Q')", "pytz.timezone('Local')", "drop_relation(r)", "postgres__create_table_as(false, r, 'x')",
	} {
		if output, err := render(env, prelude+"{{ "+source+" }}"); err != nil || output.Text != jinja.UnknownText {
			t.Errorf("%s: got %v, %v", source, output, err)
		}
	}
}

func TestRelationsByAdapter(t *testing.T) {
	for name, want := range map[string]string{"snowflake": "db.s.t", "bigquery": "`db`.`s`.`t`", "trino": `"db"."s"."t"`} {
		a, _ := host(t, name)
		if got := a.NewRelation(jinja.String("db"), jinja.NewTypedSymbol("x", jinja.String("s")), jinja.String("t")).String(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestCopyOfARelationNamesItsNodeUntilAPartChanges(t *testing.T) {
	a, _ := host(t, "postgres")
	r := a.NewRelation(nil, jinja.String("s"), jinja.String("t"))
	r.Node = "model.shop.t"
	for source, want := range map[string]string{"r.quote(schema=false)": r.Node, "r.replace_path(schema='s')": r.Node, "r.replace_path(schema='x')": ""} {
		template, err := jinja.Parse("", "{{ "+source+" }}")
		if err != nil {
			t.Fatal(err)
		}
		v, err := template.RenderNative(&jinja.Env{Lookup: jinja.NewDict().Set("r", r).Get})
		if err != nil || v.(*Relation).Node != want {
			t.Errorf("%s: got %#v, %v", source, v, err)
		}
	}
}

func FuzzContext(f *testing.F) {
	for _, paragraph := range append(paragraphs(f, "context.txt"), paragraphs(f, "macros.txt")...) {
		expression, _, _ := strings.Cut(paragraph, "\n")
		f.Add(expression)
	}
	_, env := host(f, "postgres")
	env.Budget = jinja.Budget{Steps: 20_000, Bytes: 1 << 20}
	f.Fuzz(func(t *testing.T, expression string) {
		if _, err := render(env, prelude+"{{ "+expression+" }}"); err != nil && strings.Contains(err.Error(), ": internal error") {
			t.Fatal(err)
		}
	})
}
