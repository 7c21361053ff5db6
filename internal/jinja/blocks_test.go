package jinja

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestBlocks(t *testing.T) {
	source := strings.ReplaceAll(`{# {% macro commented() %} #}
{%- macro quoted(a='%}') -%}
  {{ "{% endmacro %}" }}{% raw %}{% endmacro %}{% endraw %}
{%- endmacro -%}

{% materialization lake, adapter = 'duckdb' %}x{% endmaterialization %}
{% docs orders %}It's {{ 1 }}{% enddocs %}{% snapshot history %}
select 1{% endsnapshot %}`, "\n", "\r\n")
	blocks, err := Blocks("f.sql", source)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, b := range blocks {
		got = append(got, fmt.Sprintf("%s %s %s %d %d %s", b.Kind, b.Name, b.Adapter, b.Line, b.BodyLine, b.Body))
	}
	want := []string{
		`macro quoted  2 3 {{ "{% endmacro %}" }}{% raw %}{% endmacro %}{% endraw %}`,
		"materialization lake duckdb 6 6 x",
		"docs orders  7 7 It's {{ 1 }}",
		"snapshot history  7 7 \nselect 1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestBrokenBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"\n{% macro a() %}": "f.sql:2: this 'macro' has no 'endmacro'",
		"{% macro a() %}\n{% macro b() %}{% endmacro %}": "f.sql:1: this 'macro' has no 'endmacro' before the next one",
		"{% macro a() %}\n{{ x {% endmacro":              "f.sql:2: this tag is never closed",
	} {
		if _, err := Blocks("f.sql", source); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStripComments(t *testing.T) {
	got := StripComments("a {#- x -#} b{{ '{# kept #}' }}{# y #} {% raw %}{# kept #}{% endraw %}")
	if want := "ab{{ '{# kept #}' }} {% raw %}{# kept #}{% endraw %}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMentions(t *testing.T) {
	template, err := Parse("", `{% set a = a or 1 %}{{ a }}{% if c %}{% set maybe = 1 %}{% endif %}{{ maybe }}
{% for row in utils['rows'](ref('m', v=2), [1, -2], *more) %}{{ row.x }}{{ loop.index }}{% endfor %}
{% macro local(p=fallback) %}{{ p }}{{ local() }}{% endmacro %}{{ adapter.dispatch('x')(row) | f(graph.nodes[key]) }}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range template.Mentions() {
		text := strings.Join(m.Path, ".")
		if m.Called {
			text += fmt.Sprint(Repr(NewList(m.Args.Positional...)), m.Args.Names, m.Args.Named, m.Spread)
		}
		got = append(got, text)
	}
	want := []string{
		"a", "c", "maybe", "utils.rows[None, None][] [] true", "ref['m'][v] [2] false", "more",
		"fallback", "adapter.dispatch['x'][] [] false", "row", "graph.nodes", "key",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
