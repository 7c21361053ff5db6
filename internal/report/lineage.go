package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/lineage"
)

// maxTreeDepth is where a tree stops indenting, so that a long chain stays on the screen.
const maxTreeDepth = 30

// Lineage is what `sqlimpact lineage` reports.
type Lineage struct {
	*lineage.Trace
	// Node, Column and Direction are what the trace was asked for. Node is a name, or empty for the whole project.
	Node, Column string            `json:"-"`
	Direction    lineage.Direction `json:"-"`
}

// Write writes the lineage in one of LineageFormats.
func (l Lineage) Write(w io.Writer, format Format, style Style) error {
	switch format {
	case Text:
		return l.writeText(w, style)
	case JSON:
		return l.writeJSON(w)
	case Mermaid:
		return writeString(w, l.diagram().mermaid(mermaidMaxVertices))
	case DOT:
		return writeString(w, l.diagram().dot())
	case HTML:
		return l.page().write(w)
	default:
		return unknownFormat(format)
	}
}

// writeJSON gives each model a line. Indented whole, a large project's edges take longer to write than to find.
func (l Lineage) writeJSON(w io.Writer) error {
	text := []byte(`{"models": [`)
	for i := range l.Models {
		model, err := json.Marshal(&l.Models[i])
		if err != nil {
			return err
		}
		if i > 0 {
			text = append(text, ',')
		}
		if _, err := w.Write(append(append(text, '\n'), model...)); err != nil {
			return err
		}
		text = text[:0]
	}
	unknowns, err := json.Marshal(orEmpty(l.Unknowns))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n], \"unknowns\": %s}\n", text, unknowns)
	return err
}

// model gives the trace of the node that was asked for.
func (l Lineage) model() lineage.ModelTrace {
	if i := slices.IndexFunc(l.Models, func(m lineage.ModelTrace) bool { return m.Name == l.Node }); i >= 0 {
		return l.Models[i]
	}
	return lineage.ModelTrace{}
}

// subject is the vertex that was asked for, with the column spelled as the trace spells it.
func (l Lineage) subject() vertexKey {
	key := vertexKey{node: l.Node, column: l.Column}
	for _, column := range l.model().Columns {
		if column.Name == l.Column {
			return vertexKey{node: l.Node, column: l.Column}
		}
		if strings.EqualFold(column.Name, l.Column) {
			key.column = column.Name
		}
	}
	return key
}

// diagram gives the graph of columns when a column was asked for, and otherwise that of models.
func (l Lineage) diagram() *diagram {
	d := newDiagram()
	if l.Node != "" {
		i := d.vertex(l.subject())
		d.vertices[i].marked = true
	}
	downstream := false
	for _, model := range l.Models {
		if l.Column == "" {
			d.addModel(model)
			continue
		}
		d.addColumns(model)
		if downstream {
			d.addRows(model)
		}
		downstream = downstream || model.Name == l.Node
	}
	return d
}

func (d *diagram) addModel(model lineage.ModelTrace) {
	key := vertexKey{node: model.Name}
	if i := d.vertex(key); model.Opaque {
		d.vertices[i].note = "not analysed"
	}
	for _, parent := range model.Parents {
		d.link(vertexKey{node: parent}, key, "")
	}
}

func (d *diagram) addColumns(model lineage.ModelTrace) {
	for _, column := range model.Columns {
		for _, edge := range column.From {
			d.link(vertexKey{node: edge.Node, column: edge.Column}, vertexKey{node: model.Name, column: column.Name}, "")
		}
	}
}

// addRows ties a model's rows to the columns that decide them, and to those of its parents' rows that are drawn.
func (d *diagram) addRows(model lineage.ModelTrace) {
	rows := vertexKey{node: model.Name, rows: true}
	for _, edge := range model.RowsFrom {
		d.link(vertexKey{node: edge.Node, column: edge.Column}, rows, edge.Step)
	}
	for _, parent := range model.Parents {
		key := vertexKey{node: parent, rows: true}
		if _, drawn := d.index[key]; drawn {
			d.link(key, rows, "")
		}
	}
}

func (l Lineage) writeText(w io.Writer, style Style) error {
	t := newTerminal(w, style)
	if l.Node == "" {
		for i, model := range l.Models {
			if i > 0 {
				t.line()
			}
			t.line(span{model.Name, bold}, span{indent + model.File, dim})
			t.columns(indent, columnRows(model))
		}
	} else {
		l.writeTrees(t)
	}
	t.unknowns(l.Unknowns)
	return t.Flush()
}

func (l Lineage) writeTrees(t *terminal) {
	d := l.diagram()
	subject := d.vertex(l.subject())
	t.line(span{l.subject().label(printable), bold})
	draw := func(title string, arcs func(vertex) []arc) {
		t.heading(title)
		if len(arcs(d.vertices[subject])) == 0 {
			t.line(span{"nothing", dim})
		}
		tree{t, d, arcs, make([]bool, len(d.vertices))}.branches(subject, "", 0)
	}
	if l.Direction != lineage.Downstream {
		draw("Upstream", func(v vertex) []arc { return v.parents })
	}
	if l.Direction != lineage.Upstream {
		draw("Downstream", func(v vertex) []arc { return v.children })
	}
	if l.Column == "" {
		t.section("Columns", columnRows(l.model()))
	} else if l.Direction != lineage.Downstream {
		t.section("The rows of "+l.Node+" are decided by", each(l.model().RowsFrom, func(edge lineage.Edge) []span {
			return []span{{edge.Node + "." + edge.Column, plain}, {edge.Step, dim}}
		}))
	}
}

// columnRows lists where each column of a model comes from, and what decides its rows.
func columnRows(model lineage.ModelTrace) [][]span {
	from := func(edges []lineage.Edge) span {
		if len(edges) == 0 {
			return span{}
		}
		return span{"← " + joinEach(edges, ", ", func(edge lineage.Edge) string {
			if edge.Step != "" {
				return edge.Node + "." + edge.Column + " (" + edge.Step + ")"
			}
			return edge.Node + "." + edge.Column
		}), dim}
	}
	rows := each(model.Columns, func(column lineage.ColumnTrace) []span { return []span{{column.Name, plain}, from(column.From)} })
	if len(model.RowsFrom) > 0 {
		rows = append(rows, []span{{"(rows)", yellow}, from(model.RowsFrom)})
	}
	return rows
}

// tree draws one side of a vertex. A vertex that several paths reach is opened once.
type tree struct {
	*terminal
	diagram *diagram
	arcs    func(vertex) []arc
	opened  []bool
}

func (t tree) branches(from int, prefix string, depth int) {
	t.opened[from] = true
	arcs := t.arcs(t.diagram.vertices[from])
	for i, a := range arcs {
		branch, below := "├─ ", "│  "
		if i == len(arcs)-1 {
			branch, below = "└─ ", "   "
		}
		if depth >= maxTreeDepth {
			branch, below = branch+"["+strconv.Itoa(depth+1)+"] ", ""
		}
		v := t.diagram.vertices[a.to]
		note := joinSet(", ", a.step, v.note)
		if t.opened[a.to] && len(t.arcs(v)) > 0 {
			note = joinSet(", ", note, "see above")
		}
		if note != "" {
			note = " (" + note + ")"
		}
		t.line(span{prefix + branch, dim}, span{v.label(printable), plain}, span{note, dim})
		if !t.opened[a.to] {
			t.branches(a.to, prefix+below, depth+1)
		}
	}
}
