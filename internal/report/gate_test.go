package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/lineage"
)

// sound is analysed with nothing that fails the default gate, and with the given results if there are any.
func sound(results ...validate.Result) fixture {
	f := analysed()
	f.Plan.Errors, f.Plan.Warnings = nil, nil
	if len(results) > 0 {
		f.Outcome = &validate.Outcome{Results: results}
	}
	return f
}

// failing lists what fails a fixture's gate, as "level name".
func failing(f fixture) string {
	return joinEach(f.report().Verdict.failures(), ", ", func(f Finding) string { return string(f.Level) + " " + f.Name })
}

func TestLevels(t *testing.T) {
	for gate, want := range map[string]string{
		"":                   "error mailing, error revenue",
		"never":              "",
		"warning":            "error mailing, error revenue, warning revenue, warning orders",
		"breaking":           "error mailing, error revenue, breaking orders",
		"partial-breaking":   "error mailing, error revenue, breaking orders, partial-breaking customers",
		"Different, UNKNOWN": "error mailing, error revenue, different orders, different revenue, unknown forecast",
	} {
		if got := failing(validated().gated(t, gate)); got != want {
			t.Errorf("--fail-on %q fails on %q, want %q", gate, got, want)
		}
	}
	for _, gate := range []string{"errors", "never,breaking"} {
		if _, err := ParseGate(gate); err == nil {
			t.Errorf("--fail-on %q is accepted", gate)
		}
	}
}

func TestExitCodes(t *testing.T) {
	with := func(status validate.Status, change func(*validate.Result)) validate.Result {
		r := result("revenue", status)
		change(&r)
		return r
	}
	test := func(status, atBase string) validate.Result {
		return with(validate.Same, func(r *validate.Result) {
			r.Tests = []validate.TestResult{{Name: "t", Status: status, BaseStatus: atBase}}
		})
	}
	broken := result("orders", validate.Failed)
	blocked := with(validate.NotRun, func(r *validate.Result) { r.Blocker = "orders" })
	noisy := with(validate.Different, func(r *validate.Result) { r.Noise = &validate.Noise{Explains: true} })
	projectNote := sound()
	projectNote.Plan.Unknowns = []lineage.Problem{{Message: "packages are not installed"}}

	for _, c := range []struct {
		name, gate string
		fixture    fixture
		want       int
	}{
		{"a breaking edit", "", sound(), 0},
		{"a certain failure", "", analysed(), 1},
		{"data differs", "", sound(result("orders", validate.Different)), 0},
		{"only noise differs", "different", sound(noisy), 0},
		{"a pruned model differs", "", sound(with(validate.Different, func(r *validate.Result) { r.Role = validate.RolePruned })), 1},
		{"a model to build differs", "", sound(with(validate.Different, func(r *validate.Result) { r.Role = validate.RoleBuild })), 1},
		{"a model does not build", "", sound(broken, blocked), 1},
		{"a failure blocks a model", "never", sound(broken, blocked), 0},
		{"a model that was not run blocks another", "never", sound(result("orders", validate.NotRun), blocked), 2},
		{"a model is not run beside a failure", "never", sound(broken, result("revenue", validate.NotRun)), 2},
		{"a test is not run", "", sound(test(validate.TestNotRun, "")), 2},
		{"a test newly fails", "", sound(test(validate.TestFail, validate.TestPass)), 1},
		{"a test fails at base too", "warning", sound(test(validate.TestFail, validate.TestFail)), 0},
		{"a test newly warns", "warning", sound(test(validate.TestWarn, validate.TestPass)), 1},
		{"an incremental run fails", "", sound(with(validate.Same, func(r *validate.Result) { r.Incremental = &validate.Incremental{Status: validate.Failed} })), 1},
		{"a snapshot fails", "", sound(with(validate.Same, func(r *validate.Result) { r.Snapshot = &validate.Snapshot{Status: validate.Failed} })), 1},
		{"a note on the project", "unknown", projectNote, 0},
	} {
		if v := c.fixture.gated(t, c.gate).report().Verdict; v.ExitCode() != c.want {
			t.Errorf("%s: exit code %d, want %d (%s)", c.name, v.ExitCode(), c.want, v.sentence())
		}
	}
}

func TestSummary(t *testing.T) {
	for want, f := range map[string]fixture{
		"3 edits, 5 of 7 models need validating, 1 will fail":                                analysed(),
		"3 edits, 4 of 7 models validated, 2 differ, 1 fails, 1 test newly fails, 1 not run": validated(),
		"3 edits, 1 of 7 models validated, none differs":                                     sound(result("orders", validate.Same)),
		"1 edit, 1,500 of 2,000 models validated, 1,500 differ, 1,500 tests newly fail":      large(2000),
	} {
		if got := f.report().Verdict.Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAcknowledgements(t *testing.T) {
	// revenue reads both orders and customers.
	differing := sound(result("orders", validate.Different), result("revenue", validate.Different))
	for _, c := range []struct {
		names, want, hints string
	}{
		{"", "breaking orders, different orders, different revenue", "orders customers"},
		{"ORDERS", "different revenue", "customers"},
		{"orders customers", "", ""},
		{"revenue", "breaking orders, different orders", "orders"},
		{"products", "breaking orders, different orders, different revenue", "orders customers"},
	} {
		f := differing.gated(t, "breaking,different", each(strings.Fields(c.names), func(name string) Acknowledgement { return Acknowledgement{name, "intended"} })...)
		if got := failing(f); got != c.want {
			t.Errorf("acknowledging %q fails on %q, want %q", c.names, got, c.want)
		}
		hints := strings.ReplaceAll(strings.Join(f.report().acknowledgeHints(), " "), ": REASON", "")
		if got, want := slices.Sorted(strings.FieldsSeq(hints)), slices.Sorted(strings.FieldsSeq(c.hints)); !slices.Equal(got, want) {
			t.Errorf("acknowledging %q asks for %q, want %q", c.names, got, want)
		}
	}

	f := analysed().gated(t, "", Acknowledgement{"mailing", "we know"}, Acknowledgement{"ordres", "a slip"})
	if got := failing(f); got != "error mailing" {
		t.Errorf("an acknowledged error leaves %q", got)
	}
	wantAll(t, f.in(t, Markdown), "`ordres`: a slip (no effect")
}

func TestFindAcknowledgements(t *testing.T) {
	got := FindAcknowledgements(strings.Join([]string{
		"Leaves refunds out.",
		"sqlimpact-ack: orders: refunds: now left out",
		"- SQLIMPACT-ACK: `orders.v2`:the same",
		"sqlimpact-ack: a::b: odd name",
		"sqlimpact-ack: revenue",
		"sqlimpact-ack: revenue: REASON",
		"write sqlimpact-ack: revenue: in the middle of a line",
		"<!-- the template's example:", "sqlimpact-ack: revenue: hidden", "-->",
	}, "\r\n"))
	want := []Acknowledgement{{"orders", "refunds: now left out"}, {"orders.v2", "the same"}, {"a::b", "odd name"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
