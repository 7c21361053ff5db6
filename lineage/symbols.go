package lineage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// A var or an environment variable that the run sets is rendered with its default. Another run's value is taken to be
// the same kind of SQL: a literal stays a literal, and the name of an alias, a table or a function stays one. Anything
// else may name any column.

// literalLength measures the literal that starts some SQL. It may fall short, which only costs precision.
func literalLength(n *parser.Node, sql string) int {
	if strings.HasPrefix(sql, "'") || strings.HasPrefix(sql, `"`) {
		return strings.IndexByte(sql[1:], sql[0]) + 2
	}
	for _, printed := range []string{"True", "False"} { // As Jinja prints them, unlike SQL that a var holds as text.
		if strings.HasPrefix(sql, printed) {
			return len(printed)
		}
	}
	// Lowering makes a string of a word that is not a name, such as the unit of an interval.
	if word := sql[:len(sql)-len(strings.TrimLeftFunc(sql, unicode.IsLetter))]; word != "" && strings.HasPrefix(n.Text, "s") &&
		strings.EqualFold(strings.TrimSuffix(strings.ToLower(word), "s"), strings.TrimSpace(literal(n))) {
		return len(word)
	}
	return len(sql) - len(strings.TrimLeft(sql, "-0123456789."))
}

// namedByTheRun makes a column whose name the run fills in depend on every column that another run could name there.
func (r *resolver) namedByTheRun(c column, pos int, s *scope) column {
	sql, symbols := r.variant.SQL, r.variant.Symbols
	if pos < 0 || pos > len(sql) {
		return c
	}
	end := len(sql) - len(strings.TrimLeftFunc(sql[pos:], func(c rune) bool {
		return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("_.\"`", c)
	}))
	for i, symbol := range symbols {
		// A loop's first item stands for the others too, which are other columns of the result.
		isItem := func(other manifest.Symbol) bool { return other.Start < 0 && strings.Contains(symbol.Name, other.Name) }
		if symbol.Start < pos || symbol.End > end || !manifest.IsInput(symbol.Name) || slices.ContainsFunc(symbols, isItem) {
			continue
		}
		all := bundle(append(r.expand(s.tables, nil), c), true)
		c.value, c.from = derive("named by the run", digestTexts(symbol.Name), all.value), all.from
		r.symbolsPlaced[i] = true
	}
	return c
}

// withSymbols makes the rows depend on the values of the run that no expression has accounted for.
func (r *resolver) withSymbols(rel *relation) *relation {
	var names []string
	var words []parser.Word
	readsColumns := false
	for i, symbol := range r.variant.Symbols {
		if r.symbolsPlaced[i] {
			continue
		}
		if symbol.Start >= 0 {
			if words == nil {
				statements, _ := r.dialect.Statements(r.variant.SQL) // SQL that does not lex is opaque already.
				words = slices.Concat(statements...)
			}
			at := locate(r.variant.SQL, words, symbol)
			if len(words) > 0 && at.inComment() {
				continue
			}
			readsColumns = readsColumns || manifest.IsInput(symbol.Name) && at.mayReadColumns()
		}
		names = append(names, symbol.Name)
	}
	if len(names) == 0 {
		return rel
	}
	const step = "value that the run fills in"
	result, symbols := *rel, constantValue(names...)
	result.rows = rel.rows.subset("symbols", symbols)
	result.rows.from = stepOver(rel.rows.from, step, symbols.sum)
	if !readsColumns {
		return &result
	}
	var parents []column
	for _, id := range r.node.Parents {
		if r.selected[id] {
			parents = append(parents, r.parent(id).whole())
		}
	}
	// It may also name what the query computes on the way, used or not.
	return dependingOn(&result, step, r.digestSQL(r.variant.SQL), parents...)
}

// stretch is a symbol's place among the words of some SQL.
type stretch struct {
	// words are those that it overlaps, or touches if it is empty. before and after are the others.
	before, words, after []parser.Word
	// gap is the text from the word before it to its start.
	gap string
}

func locate(sql string, words []parser.Word, symbol manifest.Symbol) stretch {
	start, end := symbol.Start, symbol.End
	if start == end {
		start, end = start-1, end+1
	}
	first := 0
	for first < len(words) && words[first].End <= start {
		first++
	}
	last := first
	for last < len(words) && words[last].Start < end {
		last++
	}
	at, gapStart := stretch{before: words[:first], words: words[first:last], after: words[last:]}, 0
	if first > 0 {
		gapStart = words[first-1].End
	}
	at.gap = sql[min(gapStart, symbol.Start):symbol.Start]
	return at
}

func (at stretch) inComment() bool {
	return len(at.words) == 0 && (strings.Contains(at.gap[strings.LastIndexByte(at.gap, '\n')+1:], "--") ||
		strings.LastIndex(at.gap, "/*") > strings.LastIndex(at.gap, "*/"))
}

// mayReadColumns reports whether other text in the same place could name a column.
func (at stretch) mayReadColumns() bool {
	isLiteral := func(w parser.Word) bool {
		return !w.IsName && w.Text != "" && (strings.ContainsAny(w.Text[:1], `0123456789'"`) || w.Text == "asc" || w.Text == "desc")
	}
	if slices.ContainsFunc(at.words, isLiteral) && !slices.ContainsFunc(at.words, func(w parser.Word) bool {
		return !isLiteral(w) && w.Text != "," && w.Text != "-"
	}) {
		return false
	}
	if len(at.words) == 0 {
		return true
	}
	before, name, after := at.wholeName()
	switch {
	case name == nil || len(before) == 0:
		return true
	case len(after) > 0 && after[0].Text == "(" && name[len(name)-1].IsName:
		return false
	}
	switch before[len(before)-1].Text {
	case "as", "::", "join":
		return false
	case "from": // Unlike that of `is distinct from` or extract(), a table's name is qualified.
		return len(name) == 1
	}
	return true
}

// wholeName widens the stretch to the dotted name that it is part of. The name is nil if it holds more than one.
func (at stretch) wholeName() (before, name, after []parser.Word) {
	before, name, after = at.before, slices.Clone(at.words), at.after
	for n := len(before); n > 0 && (before[n-1].Text == "." || name[0].Text == "."); n-- {
		before, name = before[:n-1], slices.Insert(name, 0, before[n-1])
	}
	for len(after) > 0 && (after[0].Text == "." || name[len(name)-1].Text == ".") {
		name, after = append(name, after[0]), after[1:]
	}
	for i, w := range name {
		if (w.Text == ".") != (i%2 == 1) {
			return before, nil, after
		}
	}
	return before, name, after
}

// isExactAt reports whether the SQL around an offset is sure to be what a run would send.
func isExactAt(v *manifest.Variant, offset int) bool {
	const near = 24 // A parser can notice a stand-in's fault a word or two after it.
	return !slices.ContainsFunc(v.Symbols, func(s manifest.Symbol) bool {
		return s.Start < 0 || s.Start-near <= offset && offset <= s.End+near
	})
}
