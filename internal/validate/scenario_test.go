//go:build unix

package validate_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

var update = flag.Bool("update", false, "rewrite what each scenario wants, from DuckDB's outcome")

// TestScenarios runs each archive of testdata on every engine, against one expected outcome.
//
// An archive is a project at base. Its folder head/ holds the files that head replaces or adds, setup.sql fills the
// database, and want is the outcome. Under defer, production is the schema of that name. The environment holds
// SWITCH=yes.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no scenarios", err)
	}
	for _, engine := range warehousetest.Engines() {
		for _, file := range files {
			t.Run(engine+"/"+strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
				t.Parallel()
				runScenario(t, engine, file)
			})
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runScenario(t *testing.T, engine, file string) {
	db := warehousetest.New(t, engine)
	archive := must(txtar.ParseFile(file))
	base := fstest.MapFS{"dbt_project.yml": {Data: []byte("name: shop\nprofile: shop\n")}}
	edits := fstest.MapFS{}
	var want *txtar.File
	for i, f := range archive.Files {
		switch name, atHead := strings.CutPrefix(f.Name, "head/"); {
		case name == "want":
			want = &archive.Files[i]
		case name == "setup.sql":
			db.Exec(t, strings.Split(string(f.Data), ";\n")...)
		case atHead:
			edits[name] = &fstest.MapFile{Data: f.Data}
		default:
			base[name] = &fstest.MapFile{Data: f.Data}
		}
	}
	head := maps.Clone(base)
	maps.Copy(head, edits)

	got := strings.ReplaceAll(summarize(validateFiles(t, db, base, head)), db.Name, "shop")
	if *update && engine == connect.DuckDB {
		want.Data = []byte(got)
		if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := udiff.Unified("want", "got", string(want.Data), got); diff != "" {
		t.Error(diff)
	}
	if left := db.Scratch(t); len(left) > 0 {
		t.Errorf("left in scratch: %v", left)
	}
}

func validateFiles(t *testing.T, db *warehousetest.Database, base, head fstest.MapFS) *validate.Outcome {
	t.Helper()
	dialect, target := db.Options.Dialect, db.Options.Target
	loader := must(manifest.NewLoader(manifest.Options{Adapter: dialect.Name, Target: target, Installed: head}))
	plan := classify.Compare(must(loader.Load(base, ".")), must(loader.Load(head, ".")), lineage.Options{Dialect: dialect})
	options := validate.Options{
		Settings: must(settings.Load(head, ".")).Validate, Dialect: dialect, Target: target,
		Environment: manifest.NewEnvironment(func(name string) (string, bool) { return "yes", name == "SWITCH" }),
		Open:        func(ctx context.Context) (*warehouse.Warehouse, error) { return connect.Open(ctx, db.Options) },
	}
	options.Engine = db.Options.Engine
	if options.Defer != "" {
		target.Name, target.Schema = options.Defer, options.Defer
		options.Production = &validate.Production{Target: target}
	}
	outcome, err := validate.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// summary is an outcome in words, without the two things that each engine spells in its own way: types and errors.
type summary struct{ strings.Builder }

func (s *summary) line(format string, args ...any) {
	s.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func summarize(outcome *validate.Outcome) string {
	var s summary
	results := slices.Concat(outcome.Results, outcome.Queries)
	slices.SortFunc(results, func(a, b validate.Result) int { return strings.Compare(a.Name, b.Name) })
	for _, result := range results {
		s.result(result)
	}
	for _, note := range outcome.Notes {
		s.line("note: %s", note)
	}
	s.line("fails: %t, incomplete: %t", outcome.Fails(), outcome.Incomplete())
	return s.String()
}

func (s *summary) result(r validate.Result) {
	s.line("%s (%s): %s %s%s", r.Name, r.Role, r.Status, withoutEngineError(r.Message), r.Blocker)
	if r.Compared {
		s.diff(r.Diff)
	} else if r.Rows.Head > 0 {
		s.line("  %d rows", r.Rows.Head)
	}
	if r.Noise != nil {
		s.line("  noise explains it: %t", r.Noise.Explains)
	}
	if r.Window != nil {
		s.line("  window %+v", *r.Window)
	}
	for _, test := range r.Tests {
		atBase := ""
		if test.BaseStatus != "" {
			atBase = fmt.Sprintf("(base: %s %d) ", test.BaseStatus, test.BaseFailures)
		}
		s.line("  test %s: %s %d %s%s", test.Name, test.Status, test.Failures, atBase, withoutEngineError(test.Message))
	}
	for _, e := range r.Expectations {
		s.line("  expect %s %s: %s, %d of %d", e.Column, e.Rule, e.Status, e.Unexpected, e.Checked)
	}
	if run := r.Incremental; run != nil {
		s.line("  incremental, %d in the batch: %s, %s", run.Batch, run.Status, withoutEngineError(run.Message))
		s.schema("  stored ", run.Schema)
	}
	if run := r.Snapshot; run != nil {
		s.line("  snapshot: %s, %s", run.Status, withoutEngineError(run.Message))
		s.schema("  stored ", run.Schema)
	}
}

func (s *summary) diff(d compare.Diff) {
	s.line("  key %v %s", d.Key, d.KeyFrom)
	s.line("  rows %d -> %d: %d added, %d removed, %d changed", d.Rows.Base, d.Rows.Head, d.Rows.Added, d.Rows.Removed, d.Rows.Changed)
	s.schema("  ", d.Schema)
	for _, column := range d.Columns {
		s.line("  %s differs in %d", column.Name, column.Changed)
	}
	for _, name := range d.Volatile {
		s.line("  %s is volatile", name)
	}
	for _, a := range d.Aggregates {
		s.line("  %s(%s) %s -> %s, %g%% %s", a.Function, a.Column, a.Base, a.Head, a.Percent, a.Group)
	}
	for _, profile := range d.Profiles {
		if profile.Base != nil {
			s.line("  %s at base %v", profile.Column, *profile.Base)
		}
		s.line("  %s at head %v", profile.Column, profile.Head)
	}
	for _, sample := range d.Samples {
		text := ""
		for _, value := range sample.Values {
			text += fmt.Sprintf(" %s %s -> %s", value.Column, orNull(value.Base), orNull(value.Head))
		}
		s.line("  %s %v%s", sample.Change, sample.Key, text)
	}
	for _, note := range d.Notes {
		s.line("  note: %s", note)
	}
}

func (s *summary) schema(prefix string, changes []compare.SchemaChange) {
	for _, change := range changes {
		s.line("%scolumn %s %s %s", prefix, change.Column, change.Change, change.OldName)
	}
}

func orNull(text *string) string {
	if text == nil {
		return "NULL"
	}
	return *text
}

// withoutEngineError cuts a message where the database's own words start. A row value in those would still show.
func withoutEngineError(message string) string {
	if !strings.Contains(message, "no_such_function") && !strings.Contains(message, "***") || strings.Contains(message, "secret") {
		return message
	}
	ours, _, _ := strings.Cut(message, ": ")
	if !strings.Contains(ours, " build") && !strings.Contains(ours, " run ") {
		return "<the engine's error>"
	}
	return ours + ": <the engine's error>"
}
