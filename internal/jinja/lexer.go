package jinja

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota // the end of the tag
	tokenName
	tokenOperator
	tokenString
	tokenInteger
	tokenFloat
)

type token struct {
	kind tokenKind
	pos  int32
	// text is as written, so a string keeps its quotes and never equals a keyword.
	text string
}

// A tag's kind is the character after its opening brace.
const (
	printTag     = '{'
	statementTag = '%'
	commentTag   = '#'
)

// nextTag finds the first tag at or after from. Where there is none, it returns the end of source and 0.
func nextTag(source string, from int) (start int, kind byte) {
	for {
		i := strings.IndexByte(source[from:], '{')
		if i < 0 || from+i+1 == len(source) {
			return len(source), 0
		}
		from += i + 1
		if c := source[from]; c == printTag || c == statementTag || c == commentTag {
			return from - 1, c
		}
	}
}

// isSpace is Python's, which also counts the four ASCII separators.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func skipSpace(source string, i int) int {
	for i < len(source) && (source[i] == ' ' || source[i] == '\n') {
		i++
	}
	return len(source) - len(strings.TrimLeftFunc(source[i:], isSpace))
}

// skipSign steps over the opening of the tag at start, with its whitespace control.
func skipSign(source string, start int) (inside int, trimsBefore bool) {
	inside = start + 2
	if inside < len(source) && (source[inside] == '-' || source[inside] == '+') {
		return inside + 1, source[inside] == '-'
	}
	return inside, false
}

// tagEnd returns where the text resumes, if a tag of the given kind closes at i, and -1 otherwise.
func tagEnd(source string, i int, kind byte) int {
	closer := "%}"
	if kind == printTag {
		closer = "}}"
	}
	switch rest := source[i:]; {
	case strings.HasPrefix(rest, closer):
		return i + 2
	case len(rest) < 3 || rest[1:3] != closer:
		return -1
	case rest[0] == '-':
		return skipSpace(source, i+3)
	case rest[0] == '+' && kind == statementTag:
		return i + 3
	}
	return -1
}

// bareTagEnd is tagEnd for a statement tag at start that holds just one word.
func bareTagEnd(source string, start int, word string) int {
	i, _ := skipSign(source, start)
	i = skipSpace(source, i)
	if !strings.HasPrefix(source[i:], word) {
		return -1
	}
	return tagEnd(source, skipSpace(source, i+len(word)), statementTag)
}

// findEndRaw returns the bounds of the first endraw tag at or after from, or -1 twice.
func findEndRaw(source string, from int) (start, end int) {
	for {
		i := strings.Index(source[from:], "{%")
		if i < 0 {
			return -1, -1
		}
		if end := bareTagEnd(source, from+i, "endraw"); end >= 0 {
			return from + i, end
		}
		from += i + 2
	}
}

// commentEnd returns where the text resumes after the comment at start, or -1 if it never closes.
func commentEnd(source string, start int) int {
	inside, _ := skipSign(source, start)
	i := strings.Index(source[inside:], "#}")
	switch {
	case i < 0:
		return -1
	case i > 0 && source[inside+i-1] == '-':
		return skipSpace(source, inside+i+2)
	}
	return inside + i + 2
}

// stringEnd returns the end of the string literal at start, or -1 if it never closes.
func stringEnd(source string, start int) int {
	for i := start + 1; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[start]:
			return i + 1
		}
	}
	return -1
}

func nameEnd(source string, i int) int {
	for i < len(source) {
		if c := source[i]; c == '_' || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' {
			i++
			continue
		} else if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(source[i:])
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			break
		}
		i += size
	}
	return i
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func digitsEnd(source string, i int) int {
	for start := i; i < len(source); i++ {
		separator := source[i] == '_' && i > start && i+1 < len(source) && isDigit(source[i+1])
		if !isDigit(source[i]) && !separator {
			break
		}
	}
	return i
}

func numberEnd(source string, start int) (end int, kind tokenKind) {
	if source[start] == '0' && start+1 < len(source) && strings.IndexByte("xXoObB", source[start+1]) >= 0 {
		return nameEnd(source, start), tokenInteger
	}
	end, kind = digitsEnd(source, start), tokenInteger
	if start > 0 && source[start-1] == '.' { // rows.0.1 is two subscripts
		return end, kind
	}
	if end+1 < len(source) && source[end] == '.' && isDigit(source[end+1]) {
		end, kind = digitsEnd(source, end+1), tokenFloat
	}
	if end+1 < len(source) && source[end]|0x20 == 'e' {
		digits := end + 1
		if source[digits] == '+' || source[digits] == '-' {
			digits++
		}
		if last := digitsEnd(source, digits); last > digits {
			return last, tokenFloat
		}
	}
	return end, kind
}

