package report

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

// This file holds the words that every format uses for what validation found.

// resultsByOutcome lists the results, gravest first.
func (r *Report) resultsByOutcome() []*validate.Result {
	results := r.results()
	slices.SortStableFunc(results, func(a, b *validate.Result) int { return int(resultOutcome(a) - resultOutcome(b)) })
	return results
}

// exists reports whether there is a table at head to speak of.
func exists(result *validate.Result) bool {
	return result.Status != validate.Failed && result.Status != validate.NotRun
}

// rowsText counts the rows on both sides, and those that differ.
func rowsText(result *validate.Result) string {
	rows := result.Rows
	if !exists(result) || !result.Compared && rows.Head == 0 {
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

// columnDifferences gives a line a column: how its total moved, and in how many rows it differs.
func columnDifferences(result *validate.Result) []string {
	const shown = 5
	var names []string
	facts := map[string][]string{}
	add := func(column, fact string) {
		if facts[column] == nil {
			names = append(names, column)
		}
		facts[column] = append(facts[column], fact)
	}
	// Added and removed rows move a total although no matched row differs.
	for _, a := range result.Aggregates {
		if isTotal(a) {
			base, head := figures(a.Base, a.Head)
			add(a.Column, "sum "+base+" → "+head+" ("+percent(a.Percent)+")")
		}
	}
	for _, column := range result.Columns {
		add(column.Name, differsText(column))
	}
	return firstLines(each(names, func(name string) string { return name + ": " + strings.Join(facts[name], ", ") }), shown, " more columns")
}

func differsText(column compare.Column) string {
	return count(column.Changed, "row differs", "rows differ")
}

func isTotal(a compare.Aggregate) bool {
	return a.Function == "sum" && a.Group == "" && isMeaningful(a)
}

// isMeaningful reports whether an aggregate is worth a reader's time, as the sum or mean of an identifier is not.
func isMeaningful(a compare.Aggregate) bool {
	name := "_" + strings.ToLower(a.Column)
	return a.Function != "sum" && a.Function != "avg" || !strings.HasSuffix(name, "_id") && !strings.HasSuffix(name, "_key")
}

func schemaText(change compare.SchemaChange) string {
	if change.Change == compare.Retyped {
		return "column " + change.Column + " goes from " + change.BaseType + " to " + change.HeadType
	}
	return "column " + renamedText(change.OldName, change.Column) + " " + change.Change
}

func dataSentence(result *validate.Result) string { return strings.Join(differences(result), "; ") }

// resultLines says what happened to a node, but for its findings and its tables.
func resultLines(result *validate.Result) []string {
	lines := differences(result)
	switch {
	case result.Message != "":
		lines = append(lines, result.Message)
	case result.Blocker != "":
		lines = append(lines, result.Blocker+" was not built upstream")
	}
	if run := result.Incremental; run != nil {
		lines = append(lines, incrementalText(run))
	}
	if run := result.Snapshot; run != nil {
		lines = append(lines, snapshotText(run))
	}
	return lines
}

// remarks says how a result came about, and which of its tests are no worse than at base and yet do not pass.
func remarks(result *validate.Result) []string {
	var lines []string
	if result.Role == validate.RolePruned {
		lines = append(lines, "pruned, and built to verify that")
	}
	if window := result.Window; window != nil {
		lines = append(lines, windowText(window))
	}
	if len(result.Volatile) > 0 {
		lines = append(lines, "volatile, so not compared: "+some(result.Volatile))
	}
	lines = append(lines, result.Notes...)
	for _, test := range result.Tests {
		if _, isNew := testLevel(test); !isNew && test.Status != validate.TestPass && exists(result) {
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

// testsScore counts the tests that pass, of all that were reached.
func testsScore(result *validate.Result) string {
	if len(result.Tests) == 0 || !exists(result) {
		return ""
	}
	passed := 0
	for _, test := range result.Tests {
		if test.Status == validate.TestPass {
			passed++
		}
	}
	return number(passed) + "/" + number(len(result.Tests))
}

func testsText(result *validate.Result) string {
	if score := testsScore(result); score != "" {
		return score + " tests pass"
	}
	return ""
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
		text += " warns with " + count(test.Failures, "result", "results")
	default:
		text += " fails with " + count(test.Failures, "result", "results")
	}
	if test.BaseStatus == test.Status {
		text += ", as at base"
		if test.BaseFailures != test.Failures {
			text += " (" + count(test.BaseFailures, "result", "results") + ")"
		}
	}
	if test.Stored != "" {
		text += ", stored in " + test.Stored
	}
	return joinSet(": ", text, test.Message)
}

func expectationText(e validate.Expectation) string {
	return e.Column + " " + e.Rule + " at base, but not in " + number(e.Unexpected) + " of " + count(e.Checked, "row", "rows") + " at head"
}
