package jinja

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
)

// probe is a template with what Jinja 3.1 makes of it in dbt's sandbox.
type probe struct {
	Name, Src, Want string
	Err             bool
}

func readProbes(tb testing.TB) []probe {
	tb.Helper()
	data, err := os.ReadFile("testdata/probes.json")
	if err != nil {
		tb.Fatal(err)
	}
	var probes []probe
	if err := json.Unmarshal(data, &probes); err != nil {
		tb.Fatal(err)
	}
	return probes
}

func render(source string, env *Env) (*Output, error) {
	template, err := Parse("model.sql", source)
	if err != nil {
		return nil, err
	}
	return template.Render(env)
}

func TestProbes(t *testing.T) {
	for _, p := range readProbes(t) {
		output, err := render(p.Src, nil)
		failure, _ := errors.AsType[*Error](err)
		switch {
		case p.Err && (failure == nil || !failure.Certain()):
			t.Errorf("%s: %s\n got %v, want a certain error", p.Name, p.Src, err)
		case p.Err:
		case err != nil:
			t.Errorf("%s: %s\n%v", p.Name, p.Src, err)
		case output.Text != p.Want:
			t.Errorf("%s: %s\n got %q\nwant %q", p.Name, p.Src, output.Text, p.Want)
		}
	}
}

func asError(tb testing.TB, err error) *Error {
	tb.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		tb.Fatalf("got %v, want an *Error", err)
	}
	return failure
}

// withMacros returns an Env that holds the macros of a file.
func withMacros(tb testing.TB, source string) *Env {
	tb.Helper()
	blocks, err := Blocks("macros.sql", source)
	if err != nil {
		tb.Fatal(err)
	}
	macros := NewDict()
	for _, block := range blocks {
		macros.Set(block.Name, NewMacro("macros.sql", block))
	}
	return &Env{Lookup: macros.Get}
}

const projectMacros = `
{% macro pair(a: str, b: List[int] = 2) %} lost {{ return([a, b]) }} {% endmacro %}
{% macro find(items) %}{% for i in items %}{% set s %}{% if i > 1 %}{% do return(i) %}{% endif %}{% endset %}{% endfor %}none{% endmacro %}
{% macro midway() %}{{ 'lost' ~ return(7) | upper }}{% endmacro %}
{% macro wrap() %}<{{ caller() }}>{% endmacro %}
{% macro peek() %}[{{ secret }}]{% endmacro %}
{% macro broken() %}
  {{ nope.x }}
{% endmacro %}
{% macro never_parsed() %}{{ ) }}{% endmacro %}
{% test positive(model) %}from {{ model }}{% endtest %}`

func TestProjectMacros(t *testing.T) {
	env := withMacros(t, projectMacros)
	for source, want := range map[string]string{
		"{{ pair(1) }}{{ find([1, 2, 3]) + 1 }}{{ find([]) }}": "[1, 2]3none",
		"a{{ midway() + 1 }}b":                                 "a8b",
		"{% call wrap() %}{{ return('early') }}{% endcall %}!": "early!",
		"{% set secret = 1 %}{{ peek() }} {{ positive('t') }}": "[] from t",
	} {
		if output, err := render(source, env); err != nil || output.Text != want {
			t.Errorf("%s: got %v, %v, want %q", source, output, err, want)
		}
	}
}

func TestErrorsNameBothPlaces(t *testing.T) {
	_, err := render("select\n\n{{ broken() }}", withMacros(t, projectMacros))
	if got := asError(t, err); got.Error() != "macros.sql:8: 'nope' is undefined" || got.TopLine != 3 {
		t.Errorf("got %v, from line %d", got, got.TopLine)
	}
	_, err = Parse("model.sql", "a\r\n{% if x %}\r\n{% endfor %}")
	if want := "model.sql:3: unknown tag 'endfor' in the 'if' block of line 2"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestLenientUndefined(t *testing.T) {
	if output, err := render("[{{ a.b['c'](1).d }}]", &Env{Lenient: true}); err != nil || output.Text != "[]" {
		t.Errorf("got %v, %v", output, err)
	}
}

func TestOutputKnowsItsLines(t *testing.T) {
	source := "{# one\ntwo #}three\nfour {% for i in [1, 2] -%}\n\n six{{ i }}\n{% endfor %}\n{{ pair(\n'eight') }}\nten"
	output, err := render(source, withMacros(t, projectMacros))
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]int{"three": 2, "four": 3, "six2": 5, "eight": 7, "ten": 9} {
		if got := output.Line(strings.Index(output.Text, word)); got != want {
			t.Errorf("%s is on line %d, want %d", word, got, want)
		}
	}
}

func TestRenderNative(t *testing.T) {
	env := &Env{Lookup: NewDict().Set("env", NewTypedSymbol("env", String("dev"))).Get}
	for source, want := range map[string]string{
		"{{ [1, 'a'] }}":                          "[1, 'a']",
		"{{ 1 }}{{ 2 }}":                          "'12'",
		"{{ 'True' }}":                            "'True'",
		"{{ 'True' | as_bool }}":                  "True",
		"{{ '5' | as_number if true else 0 }}":    "5",
		"{{ '[1]' | as_native }}":                 "[1]",
		"{{ 5 | as_text }}":                       "'5'",
		"{% if true %}{{ none }}{% endif %}":      "None",
		"{{ (env == 'prod') | as_bool }}":         "(env == 'prod')",
		"{{ env == 'prod' | as_bool }}":           "(env == 'prod')",
		"{{ env }}_x":                             "concat(env, '_x')",
		"{{ 'true' | as_bool }}":                  "error",
		"{{ '1 }}{{ range(9)' | as_native }}":     "'1 }}{{ range(9)'",
		"{{ env | length | string | as_number }}": "(concat(env | length) | as_number)",
	} {
		template, err := Parse("", source)
		if err != nil {
			t.Fatal(err)
		}
		got := "error"
		if v, err := template.RenderNative(env); err == nil {
			got = Repr(v)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestRendersShareTemplates(t *testing.T) {
	env := withMacros(t, projectMacros)
	template, err := Parse("", "{% set l = [0] %}{% do l.extend(pair(1)) %}{{ l }}")
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if output, err := template.Render(env); err != nil || output.Text != "[0, 1, 2]" {
				t.Errorf("got %v, %v", output, err)
			}
		})
	}
	group.Wait()
}

const benchmarkModel = `{% set methods = ['card', 'coupon', 'transfer', 'gift'] %}
select id,
{% for m in methods -%}
  sum(case when method = '{{ m }}' then {{ cents(m | lower ~ '_amount', scale=2) }} end) as {{ m }}_total{{ ',' if not loop.last }}
{% endfor %}
from payments group by 1`

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(benchmarkModel)))
	for b.Loop() {
		if _, err := Parse("", benchmarkModel); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	env := withMacros(b, "{% macro cents(column, scale=0) %}round({{ column }} / 100, {{ scale }}){% endmacro %}")
	template, err := Parse("", benchmarkModel)
	for err == nil && b.Loop() {
		_, err = template.Render(env)
	}
	if err != nil {
		b.Fatal(err)
	}
}
