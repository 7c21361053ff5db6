package classify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// classify gives a node's own edit its class. A difference counts only if it shows both against base and against the
// old text replayed over the new parents: the first leaves out what upstream cancels, the second what upstream causes.
func (c *comparison) classify(p *pair) {
	head := p.head
	p.change = &Change{Name: head.Name, Type: string(head.Kind), Status: "modified", Class: NonBreaking, File: head.File, Columns: []ColumnChange{}}
	if p.base == nil {
		p.change.Status, p.rowsEdited = "added", true
		p.reason(NonBreaking, "added", 0, "a new %s", head.Kind)
		return
	}
	if p.base.ID != head.ID {
		p.change.Status, p.change.OldName = "renamed", p.base.Name
		p.reason(Breaking, "renamed", 0, "renamed from %s, so what reads that name outside dbt is left behind", p.base.Name)
	} else if p.edits&editedPlace != 0 {
		p.reason(Breaking, "relation", 0, "%s", describeMove(p.base, head))
	}

	if p.edits&(editedText|editedReach|editedConfig|editedPlace) != 0 {
		replayed := c.replay(p)
		own := lineage.Diff(replayed, p.current)
		if p.rowsEdited = own.Rows && p.diff.Rows; p.rowsEdited {
			c.explainRows(p, replayed)
		}
		if p.current.Unknown == nil && p.old.Unknown == nil {
			c.explainColumns(p, replayed, own)
		}
	}
	if len(p.change.Reasons) == 0 {
		p.explainHarmless()
	}
}

func (p *pair) reason(class Class, rule string, line int, format string, args ...any) {
	if class == Breaking || p.change.Class == NonBreaking {
		p.change.Class = class
	}
	p.change.Reasons = append(p.change.Reasons, Reason{Rule: rule, Message: fmt.Sprintf(format, args...), Line: line})
}

func describeMove(base, head *manifest.Node) string {
	name := func(r manifest.Relation) string { return r.Schema + "." + r.Identifier }
	if name(base.Relation) == name(head.Relation) {
		return "its relation moves to another database, or moves in some runs"
	}
	return "its relation moves from " + name(base.Relation) + " to " + name(head.Relation)
}

// explainRows names the first clause that is in one version and not the other.
func (c *comparison) explainRows(p *pair, replayed *lineage.Meaning) {
	changedPackage := manifest.ChangedPackage(p.base, p.head)
	switch unknown := cmp.Or(p.current.Unknown, replayed.Unknown); {
	case len(p.failures) > 0:
		p.reason(Breaking, "fails", p.lineOf(p.failures[0]), "it will fail: %s", p.failures[0].Message)
		return
	case changedPackage != "":
		p.reason(Breaking, "unknown", 0, "it uses %s, whose version changed, and only one version is installed to compare", changedPackage)
		return
	case p.current.Unknown != nil && p.edits&(editedText|editedReach) == editedReach:
		p.reason(Breaking, "unknown", p.lineOf(*unknown), "something that its template reads has changed, and the effect cannot be analysed: %s", unknown.Message)
		return
	case p.current.Unknown != nil:
		p.reason(Breaking, "unknown", p.lineOf(*unknown), "the edit cannot be analysed: %s", unknown.Message)
		return
	case unknown != nil:
		p.reason(Breaking, "unknown", 0, "the version at base cannot be analysed: %s", unknown.Message)
		return
	case p.head.Kind == manifest.Source && p.edits&editedPlace != 0:
		return
	}

	before, after := replayed.Steps(), p.current.Steps()
	gained, lost := onlyIn(after, before), onlyIn(before, after)
	count := func(steps []lineage.Step, kind string) int {
		return len(slices.DeleteFunc(slices.Clone(steps), func(s lineage.Step) bool { return s.Kind != kind }))
	}
	// A step that comes or goes explains more than one that only reads something else as a result.
	isNew := slices.IndexFunc(gained, func(s lineage.Step) bool { return count(after, s.Kind) > count(before, s.Kind) })
	isGone := slices.IndexFunc(lost, func(s lineage.Step) bool { return count(before, s.Kind) > count(after, s.Kind) })
	switch other := c.newParent(p); {
	case isNew >= 0:
		p.reason(Breaking, "rows", gained[isNew].Line, "%s added, so the rows can differ", gained[isNew].Kind)
	case isGone >= 0:
		p.reason(Breaking, "rows", 0, "%s removed, so the rows can differ", lost[isGone].Kind)
	case other != "":
		p.reason(Breaking, "rows", 0, "it now reads %s, so the rows can differ", other)
	case len(gained) > 0:
		p.reason(Breaking, "rows", gained[0].Line, "%s changed, so the rows can differ", gained[0].Kind)
	default:
		p.reason(Breaking, "rows", 0, "its steps or their inputs changed, so the rows can differ")
	}
}

