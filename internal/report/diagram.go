package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Mermaid refuses more than 50,000 characters, and some of its versions more than 280 edges.
const (
	mermaidMaxVertices = 150
	mermaidMaxEdges    = 280
	// mermaidMaxLabel is in bytes, once escaped.
	mermaidMaxLabel = 200
)

// diagram is a graph of models or of columns, ready to draw.
type diagram struct {
	vertices []vertex
	index    map[vertexKey]int
}

// vertexKey is a node, one of its columns, or its rows.
type vertexKey struct {
	node, column string
	rows         bool
}

type vertex struct {
	vertexKey
	outcome outcome
	// marked is set on the edits of a report, and on the subject of a lineage.
	marked bool
	// note follows the name.
	note              string
	parents, children []arc
}

// arc leads to another vertex. Step is set when a column decides rows.
type arc struct {
	to   int
	step string
}

func newDiagram() *diagram { return &diagram{index: map[vertexKey]int{}} }

// label names the vertex, with the user's part of it escaped.
func (k vertexKey) label(escape func(string) string) string {
	if k.rows {
		return "rows of " + escape(k.node)
	}
	return escape(joinSet(".", k.node, k.column))
}

// vertex finds or adds a vertex.
func (d *diagram) vertex(key vertexKey) int {
	i, found := d.index[key]
	if !found {
		i = len(d.vertices)
		d.index[key] = i
		d.vertices = append(d.vertices, vertex{vertexKey: key, outcome: outcomeNone})
	}
	return i
}

func (d *diagram) link(parent, child vertexKey, step string) {
	from, to := d.vertex(parent), d.vertex(child)
	d.vertices[from].children = append(d.vertices[from].children, arc{to, step})
	d.vertices[to].parents = append(d.vertices[to].parents, arc{from, step})
}

// diagram gives the graph of the radius.
func (r *Report) diagram() *diagram {
	d := newDiagram()
	for _, node := range r.reached() {
		i := d.vertex(vertexKey{node: node.name})
		v := &d.vertices[i]
		v.outcome, v.marked, v.note = node.outcome, node.edited, node.outcome.look().Word
		if node.edited && node.outcome != outcomeRemoved {
			v.note = joinSet(", ", "edited", v.note)
		}
	}
	for _, name := range r.Radius {
		for _, parent := range r.Parents[name] {
			d.link(vertexKey{node: parent}, vertexKey{node: name}, "")
		}
	}
	return d
}

// nearestFirst orders the vertices by their distance from a marked one, and gives each its neighbour on the way there,
// or -1.
func (d *diagram) nearestFirst() (order, toward []int) {
	toward = slices.Repeat([]int{-1}, len(d.vertices))
	seen := make([]bool, len(d.vertices))
	visit := func(i, from int) {
		if !seen[i] {
			seen[i], toward[i] = true, from
			order = append(order, i)
		}
	}
	for i, v := range d.vertices {
		if v.marked {
			visit(i, -1)
		}
	}
	for next := 0; next < len(order); next++ {
		v := d.vertices[order[next]]
		for _, a := range slices.Concat(v.children, v.parents) {
			visit(a.to, order[next])
		}
	}
	for i := range d.vertices {
		visit(i, -1)
	}
	return order, toward
}

// choose picks at most limit vertices: the gravest, each with the path that ties it to an edit. Pruned models would
// crowd out the rest, so they only fill the drawing up to half of that.
func (d *diagram) choose(limit int) []bool {
	order, toward := d.nearestFirst()
	slices.SortStableFunc(order, func(a, b int) int { return int(d.vertices[a].outcome - d.vertices[b].outcome) })
	chosen := make([]bool, len(d.vertices))
	spare := limit / 2
	for _, i := range order {
		if d.vertices[i].outcome == outcomePruned && limit <= spare {
			continue
		}
		var path []int
		for ; i >= 0 && !chosen[i] && len(path) <= limit; i = toward[i] {
			path = append(path, i)
		}
		if len(path) <= limit {
			limit -= len(path)
			for _, step := range path {
				chosen[step] = true
			}
		}
	}
	return chosen
}

