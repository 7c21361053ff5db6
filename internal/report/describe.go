package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

// This file holds the words that every format uses. They are plain text, which each format escapes in its own way.

func (r *Report) revisionsText() string {
	text := joinSet(", ", r.Base+" → "+r.Head, r.Dialect)
	if r.Outcome != nil && r.Engine != r.Dialect {
		return joinSet(" on ", text, r.Engine)
	}
	return text
}

// editsByClass lists the edits, gravest first.
func (r *Report) editsByClass() []classify.Change {
	order := []classify.Class{classify.Breaking, classify.PartialBreaking, classify.NonBreaking}
	edits := slices.Clone(r.Changes)
	slices.SortStableFunc(edits, func(a, b classify.Change) int {
		return slices.Index(order, a.Class) - slices.Index(order, b.Class)
	})
	return edits
}

func reasonText(reason classify.Reason) string {
	if reason.Line > 0 {
		return reason.Message + " (line " + strconv.Itoa(reason.Line) + ")"
	}
	return reason.Message
}

func renamedText(oldName, name string) string {
	if oldName == "" {
		return name
	}
	return oldName + " → " + name
}

// columnChangesText groups columns by what the edit does to them: "removed fax; added vat, net".
func columnChangesText(columns []classify.ColumnChange) []string {
	var groups []string
	for _, change := range []string{"removed", "renamed", "redefined", "added"} {
		var names []string
		for _, column := range columns {
			if column.Change == change {
				names = append(names, renamedText(column.OldName, column.Name))
			}
		}
		if len(names) > 0 {
			groups = append(groups, change+" "+some(names))
		}
	}
	return groups
}

// scopeText says what may differ in a node.
func scopeText(kept classify.Kept) string {
	if kept.Rows {
		return "rows"
	}
	return some(kept.Columns)
}

func exposureText(exposure classify.Exposure) string {
	owner := ""
	if exposure.Owner != "" {
		owner = "owned by " + exposure.Owner
	}
	return joinSet(", ", exposure.Type, owner, "through "+some(exposure.Via))
}

// resultsByOutcome lists the results, gravest first.
func (r *Report) resultsByOutcome() []*validate.Result {
	results := r.results()
	slices.SortStableFunc(results, func(a, b *validate.Result) int { return int(resultOutcome(a) - resultOutcome(b)) })
	return results
}

// rowsText counts the rows on both sides, and those that differ.
func rowsText(result *validate.Result) string {
	rows := result.Rows
	if result.Status == validate.Failed || result.Status == validate.NotRun || !result.Compared && rows.Head == 0 {
		return ""
	}
	text := count(rows.Head, "row", "rows")
	if result.Compared && rows.Base != rows.Head {
		text = number(rows.Base) + " → " + text
	}
	var differing tally
	differing.add(int(rows.Added), "added", "added")
	differing.add(int(rows.Removed), "removed", "removed")
	differing.add(int(rows.Changed), "changed", "changed")
	return joinSet(": ", text, strings.Join(differing, ", "))
}

// differences says how the data differs, most telling first.
func differences(result *validate.Result) []string {
	lines := append(nonEmpty(rowsText(result)), columnDifferences(result)...)
	if len(result.Schema) > 0 {
		lines = append(lines, some(each(result.Schema, schemaText)))
	}
	if result.OnlyNoise() {
		lines = append(lines, "this may be noise: two builds of base differ in the same way")
	}
	return lines
}

// columnDifferences gives a line a column: in how many rows it differs, and how its total moved.
func columnDifferences(result *validate.Result) []string {
	const shown = 5
	var lines []string
	listed := map[string]bool{}
	for _, column := range result.Columns {
		listed[column.Name] = true
		lines = append(lines, column.Name+" differs in "+joinSet(", ", count(column.Changed, "row", "rows"), sumText(result, column.Name)))
	}
	// Added and removed rows move a total although no matched row differs.
	for _, aggregate := range result.Aggregates {
		if isTotal(aggregate) && !listed[aggregate.Column] {
			lines = append(lines, aggregate.Column+": "+sumText(result, aggregate.Column))
		}
	}
	if len(lines) > shown+1 {
		return append(lines[:shown], "and "+number(len(lines)-shown)+" more columns")
	}
	return lines
}

// isTotal reports whether an aggregate is a sum that means something, as that of an identifier does not.
func isTotal(aggregate compare.Aggregate) bool {
	name := strings.ToLower(aggregate.Column)
	return aggregate.Function == "sum" && aggregate.Group == "" && name != "id" && !strings.HasSuffix(name, "_id")
}