// lineOf returns a note's line if that is in the node's own file.
func (p *pair) lineOf(note manifest.Note) int {
	if note.File != "" && note.File != p.head.File {
		return 0
	}
	return note.Line
}

func onlyIn(steps, others []lineage.Step) []lineage.Step {
	known := make(map[[16]byte]bool, len(others))
	for _, s := range others {
		known[s.Fingerprint] = true
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s lineage.Step) bool { return known[s.Fingerprint] })
}

// newParent names a parent that has taken the place of another, or returns "".
func (c *comparison) newParent(p *pair) string {
	if !slices.ContainsFunc(p.base.Parents, func(id string) bool { return !slices.Contains(p.head.Parents, id) }) {
		return ""
	}
	for _, id := range p.head.Parents {
		if renamed := c.pairs[id]; !slices.Contains(p.base.Parents, id) && (renamed == nil || renamed.base == nil || renamed.base.ID == id) {
			return c.Head.Node(id).Name
		}
	}
	return ""
}

func set(names ...[]string) map[string]bool {
	result := map[string]bool{}
	for _, name := range slices.Concat(names...) {
		result[name] = true
	}
	return result
}

func (c *comparison) explainColumns(p *pair, replayed *lineage.Meaning, own lineage.Difference) {
	total := p.diff
	// The replayed text shows a rename even where upstream has changed the values too.
	renames := map[string]string{}
	maps.Copy(renames, c.findRenames(p, replayed, own))
	maps.Copy(renames, p.renames)
	added, affected := set(total.Added), set(total.Redefined, total.Removed)
	maps.DeleteFunc(renames, func(old, name string) bool { return !affected[old] || !added[name] })
	p.renames = renames

	find := p.current.Finder()
	var reasons []Reason
	note := func(column ColumnChange, format string, args ...any) {
		p.change.Columns = append(p.change.Columns, column)
		now, _ := find(column.Name)
		if column.Change == "removed" {
			now.Line = 0
		}
		message := strings.Replace(fmt.Sprintf(format, args...), "column "+lineage.Rest, "columns that * passes on", 1)
		reasons = append(reasons, Reason{Rule: "column-" + column.Change, Message: message, Line: now.Line})
		if column.Change != "added" && p.change.Class == NonBreaking {
			p.change.Class = PartialBreaking
		}
	}
	for _, name := range own.Removed {
		switch renamed := renames[name]; {
		case !affected[name]:
		case renamed != "":
			note(ColumnChange{Name: renamed, Change: "renamed", OldName: name}, "column %s renamed to %s", name, renamed)
			delete(added, renamed)
		default:
			note(ColumnChange{Name: name, Change: "removed"}, "column %s removed", name)
		}
	}
	// Where the edit changes the rows, it changes every aggregate and joined value with them: listing those says nothing.
	redefined := own.Redefined
	if own.Rows {
		redefined = total.Redefined
	}
	for _, name := range redefined {
		if !p.rowsEdited && (affected[name] || total.Rows) {
			note(ColumnChange{Name: name, Change: "redefined"}, "column %s redefined", name)
		}
	}
	for _, name := range own.Added {
		if added[name] {
			note(ColumnChange{Name: name, Change: "added"}, "column %s added", name)
		}
	}
	p.change.Reasons = append(p.change.Reasons, reasons...)
}

// explainHarmless says what was edited, where that changes no meaning.
func (p *pair) explainHarmless() {
	const harmless = "the rows and columns keep their meaning"
	if p.edits&editedText != 0 {
		p.reason(NonBreaking, "text", 0, "edited, but %s", harmless)
	} else if p.edits&editedReach != 0 {
		p.reason(NonBreaking, "rendering", 0, "a macro, var or ref that it uses changed, but %s", harmless)
	}
	if keys := changedSettings(p.base, p.head); p.edits&editedConfig != 0 {
		p.reason(NonBreaking, "config", 0, "config changed: %s", cmp.Or(strings.Join(keys, ", "), "contract"))
	}
	if p.edits&(editedTests|droppedTests) != 0 {
		p.reason(NonBreaking, "tests", 0, "tests changed")
	}
	if p.edits&editedDocs != 0 {
		p.reason(NonBreaking, "docs", 0, "docs changed")
	}
}
