package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
)

// This file holds the words that every format uses for a plan. They are plain text, which each format escapes.

func (r *Report) revisionsText() string {
	text := joinSet(", ", r.Base+" → "+r.Head, r.Dialect)
	if r.Outcome != nil && r.Engine != r.Dialect {
		return joinSet(" on ", text, r.Engine)
	}
	return text
}

// editsByClass lists the edits, gravest first.
func (r *Report) editsByClass() []classify.Change {
	order := []classify.Class{classify.Breaking, classify.PartialBreaking, classify.NonBreaking}
	edits := slices.Clone(r.Changes)
	slices.SortStableFunc(edits, func(a, b classify.Change) int {
		return slices.Index(order, a.Class) - slices.Index(order, b.Class)
	})
	return edits
}

func reasonText(reason classify.Reason) string {
	return joinSet(" ", reason.Message, lineText(reason.Line))
}

func lineText(line int) string {
	if line <= 0 {
		return ""
	}
	return "(line " + strconv.Itoa(line) + ")"
}

// widerReasons gives the reasons that say more than the edit's list of columns does.
func widerReasons(change classify.Change) []string {
	return each(slices.DeleteFunc(slices.Clone(change.Reasons), func(r classify.Reason) bool { return strings.HasPrefix(r.Rule, "column-") }), reasonText)
}

// editLines says what an edit does. Past a few columns, it gives a line to each kind of change and not to each column.
func editLines(change classify.Change) []string {
	const few = 3
	if len(change.Columns) <= few {
		return each(change.Reasons, reasonText)
	}
	return append(widerReasons(change), each(columnGroups(change), func(g columnGroup) string { return g.change + " " + some(g.names) })...)
}

func renamedText(oldName, name string) string { return joinSet(" → ", oldName, name) }

// columnGroup is the columns to which an edit does the same.
type columnGroup struct {
	change string
	names  []string
}

func columnGroups(edit classify.Change) []columnGroup {
	var groups []columnGroup
	for _, change := range []string{"removed", "renamed", "redefined", "added"} {
		var names []string
		for _, column := range edit.Columns {
			if column.Change == change {
				names = append(names, renamedText(column.OldName, column.Name))
			}
		}
		if len(names) > 0 {
			groups = append(groups, columnGroup{change, names})
		}
	}
	return groups
}

// scopeText says what may differ in a node.
func scopeText(kept classify.Kept) string {
	if kept.Rows {
		return "rows"
	}
	return some(kept.Columns)
}

func exposureText(exposure classify.Exposure) string {
	owner := ""
	if exposure.Owner != "" {
		owner = "owned by " + exposure.Owner
	}
	return joinSet(", ", exposure.Type, owner, "through "+some(exposure.Via))
}
