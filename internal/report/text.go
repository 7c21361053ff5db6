package report

import (
	"io"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/lineage"
)

const indent = "  "

// writeText ends with the errors and the verdict, since the end is what a terminal leaves in view.
func (r *Report) writeText(w io.Writer, style Style) error {
	t := newTerminal(w, style)
	t.line(span{r.revisionsText(), dim})
	r.textEdits(t)
	r.textRadius(t)
	r.textData(t)
	r.textSteps(t)
	t.section("Exposures reached", each(r.Exposures, func(exposure classify.Exposure) []span {
		return []span{{exposure.Name, bold}, {exposureText(exposure), plain}}
	}))
	t.unknowns(r.Unknowns)
	t.section("Acknowledged", each(r.Acknowledgements, func(a Acknowledgement) []span {
		return []span{{a.Name, bold}, {r.acknowledgementText(a), plain}}
	}))
	t.findings("Warnings", yellow, r.Verdict.at(LevelWarning))
	t.findings("Errors", red, r.Verdict.at(LevelError))
	r.textVerdict(t)
	return t.Flush()
}

func (t *terminal) section(title string, rows [][]span) {
	if len(rows) > 0 {
		t.heading(title)
		t.columns(indent, rows)
	}
}

// models is a section with a row for each model. A terminal gets the first few, since more would push the edits out of
// view, and gets a row's details one under the other if they are too wide to stand side by side.
func (t *terminal) models(title string, shown int, rows [][]span) {
	title += " (" + number(len(rows)) + ")"
	if t.style.Width == 0 {
		t.section(title, rows)
		return
	}
	if len(rows) < 2*shown {
		shown = len(rows)
	}
	first, used := rows[:shown], 0
	for _, width := range columnWidths(first) {
		used += width
	}
	if used > t.style.Width/2 {
		first = slices.Concat(each(first, func(row []span) [][]span { return hanging(row[:1], row[1:]) })...)
	}
	t.section(title, first)
	if shown < len(rows) {
		t.line(span{indent + "and " + number(len(rows)-shown) + " more: a pipe or a file gets them all", dim})
	}
}

func (r *Report) textEdits(t *terminal) {
	inks := map[classify.Class]ink{classify.Breaking: red, classify.PartialBreaking: yellow, classify.NonBreaking: green}
	var rows [][]span
	for _, change := range r.editsByClass() {
		subject := []span{{string(change.Class), inks[change.Class]}, {renamedText(change.OldName, change.Name), bold}}
		rows = append(rows, hanging(subject, append(inked(dim, change.File), inked(plain, editLines(change)...)...))...)
	}
	t.section("Edits", rows)
}

func (r *Report) textRadius(t *terminal) {
	const many, few = 15, 5
	entryRow := func(entry classify.Entry) []span { return []span{{entry.Name, plain}, {entry.Why, dim}} }
	t.models("Validate", many, each(r.Validate, func(kept classify.Kept) []span {
		return []span{{kept.Name, bold}, {scopeText(kept), yellow}, {kept.Why, dim}}
	}))
	t.models("Build and test", few, each(r.Build, entryRow))
	t.models("Pruned: proven unchanged", few, each(r.Pruned, entryRow))
}

func (r *Report) textData(t *terminal) {
	var rows [][]span
	for _, result := range r.resultsByOutcome() {
		look := resultOutcome(result).look()
		details := slices.Concat(inked(plain, resultLines(result)...), inked(plain, askedForFigures(result)...), inked(dim, remarks(result)...), inked(dim, testsText(result)))
		rows = append(rows, hanging([]span{{look.Word, look.ink}, {result.Name, bold}}, details)...)
	}
	t.section("Data", rows)
	if r.Outcome != nil {
		t.section("Notes", each(r.Notes, func(note string) []span { return []span{{note, plain}} }))
	}
}

// askedForFigures gives the figures that a result holds only if the user asked for them: groups and sample rows.
func askedForFigures(result *validate.Result) []string {
	var lines []string
	for _, aggregate := range result.Aggregates {
		if aggregate.Group != "" && isMeaningful(aggregate) {
			row := aggregateRow(result, aggregate)
			lines = append(lines, row[0]+": "+row[1]+" → "+row[2]+" ("+row[3]+")")
		}
	}
	for _, row := range sampleTable(result).Rows {
		lines = append(lines, joinSet(": ", row...))
	}
	return lines
}

func (r *Report) textSteps(t *terminal) {
	if r.Outcome == nil || !r.DryRun {
		return
	}
	t.heading("Dry run: nothing was built")
	for _, step := range r.Steps {
		t.line(span{indent + step.Action + " ", blue}, span{step.Name, bold}, span{joinSet(" in ", " ("+step.Side+")", step.Relation), dim})
		for line := range strings.Lines(strings.TrimSpace(step.SQL)) {
			t.line(span{strings.TrimRight(indent+indent+line, " \t\r\n"), plain})
		}
	}
}

func (t *terminal) unknowns(problems []lineage.Problem) {
	t.findings("Not fully analysed", plain, each(problems, func(p lineage.Problem) Finding { return Finding{Problem: p} }))
}

func (t *terminal) findings(title string, color ink, findings []Finding) {
	if len(findings) > 0 {
		t.heading(title)
	}
	for _, group := range alike(findings) {
		finding := group[0]
		if len(group) > 1 {
			finding.Name = ""
			t.line(span{indent + finding.text(), color})
			t.columns(indent+indent, each(group, func(f Finding) []span { return []span{{f.Name, bold}, {place(f.File, f.Line), dim}} }))
			continue
		}
		at := place(finding.File, finding.Line)
		if at != "" {
			at += ": "
		}
		t.line(span{indent + at, plain}, span{finding.text(), color})
		for _, line := range finding.Excerpt {
			shade := dim
			if line.Line == finding.Line {
				shade = bold
			}
			t.line(span{indent + indent + finding.excerptLine(line), shade})
		}
	}
}

func (r *Report) textVerdict(t *terminal) {
	inks := map[tone]ink{toneGood: green, toneDoubtful: yellow, toneBad: red}
	t.line()
	t.line(span{r.Verdict.Summary + ". ", bold}, span{r.Verdict.sentence(), inks[r.Verdict.tone()]})
	if hints := r.acknowledgeHints(); len(hints) > 0 {
		flags := joinEach(hints, " ", func(hint string) string { return shellCommand([]string{"--acknowledge", hint}) })
		t.line(span{"If the change is intended, add " + flags, dim})
	}
}
