package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"github.com/sqlimpact/sqlimpact/lineage"
)

//go:embed page
var pageFiles embed.FS

// page is the data of the HTML page. page/data.js describes it from the other side. Nodes and columns refer to each
// other by position, which keeps a million edges small.
type page struct {
	Title    string `json:"title"`
	Subtitle string `json:"subtitle"`
	// Verdict is nil on a page of lineage.
	Verdict *pageVerdict `json:"verdict,omitempty"`
	// Looks is indexed by outcome.
	Looks []look      `json:"looks"`
	Nodes []*pageNode `json:"nodes"`
	// Lists make up the overview.
	Lists []pageList `json:"lists,omitempty"`
	// Start is the node, and perhaps the column, that is open at first.
	Start []int `json:"start,omitempty"`

	index map[string]*pageNode
}

type pageVerdict struct {
	Tone     tone   `json:"tone"`
	Sentence string `json:"sentence"`
	Command  string `json:"command"`
}

type pageList struct {
	Title string     `json:"title"`
	Items []pageItem `json:"items"`
}

// pageItem is a line of the overview. It opens the node of its name, if there is one.
type pageItem struct {
	Name    string   `json:"name,omitempty"`
	Tag     string   `json:"tag,omitempty"`
	Place   string   `json:"place,omitempty"`
	Lines   []string `json:"lines,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
	Excerpt string   `json:"excerpt,omitempty"`
}

type pageNode struct {
	Name    string  `json:"name"`
	File    string  `json:"file,omitempty"`
	Outcome outcome `json:"outcome"`
	// Reached is whether the graph shows the node before anything is opened.
	Reached bool `json:"reached,omitempty"`
	// Class is set on a node that was edited.
	Class   string        `json:"class,omitempty"`
	Opaque  bool          `json:"opaque,omitempty"`
	Parents []int         `json:"parents,omitempty"`
	Columns []*pageColumn `json:"columns,omitempty"`
	// RowsFrom holds pairs of a node and a column, and Steps how each pair decides rows.
	RowsFrom []int      `json:"rowsFrom,omitempty"`
	Steps    []string   `json:"steps,omitempty"`
	Lists    []pageList `json:"lists,omitempty"`
	Tables   []table    `json:"tables,omitempty"`
	SQL      *pageSQL   `json:"sql,omitempty"`

	position int
	columns  map[string]int
}

type pageColumn struct {
	Name string `json:"name"`
	// From holds pairs of a node and a column.
	From []int `json:"from,omitempty"`
	// Note says what the change does to the column.
	Note string `json:"note,omitempty"`
}

// pageSQL is a node's text. Each line starts with a space, or as in a unified diff with + or -.
type pageSQL struct {
	Title string   `json:"title"`
	Lines []string `json:"lines"`
}

func newPage(title, subtitle string) *page {
	p := &page{Title: title, Subtitle: subtitle, Nodes: []*pageNode{}, index: map[string]*pageNode{}}
	for o := range outcomeNone + 1 {
		p.Looks = append(p.Looks, o.look())
	}
	return p
}

// node finds or adds a node.
func (p *page) node(name string) *pageNode {
	n, found := p.index[name]
	if !found {
		n = &pageNode{Name: name, Outcome: outcomeNone, position: len(p.Nodes), columns: map[string]int{}}
		p.index[name] = n
		p.Nodes = append(p.Nodes, n)
	}
	return n
}

// column finds or adds a column, and gives its position.
func (n *pageNode) column(name string) int {
	i, found := n.columns[name]
	if !found {
		i = len(n.Columns)
		n.columns[name] = i
		n.Columns = append(n.Columns, &pageColumn{Name: name})
	}
	return i
}

func (p *page) addModel(model lineage.ModelTrace) {
	pairs := func(edges []lineage.Edge) []int {
		positions := make([]int, 0, 2*len(edges))
		for _, edge := range edges {
			parent := p.node(edge.Node)
			positions = append(positions, parent.position, parent.column(edge.Column))
		}
		return positions
	}
	parents := each(model.Parents, func(name string) int { return p.node(name).position })
	n := p.node(model.Name)
	n.File, n.Opaque, n.Parents = model.File, model.Opaque, parents
	for _, column := range model.Columns {
		i := n.column(column.Name)
		n.Columns[i].From = pairs(column.From)
	}
	n.RowsFrom = pairs(model.RowsFrom)
	n.Steps = each(model.RowsFrom, func(edge lineage.Edge) string { return edge.Step })
}

// appendList leaves out a list with nothing in it.
func appendList(lists []pageList, title string, items ...pageItem) []pageList {
	if len(items) == 0 {
		return lists
	}
	return append(lists, pageList{title, items})
}

func problemItem(problem lineage.Problem) pageItem {
	return pageItem{Name: problem.Name, Place: place(problem.File, problem.Line), Lines: []string{problem.Message}}
}

func (l Lineage) page() *page {
	p := newPage(joinSet(" of ", "Lineage", l.subject().label(printable)), count(len(l.Models), "model", "models"))
	for _, model := range l.Models {
		p.addModel(model)
	}
	if l.Node != "" {
		n := p.node(l.Node)
		p.Start = []int{n.position}
		if l.Column != "" {
			p.Start = append(p.Start, n.column(l.subject().column))
		}
	}
	for _, n := range p.Nodes {
		n.Reached = true
	}
	p.Lists = appendList(nil, "Not fully analysed", each(l.Unknowns, problemItem)...)
	return p
}

// write puts the data, the style and the scripts into one file, whose policy lets it load and run nothing else.
func (p *page) write(w io.Writer) error {
	// Marshal escapes <, so no name can close the element that holds the data.
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	style := pageText("page.css")
	script := pageText("data.js", "dom.js", "layout.js", "views.js", "graph.js", "sql.js", "panel.js", "list.js", "main.js")
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; style-src "+policyHash(style)+"; script-src "+policyHash(script),
		"{{style}}", style, "{{script}}", script, "{{data}}", string(data),
	).WriteString(w, pageText("page.html"))
	return err
}

// pageText joins embedded files. A browser turns CRLF, which a checkout can bring, into LF before it checks a hash.
func pageText(names ...string) string {
	return strings.ReplaceAll(joinEach(names, "\n", func(name string) string {
		content, _ := pageFiles.ReadFile("page/" + name)
		return string(content)
	}), "\r\n", "\n")
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
