package parser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	wordToken               // a keyword or unquoted name; its text is lower-case
	quotedToken             // a quoted name; its text is the name
	stringToken             // its text is the value
	numberToken             // a decimal number
	verbatimToken           // a literal or parameter that is compared as written: 0xFF, 1L, b'..', @x
	positionToken           // a column picked by its place: $1, #1
	operatorToken
	punctuationToken
)

type token struct {
	text     string
	pos, end int32
	// match is the index of the bracket that closes this one.
	match int32
	kind  tokenKind
}

// is reports whether the token is the given keyword, operator or punctuation.
func (t *token) is(text string) bool {
	return t.text == text && (t.kind == wordToken || t.kind >= operatorToken)
}

func (t *token) isAny(texts ...string) bool {
	return (t.kind == wordToken || t.kind >= operatorToken) && slices.Contains(texts, t.text)
}

func (t *token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

func (t *token) opens() bool { return t.match > 0 }

type lexer struct {
	syntax syntax
	sql    string
	// folded is sql with ASCII letters in lower case, so that a word's text costs no allocation.
	folded string
	at     int
	tokens []token
}

// lex appends the tokens of sql to buffer, and an end token after them.
func (d *Dialect) lex(sql string, buffer []token) []token {
	if len(sql) > MaxBytes {
		giveUp(0, "the SQL is longer than %d MB", MaxBytes>>20)
	}
	if i := strings.IndexByte(sql, 0); i >= 0 {
		giveUp(i, "the SQL holds a NUL byte; is the file saved as UTF-16?")
	}
	x := lexer{syntax: d.syntax, sql: sql, folded: lowerASCII(sql), tokens: buffer}
	for x.skipBlanks(); x.at < len(sql); x.skipBlanks() {
		start := x.at
		kind, text := x.next()
		x.tokens = append(x.tokens, token{kind: kind, text: text, pos: int32(start), end: int32(x.at)})
	}
	end := int32(len(strings.TrimRight(sql, " \t\r\n")))
	return append(x.tokens, token{pos: end, end: end})
}

func (x *lexer) peek(ahead int) byte {
	if x.at+ahead < len(x.sql) {
		return x.sql[x.at+ahead]
	}
	return 0
}

func (x *lexer) skipBlanks() {
	for x.at < len(x.sql) {
		switch c := x.sql[x.at]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			x.at++
		case c == '-' && x.peek(1) == '-',
			c == '/' && x.peek(1) == '/' && x.syntax.has(slashComments),
			c == '#' && x.syntax.has(hashComments):
			x.skipLine()
		case c == '/' && x.peek(1) == '*':
			x.skipComment()
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(x.sql[x.at:])
			if !isWideSpace(r) {
				return
			}
			if r != byteOrderMark && !x.syntax.has(wideSpaces) {
				giveUp(x.at, "the character %U looks like a space, but the warehouse may not read it as one", r)
			}
			x.at += size
		default:
			return
		}
	}
}

func (x *lexer) skipLine() {
	for ; x.at < len(x.sql) && x.sql[x.at] != '\n' && x.sql[x.at] != '\r'; x.at++ {
		if x.sql[x.at] == '\\' && x.peek(1) == '\n' && x.syntax.has(continuedComments) {
			x.at++
		}
	}
}

func (x *lexer) skipComment() {
	start, depth := x.at, 1
	for x.at += 2; depth > 0; x.at++ {
		switch c := x.peek(0); {
		case c == 0 && depth == 1 && !strings.Contains(x.sql[start+2:], "*/"):
			refuse(start, "this comment is never closed")
		case c == 0:
			giveUp(start, "this comment holds another /* and is never closed")
		case c == '*' && x.peek(1) == '/':
			depth--
			x.at++
		case c == '/' && x.peek(1) == '*' && x.syntax.has(nestedComments):
			depth++
			x.at++
		}
	}
}

func (x *lexer) next() (tokenKind, string) {
	switch c := x.sql[x.at]; {
	case isLetter(c):
		return x.word()
	case isDigit(c), c == '.' && isDigit(x.peek(1)) && !x.dotsAName():
		return x.number()
	case c == '\'', c == '"' && x.syntax.has(backticks):
		return x.text(x.at, x.syntax.has(backslashes))
	case c == '"', c == '`' && x.syntax.has(backticks):
		return quotedToken, x.quotedName()
	case c == '$':
		return x.dollar()
	case c == '#' && isDigit(x.peek(1)) && x.syntax.has(hashPositions):
		x.at++
		return positionToken, x.take(x.span(isDigit))
	case c == '@' && !x.syntax.has(freeOperators):
		return verbatimToken, x.take(x.span(func(c byte) bool { return c == '@' || isLetter(c) || isDigit(c) }))
	case c == ':' && (x.peek(1) == ':' || x.peek(1) == '='):
		return punctuationToken, x.take(2)
	case strings.IndexByte(operatorBytes, c) >= 0:
		return operatorToken, x.take(x.operatorLength())
	}
	return punctuationToken, x.take(1)
}

// take consumes n bytes and returns them in lower case.
func (x *lexer) take(n int) string {
	x.at += n
	return x.folded[x.at-n : x.at]
}

// span counts the bytes ahead that pass a test.
func (x *lexer) span(test func(byte) bool) int {
	n := 0
	for test(x.peek(n)) {
		n++
	}
	return n
}

