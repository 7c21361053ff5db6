package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/lineage"
)

// hop is the end of a path from an edit.
type hop struct {
	text            string
	previous, first *hop
	length          int
}

func (h *hop) then(text string) *hop {
	if h == nil {
		start := &hop{text: text, length: 1}
		start.first = start
		return start
	}
	return &hop{text: text, previous: h, first: h.first, length: h.length + 1}
}

// String leaves out the middle of a long path, whose hops each have a line of their own in the report.
func (h *hop) String() string {
	const shown = 6
	var texts []string
	for at := h; at != nil; at = at.previous {
		if len(texts) == shown-1 && at.length > 2 {
			texts = append(texts, fmt.Sprintf("(%d more)", at.length-1), h.first.text)
			break
		}
		texts = append(texts, at.text)
	}
	slices.Reverse(texts)
	return strings.Join(texts, " → ")
}

// theRows is the key of a node's rows among the paths to its columns.
const theRows = ""

// whyKept gives the path from an edit to the node's rows, or to the first of its columns that may differ.
func (c *comparison) whyKept(p *pair) string {
	if p.change != nil && p.change.Class != NonBreaking {
		return "edited: " + p.change.Reasons[0].Message + andMore(len(p.change.Reasons)-1)
	}
	if p.diff.Rows {
		return c.path(p, theRows).String()
	}
	return c.path(p, p.affectedColumns()[0]).String()
}

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(", and %d more", n)
}

func (c *comparison) path(p *pair, column string) *hop {
	if p.paths[column] == nil {
		if p.paths == nil {
			p.paths = map[string]*hop{}
		}
		if column == theRows {
			p.paths[column] = c.rowsPath(p)
		} else {
			p.paths[column] = c.columnPath(p, column)
		}
	}
	return p.paths[column]
}

func (c *comparison) rowsPath(p *pair) *hop {
	var start *hop
	if p.rowsEdited {
		return start.then("rows of " + p.head.Name)
	}
	for _, meaning := range []*lineage.Meaning{p.current, p.old} {
		if cause, edge := c.cause(meaning.RowsFrom()); cause != nil && edge.Column != "" {
			return cause.then(edge.Step + " in " + p.head.Name)
		} else if cause != nil {
			return cause.then("rows of " + p.head.Name)
		}
	}
	return c.anyCause(p).then("rows of " + p.head.Name)
}

func (c *comparison) columnPath(p *pair, name string) *hop {
	var start *hop
	text := p.head.Name + "." + name
	if p.change != nil && slices.ContainsFunc(p.change.Columns, func(col ColumnChange) bool { return col.Name == name || col.OldName == name }) {
		return start.then(text)
	}
	for _, meaning := range []*lineage.Meaning{p.current, p.old} {
		if column, found := meaning.Column(name); found {
			if cause, _ := c.cause(column.From()); cause != nil {
				return cause.then(text)
			}
		}
	}
	// A lookup's columns also follow what decides its matches.
	if cause, _ := c.cause(p.current.RowsFrom()); cause != nil {
		return cause.then(text)
	}
	return c.anyCause(p).then(text)
}

// cause returns the path to the first of some edges whose end differs.
func (c *comparison) cause(edges []lineage.Edge) (*hop, lineage.Edge) {
	for _, e := range edges {
		if parent := c.pairs[e.Node]; parent != nil && parent.current != nil && (parent.base == nil || parent.diff.Rows) {
			return c.path(parent, theRows), lineage.Edge{}
		}
	}
	for _, e := range edges {
		if parent := c.pairs[e.Node]; parent != nil && parent.current != nil && e.Column != "" && parent.differsIn(e.Column) {
			return c.path(parent, e.Column), e
		}
	}
	return nil, lineage.Edge{}
}

func (p *pair) differsIn(column string) bool {
	d := p.diff
	if slices.Contains(d.Redefined, column) || slices.Contains(d.Removed, column) || slices.Contains(d.Added, column) {
		return true
	}
	if !slices.Contains(d.Redefined, lineage.Rest) && !slices.Contains(d.Removed, lineage.Rest) {
		return false
	}
	old, _ := p.old.Column(column)
	now, _ := p.current.Column(column)
	return old.Fingerprint != now.Fingerprint
}

// anyCause is for a difference that no single edge carries, such as a new order of columns.
func (c *comparison) anyCause(p *pair) (start *hop) {
	for _, parent := range c.parents(p) {
		if parent.diff.Affects() || parent.diff.Reshapes() {
			return start.then("columns of " + parent.head.Name)
		}
	}
	return nil
}

// whyPruned says what differs in a node's parents, and that it does not depend on that.
func (c *comparison) whyPruned(p *pair) string {
	if len(p.diff.Added) > 0 {
		return "only passes on the added " + columnList(p.diff.Added)
	}
	var unread, same []string
	for _, parent := range c.parents(p) {
		name := parent.head.Name
		if parent.diff.Rows {
			unread = append(unread, "the rows of "+name)
			continue
		}
		changed := slices.Concat(parent.diff.Redefined, parent.diff.Removed, parent.diff.Added)
		for _, column := range changed {
			unread = append(unread, name+"."+column)
		}
		if len(changed) == 0 {
			same = append(same, name)
		}
	}
	switch {
	case len(unread) > 0:
		return "does not depend on " + few(unread)
	case len(same) == 1:
		return "its input " + same[0] + " is proven the same"
	case len(same) > 1:
		return "its inputs " + few(same) + " are proven the same"
	case p.edits&droppedTests != 0:
		return "only lost a test"
	case p.edits&editedDocs != 0:
		return "only its docs changed"
	}
	return "no longer depends on what changed"
}

// few lists the first of some names.
func few(names []string) string {
	const shown = 3
	return strings.Join(names[:min(len(names), shown)], ", ") + andMore(len(names)-shown)
}

// columnList gives "column a" or "columns a, b".
func columnList(names []string) string {
	if len(names) == 1 {
		return "column " + names[0]
	}
	return "columns " + few(names)
}
