package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

// The most bytes of Markdown that each place takes.
const (
	// CommentLimit leaves a publisher some of the 65,536 characters of a GitHub comment.
	CommentLimit = 65536 - 1024
	// SummaryLimit does the same for the 1 MiB of a step summary.
	SummaryLimit = 1<<20 - 1024
)

const (
	// unfoldedRows is how much of a list is in view, and unfoldedAsides how much of a lesser one. The rest is folded.
	unfoldedRows   = 10
	unfoldedAsides = 4
	// unfoldedNames is how many of the nodes that share a row are in view.
	unfoldedNames = 3
	// commentVertices is the most boxes that can still be read at a comment's width.
	commentVertices = 40
)

// Markdown gives the review report in at most limit bytes.
func (r *Report) Markdown(limit int) string {
	sections := slices.Concat(
		findingSections("Errors", unfoldedRows, r.Verdict.at(LevelError)),
		r.editSections(),
		listSections("Acknowledged", unfoldedRows, "", each(r.Acknowledgements, func(a Acknowledgement) markup {
			return "- " + code(a.Name) + ": " + prose(r.acknowledgementText(a)) + "\n"
		})),
		r.validateSections(),
		r.dataSections(),
		findingSections("Warnings", unfoldedRows, r.Verdict.at(LevelWarning)),
		listSections("Exposures reached", unfoldedAsides, "", each(r.Exposures, func(exposure classify.Exposure) markup {
			return "- " + code(exposure.Name) + ": " + prose(exposureText(exposure)) + "\n"
		})),
		findingSections("Not fully analysed", unfoldedAsides, r.Verdict.at(LevelUnknown)),
		r.graphSections(),
		r.foldedSections(),
	)
	return fit(r.markdownHeading(), sections, limit)
}

func (r *Report) markdownHeading() markup {
	icon := map[tone]markup{toneGood: "✅", toneDoubtful: "⚠️", toneBad: "❌"}[r.Verdict.tone()]
	if r.Verdict.tone() == toneGood && (!r.validated() && len(r.Validate) > 0 || r.removesSomething()) {
		// A tick would say that all is well, and no one has looked.
		icon = "🔎"
	}
	heading := "### " + icon + " sqlimpact: " + prose(r.Verdict.Summary) + "\n\n" +
		"**" + prose(r.Verdict.sentence()) + "** " + code(r.Base) + " → " + code(r.Head) + ", with " + code("--fail-on "+r.Verdict.FailOn) + ".\n"
	heading += r.largestMove()
	if r.Outcome != nil && r.DryRun {
		heading += "\nThis was a dry run: nothing was built.\n"
	}
	if hints := r.acknowledgeHints(); len(hints) > 0 {
		lines := joinEach(hints, "\n", func(hint string) string { return acknowledgePrefix + " " + clip(printable(hint), maxInline) })
		heading += "\nIf the change is intended, say why in the pull request's description:\n\n" + fence("", "text", lines)
	}
	return heading
}

// largestMove names the total that moved most, which is what a reviewer most wants to know of the data.
func (r *Report) largestMove() markup {
	var largest compare.Aggregate
	var name string
	for _, result := range r.results() {
		for _, a := range result.Aggregates {
			if result.Status == validate.Different && !result.OnlyNoise() && isTotal(a) && math.Abs(a.Percent) > math.Abs(largest.Percent) {
				largest, name = a, result.Name
			}
		}
	}
	if name == "" {
		return ""
	}
	base, head := figures(largest.Base, largest.Head)
	return "\nLargest move: the sum of " + code(name+"."+largest.Column) + " goes from " + prose(base+" to "+head) + " (**" + markup(percent(largest.Percent)) + "**).\n"
}

// removesSomething reports whether a node is gone, which no comparison shows and readers outside dbt will notice.
func (r *Report) removesSomething() bool {
	return slices.ContainsFunc(r.Changes, func(change classify.Change) bool { return change.Status == "removed" })
}

func findingSections(title string, shown int, findings []Finding) []section {
	return listSections(title, shown, "", each(alike(findings), findingRow))
}

// findingRow tells what some findings have in common.
func findingRow(group []Finding) markup {
	finding, names := group[0], each(group, func(f Finding) string { return f.Name })
	subject := codeList(names, unfoldedNames)
	// A path is long, and only an error or a note on the project sends the reader to it.
	if finding.Level == LevelError || finding.Name == "" {
		subject = joinMarkup(" in ", []markup{subject, code(place(finding.File, finding.Line))})
	}
	row := "- " + cmp.Or(subject, "The project") + ": " + prose(finding.Message)
	if finding.Acknowledged != "" {
		row += " (acknowledged)"
	}
	row += foldNames(names) + "\n"
	if len(finding.Excerpt) > 0 {
		row += fence(indent, "sql", finding.excerptText())
	}
	return row
}

