package parser

import (
	"strconv"
	"strings"
)

// lowerer rewrites one query in PostgreSQL's grammar, by recursive descent. Every name that it writes is quoted, so
// PostgreSQL's keywords play no part. Methods that read a construct also write it; they panic with an *Error.
type lowerer struct {
	output
	dialect *Dialect
	syntax  syntax
	words   *vocabulary

	sql    string
	tokens []token
	at     int
	// item is the index of the token that starts the current item of a select list.
	item int
	// connects is whether the current SELECT has a CONNECT BY clause.
	connects bool

	// depth is the height of the constructs being read; height is that of the tallest tree read inside the innermost.
	depth, height int

	// longNames are the names that PostgreSQL would cut. Each is written as longName and its index.
	longNames []string
	// flagged is whether the output holds a flag for restore to turn into a field.
	flagged bool
}

func (l *lowerer) peek(ahead int) *token { return &l.tokens[min(l.at+ahead, len(l.tokens)-1)] }

func (l *lowerer) token() *token { return &l.tokens[l.at] }

func (l *lowerer) next() *token {
	t := l.token()
	if t.kind == endToken {
		l.unexpected()
	}
	l.at++
	return t
}

// afterBracket returns the token that follows the bracket which opens the given number of tokens ahead.
func (l *lowerer) afterBracket(ahead int) *token { return &l.tokens[l.peek(ahead).match+1] }

// keyword returns the text of the token at the cursor, unless that is quoted or a literal.
func (l *lowerer) keyword() string {
	if t := l.token(); t.kind == wordToken || t.kind >= operatorToken {
		return t.text
	}
	return ""
}

func (l *lowerer) sees(text string) bool { return l.token().is(text) }

func (l *lowerer) seesAll(texts ...string) bool {
	// The end token matches nothing, so the index stays in range.
	for i, text := range texts {
		if !l.tokens[l.at+i].is(text) {
			return false
		}
	}
	return true
}

// skip consumes a run of tokens if it is next.
func (l *lowerer) skip(texts ...string) bool {
	found := l.seesAll(texts...)
	if found {
		l.at += len(texts)
	}
	return found
}

// skipAny consumes and returns whichever of some tokens is next, or returns "".
func (l *lowerer) skipAny(texts ...string) string {
	if l.token().isAny(texts...) {
		return l.next().text
	}
	return ""
}

// keep is skip that also writes the tokens.
func (l *lowerer) keep(texts ...string) bool {
	found := l.seesAll(texts...)
	if found {
		for range texts {
			l.write(l.next().text)
		}
	}
	return found
}

func (l *lowerer) keepAny(texts ...string) bool {
	return l.token().isAny(texts...) && l.keep(l.token().text)
}

func (l *lowerer) mustSkip(texts ...string) { l.require(l.skip(texts...)) }

func (l *lowerer) mustKeep(texts ...string) { l.require(l.keep(texts...)) }

func (l *lowerer) require(met bool) {
	if !met {
		l.unexpected()
	}
}

func (l *lowerer) unexpected() {
	t := l.token()
	if t.kind == endToken {
		giveUp(int(t.pos), "the query ends too early")
	}
	giveUp(int(t.pos), "cannot read the SQL at %.40q", l.source(t))
}

func (l *lowerer) unsupported(what string) { giveUp(int(l.token().pos), "%s is not supported", what) }

func (l *lowerer) source(t *token) string { return l.sql[t.pos:t.end] }

// add writes a piece that stands for the token last read.
func (l *lowerer) add(text string, quote byte) {
	l.insert(l.tail, piece{text: text, quote: quote, pos: l.tokens[max(l.at-1, 0)].pos})
}

func (l *lowerer) write(text string) { l.add(text, 0) }

func (l *lowerer) writeString(text string) { l.add(text, '\'') }

func (l *lowerer) writeName(name string) {
	if len(name) >= len(Marker) && name[0] == '_' && strings.EqualFold(name[:len(Marker)], Marker) {
		giveUp(int(l.peek(-1).pos), "names that start with %s are kept for sqlimpact's own use", Marker)
	}
	if len(name) > maxNameBytes {
		l.longNames = append(l.longNames, name)
		name = longName + strconv.Itoa(len(l.longNames)-1)
	}
	l.add(name, '"')
}

// writeWord writes a keyword that PostgreSQL has no place for, as a value that no SQL can spell.
func (l *lowerer) writeWord(text string) {
	l.write(word + "(")
	l.writeString(text)
	l.write(")")
}

// wrap encloses all that was written since a mark. The opening text holds a bracket for wrap to close.
func (l *lowerer) wrap(start mark, opening string) {
	l.prefix(start, opening)
	l.write(")")
}

// aside runs a reader and returns what it wrote, for pasting later.
func (l *lowerer) aside(read func()) stretch {
	start := l.mark()
	read()
	return l.cut(start)
}

// readName consumes a name and returns the tree's form of it.
func (l *lowerer) readName() string {
	l.require(l.token().isName())
	t := l.next()
	if t.kind == quotedToken {
		return l.dialect.Ident(t.text, true)
	}
	if l.syntax.has(keepsCase) {
		return l.source(t)
	}
	return t.text
}

func (l *lowerer) name() { l.writeName(l.readName()) }

// label reads the name after AS, where some dialects take a string.
func (l *lowerer) label() {
	if t := l.token(); t.kind == stringToken && t.text != "" {
		l.writeName(l.dialect.Ident(l.next().text, true))
		return
	}
	l.name()
}

// list reads items separated by commas.
func (l *lowerer) list(item func()) {
	for item(); l.skip(","); item() {
		if l.syntax.has(trailingCommas) && l.atListEnd() {
			return
		}
		l.write(",")
	}
}

// bracketed reads a list in round brackets, and writes it without them.
func (l *lowerer) bracketed(item func()) {
	l.mustSkip("(")
	l.list(item)
	l.mustSkip(")")
}

// oneOrMany reads one item, or a list of them in brackets.
func (l *lowerer) oneOrMany(item func()) {
	if l.sees("(") {
		l.bracketed(item)
	} else {
		item()
	}
}

// enclose reads a list in round brackets, and writes it after an opening text that holds the bracket.
func (l *lowerer) enclose(opening string, item func()) {
	l.write(opening)
	l.bracketed(item)
	l.write(")")
}

// levelHeight is what one level of nesting counts for, since lowering can put that many calls around it.
const levelHeight = 3

// enter starts a construct that can nest. Its result goes to leave.
func (l *lowerer) enter() (outer int) {
	if l.depth += levelHeight; l.depth > MaxDepth {
		l.tooDeep()
	}
	outer, l.height = l.height, 0
	return outer
}

func (l *lowerer) leave(outer int) {
	l.height += levelHeight - 1
	l.grow()
	l.depth, l.height = l.depth-levelHeight, max(outer, l.height)
}

// grow notes a node above all that the current construct has read. A chain such as a + b + c is as tall as it is long.
func (l *lowerer) grow() {
	if l.height++; l.height > MaxDepth {
		l.tooDeep()
	}
}

func (l *lowerer) tooDeep() {
	giveUp(int(l.token().pos), "the SQL is more than %d levels deep, where a bracket counts as %d", MaxDepth, levelHeight)
}
