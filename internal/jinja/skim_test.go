package jinja

import (
	"strings"
	"testing"
)

// calls lists what the host hears from a template: the argument of each `note`, and each question.
func calls(t *testing.T, source string, skim bool) string {
	t.Helper()
	blocks, err := Blocks("", `
		{% macro grow(list) %}{% do list.append('grown') %}{% endmacro %}
		{% macro apply(f) %}{{ f('applied') }}{% endmacro %}
		{% macro name() %}{% if flag %}a{% else %}b{% endif %}{% endmacro %}
		{% macro noting() %}{{ name() }}{{ note('inner') }}text{% endmacro %}
		{% macro wrapped() %}{{ return(noting()) }}{% endmacro %}
		{% macro twice() %}{{ caller() }}{{ caller() }}{% endmacro %}`)
	if err != nil {
		t.Fatal(err)
	}
	var heard []string
	names := NewDict().Set("flag", NewTypedSymbol("flag", Bool(false))).
		Set("note", &Func{Name: "note", Fn: func(s *State, args Args) (Value, error) {
			heard = append(heard, s.Str(args.Positional[0]))
			return String(""), nil
		}})
	for _, block := range blocks {
		names.Set(block.Name, NewMacro("", block))
	}
	env := &Env{Lookup: names.Get, Decide: func(q Question) bool {
		heard = append(heard, "?")
		return q.Default
	}}
	template, err := Parse("", source)
	if err == nil && skim {
		err = template.Skim(env, func(name, _ string) bool { return name == "note" || name == "noting" || name == "wrapped" })
	} else if err == nil {
		_, err = template.Render(env)
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(heard, " ")
}

func TestSkimMakesEveryCall(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		// What only prints asks nothing.
		{"{% if flag %}a{% endif %}{{ name() }}{{ note(1) }}", "1"},
		{"{% set l = [1, 2] %}{% for x in l %}{{ name() }}{{ apply(name) if false }}{% endfor %}", ""},
		{"{{ noting() }}{{ wrapped() }}", "inner inner"},
		{"{% if flag %}a{% else %}{{ note(1) }}{% endif %}", "? 1"},
		// Text that is read is whole.
		{"{{ note(noting()) }}", "? inner btext"},
		{"{{ note(wrapped() | upper) }}", "? inner BTEXT"},
		{"{% set text %}a{{ name() }}{% endset %}{{ note(text) }}", "? ab"},
		{"{% macro m() %}{% set x %}{{ name() }}{% endset %}{{ note(x) }}{% endmacro %}{{ m() }}", "? b"},
		{"{% macro m() %}{{ 1 ~ return(2) }}{% endmacro %}{{ m() }}{{ note(name()) }}", "? b"},
		// A print can change a value, call one, or leave.
		{"{% set l = [] %}{{ l.append(1) }}{{ grow(l) }}{{ note(l) }}", "[1, 'grown']"},
		{"{% set l = [[]] %}{% for x in l %}{{ grow(x) }}{% endfor %}{{ note(l) }}", "[['grown']]"},
		{"{% set l = [] %}{% for x in [l] %}{{ x.append(1) }}{% endfor %}{{ note(l) }}", "[1]"},
		{"{% set d = {'l': []} %}{% if d['l'].append(1) %}{% endif %}{{ note(d.l) }}", "[1]"},
		{"{% set g = [1, 2] | map('string') %}{{ g | first }}{{ note(g | first) }}", "2"},
		{"{{ apply(note) }}{% set f = note %}{{ apply(f) }}{{ f(1) }}", "applied applied 1"},
		{"{% call twice() %}{{ note(1) }}{% endcall %}", "1 1"},
		{"{% for x in [1, 2] %}{% if x == 2 %}{% break %}{% endif %}{{ note(x) }}{% endfor %}", "1"},
		{"{% macro m() %}{% if true %}{{ return(0) }}{% endif %}{{ note(1) }}{% endmacro %}{{ m() }}", ""},
		{"{% set x = 1 %}{% if true %}{% set x = 2 %}{% endif %}{{ note(x) }}", "2"},
	} {
		if got := calls(t, c.source, true); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.source, got, c.want)
		}
		notes := func(heard string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(heard, "?", "")), " ")
		}
		if rendered := calls(t, c.source, false); notes(rendered) != notes(c.want) {
			t.Errorf("%s\na render makes the calls %q", c.source, rendered)
		}
	}
}
