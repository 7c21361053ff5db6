package report

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

func TestFormats(t *testing.T) {
	strict := analysed().gated(t, "partial-breaking", Acknowledgement{"customers", "fax is retired"})
	for file, text := range map[string]string{
		"diff.txt":         strict.in(t, Text),
		"diff.md":          strict.in(t, Markdown),
		"diff.xml":         strict.in(t, JUnit),
		"codequality.json": strict.in(t, CodeQuality),
		"validate.txt":     validated().in(t, Text),
		"validate.md":      validated().in(t, Markdown),
		"validate.xml":     validated().in(t, JUnit),
		"validate.csv":     validated().in(t, CSV),
		"annotations.txt":  validated().report().Annotations(),
	} {
		t.Run(file, func(t *testing.T) { golden(t, file, text) })
	}
}

func TestDecodedReportReadsTheSame(t *testing.T) {
	f := validated().gated(t, "different", Acknowledgement{"orders", "unpaid orders are left out"})
	decoded, err := Decode([]byte(f.in(t, JSON)))
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range Formats() {
		got := written(t, func(w *strings.Builder) error { return decoded.Write(w, format, Style{}) })
		if format != HTML && got != f.in(t, format) {
			t.Errorf("%s differs after decoding:\n%s", format, got)
		}
	}
}

func TestDecodeRefusesOtherDocuments(t *testing.T) {
	for _, content := range []string{"", "### sqlimpact", "[]", `{"models": []}`, `{"schema_version": 2, "verdict": {"status": "passed"}}`} {
		if _, err := Decode([]byte(content)); err == nil || !strings.Contains(err.Error(), "not a report") {
			t.Errorf("Decode(%q) = %v", content, err)
		}
	}
}

func TestNothingChanged(t *testing.T) {
	f := unchanged()
	if text := f.in(t, JSON); strings.Contains(text, "null") {
		t.Errorf("a list is null:\n%s", text)
	}
	wantAll(t, f.in(t, Text), "No model is affected. Passed.")
	wantAll(t, f.in(t, Markdown), "### ✅ sqlimpact: No model is affected")
	if got := f.in(t, Selector); got != selectNothing+"\n" {
		t.Errorf("the selector is %q", got)
	}
}

func TestSelector(t *testing.T) {
	if got, want := analysed().in(t, Selector), "shop.customers shop.orders shop.mailing shop.revenue shop.forecast shop.products\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for selector, want := range map[string]string{
		"orders.v2":                       "orders.v2",
		"shop.marts.marts,file:marts.sql": "shop.marts.marts,file:marts.sql",
		"shop.old models.zähler":          "shop.old?models.zähler",
		"@a+":                             "*?a?",
		"--full-refresh":                  "*--full-refresh",
		"a::b,c;$(d)\n":                   "*a??b?c???d??",
	} {
		if got := selectorWord(selector); got != want {
			t.Errorf("selectorWord(%q) = %q, want %q", selector, got, want)
		}
	}
}

func TestColourAddsNothingElse(t *testing.T) {
	coloured := written(t, func(w *strings.Builder) error { return validated().report().Write(w, Text, Style{Color: true}) })
	wantAll(t, coloured, "\x1b[31mbreaking\x1b[0m")
	if got := regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(coloured, ""); got != validated().in(t, Text) {
		t.Errorf("without its colours the text is:\n%s", got)
	}
}

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	got := written(t, func(w *strings.Builder) error {
		term := newTerminal(w, Style{})
		term.columns("", [][]span{{{text: "注文"}, {text: "a"}}, {{text: "e\u0301"}, {text: "b"}}})
		return term.Flush()
	})
	if want := "注文  a\ne\u0301     b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATerminalGetsWhatFitsIt(t *testing.T) {
	onTerminal := func(r *Report) string {
		return written(t, func(w *strings.Builder) error { return r.Write(w, Text, Style{Width: 50}) })
	}
	f := analysed()
	f.Plan.Pruned[0].Why = "does not depend on products.cost, products.weight or products.colour"
	f.Plan.Validate[0].Columns = []string{"first_name", "last_name", "mail"}
	wantAll(t, onTerminal(f.report()), "  customers  first_name, last_name, mail\n",
		"  prices  does not depend on products.cost,\n          products.weight or products.colour\n")
	wantAll(t, onTerminal(large(200).report()), "Validate (150)", "\n  and 135 more: ")
}

