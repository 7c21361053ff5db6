package parser

import (
	"slices"
	"strconv"
	"strings"
)

// flag returns an item for a select list, which restore turns into a boolean field.
func (l *lowerer) flag(field string) string {
	l.flagged = true
	return `null as "` + flagName + field + `"`
}

// restore puts into a tree what could not pass through PostgreSQL's parser: long names, and fields that it lacks.
func (l *lowerer) restore(n *Node) {
	if index, ok := strings.CutPrefix(n.Text, longName); ok {
		if i, err := strconv.Atoi(index); err == nil {
			n.Text = l.longNames[i]
		}
	}
	// The right arm of a set operation with flags is SELECT flags FROM (arm).
	if arm := n.Get("rarg"); strings.HasSuffix(flagOf(arm.List("targetList")), ByName) {
		flags := takeFlags(arm)
		arm.Kids = arm.List("fromClause")[0].Get("subquery").Kids
		n.Kids = slices.Concat(n.Kids, flags)
	}
	if flags := takeFlags(n); flags != nil {
		n.Kids = slices.Concat(n.Kids, flags)
	}
	for i := range n.Kids {
		l.restore(&n.Kids[i])
	}
}

// flagOf returns the field that the first of some select items stands for, or "".
func flagOf(items []Node) string {
	if len(items) == 0 {
		return ""
	}
	if field, ok := strings.CutPrefix(items[0].Str("name"), flagName); ok {
		return field
	}
	return ""
}

// takeFlags removes the flags from a query's select list and returns them as fields.
func takeFlags(query *Node) (fields []Node) {
	for items := query.Get("targetList"); items != nil && flagOf(items.Kids) != ""; items.Kids = items.Kids[1:] {
		fields = append(fields, Node{Field: flagOf(items.Kids), Text: "true", Pos: -1})
	}
	return fields
}