func operatorEnd(source string, i int) int {
	if i+1 < len(source) {
		switch source[i : i+2] {
		case "//", "**", "==", "!=", ">=", "<=":
			return i + 2
		}
	}
	if strings.IndexByte("+-/*%~[](){}><=.:|,;", source[i]) >= 0 {
		return i + 1
	}
	return i
}

// readTag splits the tag at start into p.tokens, and moves p.offset past it.
func (p *parser) readTag(start int, kind byte) {
	source := p.template.source
	p.tokens, p.next = p.tokens[:0], 0
	i, _ := skipSign(source, start)
	closers := make([]byte, 0, 16)
	for {
		if i = skipSpace(source, i); i == len(source) {
			p.failAt(start, "unexpected end of template: this tag is never closed")
		}
		if end := tagEnd(source, i, kind); end >= 0 && len(closers) == 0 {
			p.tokens, p.offset = append(p.tokens, token{pos: int32(i)}), end
			return
		}
		t := p.readToken(i)
		switch t.text {
		case "(", "[", "{":
			closers = append(closers, ")]}"[strings.Index("([{", t.text)])
		case ")", "]", "}":
			if len(closers) == 0 || closers[len(closers)-1] != t.text[0] {
				p.failAt(i, "unexpected '%s'", t.text)
			}
			closers = closers[:len(closers)-1]
		}
		p.tokens = append(p.tokens, t)
		i += len(t.text)
	}
}

func (p *parser) readToken(start int) token {
	source := p.template.source
	end, kind := start, tokenName
	switch c := source[start]; {
	case c == '"' || c == '\'':
		end, kind = stringEnd(source, start), tokenString
	case isDigit(c):
		end, kind = numberEnd(source, start)
	default:
		if end = nameEnd(source, end); end == start {
			end, kind = operatorEnd(source, start), tokenOperator
		}
	}
	if end <= start {
		r, _ := utf8.DecodeRuneInString(source[start:])
		p.failAt(start, "unexpected character %q", r)
	}
	return token{kind, int32(start), source[start:end]}
}

func (p *parser) number(t token) Value {
	if t.kind == tokenFloat {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64) // out of range is infinite, as in Python
		return Float(f)
	}
	if len(t.text) > 1 && t.text[0] == '0' && t.text[1] <= '9' && strings.Trim(t.text, "0_") != "" {
		p.failAt(int(t.pos), "an integer cannot start with 0")
	}
	if n, err := strconv.ParseInt(t.text, 0, 64); err == nil {
		return Int(n)
	}
	if len(t.text) <= maxIntegerDigits {
		if n, ok := new(big.Int).SetString(t.text, 0); ok {
			return bigInt{n}
		}
	}
	p.failAt(int(t.pos), "invalid integer")
	return nil
}

// unquote reads a string literal. An escape that Python does not know stays as written.
func (p *parser) unquote(t token) string {
	rest := t.text[1 : len(t.text)-1]
	if !strings.Contains(rest, `\`) {
		return rest
	}
	var text strings.Builder
	for {
		before, after, found := strings.Cut(rest, `\`)
		if text.WriteString(before); !found {
			return text.String()
		}
		rest = after[1:]
		switch c := after[0]; {
		case c == '\n':
		case strings.IndexByte(`\'"abfnrtv`, c) >= 0:
			text.WriteByte("\\'\"\a\b\f\n\r\t\v"[strings.IndexByte(`\'"abfnrtv`, c)])
		case c >= '0' && c <= '7':
			digits := min(3, len(after)-len(strings.TrimLeft(after, "01234567")))
			text.WriteRune(p.codePoint(t, after, digits, 8))
			rest = after[digits:]
		case c == 'x' || c == 'u' || c == 'U':
			digits := 2 << strings.IndexByte("xuU", c)
			text.WriteRune(p.codePoint(t, rest, digits, 16))
			rest = rest[digits:]
		case c == 'N':
			p.stop(Unsupported, int(t.pos), `\N{...} escapes are not supported`)
		default:
			text.WriteByte('\\')
			rest = after
		}
	}
}

func (p *parser) codePoint(t token, text string, digits, base int) rune {
	n, err := strconv.ParseUint(text[:min(digits, len(text))], base, 32)
	if err != nil || len(text) < digits || n > unicode.MaxRune {
		p.failAt(int(t.pos), "invalid escape in a string")
	}
	return rune(n)
}
