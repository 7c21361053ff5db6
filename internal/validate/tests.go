package validate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// maxStoredRows caps the file of one test's failing rows.
const maxStoredRows = 10_000

// verdict is the outcome of a test on one side.
type verdict struct {
	status          string
	failures        int64
	message, stored string
}

func newTestResult(test classify.Test) TestResult {
	if test.Unit != nil {
		return TestResult{Name: test.Name, Kind: "unit", Status: TestNotRun, File: test.Unit.File, Line: test.Unit.Line}
	}
	return TestResult{Name: test.Name, Kind: "data", Status: TestNotRun, File: test.Head.File, Line: test.Head.Line}
}

// runTest runs a test at head, and if it does not pass there, at base.
func (r *run) runTest(ctx context.Context, test classify.Test) TestResult {
	result := newTestResult(test)
	v, err := r.runTestOn(ctx, r.head, test.Head, test.Unit)
	if f := r.blocker(err, test.Name); f != nil {
		result.Message = f.node.Name + " could not be built"
		return result
	}
	v = r.settle(v, err)
	result.Status, result.Failures, result.Message, result.Stored = v.status, v.failures, v.message, v.stored
	if v.status != TestPass && v.status != TestNotRun && (test.Base != nil || test.BaseUnit != nil) {
		v = r.settle(r.runTestOn(ctx, r.base, test.Base, test.BaseUnit))
		result.BaseStatus, result.BaseFailures = v.status, v.failures
	}
	return result
}

func (r *run) runTestOn(ctx context.Context, s *side, data *manifest.Node, unit *manifest.UnitTest) (verdict, error) {
	if unit != nil {
		return r.runUnitTest(ctx, s, unit)
	}
	return r.runDataTest(ctx, copyOf{s, data})
}

// settle turns an error into a verdict.
func (r *run) settle(v verdict, err error) verdict {
	switch {
	case err == nil:
		return v
	case blameless(err) || isFailure(err):
		return verdict{status: TestNotRun, message: r.explain(err, "")}
	}
	return verdict{status: TestError, message: r.explain(err, "")}
}

func (r *run) runDataTest(ctx context.Context, test copyOf) (verdict, error) {
	query, err := r.compile(ctx, test, manifest.Run{}, nil)
	if err != nil {
		return verdict{}, err
	}
	config := test.node.Config
	rows := failingRows(query.sql, config)
	failures := cmp.Or(config.FailCalc, "count(*)")
	holds := func(threshold string) string {
		return fmt.Sprintf("case when %s %s then 1 else 0 end", failures, cmp.Or(threshold, "!= 0"))
	}
	var v verdict
	var warns, fails int64
	var list measure.List
	list.Count(&v.failures, failures)
	list.Count(&warns, holds(config.WarnIf))
	list.Count(&fails, holds(config.ErrorIf))
	if err := list.Run(ctx, r.w, rows); err != nil {
		return v, query.explain(err)
	}
	switch {
	case fails > 0 && !strings.EqualFold(config.Severity, severityWarn):
		v.status = TestFail
	case warns > 0:
		v.status = TestWarn
	default:
		v.status = TestPass
	}
	if r.StoreFailures && test.side == r.head {
		if v.stored, err = r.storeFailures(ctx, test.node.Name, rows, v.status); err != nil {
			v.message = "the failing rows could not be stored: " + r.explain(err, query.quotable())
		}
	}
	return v, nil
}

// failingRows is what follows FROM in a test's query. As in dbt, the limit applies before the rows are counted.
func failingRows(sql string, config *manifest.Config) string {
	if config.Limit > 0 {
		sql = fmt.Sprintf("select * from (\n%s\n) t limit %d", sql, config.Limit)
	}
	return "(\n" + sql + "\n) dbt_internal_test"
}

// storeFailures writes a test's rows to a CSV file, since nothing is left in the warehouse. A test that passes has none.
func (r *run) storeFailures(ctx context.Context, name, from, status string) (string, error) {
	const maxNameLength = 200
	safe := strings.Map(func(c rune) rune {
		if c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '_'
	}, name)
	file := filepath.Join(r.FailuresDir, safe[:min(len(safe), maxNameLength)]+".csv")
	if status == TestPass {
		return "", os.RemoveAll(file)
	}
	rows, err := r.w.Query(ctx, fmt.Sprintf("select * from %s limit %d", from, maxStoredRows))
	if err != nil {
		return "", err
	}
	records := make([][]string, 1+len(rows.Cells))
	for _, column := range rows.Columns {
		records[0] = append(records[0], column.Name)
	}
	for i, row := range rows.Cells {
		for _, cell := range row {
			records[1+i] = append(records[1+i], r.redact(cell.Text))
		}
	}
	var content bytes.Buffer
	if err := cmp.Or(csv.NewWriter(&content).WriteAll(records), os.MkdirAll(r.FailuresDir, 0o777)); err != nil {
		return "", err
	}
	if err := os.WriteFile(file, content.Bytes(), 0o666); err != nil {
		return "", err
	}
	return file, nil
}
