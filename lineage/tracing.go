package lineage

import (
	"cmp"
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// NoColumnError is what Trace returns for a column that the node lacks.
type NoColumnError struct {
	Node, Column string
	Known        []string
}

func (e *NoColumnError) Error() string { return e.Node + " has no column " + e.Column }

// Trace gives the lineage of the whole project, or with a node, of what lies in the given direction from it.
// With a column too, it keeps only the columns and edges on paths through that column.
func (g *Graph) Trace(node *manifest.Node, column string, direction Direction) (*Trace, error) {
	nodes := g.project.Nodes
	if node != nil {
		nodes = g.around(node, direction)
	}
	g.Prepare(nodes)

	t := &tracer{Graph: g, subject: node, models: map[string]*ModelTrace{}}
	if column == "" {
		t.everything(nodes)
		return t.finish(nodes), nil
	}
	name, err := g.columnNamed(node, column)
	if err != nil {
		return nil, err
	}
	if direction != Upstream {
		t.downstream(nodes, name)
	}
	if direction != Downstream {
		t.upstream(nodes, name)
	}
	return t.finish(nodes), nil
}

// TraceNodes gives the lineage of some nodes, which are in dependency order.
func (g *Graph) TraceNodes(nodes []*manifest.Node) *Trace {
	g.Prepare(nodes)
	t := &tracer{Graph: g, models: map[string]*ModelTrace{}}
	t.everything(nodes)
	return t.finish(nodes)
}

// columnNamed finds the column that a user means, who may not type its case.
func (g *Graph) columnNamed(node *manifest.Node, typed string) (string, error) {
	m := g.Meaning(node.ID)
	exact, found := m.Column(typed)
	if folded, ok := m.Column(g.dialect.Ident(typed, false)); !exact.Listed && ok {
		return folded.Name, nil
	}
	if !found {
		return "", &NoColumnError{Node: node.Name, Column: typed, Known: m.Columns()}
	}
	return exact.Name, nil
}

// around lists a node with its ancestors, its descendants or both, in dependency order.
func (g *Graph) around(node *manifest.Node, direction Direction) []*manifest.Node {
	above, below := map[string]bool{node.ID: true}, map[string]bool{node.ID: true}
	for _, n := range slices.Backward(g.project.Nodes) {
		if above[n.ID] && direction != Downstream {
			for _, id := range Inputs(n) {
				above[id] = true
			}
		}
	}
	var nodes []*manifest.Node
	for _, n := range g.project.Nodes {
		if direction != Upstream && slices.ContainsFunc(Inputs(n), func(id string) bool { return below[id] }) {
			below[n.ID] = true
		}
		if above[n.ID] || below[n.ID] {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// tracer gathers a Trace. Until it finishes, edges hold IDs.
type tracer struct {
	*Graph
	subject *manifest.Node
	models  map[string]*ModelTrace
}

func (t *tracer) model(node *manifest.Node) *ModelTrace {
	if t.models[node.ID] == nil {
		t.models[node.ID] = &ModelTrace{Name: node.Name, Type: string(node.Kind), File: node.File, Opaque: t.Meaning(node.ID).Unknown != nil}
	}
	return t.models[node.ID]
}

// everything traces every column. A node whose columns are not all known also lists those that its readers name.
func (t *tracer) everything(nodes []*manifest.Node) {
	asked := map[string][]string{}
	ask := func(edges []Edge) []Edge {
		for _, e := range edges {
			if names, open := asked[e.Node]; open && e.Column != "" && !slices.Contains(names, e.Column) {
				asked[e.Node] = append(names, e.Column)
			}
		}
		return edges
	}
	for _, node := range nodes {
		if t.Meaning(node.ID).own.open() {
			asked[node.ID] = nil
		}
	}
	for _, node := range slices.Backward(nodes) {
		m, model := t.Meaning(node.ID), t.model(node)
		model.RowsFrom = ask(m.RowsFrom())
		model.Columns = make([]ColumnTrace, len(m.own.columns))
		for i := range model.Columns {
			c := m.own.column(i)
			model.Columns[i] = ColumnTrace{Name: c.name, From: ask(c.from.edges())}
		}
		slices.Sort(asked[node.ID])
		find := m.Finder()
		for _, name := range asked[node.ID] {
			if c, found := find(name); found && !c.Listed {
				model.Columns = append(model.Columns, ColumnTrace{Name: name, From: ask(c.From())})
			}
		}
	}
}

// upstream follows a column's edges to the sources.
func (t *tracer) upstream(nodes []*manifest.Node, column string) {
	asked := map[string][]string{t.subject.ID: {column}}
	for _, node := range slices.Backward(nodes) {
		if len(asked[node.ID]) == 0 {
			continue
		}
		m, model := t.Meaning(node.ID), t.model(node)
		model.RowsFrom, model.Columns = m.RowsFrom(), nil
		find := m.Finder()
		for _, name := range asked[node.ID] {
			c, _ := find(name)
			edges := c.From()
			model.Columns = append(model.Columns, ColumnTrace{Name: name, From: edges})
			for _, e := range edges {
				if e.Column != "" && !slices.Contains(asked[e.Node], e.Column) {
					asked[e.Node] = append(asked[e.Node], e.Column)
				}
			}
		}
	}
}

// downstream follows a column to the columns that are made from it, and to the rows that it decides.
func (t *tracer) downstream(nodes []*manifest.Node, column string) {
	// reached holds columns by node, and unlisted those of them that are among a node's unknown columns.
	reached, unlisted, rowsReached := map[string][]string{}, map[string][]string{}, map[string]bool{}
	reach := func(node *manifest.Node, name string, from []Edge) {
		model := t.model(node)
		model.Columns, reached[node.ID] = append(model.Columns, ColumnTrace{Name: name, From: from}), append(reached[node.ID], name)
		if c, _ := t.Meaning(node.ID).Column(name); !c.Listed {
			unlisted[node.ID] = append(unlisted[node.ID], name)
		}
	}
	onPath := func(edges []Edge) []Edge {
		return slices.DeleteFunc(edges, func(e Edge) bool {
			if e.Column == "" || len(reached[e.Node]) == 0 {
				return true
			}
			c, _ := t.Meaning(e.Node).Column(e.Column)
			return !t.names.among(reached[e.Node], e.Column) && (e.Column != Rest || len(unlisted[e.Node]) == 0) &&
				(c.Listed || !slices.Contains(reached[e.Node], Rest))
		})
	}

	reach(t.subject, column, nil)
	for _, node := range nodes[slices.Index(nodes, t.subject)+1:] {
		m := t.Meaning(node.ID)
		passed := false
		for _, id := range Inputs(node) {
			for _, name := range unlisted[id] {
				if c, found := m.Column(name); found && !c.Listed && m.Unknown == nil && !slices.Contains(reached[node.ID], name) {
					if edges := onPath(c.From()); len(edges) > 0 {
						reach(node, name, edges)
						passed = true
					}
				}
			}
			if rowsReached[id] {
				rowsReached[node.ID] = t.model(node) != nil
			}
		}
		for _, c := range m.own.all() {
			if edges := onPath(c.from.edges()); len(edges) > 0 && (!c.isRest() || !passed && m.Unknown != nil) {
				reach(node, c.name, edges)
			}
		}
		if edges := onPath(m.RowsFrom()); len(edges) > 0 {
			t.model(node).RowsFrom, rowsReached[node.ID] = edges, true
		}
	}
}

func (t *tracer) finish(nodes []*manifest.Node) *Trace {
	trace := &Trace{Models: []ModelTrace{}, Unknowns: ProjectProblems(t.project)}
	for _, node := range nodes {
		model := t.models[node.ID]
		if model == nil || node != t.subject && (node.Kind == manifest.Source || node.Kind == manifest.Seed) {
			continue
		}
		model.Parents = make([]string, len(node.Parents))
		for i, id := range node.Parents {
			model.Parents[i] = t.project.Node(id).Name
		}
		slices.Sort(model.Parents)
		if model.RowsFrom = t.named(model.RowsFrom, true); model.Columns == nil {
			model.Columns = []ColumnTrace{}
		}
		for i := range model.Columns {
			model.Columns[i].From = t.named(model.Columns[i].From, false)
		}
		if unknown := t.Meaning(node.ID).Unknown; unknown != nil {
			trace.Unknowns = append(trace.Unknowns, NewProblem(node, *unknown))
		}
		trace.Models = append(trace.Models, *model)
	}
	return trace
}

// named returns edges as a report shows them: sorted, to nodes by name, and each column once.
func (t *tracer) named(edges []Edge, withSteps bool) []Edge {
	if edges = slices.DeleteFunc(edges, func(e Edge) bool { return e.Column == "" }); len(edges) == 0 {
		return []Edge{}
	}
	for i := range edges {
		if edges[i].Node = t.project.Node(edges[i].Node).Name; !withSteps {
			edges[i].Step = ""
		}
	}
	compare := func(a, b Edge) int { return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Column, b.Column)) }
	slices.SortStableFunc(edges, compare)
	return slices.CompactFunc(edges, func(a, b Edge) bool { return compare(a, b) == 0 })
}

// NewProblem places a note about a node. Where the note does not say, it is at the start of the node.
func NewProblem(node *manifest.Node, note manifest.Note) Problem {
	if note.File == "" || note.File == node.File {
		note.File, note.Line = node.File, cmp.Or(note.Line, node.Line)
	}
	return Problem{Name: node.Name, File: note.File, Line: note.Line, Message: note.Message}
}

// ProjectProblems lists the notes about a whole project. It is never nil.
func ProjectProblems(project *manifest.Project) []Problem {
	problems := make([]Problem, len(project.Notes))
	for i, note := range project.Notes {
		problems[i] = Problem{File: note.File, Line: note.Line, Message: note.Message}
	}
	return problems
}
