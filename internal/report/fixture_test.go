package report

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// fixture is a run built by hand, so that these tests do not depend on the analysis and its wording.
type fixture struct {
	Input
	trace *lineage.Trace
}

// report judges the fixture. The parents come from its trace, since it has no projects.
func (f fixture) report() *Report {
	r := New(f.Input)
	for _, model := range f.trace.Models {
		if _, inRadius := r.Parents[model.Name]; inRadius {
			for _, parent := range model.Parents {
				if _, shown := r.Parents[parent]; shown {
					r.Parents[model.Name] = append(r.Parents[model.Name], parent)
				}
			}
		}
	}
	r.Verdict = r.judge(f.Gate, f.Files)
	return r
}

func (f fixture) gated(t *testing.T, gate string, acknowledgements ...Acknowledgement) fixture {
	t.Helper()
	var err error
	if f.Gate, err = ParseGate(gate); err != nil {
		t.Fatal(err)
	}
	f.Acknowledgements = acknowledgements
	return f
}

func entry(name, why string) classify.Entry {
	node := &manifest.Node{Name: name, Selector: "shop." + name, File: "models/" + name + ".sql", Text: "select 1\n"}
	return classify.Entry{Name: name, Why: why, Base: node, Head: node}
}

func kept(name, why string, columns ...string) classify.Kept {
	return classify.Kept{Entry: entry(name, why), Rows: len(columns) == 0, Columns: orEmpty(columns)}
}

func edit(name string, class classify.Class, reason string, columns ...classify.ColumnChange) classify.Change {
	rule := "rows"
	if len(columns) > 0 {
		rule = "column-" + columns[0].Change
	}
	return classify.Change{
		Name: name, Type: "model", Status: "modified", Class: class, File: "models/" + name + ".sql",
		Columns: orEmpty(columns), Reasons: []classify.Reason{{Rule: rule, Message: reason, Line: 2}},
	}
}

func result(name string, status validate.Status) validate.Result {
	return validate.Result{
		Name: name, Role: validate.RoleValidate, Status: status, Compared: status == validate.Same || status == validate.Different,
		Diff: compare.Empty(), Tests: []validate.TestResult{}, Expectations: []validate.Expectation{},
	}
}

// model gives the lineage of a node from specs: "total=orders.amount" for a column, "=orders.status" for a filter.
func model(name string, specs ...string) lineage.ModelTrace {
	m := lineage.ModelTrace{Name: name, Type: "model", File: "models/" + name + ".sql", Parents: []string{}, RowsFrom: []lineage.Edge{}}
	for _, spec := range specs {
		column, from, _ := strings.Cut(spec, "=")
		parent, source, _ := strings.Cut(from, ".")
		if len(m.Parents) == 0 || m.Parents[len(m.Parents)-1] != parent {
			m.Parents = append(m.Parents, parent)
		}
		if column == "" {
			m.RowsFrom = append(m.RowsFrom, lineage.Edge{Node: parent, Column: source, Step: "filter"})
		} else {
			m.Columns = append(m.Columns, lineage.ColumnTrace{Name: column, From: []lineage.Edge{{Node: parent, Column: source}}})
		}
	}
	return m
}

func unchanged() fixture {
	return fixture{Input{Base: "main", Head: "topic", Plan: &classify.Plan{}, Outcome: &validate.Outcome{}}, &lineage.Trace{}}
}

// analysed is a diff with one edit of each class, a certain failure, and a node in each list.
func analysed() fixture {
	orders := kept("orders", "its own edit")
	orders.Base = &manifest.Node{Text: "select id, amount\nfrom raw_orders\n"}
	orders.Head.Text = "select id, amount\nfrom raw_orders\nwhere status = 'paid'\n"
	return fixture{
		Input: Input{
			Base: "main (1a2b3c4)", Head: "working tree", Dialect: "postgres", Command: []string{"sqlimpact", "diff", "--project-dir", "my shop"},
			Files: fstest.MapFS{"models/mailing.sql": {Data: []byte("\ufeffselect\r\n    fax\r\nfrom customers\r\n")}},
			Plan: &classify.Plan{
				Changes: []classify.Change{
					edit("products", classify.NonBreaking, "adds column cost", classify.ColumnChange{Name: "cost", Change: "added"}),
					edit("customers", classify.PartialBreaking, "removes column fax",
						classify.ColumnChange{Name: "fax", Change: "removed"}, classify.ColumnChange{Name: "mail", Change: "renamed", OldName: "email"}),
					edit("orders", classify.Breaking, "adds a filter"),
				},
				Radius: []string{"products", "customers", "orders", "prices", "mailing", "revenue", "forecast"},
				Validate: []classify.Kept{
					kept("customers", "its own edit", "fax", "email"), orders, kept("mailing", "customers.fax → mailing.fax", "fax"),
					kept("revenue", "rows of orders → revenue"), kept("forecast", "rows of orders → revenue → forecast"),
				},
				Build:     []classify.Entry{entry("products", "gains column cost")},
				Pruned:    []classify.Entry{entry("prices", "reads only price, which is unchanged")},
				Errors:    []lineage.Problem{{Name: "mailing", File: "models/mailing.sql", Line: 2, Message: "column fax does not exist"}},
				Warnings:  []classify.Warning{{Rule: "full-refresh", Problem: lineage.Problem{Name: "revenue", File: "models/revenue.sql", Line: 1, Message: "needs a full refresh"}}},
				Unknowns:  []lineage.Problem{{Name: "forecast", File: "models/forecast.py", Message: "is a Python model"}},
				Exposures: []classify.Exposure{{Name: "board_pack", Owner: "Finance", Type: "dashboard", Via: []string{"revenue"}}},
			},
		},
		trace: &lineage.Trace{Unknowns: []lineage.Problem{}, Models: []lineage.ModelTrace{
			model("products", "price=raw_products.price", "cost=raw_products.cost"),
			model("customers", "id=raw_customers.id", "mail=raw_customers.email"),
			model("orders", "id=raw_orders.id", "amount=raw_orders.amount", "=raw_orders.status"),
			model("prices", "price=products.price"),
			model("mailing", "id=customers.id"),
			model("revenue", "total=orders.amount", "=orders.amount", "=customers.id"),
			model("forecast", "trend=revenue.total"),
		}},
	}
}

