package lineage

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sqlimpact/sqlimpact/parser"
)

// reshapeCall returns the call of a function in FROM, or nil.
func reshapeCall(n *parser.Node) *parser.Node {
	if functions := n.List("functions"); n.Is("RangeFunction") && len(functions) == 1 {
		return &functions[0].Kids[0]
	}
	return nil
}

// reshapes reports whether the right input of a join stands for a clause that applies to the left.
func reshapes(n *parser.Node) bool {
	name := reshapeCall(n).Func()
	return name == parser.Pivot || name == parser.Unpivot || strings.HasPrefix(name, parser.Step)
}

func (r *resolver) reshape(input joined, n *parser.Node, outer *scope) joined {
	call, alias := reshapeCall(n), n.Get("alias")
	args := call.List("args")
	s := newScope(input.tables, outer)
	s.rows, s.ungrouped = input.rows, input.rows.sum()
	var rel *relation
	switch call.Func() {
	case parser.Pivot:
		rel = r.pivot(args, len(alias.List("colnames")), call.Pos, s)
	case parser.Unpivot:
		rel = r.unpivot(args, call.Pos, s)
	default:
		input = r.sample(input, stepName(args), call.Pos, func() value { return derive("step", sum{}, r.exprs(args, s)...) })
		if alias == nil {
			return input
		}
		rel = &relation{rows: input.rows, columns: r.expand(input.tables, nil)}
	}
	name := input.tables[len(input.tables)-1].alias
	return alone(aliasName(alias, name), r.renamed(rel, alias.List("colnames"), call.Pos))
}

// others lists the input's columns that none of the given expressions names.
func (r *resolver) others(s *scope, used []string) []column {
	var columns []column
	for _, c := range r.expand(s.tables, nil) {
		if c.isRest() {
			columns = append(columns, c.without(used...))
		} else if !r.names.among(used, c.name) {
			columns = append(columns, c)
		}
	}
	return columns
}

// unlabelled splits parser.As into its value and its name.
func unlabelled(n *parser.Node) (*parser.Node, string) {
	if args := n.List("args"); n.Func() == parser.As {
		return &args[0], label(&args[1])
	}
	return n, ""
}

// pivotEntry is one of the values that PIVOT makes columns of.
type pivotEntry struct {
	value
	// letters are those of its label, which every warehouse keeps in the names of its columns.
	letters string
}

func (r *resolver) pivot(args []parser.Node, namesGiven int, pos int32, s *scope) *relation {
	aggregates, on, entries, groups := args[0].List("args"), args[1].List("args"), args[2].List("args"), args[3].List("args")
	rel := &relation{}
	for i := range groups {
		height := len(r.reads)
		v := r.expr(&groups[i], s)
		rel.columns = append(rel.columns, column{name: lastName(&groups[i]), value: v, from: r.readsSince(height), pos: pos})
	}
	if len(groups) == 0 {
		var used []string
		for _, part := range slices.Concat(aggregates, on) {
			node, _ := unlabelled(&part)
			contains(node, func(n *parser.Node) bool {
				if n.Is("ColumnRef") {
					used = append(used, lastName(n))
				}
				return false
			})
		}
		rel.columns = r.others(s, used)
	}
	rel.rows = r.distinct(s.rows.subset("pivot"), rel.columns, "PIVOT", pos)

	height := len(r.reads)
	cells := derive("pivot", s.ungrouped, slices.Concat(r.exprs(aggregates, s), r.exprs(on, s), r.exprs(args[4:], s))...)
	listed := make([]pivotEntry, len(entries))
	for i := range entries {
		node, name := unlabelled(&entries[i])
		if name == "" {
			name = label(node)
		}
		// A bare word here is a label, not a column.
		listed[i] = pivotEntry{value: constantValue(name, lastName(node)), letters: letters(name)}
		if !node.Is("ColumnRef") {
			listed[i].value = derive("entry", listed[i].sum, r.expr(node, s))
		}
	}
	from := r.readsSince(height)
	cell := func(name string) column {
		named := slices.DeleteFunc(slices.Clone(listed), func(e pivotEntry) bool { return !strings.Contains(letters(name), e.letters) })
		if len(named) == 0 {
			named = listed
		}
		values := append(entryValues(named), cells)
		return column{name: name, value: derive("cell", digestTexts(name), values...), from: from, pos: pos}
	}
	if each := max(len(aggregates), 1); len(listed) > 0 && namesGiven == len(rel.columns)+len(listed)*each && rel.exact() {
		for i := range len(listed) * each {
			v := derive("cell", number(i%each), cells, listed[i/each].value)
			rel.columns = append(rel.columns, column{value: v, from: from, pos: pos})
		}
		return rel
	}
	if names := r.pivotNames(args, rel); names != nil {
		for i, name := range names {
			rel.columns = append(rel.columns, column{name: name, value: derive("cell", number(0), cells, listed[i].value), from: from, pos: pos})
		}
		return rel
	}
	rel.columns = append(rel.columns, newRest(derive("cells", cells.sum, entryValues(listed)...), from, cell))
	return rel
}

var plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// pivotNames returns the names of the columns that PIVOT adds to its keys, or nil. Warehouses agree on them only for
// one aggregate with no alias, over values that have an alias or are plain words.
func (r *resolver) pivotNames(args []parser.Node, keys *relation) (names []string) {
	aggregates, on, entries := args[0].List("args"), args[1].List("args"), args[2].List("args")
	if len(aggregates) != 1 || aggregates[0].Func() == parser.As || len(on) != 1 || len(r.variant.Symbols) > 0 {
		return nil
	}
	taken := tables{{relation: keys}}
	for i := range entries {
		node, name := unlabelled(&entries[i])
		if word := literal(node); name == "" && strings.HasPrefix(node.Text, "s") && plainWord.MatchString(word) {
			if name = word; r.dialect.PivotKeepsQuotes {
				name = r.dialect.Ident("'"+word+"'", true)
			}
		}
		if name == "" || r.names.among(names, name) || taken.has(name, r.names) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

func entryValues(entries []pivotEntry) []value {
	values := make([]value, len(entries))
	for i := range entries {
		values[i] = entries[i].value
	}
	return values
}

func letters(name string) string {
	return strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

func (r *resolver) unpivot(args []parser.Node, pos int32, s *scope) *relation {
	valueNames, entries := args[0].List("args"), args[2].List("args")
	stacks := make([][]column, len(valueNames))
	var used, labels []string
	var stacked []column
	for i := range entries {
		node, name := unlabelled(&entries[i])
		members := []parser.Node{*node}
		if node.Func() == parser.List {
			members = node.List("args")
		}
		labels = append(labels, "as "+name)
		for place := range members {
			for _, c := range r.unpivoted(&members[place], s) {
				stacks[place%len(stacks)], stacked = append(stacks[place%len(stacks)], c), append(stacked, c)
				if used = append(used, c.name); name == "" {
					labels = append(labels, c.name)
				}
			}
			contains(&members[place], func(n *parser.Node) bool {
				if n.Is("ColumnRef") && !r.isStar(&members[place]) && findColumnsCall(&members[place]) == nil {
					used = append(used, lastName(n))
				}
				return false
			})
		}
	}

	// A NULL makes no row, so the values decide the rows.
	height := len(r.reads)
	all := bundle(stacked, false)
	deciding := append(r.exprs(args[3:], s), r.read(all))
	rel := &relation{rows: s.rows.then("unpivot", deciding...), columns: r.others(s, used)}
	rel.rows.from = r.decide(s.rows.from, "UNPIVOT", pos, height, deciding...)
	names := derive("labels", digestTexts(labels...), all.value)
	rel.columns = append(rel.columns, column{name: label(&args[1]), value: names, from: all.from, pos: pos})
	for i, stack := range stacks {
		c := bundle(stack, false)
		c.name, c.value, c.pos = label(&valueNames[i]), derive("stacked", number(i), c.value), pos
		rel.columns = append(rel.columns, c)
	}
	return rel
}

// unpivoted lists the columns that one entry of UNPIVOT stands for.
func (r *resolver) unpivoted(n *parser.Node, s *scope) []column {
	switch {
	case r.isStar(n):
		return r.starColumns(n, s)
	case n.Func() == parser.Columns:
		return r.picked(n, s)
	case n.Is("ColumnRef"):
		return []column{r.columnRef(n, s)}
	}
	height := len(r.reads)
	v := r.expr(n, s)
	names := implicitNames(n)
	return []column{{name: string(names.sum[:]), value: v, from: r.readsSince(height)}}
}
