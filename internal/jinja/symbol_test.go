package jinja

import (
	"fmt"
	"strings"
	"testing"
)

// trace renders with some symbols, and spells out all that the host hears. Spans show as «name», and the questions in
// against are answered against their defaults.
func trace(t *testing.T, source string, against ...string) string {
	t.Helper()
	names := NewDict().
		Set("env", NewTypedSymbol("env", String("dev"))).
		Set("incremental", NewTypedSymbol("incremental", Bool(false))).
		Set("days", NewSymbol("days", Int(3))).
		Set("since", NewSymbol("since", None{})).
		Set("cols", NewSymbol("cols", Strings([]string{"a", "b"}))).
		Set("more", NewSymbol("more", NewList())).
		Set("rows", &Unknown{Reason: "a query"})
	var heard []string
	output, err := render(source, &Env{
		Lookup:     names.Get,
		Consumed:   func(name string) { heard = append(heard, "consumed "+name) },
		MetUnknown: func(_ *State, u *Unknown) { heard = append(heard, "met "+u.Reason) },
		Decide: func(q Question) bool {
			heard = append(heard, "asked "+q.Text)
			return q.Default != (len(against) > 0 && q.Text == against[0])
		},
	})
	if err != nil {
		return fmt.Sprint("error, certain: ", asError(t, err).Certain())
	}
	text := output.Text
	for i := len(output.Spans) - 1; i >= 0; i-- {
		span := output.Spans[i]
		text = text[:span.Start] + "«" + span.Name + "=" + text[span.Start:span.End] + "»" + text[span.End:]
	}
	return strings.Join(append([]string{text}, heard...), "; ")
}

