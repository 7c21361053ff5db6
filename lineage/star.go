package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// isStar reports whether an item of the select list is *, t.*, (e).* or one of those with modifiers.
func (r *resolver) isStar(n *parser.Node) bool {
	path := n.List("fields")
	if n.Is("A_Indirection") {
		path = n.List("indirection")
	}
	return len(path) > 0 && path[len(path)-1].Is("A_Star") || n.Func() == parser.Star
}

// star appends the columns of a star that has no modifiers.
func (r *resolver) star(n *parser.Node, from *scope, columns []column) []column {
	parts := n.List("fields")
	if !n.Is("ColumnRef") {
		height := len(r.reads)
		v := r.generic(n, from)
		return append(columns, opaqueRest(v, r.readsSince(height)))
	}
	path := texts(parts[:len(parts)-1])
	if len(path) == 0 || path[0] == parser.Every {
		if from.list != nil {
			from.list.former = append(from.list.former, from.tables.former()...)
		}
		return r.expand(from.tables, columns)
	}
	for s := from; s != nil; s = s.outer {
		t := s.tables.named(path[len(path)-1], r.names)
		if t == nil || len(path) > 1 && r.dialect.StructFields && s.tables.named(path[0], r.names) != nil {
			continue
		}
		first := len(columns)
		if columns = r.tableStar(t, columns); s != from {
			for i := first; i < len(columns); i++ {
				columns[i] = s.lend(columns[i], from)
			}
		} else if s.list != nil {
			s.list.former = append(s.list.former, tables{t}.former()...)
		}
		return columns
	}
	if c, found := r.path(path, n.Pos, from); found && r.dialect.StructFields {
		return append(columns, newRest(derive("fields", sum{}, c.value), c.from, func(name string) column { return pick(c, []string{name}) }))
	}
	r.fail(n.Pos, "%s.* cannot be read: no table here has that name", strings.Join(path, "."))
	return append(columns, lost().columns...)
}

// tableStar appends the columns of t.*.
func (r *resolver) tableStar(t *table, columns []column) []column {
	r.limitColumns(len(columns)+len(t.relation.columns), -1)
	columns = slices.Grow(columns, len(t.relation.columns))
	takes := r.dialect.UsingTakesColumns && len(t.merged) > 0
	for i := range t.relation.columns {
		switch c := t.column(i); {
		case takes && c.isRest():
			columns = append(columns, c.without(t.merged...))
		case !takes || !r.names.among(t.merged, c.name):
			columns = append(columns, c)
		}
	}
	return columns
}

// expand appends the columns of *, in which those that USING merges appear once.
func (r *resolver) expand(ts tables, columns []column) []column {
	var placed []string
	place := func(name string) {
		if r.dialect.UsingKeepsPlace && !r.names.among(placed, name) {
			m := ts.find(name, r.names)
			placed, columns = append(placed, name), append(columns, m.best())
		}
	}
	for _, t := range ts {
		if len(t.merged) == 0 && !t.isUsing {
			columns = r.tableStar(t, columns)
			continue
		}
		for i := range t.relation.columns {
			switch c := &t.relation.columns[i]; {
			case t.isUsing && r.dialect.UsingKeepsPlace:
			case c.isRest():
				for _, name := range t.merged {
					if !slices.ContainsFunc(t.relation.columns, func(c column) bool { return r.names.same(c.name, name) }) {
						place(name)
					}
				}
				columns = append(columns, t.column(i).without(t.merged...))
			case r.names.among(t.merged, c.name):
				place(c.name)
			default:
				columns = append(columns, t.column(i))
			}
		}
	}
	return columns
}

// starEntry is a column of a star, or the expression that REPLACE or RENAME puts in its place.
type starEntry struct {
	column
	node    *parser.Node
	renamed bool
}

func (r *resolver) addStar(n *parser.Node, pos int32, list *selectList, s *scope) {
	s.list = list
	first := len(list.columns)
	if n.Func() != parser.Star {
		list.columns = r.star(n, s, list.columns)
	} else {
		for _, entry := range r.modifiedStar(n, s) {
			if entry.node == nil {
				list.columns = append(list.columns, entry.column)
			} else {
				list.add(item{node: entry.node, aliased: true, has: r.scan(entry.node)}, entry.column)
			}
		}
	}
	for i := first; i < len(list.columns); i++ {
		list.columns[i].pos = pos
	}
	s.list = nil
}

// starColumns lists the columns of a star that stands inside an expression.
func (r *resolver) starColumns(n *parser.Node, s *scope) []column {
	if n.Func() != parser.Star {
		return r.star(n, s, nil)
	}
	var columns []column
	for _, entry := range r.modifiedStar(n, s) {
		if entry.node != nil {
			height := len(r.reads)
			entry.value = r.expr(entry.node, s)
			entry.from = r.readsSince(height)
		}
		columns = append(columns, entry.column)
	}
	return columns
}

