package report

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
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
		findingSections("Warnings", r.Verdict.at(LevelWarning)),
		r.editSections(),
		listSections("Acknowledged", "", each(r.Acknowledgements, func(a Acknowledgement) markup {
			return "- " + code(a.Name) + ": " + prose(r.acknowledgementText(a)) + "\n"
		})),
		r.dataSections(),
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
	if r.Verdict.tone() == toneGood && !r.validated() && len(r.Validate) > 0 {
		// A tick would say that the data is fine, and no one has looked.
		icon = "🔎"
	}
	heading := "### " + icon + " sqlimpact: " + prose(r.Verdict.Summary) + "\n\n" +
		"**" + prose(r.Verdict.sentence()) + "** " + code(r.Base) + " → " + code(r.Head) + ", with " + code("--fail-on "+r.Verdict.FailOn) + ".\n"
	if r.Outcome != nil && r.DryRun {
		heading += "\nThis was a dry run: nothing was built.\n"
	}
	if hints := r.acknowledgeHints(); len(hints) > 0 {
		lines := joinEach(hints, "\n", func(hint string) string { return acknowledgePrefix + " " + clip(printable(hint), maxInline) })
		heading += "\nIf the change is intended, say why in the pull request's description:\n\n" + fence("", "text", lines)
	}
	return heading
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
	return listSections(title, "", each(findings, func(finding Finding) markup {
		subject := joinMarkup(" in ", []markup{code(finding.Name), code(place(finding.File, finding.Line))})
		if subject == "" {
			subject = "The project"
		}
		row := "- " + subject + ": " + prose(finding.Message)
		if finding.Acknowledged != "" {
			row += " (acknowledged)"
		}
		if len(finding.Excerpt) > 0 {
			return row + "\n" + fence(indent, "sql", finding.excerptText())
		}
		return row + "\n"
	}))
}

func (r *Report) editSections() []section {
	const shownReasons = 4
	icons := map[classify.Class]markup{classify.Breaking: "🔴", classify.PartialBreaking: "🟡", classify.NonBreaking: "🟢"}
	return listSections("Edits", tableHeader("Edit", "Class", "Columns", "Why"), each(r.editsByClass(), func(change classify.Change) markup {
		reasons := each(change.Reasons, reasonText)
		if len(reasons) > shownReasons+1 {
			reasons = append(reasons[:shownReasons], "and "+number(len(reasons)-shownReasons)+" more")
		}
		name := joinMarkup(" → ", []markup{code(change.OldName), code(change.Name)})
		return tableRow(name, icons[change.Class]+"&nbsp;"+prose(string(change.Class)), lines(columnChangesText(change.Columns)), lines(reasons))
	}))
}

func (r *Report) dataSections() []section {
	if r.Outcome == nil {
		return nil
	}
	sections := listSections("Data", tableHeader("Model", "Result", "What changed"), each(r.resultsByOutcome(), func(result *validate.Result) markup {
		look := resultOutcome(result).look()
		status := joinMarkup("<br>", []markup{markup(look.emoji + "&nbsp;" + look.Word), prose(testsText(result))})
		return tableRow(code(result.Name), status, lines(resultLines(result)))
	}))
	return append(sections, listSections("Notes", "", each(r.Notes, func(note string) markup {
		return "- The run: " + prose(note) + "\n"
	}))...)
}

func (r *Report) graphSections() []section {
	d := r.diagram()
	if len(d.vertices) < 2 {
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

func (r *Report) figureTables() []markup {
	var tables []markup
	for _, result := range r.resultsByOutcome() {
		for _, t := range resultTables(result) {
			rows := each(t.Rows, func(row []string) markup { return tableRow(each(row, prose)...) })
			tables = append(tables, "\n"+markup(t.Title)+" of "+code(result.Name)+"\n\n"+tableHeader(t.Header...)+joinMarkup("", rows))
		}
	}
	return tables
}