func TestSymbols(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		// Printing and computing.
		{"{{ days }} {{ days * 2 + 1 }}", "«days=3» «(days * 2) + 1=7»"},
		{"{{ env.upper()[:2] }} {{ cols | join('+') }}", "«env.upper()[None:2:None]=DE» «cols | join('+')=a+b»"},
		{"{{ [env, 1] }} {{ [env, 1] | length }}", "[«repr(env)='dev'», 1] 2"},
		{"{{ days | default(9) }}", "«days=3»"},
		// Text stays plain around a symbol.
		{"{% macro m() %} a {{ days }} b {% endmacro %}[{{ m() | trim | upper }}]", "[A «days | upper=3» B]"},
		{"{% set s %}a\n{{ days }}{% endset %}{{ s | indent(1) }}", "a\n «days=3»"},
		{"{{ 'x_' + env ~ '%s,%02d' % (env, days) }}", "x_«env=dev»«env=dev»,«format(days, '02d')=03»"},
		{"{{ '{}.t'.format(env) }} {{ 'a?b' | replace('?', days) }} {{ ', '.join([env, 'x']) }}", "«env=dev».t a«days=3»b «env=dev», x"},
		// One question has one spelling.
		{"{{ 1 if env == 'prod' }}{{ 2 if 'prod' != env }}{{ 3 if env in ['prod'] }}", "2" + strings.Repeat("; asked env == 'prod'", 3)},
		{"{{ 1 if env not in ('qa', 'ci') }}", "1; asked env in ['ci', 'qa']"},
		{"{{ 1 if days > 2 }}{{ 2 if 2 < days }}", "12; asked 2 < days; asked 2 < days"},
		{"{% set full = not incremental %}{{ 1 if full == false }}", "; asked incremental"},
		{"{{ 1 if since is not none }}{{ 2 if cols is string }}", "; asked since == None; asked cols is string"},
		{"{{ {'qa': 0, 'dev': 1}[env] }} {{ {'x': 1}.get(env, 2) }}", "1 2; asked env == 'qa'; asked env == 'dev'; asked env == 'x'"},
		// What every run agrees on is not asked.
		{"{{ env is string }} {{ days is defined }} {{ env is none }} {{ 1 if 'a' ~ env }} {{ 'a' ~ env == 'b' }}", "True True False 1 False"},
		// Any other use is told.
		{"{% for c in cols %}{{ c }}{% endfor %}", "«cols[0]=a»b; consumed cols"},
		{"{% for i in range(days) %}{{ i }}{% endfor %}", "«range(days)[0]=0»12; consumed range(days)"},
		{"{{ {env: 1} }}", "{'dev': 1}; consumed env"},
		{"{% do cols.append('c') %}{{ cols | last }}", "«cols | last=c»; consumed cols"},
		{"{{ days + 'a' }}", "error, certain: false"},
		{"{{ days }}{{ 1 + 'a' }}", "error, certain: true"},
		// Unknowns.
		{"{% set x = rows.columns[0] | upper ~ 'a' %}ok", "ok"},
		{"{{ rows + 1 }}", UnknownText + "; met a query"},
		{"{% for a, b in rows %}x{% endfor %}", "x; met a query"},
		{"{% if rows is defined %}{% else %}{{ 1 + 'a' }}{% endif %}", "error, certain: false"},
	} {
		if got := trace(t, c.source); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestBranchThatTheDefaultDoesNotFit(t *testing.T) {
	for _, c := range []struct{ source, against, want string }{
		{"{% if since %}{{ since + 1 }}{% endif %}", "since", "«since + 1=None»; asked since"},
		{"{% for c in more %}b as {{ c }}{% endfor %}", "more", "b as «more[0]=item»; consumed more; asked more"},
		{"{% for i in range(days * 0) %}{{ i }}{% endfor %}", "range((days * 0))", "«range((days * 0))[0]=0»; consumed range((days * 0)); asked range((days * 0))"},
		{"{{ {'dev': 1}[env] }}", "env == 'dev'", "«{'dev': 1}[env]=1»; asked env == 'dev'"},
	} {
		if got := trace(t, c.source, c.against); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

// Whatever is done with a symbol, a second run may differ only in a span, or after the host was told.
func TestSymbolsAreNeverLaundered(t *testing.T) {
	steps := []string{
		"[X]", "(X, 1)", "{'k': X}", "{X: 1}", "X ~ 'a'", "'a' + X", "X * 2", "X + X", "-X", "not X", "X or 'z'", "X[0]", "X[1:]", "X.k",
		"X == 'a'", "X == [1]", "X < 2", "'a' in X", "X in 'abc'", "X in {'a': 1}", "[5, 6, 7][X]", "'%s' % X", "'%5s' % (X,)", "'{}'.format(X)",
		"'-'.join(X)", "'a-b'.split(X)", "X.split('a')", "X.items()", "X.get('k')", "X.count(1)", "X.copy()", "range(X)", "dict(k=X)", "dict(X)",
		"namespace(k=X)", "X is string", "X is odd", "X is none", "X is sameas 1", "[1, 2] | batch(X) | list", "[1, 2] | join(X)", "'a\nb' | indent(X)",
	}
	for name := range strings.FieldsSeq("abs list length first last join reverse sort unique min max sum trim upper int float string tojson " +
		"dictsort items select title indent round urlencode map('upper') replace('a','b') default(1,true) select('eq',1) groupby(0) slice(2)") {
		steps = append(steps, "X | "+name)
	}
	pairs := [][2]Value{{String("a"), String("bb ")}, {Int(1), Int(2)}, {Strings([]string{"a"}), Strings([]string{"c", "b"})}}
	checked := 0
	for _, inner := range steps {
		for _, outer := range steps {
			template, err := Parse("", "{{ "+strings.ReplaceAll(outer, "X", "("+inner+")")+" }}")
			if err != nil {
				t.Fatal(err)
			}
			for _, pair := range pairs {
				a, b := outsideSpans(template, pair[0]), outsideSpans(template, pair[1])
				if a == nil || b == nil {
					continue
				}
				if checked++; *a != *b {
					t.Fatalf("%s gives %q and %q", template.source, *a, *b)
				}
			}
		}
	}
	if checked < 3000 {
		t.Errorf("only %d templates were checked", checked)
	}
}

// outsideSpans returns the output with names for spans, or nil if it failed or the host was told anything.
func outsideSpans(template *Template, byDefault Value) *string {
	told := false
	output, err := template.Render(&Env{
		Lookup:   NewDict().Set("X", NewSymbol("X", byDefault)).Get,
		Consumed: func(string) { told = true },
		Decide:   func(q Question) bool { told = true; return q.Default },
	})
	if err != nil || told {
		return nil
	}
	text, done := "", 0
	for _, span := range output.Spans {
		text, done = text+output.Text[done:span.Start]+"«"+span.Name+"»", span.End
	}
	text += output.Text[done:]
	return &text
}