func (r *resolver) modifiedStar(n *parser.Node, s *scope) []starEntry {
	args := n.List("args")
	var entries []starEntry
	for _, c := range r.star(&args[0], s, nil) {
		entries = append(entries, starEntry{column: c})
	}
	for i := range args[1:] {
		modifier := &args[i+1]
		switch operands := modifier.List("args"); modifier.Func() {
		case parser.Except:
			for j := range operands {
				entries = r.except(entries, &operands[j], s)
			}
		case parser.Replace:
			entries = r.substitute(entries, &operands[1], starEntry{column: column{name: lastName(&operands[1])}, node: &operands[0]})
		case parser.Rename:
			if name := bareName(&operands[0]); name == "" || s.tables.find(name, r.names).sure > 1 {
				r.doubt(operands[0].Pos, "renaming a column that is qualified, or that several tables have, is not analysed")
			}
			entries = r.substitute(entries, &operands[0], starEntry{column: column{name: lastName(&operands[1])}, node: &operands[0], renamed: true})
		case parser.Like:
			entries = r.matching(entries, likePattern(literal(&operands[0]), literal(&operands[1])), r.generic(modifier, s))
		default:
			r.doubt(modifier.Pos, "this modifier of * is not analysed")
		}
	}
	return entries
}

// except drops a column from a star.
func (r *resolver) except(entries []starEntry, ref *parser.Node, s *scope) []starEntry {
	name, path := lastName(ref), texts(ref.List("fields"))
	named := func(e starEntry) bool { return r.names.same(e.name, name) }
	if len(path) > 1 {
		if s.tables.named(path[len(path)-2], r.names) == nil {
			r.doubt(ref.Pos, "leaving the field %s out of a struct is not analysed", strings.Join(path, "."))
			return entries
		}
		picked := r.columnRef(ref, s)
		if i := slices.IndexFunc(entries, func(e starEntry) bool { return named(e) && e.sum == picked.sum }); i >= 0 {
			return slices.Delete(entries, i, i+1)
		}
		if len(s.tables) > 1 {
			r.doubt(ref.Pos, "leaving %s out of tables whose columns are not known is not analysed", strings.Join(path, "."))
		}
	}
	count := len(entries)
	entries = slices.DeleteFunc(entries, named)
	if open := r.dropFromRests(entries, name); !open && len(entries) == count {
		r.fail(ref.Pos, "column %s, which is left out of *, does not exist", name)
	}
	return entries
}

// dropFromRests takes a name out of the unknown columns, and reports whether there are any.
func (r *resolver) dropFromRests(entries []starEntry, name string) (open bool) {
	for i := range entries {
		if entries[i].isRest() {
			entries[i].column = entries[i].without(r.names.key(name))
		}
		open = open || entries[i].isRest() || entries[i].unnamed()
	}
	return open
}

// substitute puts an entry in the place of one of a star's columns. Modifiers go by the input's names, so two columns
// can swap theirs, and one that is replaced can be renamed too.
func (r *resolver) substitute(entries []starEntry, old *parser.Node, entry starEntry) []starEntry {
	if i := slices.IndexFunc(entries, func(e starEntry) bool { return !e.renamed && r.names.same(e.name, lastName(old)) }); i >= 0 {
		if replaced := entries[i]; replaced.node != nil && entry.renamed {
			entry.node, entry.vague = replaced.node, replaced.vague
		}
		entries[i] = entry
		return entries
	}
	if !r.dropFromRests(entries, lastName(old)) {
		r.fail(old.Pos, "column %s, which a modifier of * names, does not exist", lastName(old))
		return entries
	}
	// It lies somewhere among the unknown columns, so its place is not known either.
	entry.vague = &vagueness{varies: true}
	return append(entries, entry)
}

// likePattern translates LIKE or ILIKE. It returns nil for any other operator.
func likePattern(operator, pattern string) *regexp.Regexp {
	if operator != "like" && operator != "ilike" || strings.Contains(pattern, `\`) {
		return nil
	}
	expression := "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$"
	if operator == "ilike" {
		expression = "(?i)" + expression
	}
	compiled, _ := regexp.Compile(expression)
	return compiled
}

// matching keeps the columns whose names match. With no pattern to try, any of them may stay, as the choice decides.
func (r *resolver) matching(entries []starEntry, pattern *regexp.Regexp, choice value) []starEntry {
	return slices.DeleteFunc(mapEntries(entries, func(c column) column {
		if pattern != nil && !c.isRest() {
			return c
		}
		c = c.mapped(func(c column) column {
			c.value = derive("chosen", digestTexts(c.name), c.value, choice)
			return c
		})
		if !c.isRest() {
			c.vague = &vagueness{varies: true}
		}
		return c
	}), func(e starEntry) bool {
		return pattern != nil && !e.isRest() && !pattern.MatchString(r.dialect.Stored(e.name))
	})
}

func mapEntries(entries []starEntry, change func(column) column) []starEntry {
	for i := range entries {
		entries[i].column = change(entries[i].column)
	}
	return entries
}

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