// mermaid draws at most limit vertices, and says in the drawing what it left out.
func (d *diagram) mermaid(limit int) string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	chosen := d.choose(limit)
	var outcomes []outcome
	var hiddenPruned, hiddenOthers, edges int
	for i, v := range d.vertices {
		switch {
		case chosen[i]:
			outcomes = append(outcomes, v.outcome)
			fmt.Fprintf(&b, "  n%d[\"%s\"]:::o%d\n", i, joinSet("<br>", v.label(mermaidText), v.note), v.outcome)
			if v.marked {
				fmt.Fprintf(&b, "  style n%d stroke-width:3px\n", i)
			}
		case v.outcome == outcomePruned:
			hiddenPruned++
		default:
			hiddenOthers++
		}
	}
	for i, v := range d.vertices {
		for _, a := range v.parents {
			if !chosen[i] || !chosen[a.to] {
				continue
			}
			if edges++; edges <= mermaidMaxEdges {
				fmt.Fprintf(&b, "  n%d %s n%d\n", a.to, mermaidArrow(a.step), i)
			}
		}
	}
	var hidden tally
	hidden.add(hiddenOthers, "more node", "more nodes")
	hidden.add(hiddenPruned, "pruned model", "pruned models")
	hidden.add(edges-mermaidMaxEdges, "edge between these", "edges between these")
	if len(hidden) > 0 {
		outcomes = append(outcomes, outcomeNone)
		fmt.Fprintf(&b, "  more[\"Not drawn: %s\"]:::o%d\n", strings.Join(hidden, ", "), outcomeNone)
	}
	slices.Sort(outcomes)
	for _, o := range slices.Compact(outcomes) {
		fmt.Fprintf(&b, "  classDef o%d fill:%s,stroke:%s,color:#1f2328\n", o, o.look().Fill, o.look().Stroke)
	}
	return b.String()
}

func mermaidArrow(step string) string {
	if step == "" {
		return "-->"
	}
	return `-.->|"` + mermaidText(step) + `"|`
}

// mermaidText writes as an entity code every character that Mermaid, or the Markdown and HTML that it allows in a
// label, could read as syntax. That includes spaces, since "direction TB" is a statement even within quotes.
func mermaidText(text string) string {
	var b strings.Builder
	previous := ' '
	for _, c := range printable(text) {
		switch {
		case b.Len() > mermaidMaxLabel:
			return b.String() + "…"
		case unicode.IsLetter(c) || unicode.IsDigit(c) || isWordRune(previous) && strings.ContainsRune("_.", c):
			b.WriteRune(c)
			previous = c
		default:
			fmt.Fprintf(&b, "#%d;", c)
			previous = ' '
		}
	}
	return b.String()
}

// dot draws every vertex, for Graphviz.
func (d *diagram) dot() string {
	replacer := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	escape := func(text string) string { return replacer.Replace(printable(text)) }
	var b strings.Builder
	b.WriteString("digraph lineage {\n  rankdir=LR\n  node [shape=box, style=rounded, fontname=Helvetica]\n  edge [fontname=Helvetica]\n")
	for i, v := range d.vertices {
		style := ""
		if v.marked {
			style = ", penwidth=3"
		}
		fmt.Fprintf(&b, "  n%d [label=\"%s\"%s]\n", i, joinSet(`\n`, v.label(escape), v.note), style)
	}
	for i, v := range d.vertices {
		for _, a := range v.parents {
			fmt.Fprintf(&b, "  n%d -> n%d", a.to, i)
			if a.step != "" {
				fmt.Fprintf(&b, " [label=\"%s\", style=dashed]", escape(a.step))
			}
			b.WriteByte('\n')
		}
	}
	b.WriteString("}\n")
	return b.String()
}
