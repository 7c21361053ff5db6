package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate"
)

// The values of validation_status. The first two are those of Google's Data Validation Tool.
const (
	csvSuccess = "success"
	csvFail    = "fail"
)

// csvFigure is one row of a results table. Its figures are decimal text, and empty for NULL.
type csvFigure struct {
	kind, column, name, group       string
	base, head, difference, percent string
	status, message                 string
}

// writeCSV gives one row a figure, under the column names of the Data Validation Tool where it has them.
func (r *Report) writeCSV(w io.Writer) error {
	records := [][]string{{
		"base_revision", "head_revision", "table_name", "validation_type", "column_name", "validation_name", "group_value",
		"primary_keys", "source_agg_value", "target_agg_value", "difference", "pct_difference", "validation_status", "message",
	}}
	add := func(node string, key []string, f csvFigure) {
		records = append(records, []string{
			csvText(r.Base), csvText(r.Head), csvText(node), f.kind, csvText(f.column), csvText(f.name), csvText(f.group),
			csvText(strings.Join(key, ",")), csvNumber(f.base), csvNumber(f.head), csvNumber(f.difference), f.percent, f.status, csvText(f.message),
		})
	}
	for i, entry := range r.entries() {
		placed := outcomePruned
		if i < len(r.Validate) {
			placed = outcomeValidate
		} else if i < r.Selected() {
			placed = outcomeBuild
		}
		add(entry.Name, nil, csvFigure{kind: "plan", status: placed.look().Word, message: entry.Why})
	}
	for _, problem := range r.Errors {
		add(problem.Name, nil, csvFigure{kind: "analysis", status: csvFail, message: joinSet(": ", place(problem.File, problem.Line), problem.Message)})
	}
	for _, result := range r.results() {
		for _, f := range append(dataFigures(result), checkFigures(result)...) {
			add(result.Name, result.Key, f)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvText keeps a spreadsheet from running a cell as a formula.
func csvText(text string) string {
	text = printable(text)
	if rest := strings.TrimSpace(text); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
		return "'" + text
	}
	return text
}

// csvNumber leaves a number as it is. The least or greatest value of a column can be any text.
func csvNumber(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return csvText(text)
	}
	return text
}

func csvStatus(fails bool) string {
	if fails {
		return csvFail
	}
	return csvSuccess
}

func integer(n int64) string { return strconv.FormatInt(n, 10) }

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func dataFigures(result *validate.Result) []csvFigure {
	figures := []csvFigure{{kind: "result", status: string(result.Status), message: result.Message}}
	if !result.Compared {
		return figures
	}
	rows := result.Rows
	// Within a threshold the node is the same, and so each of its figures passes.
	differs := result.Status == validate.Different
	counted := func(kind, column, name string, n int64) csvFigure {
		return csvFigure{kind: kind, column: column, name: name, difference: integer(n), status: csvStatus(differs && n != 0)}
	}
	total := counted("row", "", "count", rows.Head-rows.Base)
	total.base, total.head, total.percent = integer(rows.Base), integer(rows.Head), decimal(growth(rows.Base, rows.Head))
	figures = append(figures, total, counted("row", "", "added", rows.Added), counted("row", "", "removed", rows.Removed), counted("row", "", "changed", rows.Changed))
	for _, column := range result.Columns {
		figures = append(figures, counted("column", column.Name, "changed", column.Changed))
	}
	for _, a := range result.Aggregates {
		figures = append(figures, csvFigure{
			kind: "aggregate", column: a.Column, name: a.Function, group: a.Group,
			base: a.Base, head: a.Head, difference: a.Difference, percent: decimal(a.Percent), status: csvStatus(a.Exceeds),
		})
	}
	for _, change := range result.Schema {
		figures = append(figures, csvFigure{
			kind: "schema", column: change.Column, name: change.Change, status: csvStatus(change.Change != "added"), message: schemaText(change),
		})
	}
	return figures
}

// growth is the change from base to head in percent: of base, or of head when base is zero.
func growth(base, head int64) float64 {
	if base == head {
		return 0
	}
	if base == 0 {
		return 100
	}
	return 100 * float64(head-base) / float64(base)
}

func checkFigures(result *validate.Result) []csvFigure {
	status := func(test string) string {
		if test == validate.TestPass {
			return csvSuccess
		}
		return test
	}
	var figures []csvFigure
	for _, test := range result.Tests {
		f := csvFigure{kind: "test", name: test.Name, status: status(test.Status), message: test.Message}
		if test.Status != validate.TestNotRun && test.Status != validate.TestError {
			f.head = integer(test.Failures)
		}
		if test.BaseStatus != "" {
			f.base = integer(test.BaseFailures)
		}
		figures = append(figures, f)
	}
	for _, e := range result.Expectations {
		figures = append(figures, csvFigure{kind: "expectation", column: e.Column, name: e.Kind, head: integer(e.Unexpected), status: status(e.Status), message: e.Rule})
	}
	if run := result.Incremental; run != nil {
		figures = append(figures, csvFigure{kind: "incremental", status: string(run.Status), message: run.Message})
	}
	if run := result.Snapshot; run != nil {
		figures = append(figures, csvFigure{kind: "snapshot", name: "new_versions", head: integer(run.NewVersions), status: string(run.Status), message: run.Message})
	}
	return figures
}