// validated is analysed with a result of each status.
func validated() fixture {
	products := result("products", validate.Built)
	products.Role, products.Rows.Head = validate.RoleBuild, 4
	customers := result("customers", validate.Same)
	customers.Rows = compare.Rows{Base: 12, Head: 12}
	customers.Tests = []validate.TestResult{
		{Name: "unique_customers_id", Kind: "data", Status: validate.TestPass},
		{Name: "not_null_customers_mail", Kind: "data", Status: validate.TestFail, Failures: 2, BaseStatus: validate.TestFail, BaseFailures: 2},
	}
	orders := result("orders", validate.Different)
	orders.Key, orders.KeyFrom, orders.Rows = []string{"id"}, "test", compare.Rows{Base: 12000, Head: 11400, Removed: 600}
	orders.Aggregates = []compare.Aggregate{{Column: "amount", Function: "sum", Base: "250000.50", Head: "240000.25", Difference: "-10000.25", Percent: -4.0001, Exceeds: true}}
	orders.Samples = []compare.Sample{{Change: compare.Removed, Key: []string{"7"}, Values: []compare.SampleValue{{Column: "amount", Base: new("9.50")}}}}
	orders.Expectations = []validate.Expectation{{Column: "amount", Kind: "not_null", Rule: "is never null", Status: validate.TestWarn, Unexpected: 3, Checked: 11400, Mostly: 1}}
	mailing := result("mailing", validate.Failed)
	mailing.Message = `column "fax" does not exist`
	revenue := result("revenue", validate.Different)
	revenue.Key, revenue.Rows = []string{"day"}, compare.Rows{Base: 30, Head: 30, Changed: 28}
	revenue.Columns = []compare.Column{{Name: "total", Changed: 28}}
	revenue.Profiles = []compare.Profile{{Column: "total", Base: &compare.Statistics{Distinct: 30}, Head: compare.Statistics{Nulls: 1, Distinct: 29}}}
	revenue.Tests = []validate.TestResult{{Name: "not_null_revenue_total", Kind: "data", Status: validate.TestFail, Failures: 1, BaseStatus: validate.TestPass, File: "models/schema.yml", Line: 9}}
	revenue.Incremental = &validate.Incremental{Status: validate.Different, Message: "28 stored rows keep their old values", Schema: []compare.SchemaChange{}}
	forecast := result("forecast", validate.NotRun)
	forecast.Message = "Python models are not built"

	f := analysed()
	f.Command[1] = "validate"
	f.Outcome = &validate.Outcome{Engine: "duckdb", Results: []validate.Result{products, customers, orders, mailing, revenue, forecast}}
	return f
}

// large is a breaking edit at the root of n models, each of which reads two earlier ones and fails a test.
func large(n int) fixture {
	name := func(i int) string { return fmt.Sprintf("fct_customer_orders_by_region_%04d", i) }
	plan := &classify.Plan{Changes: []classify.Change{edit(name(0), classify.Breaking, "adds a filter")}}
	f := fixture{Input{Base: "main", Head: "topic", Dialect: "duckdb", Plan: plan, Outcome: &validate.Outcome{Engine: "duckdb"}}, &lineage.Trace{}}
	for i := range n {
		parent, other := name(i/3), name(i/7)
		if i == 0 {
			parent, other = "raw", "raw"
		}
		var specs []string
		for column := range 30 {
			specs = append(specs, fmt.Sprintf("c%d=%s.c%d", column, parent, column))
		}
		f.trace.Models = append(f.trace.Models, model(name(i), append(specs, "="+other+".c1")...))
		plan.Radius = append(plan.Radius, name(i))
		if i%4 == 3 {
			plan.Pruned = append(plan.Pruned, entry(name(i), "reads nothing that differs in "+parent))
			continue
		}
		plan.Validate = append(plan.Validate, kept(name(i), "rows of "+name(0)+" → "+parent+" → "+name(i)))
		differs := result(name(i), validate.Different)
		differs.Rows = compare.Rows{Base: 100, Head: 90, Removed: 10}
		differs.Tests = []validate.TestResult{{Name: "unique_" + name(i), Kind: "data", Status: validate.TestFail, Failures: 1, File: "models/schema.yml", Line: i + 1}}
		f.Outcome.Results = append(f.Outcome.Results, differs)
	}
	return f
}

// written gives what a function writes.
func written(t testing.TB, write func(w *strings.Builder) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func (f fixture) in(t testing.TB, format Format) string {
	t.Helper()
	r := f.report()
	if format == HTML {
		return written(t, func(w *strings.Builder) error { return r.page(f.trace).write(w) })
	}
	return written(t, func(w *strings.Builder) error { return r.Write(w, format, Style{}) })
}

func (l Lineage) in(t testing.TB, format Format) string {
	t.Helper()
	return written(t, func(w *strings.Builder) error { return l.Write(w, format, Style{}) })
}

// golden compares text with a file of testdata.
func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(want) != got {
		t.Errorf("if this is right, run with -update:\n%s", udiff.Unified(path, "got", string(want), got))
	}
}

// missing skips a test that lacks a tool, except in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" is not installed")
	}
	return path
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, clip(text, 3000))
		}
	}
}