func TestEveryPartOfAResultIsTold(t *testing.T) {
	r := result("orders", validate.Different)
	r.Rows, r.Volatile, r.Notes = compare.Rows{Base: 9, Head: 9, Changed: 2}, []string{"loaded_at"}, []string{"the key id is not unique"}
	for _, name := range strings.Fields("a b c d e f g") {
		r.Columns = append(r.Columns, compare.Column{Name: name, Changed: 2})
	}
	r.Schema = []compare.SchemaChange{
		{Column: "a", Change: compare.Retyped, BaseType: "integer", HeadType: "text"}, {Column: "mail", Change: compare.Renamed, OldName: "email"},
	}
	r.GroupBy = []string{"country"}
	r.Aggregates = []compare.Aggregate{
		{Column: "b", Function: "sum", Base: "10", Head: "11", Percent: 10}, {Column: "order_id", Function: "sum", Base: "5", Head: "6", Percent: 20},
		{Column: "b", Function: "sum", Group: "NL", Base: "1", Head: "2", Percent: 100},
	}
	r.Samples = []compare.Sample{{Change: compare.Changed, Values: []compare.SampleValue{{Column: "b", Head: new("1")}}}}
	r.Noise = &validate.Noise{Explains: true}
	r.Window = &validate.Window{Length: "3d", End: "2025-01-04 00:00:00", Lagging: "raw.payments"}
	r.Snapshot = &validate.Snapshot{Status: validate.Different, Message: "9 rows get a new version"}
	r.Tests = []validate.TestResult{
		{Name: "old", Status: validate.TestWarn, Failures: 3, BaseStatus: validate.TestWarn, BaseFailures: 1, Stored: "failures/old.csv"},
		{Name: "slow", Status: validate.TestNotRun, Message: "it timed out"},
	}
	golden(t, "result.txt", written(t, func(w *strings.Builder) error {
		term := newTerminal(w, Style{})
		sound(r).report().textData(term)
		return term.Flush()
	}))
}

func TestRepeatsAreToldOnce(t *testing.T) {
	f := analysed()
	second := f.Plan.Warnings[0]
	second.Name, second.File = "forecast", "models/forecast.sql"
	f.Plan.Warnings, f.Plan.Errors = append(f.Plan.Warnings, second), append(f.Plan.Errors, f.Plan.Errors[0])
	for _, name := range strings.Fields("a b c") {
		f.Plan.Changes[0].Columns = append(f.Plan.Changes[0].Columns, classify.ColumnChange{Name: name, Change: "added"})
	}
	wantAll(t, f.in(t, Markdown), "- `revenue`, `forecast`: needs a full refresh\n")
	text := f.in(t, Text)
	wantAll(t, text, "added cost, a, b, c\n", "  needs a full refresh\n    revenue   models/revenue.sql:1\n    forecast  models/forecast.sql:1\n")
	if excerpts := strings.Count(text, "> 2 |"); excerpts != 1 {
		t.Errorf("two errors on a line have %d excerpts", excerpts)
	}
}

func TestDryRunIsNotAPass(t *testing.T) {
	f := analysed()
	f.Plan.Errors, f.Plan.Warnings = nil, nil
	f.Outcome = &validate.Outcome{
		DryRun: true, Results: []validate.Result{result("orders", validate.NotRun)},
		Steps: []validate.Step{{Name: "orders", Side: "head", Action: "build", Relation: "scratch.orders", SQL: "select 1\nfrom t"}},
	}
	wantAll(t, f.in(t, Text), "build orders (head) in scratch.orders\n    select 1\n    from t\n", "5 of 7 models need validating")
	wantAll(t, f.in(t, Markdown), "🔎", "nothing was built")
	wantAll(t, f.in(t, JUnit), `skipped="6"`)
}

func TestAnnotationsStayWithinWhatGitHubShows(t *testing.T) {
	text := large(100).report().Annotations()
	if got := strings.Count(text, "::error "); got != maxAnnotations {
		t.Errorf("%d errors are annotated", got)
	}
	wantAll(t, text, "::error title=sqlimpact::66 more are in the report\n")
}

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{figure(""), "NULL"}, {figure("1234567.500"), "1,234,567.5"}, {figure("-123456"), "-123,456"}, {figure("-0.00001"), "-0.00001"},
		{figure("3.14159265"), "3.1416"}, {figure("1.5e+30"), "1.5e+30"}, {figure("99999999999999999999"), "99,999,999,999,999,999,999"},
		{figure("2025-01-31"), "2025-01-31"}, {strings.Join(nonEmpty(figures("1.00001", "1.00002")), " "), "1.00001 1.00002"},
		{percent(12.34), "+12.3%"}, {percent(-0.004), "-0.004%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	f := large(10_000)
	r := f.report()
	for _, format := range Formats() {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if format == HTML {
					_ = r.page(f.trace).write(io.Discard)
				} else {
					_ = r.Write(io.Discard, format, Style{})
				}
			}
		})
	}
}
