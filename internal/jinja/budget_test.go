package jinja

import (
	"strings"
	"testing"
)

func TestRunawayTemplatesStop(t *testing.T) {
	const doubling = "{% set ns = namespace(v=START) %}{% for i in range(99) %}{% set ns.v = STEP %}{% endfor %}{{ END }}"
	doubled := func(start, step, end string) string {
		return strings.NewReplacer("START", start, "STEP", step, "END", end).Replace(doubling)
	}
	for name, source := range map[string]string{
		"recursion":       "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
		"recursive loop":  "{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}",
		"endless loop":    "{% set l = [1] %}{% for x in l %}{% do l.append(x) %}{% endfor %}",
		"nested loops":    "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
		"long text":       "{{ 'a' * 10**9 }}",
		"long list":       "{{ [1] * 10**12 }}",
		"power":           "{{ 9 ** (9 ** 9) }}",
		"padding":         "{{ 'a'.center(10**12) }}",
		"format width":    "{{ '%999999999999d' % 1 }}",
		"format digits":   "{{ '{:.999999999f}'.format(1) }}",
		"indent":          "{{ 'a\nb' | indent(10**10) }}",
		"batch":           "{{ [1] | batch(10**12, 0) }}",
		"slices":          "{{ [1] | slice(10**12) }}",
		"replace":         "{{ ('a' * 99999).replace('a', 'b' * 99999) }}",
		"doubling text":   doubled("'a'", "ns.v ~ ns.v", "1"),
		"doubling list":   doubled("[1]", "ns.v + ns.v", "1"),
		"doubling number": doubled("9", "ns.v * ns.v", "1"),
		"doubling name":   doubled("days", "ns.v - ns.v", "1"),
		"printed tree":    doubled("1", "[ns.v, ns.v]", "ns.v"),
		"hashed tree":     doubled("1", "(ns.v, ns.v)", "{ns.v: 1}"),
		"tree as JSON":    doubled("1", "[ns.v, ns.v]", "ns.v | tojson"),
		"list in itself":  "{% set l = [] %}{% do l.append(l) %}{{ l }}",
		"brackets":        "{{ " + strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000) + " }}",
		"signs":           "{{ " + strings.Repeat("-", 100_000) + "1 }}",
		"long sum":        "{{ 1" + strings.Repeat(" + 1", 100_000) + " }}",
		"long chain":      "{{ 1" + strings.Repeat(" | abs", 100_000) + " }}",
		"nested targets":  "{% set " + strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000) + " = 1 %}",
		"nested blocks":   strings.Repeat("{% if 1 %}", 100_000),
	} {
		t.Run(name, func(t *testing.T) {
			env := &Env{Lookup: NewDict().Set("days", NewSymbol("days", Int(3))).Get, Budget: Budget{Steps: 500_000, Bytes: 4 << 20}}
			_, err := render(source, env)
			if failure := asError(t, err); failure.Kind != OverBudget || failure.Certain() {
				t.Errorf("got %v", err)
			}
		})
	}
}

func FuzzTemplate(f *testing.F) {
	for _, p := range readProbes(f) {
		f.Add(p.Src)
	}
	f.Add(projectMacros)
	f.Add("{{ (s ~ 'a') | trim if s in [1, 2] else u.x }}{% do l.append(s) %}{{ '%s' % l | as_native }}")
	names := NewDict().Set("s", NewSymbol("s", String("a"))).Set("l", NewSymbol("l", NewList(Int(1)))).Set("u", &Unknown{})
	env := &Env{Lookup: names.Get, Budget: Budget{Steps: 20_000, Bytes: 1 << 20}, Decide: func(q Question) bool { return len(q.Text)%2 == 0 }}
	f.Fuzz(func(t *testing.T, source string) {
		check := func(err error) {
			if err != nil && strings.HasPrefix(asError(t, err).Message, "internal error") {
				t.Fatal(err)
			}
		}
		_, err := Blocks("", source)
		check(err)
		StripComments(source)
		template, err := Parse("", source)
		if check(err); err != nil {
			return
		}
		template.Mentions()
		check(template.Skim(env, func(name, _ string) bool { return name == "s" }))
		_, err = template.RenderNative(env)
		check(err)
		output, err := template.Render(env)
		if check(err); err != nil {
			return
		}
		done := 0
		for _, span := range output.Spans {
			if span.Start < done || span.End < span.Start || span.End > len(output.Text) {
				t.Fatalf("spans %v are out of order in %q", output.Spans, output.Text)
			}
			done = span.End
		}
		output.Line(len(output.Text))
	})
}