func (x *lexer) wordLength() int {
	rest := x.sql[x.at:]
	for i, r := range rest {
		if r < utf8.RuneSelf && !isLetter(byte(r)) && !isDigit(byte(r)) && r != '$' || r >= utf8.RuneSelf && isWideSpace(r) {
			return i
		}
	}
	return len(rest)
}

func (x *lexer) word() (tokenKind, string) {
	start := x.at
	word := x.take(x.wordLength())
	if word == "u" && x.peek(0) == '&' && (x.peek(1) == '\'' || x.peek(1) == '"') && !x.syntax.has(backticks) {
		if x.at++; x.peek(0) == '"' {
			giveUp(start, "names with Unicode escapes are not supported")
		}
		x.text(start, false)
		return verbatimToken, x.sql[start:x.at]
	}
	if c := x.peek(0); len(word) <= 2 && (c == '\'' || c == '"' && x.syntax.has(backticks)) {
		return x.prefixedText(start, word)
	}
	return wordToken, word
}

// dotsAName reports whether the dot ahead joins two parts of a name, as in t.1st, rather than starting a number.
func (x *lexer) dotsAName() bool {
	if len(x.tokens) == 0 || !x.syntax.has(digitNames) {
		return false
	}
	last := &x.tokens[len(x.tokens)-1]
	return int(last.end) == x.at && last.isName()
}

func (x *lexer) number() (tokenKind, string) {
	start := x.at
	if x.peek(0) == '0' && strings.IndexByte("xXbBoO", x.peek(1)) >= 0 && !x.syntax.has(digitNames) {
		return verbatimToken, x.take(x.wordLength())
	}
	x.skipDigits()
	whole := x.peek(0) != '.'
	if !whole {
		x.at++
		x.skipDigits()
	}
	if c := x.peek(1); x.peek(0)|0x20 == 'e' && (isDigit(c) || (c == '+' || c == '-') && isDigit(x.peek(2))) {
		x.at += 2
		x.skipDigits()
	}
	if x.syntax.has(digitNames) && isLetter(x.peek(0)) {
		switch suffix := x.take(x.wordLength()); suffix {
		case "l", "s", "y", "d", "f", "bd":
			return verbatimToken, x.folded[start:x.at]
		default:
			if whole {
				return wordToken, x.folded[start:x.at]
			}
			x.at -= len(suffix)
		}
	}
	return numberToken, strings.ReplaceAll(x.folded[start:x.at], "_", "")
}

func (x *lexer) skipDigits() {
	for isDigit(x.peek(0)) ||
		x.peek(0) == '_' && isDigit(x.peek(1)) && isDigit(x.sql[x.at-1]) && x.syntax.has(digitGroups) {
		x.at++
	}
}

const operatorBytes = "+-*/<>=~!@#%^&|?"

func (x *lexer) operatorLength() int {
	rest := x.sql[x.at:]
	if !x.syntax.has(freeOperators) {
		for _, operator := range [...]string{"<=>", "->>", ">>>", "<=", ">=", "<>", "!=", "==", "||", "=>", "->", "<<", ">>", "|>"} {
			if strings.HasPrefix(rest, operator) {
				return len(operator)
			}
		}
		return 1
	}
	// PostgreSQL's rule: the longest run, short of a comment, that ends in a sign only if it holds a rare character.
	n := 1
	for n < min(len(rest), maxNameBytes) && strings.IndexByte(operatorBytes, rest[n]) >= 0 &&
		!strings.HasPrefix(rest[n:], "--") && !strings.HasPrefix(rest[n:], "/*") {
		n++
	}
	if !strings.ContainsAny(rest[:n], "~!@#%^&|?") {
		n = max(1, len(strings.TrimRight(rest[:n], "+-")))
	}
	return n
}

// matchBrackets points each opening bracket at the one that closes it.
func matchBrackets(tokens []token) {
	open := make([]int32, 0, 32)
	for i := range tokens {
		t := &tokens[i]
		if t.kind != punctuationToken {
			continue
		}
		switch t.text {
		case "(", "[", "{":
			open = append(open, int32(i))
		case ")", "]", "}":
			if len(open) == 0 {
				refuse(int(t.pos), "this %q closes nothing", t.text)
			}
			opener := &tokens[open[len(open)-1]]
			if opener.text[0] != "([{"[strings.Index(")]}", t.text)] {
				refuse(int(t.pos), "this %q does not match the %q before it", t.text, opener.text)
			}
			opener.match, open = int32(i), open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		t := &tokens[open[len(open)-1]]
		refuse(int(t.pos), "this %q is never closed", t.text)
	}
}

const byteOrderMark = '\uFEFF'

func isWideSpace(r rune) bool {
	return unicode.IsSpace(r) || r == byteOrderMark || r == '\u200B' || r == '\u2060'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf }

// lowerASCII folds as the warehouses do, and keeps every byte in its place.
func lowerASCII(text string) string { return shiftLetters(text, 'A', 'Z') }

func upperASCII(text string) string { return shiftLetters(text, 'a', 'z') }

func shiftLetters(text string, first, last byte) string {
	for i := range len(text) {
		if first <= text[i] && text[i] <= last {
			shifted := []byte(text)
			for j, c := range shifted {
				if first <= c && c <= last {
					shifted[j] = c ^ 0x20
				}
			}
			return string(shifted)
		}
	}
	return text
}
