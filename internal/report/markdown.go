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
	// unfoldedRows is how much of a list is in view. The rest is folded.
	unfoldedRows = 10
	// commentVertices is the most boxes that can still be read at a comment's width.
	commentVertices = 40
)

// need says which sections stay when not all fit.
type need int

const (
	needFirst need = iota
	needSecond
	needLast
)

// section is a part of the Markdown report that is kept or dropped whole.
type section struct {
	// name is what the report calls the section when it was dropped.
	name string
	need need
	body markup
}

// Markdown gives the review report in at most limit bytes.
func (r *Report) Markdown(limit int) string {
	sections := slices.Concat(
		findingSections("Errors", r.Verdict.at(LevelError)),
		r.editSections(),
		listSections("Acknowledged", "", each(r.Acknowledgements, func(a Acknowledgement) markup {
			return "- " + code(a.Name) + ": " + prose(r.acknowledgementText(a)) + "\n"
		})),
		r.dataSections(),
		findingSections("Warnings", r.Verdict.at(LevelWarning)),
		listSections("Exposures reached", "", each(r.Exposures, func(exposure classify.Exposure) markup {
			return "- " + code(exposure.Name) + ": " + prose(exposureText(exposure)) + "\n"
		})),
		findingSections("Not fully analysed", r.Verdict.at(LevelUnknown)),
		r.graphSections(),
		r.foldedSections(),
	)
	return fit(r.markdownHeading(), sections, limit)
}

// fit drops the least needed sections until the rest is within the limit, and says which it dropped.
func fit(heading markup, sections []section, limit int) string {
	room := limit - len(heading) - len(droppedNote(sections)) - 1
	kept := make([]bool, len(sections))
	for level := needFirst; level <= needLast; level++ {
		for i, s := range sections {
			if s.need == level && len(s.body) < room {
				kept[i] = true
				room -= len(s.body) + 1
			}
		}
	}
	parts := []markup{heading}
	var dropped []section
	for i, s := range sections {
		if kept[i] {
			parts = append(parts, s.body)
		} else {
			dropped = append(dropped, s)
		}
	}
	return string(joinMarkup("\n", append(parts, droppedNote(dropped))))
}

func droppedNote(dropped []section) markup {
	if len(dropped) == 0 {
		return ""
	}
	names := joinEach(dropped, "; ", func(s section) string { return s.name })
	return markup("> Left out to fit the size limit: " + names + ". The text, JSON and HTML reports hold everything.\n")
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

// listSections shows the first rows of a list or a table, and folds the rest into a section of their own.
func listSections(title string, header markup, rows []markup) []section {
	if len(rows) == 0 {
		return nil
	}
	name := strings.ToLower(title)
	if len(rows) <= unfoldedRows+2 {
		return []section{{name, needFirst, "#### " + markup(title) + "\n\n" + header + joinMarkup("", rows)}}
	}
	more := number(len(rows)-unfoldedRows) + " more"
	return []section{
		{name, needFirst, "#### " + markup(title+" ("+number(len(rows))+")") + "\n\n" + header + joinMarkup("", rows[:unfoldedRows])},
		{more + " under " + name, needSecond, fold(more, header+joinMarkup("", rows[unfoldedRows:]))},
	}
}

func findingSections(title string, findings []Finding) []section {
	const namesInARow = 20
	var rows []markup
	for _, group := range alike(findings) {
		for chunk := range slices.Chunk(group, namesInARow) {
			rows = append(rows, findingRow(chunk))
		}
	}
	return listSections(title, "", rows)
}

// findingRow tells what some findings have in common.
func findingRow(group []Finding) markup {
	finding := group[0]
	subject := codeList(each(group, func(f Finding) string { return f.Name }), len(group))
	// A path is long, and only an error or a note on the project sends the reader to it.
	if finding.Level == LevelError || finding.Name == "" {
		subject = joinMarkup(" in ", []markup{subject, code(place(finding.File, finding.Line))})
	}
	row := "- " + cmp.Or(subject, "The project") + ": " + prose(finding.Message)
	if finding.Acknowledged != "" {
		row += " (acknowledged)"
	}
	if len(finding.Excerpt) > 0 {
		return row + "\n" + fence(indent, "sql", finding.excerptText())
	}
	return row + "\n"
}

func (r *Report) editSections() []section {
	const shown = 4
	icons := map[classify.Class]markup{classify.Breaking: "🔴", classify.PartialBreaking: "🟡", classify.NonBreaking: "🟢"}
	return listSections("Edits", tableHeader("Edit", "Class", "Columns", "Why"), each(r.editsByClass(), func(change classify.Change) markup {
		name := joinMarkup(" → ", []markup{code(change.OldName), code(change.Name)})
		columns := each(columnGroups(change), func(g columnGroup) markup { return markup(g.change) + " " + codeList(g.names, shown) })
		reasons := widerReasons(change)
		if len(reasons) == 0 && change.Class != classify.Breaking {
			reasons = []string{"it keeps the rows and the other columns"}
		}
		return tableRow(name, icons[change.Class]+"&nbsp;"+prose(string(change.Class)), joinMarkup("<br>", columns), lines(firstLines(reasons, shown, " more")))
	}))
}

func (r *Report) dataSections() []section {
	if r.Outcome == nil {
		return nil
	}
	sections := listSections("Data", tableHeader("Model", "Result", "What changed", "Tests passing"), each(r.resultsByOutcome(), func(result *validate.Result) markup {
		look := resultOutcome(result).look()
		changed := joinMarkup("<br>", []markup{lines(resultLines(result)), small(remarks(result))})
		return tableRow(code(result.Name), markup(look.emoji+"&nbsp;"+look.Word), changed, prose(testsScore(result)))
	}))
	return append(sections, listSections("Notes", "", each(r.Notes, func(note string) markup {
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