func sumText(result *validate.Result, column string) string {
	for _, aggregate := range result.Aggregates {
		if aggregate.Column == column && isTotal(aggregate) {
			return "sum " + figure(aggregate.Base) + " → " + figure(aggregate.Head) + " (" + percent(aggregate.Percent) + ")"
		}
	}
	return ""
}

// figure makes decimal text easy to read. The JSON and CSV formats keep every digit.
func figure(decimal string) string {
	const places = 4
	if decimal == "" {
		return null
	}
	whole, fraction, _ := strings.Cut(decimal, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || n == 0 || strings.Trim(fraction, "0123456789") != "" {
		return decimal
	}
	return joinSet(".", number(n), strings.TrimRight(fraction[:min(places, len(fraction))], "0"))
}

func schemaText(change compare.SchemaChange) string {
	if change.Change == compare.Retyped {
		return "column " + change.Column + " goes from " + change.BaseType + " to " + change.HeadType
	}
	return "column " + renamedText(change.OldName, change.Column) + " " + change.Change
}

func dataSentence(result *validate.Result) string { return strings.Join(differences(result), "; ") }

// resultLines says all that a result holds, but for its findings and its tables.
func resultLines(result *validate.Result) []string {
	lines := differences(result)
	switch {
	case result.Message != "":
		lines = append(lines, result.Message)
	case result.Blocker != "":
		lines = append(lines, result.Blocker+" failed upstream")
	}
	if result.Role == validate.RolePruned {
		lines = append(lines, "pruned, and built to verify that")
	}
	if run := result.Incremental; run != nil {
		lines = append(lines, incrementalText(run))
	}
	if run := result.Snapshot; run != nil {
		lines = append(lines, snapshotText(run))
	}
	if window := result.Window; window != nil {
		lines = append(lines, windowText(window))
	}
	if len(result.Volatile) > 0 {
		lines = append(lines, "volatile, so not compared: "+some(result.Volatile))
	}
	lines = append(lines, result.Notes...)
	for _, test := range result.Tests {
		if _, isNew := testLevel(test); !isNew && test.Status != validate.TestPass && result.Status != validate.NotRun && result.Status != validate.Failed {
			lines = append(lines, testText(test))
		}
	}
	return lines
}

func windowText(window *validate.Window) string {
	text := "limited to the " + window.Length + " up to " + window.End
	if window.Lagging != "" {
		text += ", rolled back to where " + window.Lagging + " ends"
	}
	return text
}

func incrementalText(run *validate.Incremental) string {
	return "incremental run: " + joinSet("; ", append([]string{storedText(run.Status, run.Message)}, each(run.Schema, schemaText)...)...)
}

func snapshotText(run *validate.Snapshot) string {
	return "snapshot: " + joinSet("; ", append([]string{storedText(run.Status, run.Message)}, each(run.Schema, schemaText)...)...)
}

func storedText(status validate.Status, message string) string {
	if message == "" {
		return string(status)
	}
	return message
}

// testsText counts the tests that pass.
func testsText(result *validate.Result) string {
	passed := 0
	for _, test := range result.Tests {
		if test.Status == validate.TestPass {
			passed++
		}
	}
	switch {
	case len(result.Tests) == 0 || result.Status == validate.Failed || result.Status == validate.NotRun:
		return ""
	case passed == len(result.Tests):
		return count(passed, "test", "tests") + " passed"
	}
	return number(passed) + " of " + count(len(result.Tests), "test", "tests") + " passed"
}

func testText(test validate.TestResult) string {
	text := "test " + test.Name
	switch test.Status {
	case validate.TestPass:
		return text + " passes"
	case validate.TestNotRun:
		return joinSet(": ", text+" was not run", test.Message)
	case validate.TestError:
		text += " cannot run"
	case validate.TestWarn:
		text += " warns on " + count(test.Failures, "row", "rows")
	default:
		text += " fails on " + count(test.Failures, "row", "rows")
	}
	if test.BaseStatus == test.Status {
		text += ", as at base"
		if test.BaseFailures != test.Failures {
			text += " (" + count(test.BaseFailures, "row", "rows") + ")"
		}
	}
	if test.Stored != "" {
		text += ", stored in " + test.Stored
	}
	return joinSet(": ", text, test.Message)
}

func expectationText(e validate.Expectation) string {
	return "at base " + e.Column + " " + e.Rule + ", but " + number(e.Unexpected) + " of " + count(e.Checked, "row", "rows") + " at head break that"
}
