package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// DuckDB's COLUMNS() repeats an expression for each column that it picks.

// findColumnsCall returns the COLUMNS() call that repeats an expression, or nil.
func findColumnsCall(n *parser.Node) *parser.Node {
	if n.Func() == parser.Columns {
		return n
	}
	for i := range n.Kids {
		if kid := &n.Kids[i]; len(kid.Kids) > 0 && !kid.Is("SubLink") && kid.Func() != parser.Unpack {
			if call := findColumnsCall(kid); call != nil {
				return call
			}
		}
	}
	return nil
}

// picked lists the columns of a COLUMNS() call.
func (r *resolver) picked(call *parser.Node, s *scope) []column {
	args := call.List("args")
	if len(args) == 0 {
		r.doubt(start(call), "these unpacked columns are not analysed")
		return nil
	}
	arg := &args[0]
	if r.isStar(arg) {
		return r.starColumns(arg, s)
	}
	var entries []starEntry
	for _, c := range r.expand(s.tables, nil) {
		entries = append(entries, starEntry{column: c})
	}
	var pattern *regexp.Regexp
	if arg.Is("A_Const") {
		pattern, _ = regexp.Compile(literal(arg))
	} else if names := arg.List("elements"); len(names) > 0 && !slices.ContainsFunc(names, func(n parser.Node) bool { return !n.Is("A_Const") }) {
		quoted := make([]string, len(names))
		for i := range names {
			quoted[i] = regexp.QuoteMeta(literal(&names[i]))
		}
		pattern, _ = regexp.Compile("(?i)^(" + strings.Join(quoted, "|") + ")$")
	}
	var columns []column
	for _, entry := range r.matching(entries, pattern, r.expr(arg, s)) {
		columns = append(columns, entry.column)
	}
	if len(columns) == 0 {
		r.fail(call.Pos, "COLUMNS() matches no column")
	}
	return columns
}

// addRepeated adds an item once for each column of its COLUMNS() call.
func (r *resolver) addRepeated(it item, call *parser.Node, alias string, pos int32, list *selectList, s *scope) {
	height := len(r.reads)
	columns := r.picked(call, s)
	r.reads = r.reads[:height]
	for i, c := range columns {
		if it.node == call && alias == "" {
			c.pos = pos
			list.columns = append(list.columns, c)
			continue
		}
		// Such a column keeps its input's name in some forms and versions only.
		heading := column{name: c.name, pos: pos, vague: &vagueness{unnamed: true, varies: c.varies()}}
		if c.isRest() {
			heading = opaqueRest(value{}, origin{})
		} else if alias != "" {
			heading.name = strings.ReplaceAll(alias, `\0`, c.name)
		}
		it.bound, it.aliased = &columns[i], false
		list.add(it, heading)
	}
}

// withBound evaluates an expression in which COLUMNS() stands for one column.
func (r *resolver) withBound(c column, s *scope, evaluate func() value) value {
	list := s.list
	if list == nil {
		s.list = &selectList{}
	}
	bound := s.list.bound
	s.list.bound = &c
	v := evaluate()
	s.list.bound, s.list = bound, list
	return v
}
