package parser

import (
	"slices"
	"strings"
)

// Word is a keyword, name, literal, operator or punctuation mark.
type Word struct {
	// Text is a keyword or unquoted name in lower case, the tree's form of a quoted name, and anything else as written.
	Text   string
	IsName bool
	// Start and End are its byte offsets in the SQL.
	Start, End int
}

// Statements splits SQL that need not parse into statements, and those into words, without comments.
func (d *Dialect) Statements(sql string) ([][]Word, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if err := catch(func() { w.lowerer.tokens = d.lex(sql, w.lowerer.tokens[:0]) }); err != nil {
		return nil, err
	}
	tokens := w.lowerer.tokens
	var statements [][]Word
	words := make([]Word, 0, len(tokens))
	for _, t := range tokens {
		if t.kind == endToken || t.is(";") {
			if len(words) > 0 {
				statements, words = append(statements, slices.Clip(words)), words[len(words):]
			}
			continue
		}
		word := Word{Text: sql[t.pos:t.end], IsName: t.isName(), Start: int(t.pos), End: int(t.end)}
		switch t.kind {
		case wordToken:
			word.Text = t.text
		case quotedToken:
			word.Text = d.Ident(t.text, true)
		}
		words = append(words, word)
	}
	return statements, nil
}

// OneQuery returns sql without a closing semicolon or comment if it is certain to be a single statement that only
// reads. It works on words, so it accepts queries that Parse cannot read. What a function does is beyond it.
func (d *Dialect) OneQuery(sql string) (string, error) {
	var end int32
	err := catch(func() {
		l := lowerer{dialect: d, syntax: d.syntax, words: d.words(), sql: sql, tokens: d.lex(sql, nil)}
		matchBrackets(l.tokens)
		end = l.readOnly()
	})
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(sql[:end], string(byteOrderMark)), nil
}

// readOnly checks the words of a query and returns the offset of its end.
func (l *lowerer) readOnly() int32 {
	for l.sees("(") {
		l.next()
	}
	if t := l.token(); !t.isAny("select", "with", "values", "table", "from") && !isPivotStatement(t) {
		giveUp(int(t.pos), "the SQL is not a query")
	}
	for l.next(); l.token().kind != endToken && !l.sees(";"); l.next() {
		t := l.token()
		if l.atWrite() {
			giveUp(int(t.pos), "the query writes, with %s", upperASCII(t.text))
		}
		// Snowflake chains statements with this operator.
		if t.is("->>") && l.syntax.has(variantPaths) {
			giveUp(int(t.pos), "a second statement follows the query")
		}
	}
	end := l.peek(-1).end
	l.finish()
	return end
}

// atWrite reports whether the word at the cursor starts a statement or clause that writes, rather than being a name.
func (l *lowerer) atWrite() bool {
	before, next := l.peek(-1), l.peek(1)
	if before.is(".") {
		return false
	}
	// What is written to is a name, where a column would be followed by an operator or a clause.
	target := next.kind == quotedToken || next.isAny("only", "table") ||
		next.kind == wordToken && l.words.keywords[next.text]&(reservedWord|clauseWord) == 0
	switch l.keyword() {
	case "into":
		// DuckDB's UNPIVOT .. INTO NAME only reads.
		return !l.syntax.has(pivotStatements) || !next.is("name") || before.isAny("replace", "ignore")
	case "delete":
		return !before.is("as") && (target || next.is("from"))
	case "insert", "merge":
		return !before.is("as") && (target || next.is("into"))
	case "update":
		locks := before.is("for") || before.is("key") && l.at > 2 && l.peek(-3).is("for")
		return !before.is("as") && !locks && (target || before.isAny("(", ")") && next.isName() && l.peek(2).isAny("set", ".", "as"))
	case "procedure":
		return before.is("as") && next.isAny("(", "returns")
	case "create", "drop", "alter", "truncate", "copy", "call", "export":
		// The pipe operator DROP only leaves columns out.
		return before.is("|>") && !l.sees("drop") || before.isAny("(", ")") && target
	}
	return false
}