// foldNames holds, within a row, the names that codeList only counted.
func foldNames(names []string) markup {
	const folded = 50
	if len(names) <= unfoldedNames+1 {
		return ""
	}
	return "<details><summary>The others</summary>" + codeList(names[unfoldedNames:], folded) + "</details>"
}

// editSections gives a row to each edit, or to all that read alike, as when a macro changes or a folder is removed.
func (r *Report) editSections() []section {
	return tableSections("Edits", []string{"Edit", "Class", "Columns", "Why"}, each(groupBy(r.editsByClass(), editCells), func(group []classify.Change) []markup {
		names := each(group, func(change classify.Change) string { return renamedText(change.OldName, change.Name) })
		cells := editCells(group[0])
		return append([]markup{codeList(names, unfoldedNames) + foldNames(names)}, cells[:]...)
	}))
}

// editCells gives an edit's class, columns and reasons.
func editCells(change classify.Change) [3]markup {
	const shown = 4
	icons := map[classify.Class]markup{classify.Breaking: "🔴", classify.PartialBreaking: "🟡", classify.NonBreaking: "🟢"}
	columns := each(columnGroups(change), func(g columnGroup) markup { return markup(g.change) + " " + codeList(g.names, shown) })
	reasons := widerReasons(change)
	if len(reasons) == 0 && change.Class != classify.Breaking {
		reasons = []string{"it keeps the rows and the other columns"}
	}
	return [3]markup{icons[change.Class] + "&nbsp;" + prose(string(change.Class)), joinMarkup("<br>", columns), lines(firstLines(reasons, shown, " more"))}
}

// validateSections names the models that need validating. Once they are validated, the table of data does.
func (r *Report) validateSections() []section {
	if r.validated() || len(r.Validate) == 0 {
		return nil
	}
	names := each(r.Validate, func(kept classify.Kept) string { return kept.Name })
	return listSections("To validate", 1, "", []markup{codeList(names, unfoldedRows) + "\n"})
}

func (r *Report) dataSections() []section {
	if r.Outcome == nil {
		return nil
	}
	sections := tableSections("Data", []string{"Model", "Result", "What changed", "Tests passing"}, each(r.resultsByOutcome(), func(result *validate.Result) []markup {
		look := resultOutcome(result).look()
		changed := joinMarkup("<br>", []markup{lines(resultLines(result)), small(remarks(result))})
		return []markup{code(result.Name), markup(look.emoji + "&nbsp;" + look.Word), changed, prose(testsScore(result))}
	}))
	return append(sections, listSections("Notes", unfoldedAsides, "", each(r.Notes, func(note string) markup {
		return "- The run: " + prose(note) + "\n"
	}))...)
}

func (r *Report) graphSections() []section {
	d := r.diagram()
	if !slices.ContainsFunc(d.vertices, func(v vertex) bool { return len(v.parents) > 0 }) {
		return nil
	}
	return []section{{"the graph", needSecond, "#### What the edits reach\n\n" + fence("", "mermaid", d.mermaid(commentVertices))}}
}

func (r *Report) foldedSections() []section {
	var sections []section
	add := func(title string, need need, header markup, rows []markup) {
		if len(rows) > 0 {
			sections = append(sections, section{strings.ToLower(title), need, fold(title, header+joinMarkup("", rows))})
		}
	}
	kept := each(r.Validate, func(k classify.Kept) markup {
		return tableRow(code(k.Name), prose(joinSet(": ", "validate", scopeText(k))), prose(k.Why))
	})
	kept = append(kept, each(r.Build, func(e classify.Entry) markup { return tableRow(code(e.Name), "build and test", prose(e.Why)) })...)
	add("Why "+count(len(kept), "model was", "models were")+" kept", needLast, tableHeader("Model", "Needs", "Why"), kept)
	add("Why "+count(len(r.Pruned), "model was", "models were")+" pruned", needLast, tableHeader("Model", "Why"),
		each(r.Pruned, func(e classify.Entry) markup { return tableRow(code(e.Name), prose(e.Why)) }))
	add("Figures by column", needLast, "", r.figureTables())
	if r.Command != "" {
		add("Reproduce this report", needFirst, "", []markup{fence("", "sh", printable(r.Command))})
	}
	if r.Selected() > 0 {
		add("Build the kept models with dbt", needLast, "", []markup{fence("", "sh", "dbt build --select "+shellQuote(printable(r.Selector)))})
	}
	return sections
}

// figureTables gives a table of each kind, with the rows of every model.
func (r *Report) figureTables() []markup {
	var tables []markup
	for _, tableOf := range []func(*validate.Result) table{figureTable, sampleTable} {
		var header markup
		var rows []markup
		for _, result := range r.resultsByOutcome() {
			t := tableOf(result)
			header = tableHeader(append([]string{"Model"}, t.Header...)...)
			for _, row := range t.Rows {
				rows = append(rows, tableRow(append([]markup{code(result.Name)}, each(row, prose)...)...))
			}
		}
		if len(rows) > 0 {
			tables = append(tables, header+joinMarkup("", rows)+"\n")
		}
	}
	return tables
}
