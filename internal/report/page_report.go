package report

import (
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

func (r *Report) writePage(w io.Writer) error {
	trace := &lineage.Trace{}
	if r.HeadGraph != nil && len(r.Radius) > 0 {
		trace = r.HeadGraph.TraceNodes(r.radiusWithAncestors())
	}
	return r.page(trace).write(w)
}

// radiusWithAncestors lists the nodes of the page, in dependency order. With the ancestors, a column can be followed to
// where it starts.
func (r *Report) radiusWithAncestors() []*manifest.Node {
	wanted := make(map[string]bool, len(r.Radius))
	for _, entry := range r.entries() {
		wanted[entry.Head.ID] = true
	}
	for _, node := range slices.Backward(r.Plan.Head.Nodes) {
		if wanted[node.ID] {
			for _, id := range lineage.Inputs(node) {
				wanted[id] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Plan.Head.Nodes), func(node *manifest.Node) bool { return !wanted[node.ID] })
}

func (r *Report) page(trace *lineage.Trace) *page {
	p := newPage(r.Verdict.Summary, r.revisionsText())
	p.Verdict = &pageVerdict{Tone: r.Verdict.tone(), Sentence: r.Verdict.sentence(), Command: r.Command}
	for _, model := range trace.Models {
		p.addModel(model)
	}
	for _, node := range r.reached() {
		n := p.node(node.name)
		n.Outcome, n.Reached = node.outcome, true
		for _, parent := range r.Parents[node.name] {
			if position := p.node(parent).position; !slices.Contains(n.Parents, position) {
				n.Parents = append(n.Parents, position)
			}
		}
	}
	p.addList("Errors", each(r.Verdict.at(LevelError), findingItem))
	r.addEdits(p)
	r.addResults(p)
	p.addList("Warnings", each(r.Verdict.at(LevelWarning), findingItem))
	r.addRadius(p)
	p.Lists = appendList(p.Lists, "Acknowledged", each(r.Acknowledgements, func(a Acknowledgement) pageItem {
		return pageItem{Name: a.Name, Lines: []string{r.acknowledgementText(a)}}
	})...)
	p.Lists = appendList(p.Lists, "Exposures reached", each(r.Exposures, func(e classify.Exposure) pageItem {
		return pageItem{Name: e.Name, Lines: []string{exposureText(e)}}
	})...)
	p.addList("Not fully analysed", each(r.Unknowns, problemItem))
	return p
}

// addList adds a list to the overview, and each of its items to the node that it names.
func (p *page) addList(title string, items []pageItem) {
	p.Lists = appendList(p.Lists, title, items...)
	for _, item := range items {
		n, found := p.index[item.Name]
		if !found {
			continue
		}
		if last := len(n.Lists) - 1; last < 0 || n.Lists[last].Title != title {
			n.Lists = append(n.Lists, pageList{Title: title})
		}
		item.Name = ""
		if item.Place == n.File {
			item.Place = ""
		}
		list := &n.Lists[len(n.Lists)-1]
		list.Items = append(list.Items, item)
	}
}

func findingItem(finding Finding) pageItem {
	item := problemItem(finding.Problem)
	item.Excerpt = finding.excerptText()
	return item
}

func (r *Report) addEdits(p *page) {
	for _, change := range r.Changes {
		n := p.node(change.Name)
		n.Class, n.File = string(change.Class), change.File
		for _, column := range change.Columns {
			n.note(column.Name, joinSet(" from ", column.Change, column.OldName))
		}
	}
	p.addList("Edits", each(r.editsByClass(), func(change classify.Change) pageItem {
		return pageItem{Name: change.Name, Tag: string(change.Class), Lines: editLines(change)}
	}))
}

func (r *Report) addResults(p *page) {
	p.addList("Data", each(r.resultsByOutcome(), func(result *validate.Result) pageItem {
		n := p.node(result.Name)
		n.Tables = resultTables(result)
		for _, column := range result.Columns {
			n.note(column.Name, differsText(column))
		}
		return pageItem{
			Name: result.Name, Tag: resultOutcome(result).look().Word, Place: testsText(result), Lines: resultLines(result), Remarks: remarks(result),
		}
	}))
	if r.Outcome != nil {
		p.addList("Notes", each(r.Notes, func(note string) pageItem { return pageItem{Lines: []string{note}} }))
	}
}

func (r *Report) addRadius(p *page) {
	for i, entry := range r.entries() {
		n := p.node(entry.Name)
		title := "Why it was pruned"
		if i < r.Selected() {
			title = "Why it was kept"
		}
		n.Lists = appendList(n.Lists, title, pageItem{Lines: []string{entry.Why}})
		n.SQL = r.pageSQL(entry, n.Class != "")
	}
	if r.validated() {
		return
	}
	for _, kept := range r.Validate {
		n := p.node(kept.Name)
		for _, name := range kept.Columns {
			if i, found := n.columns[name]; found && n.Columns[i].Note == "" && !kept.Rows {
				n.Columns[i].Note = "may differ"
			}
		}
	}
}

// note remarks on a column. A warehouse can spell its name in another case than the SQL does.
func (n *pageNode) note(name, note string) {
	i, found := n.columns[name]
	if !found {
		i = slices.IndexFunc(n.Columns, func(c *pageColumn) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		i = n.column(name)
	}
	n.Columns[i].Note = joinSet(", ", n.Columns[i].Note, note)
}

// pageSQL shows how a node's text changed. An edit to a macro or a var leaves the text alone, and shows once rendered.
func (r *Report) pageSQL(entry classify.Entry, edited bool) *pageSQL {
	if entry.Head == nil || entry.Head.Text == "" {
		return nil
	}
	base, head := "", entry.Head.Text
	if entry.Base != nil {
		base = entry.Base.Text
	}
	if base != head {
		return &pageSQL{"SQL changes", diffLines(base, head)}
	}
	if edited {
		before, after := rendered(r.Plan.Base, r.BaseGraph, entry.Base), rendered(r.Plan.Head, r.HeadGraph, entry.Head)
		if before != after {
			return &pageSQL{"Changes to the rendered SQL", diffLines(before, after)}
		}
	}
	return &pageSQL{"SQL", diffLines(head, head)}
}

// rendered gives the SQL that the analysis read, which holds no value from the environment.
func rendered(project *manifest.Project, graph *lineage.Graph, node *manifest.Node) string {
	if graph == nil {
		return ""
	}
	if rendering := project.Render(node, graph.Columns); rendering != nil && len(rendering.Variants) > 0 {
		return rendering.Variants[0].SQL
	}
	return ""
}

// diffLines gives every line of both texts, each marked with a space, - or +.
func diffLines(base, head string) []string {
	var lines []string
	mark := func(sign, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, sign+printableLines(strings.TrimSuffix(line, "\n")))
		}
	}
	if base == head {
		mark(" ", head)
		return lines
	}
	done := 0
	for _, edit := range udiff.Lines(base, head) {
		mark(" ", base[done:edit.Start])
		mark("-", base[edit.Start:edit.End])
		mark("+", edit.New)
		done = edit.End
	}
	mark(" ", base[done:])
	return lines
}
