package jinja

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Python's own compiler gives up before these.
const (
	maxSourceBytes = 64 << 20
	maxNesting     = 100
	maxHeight      = 250
	// maxIntegerDigits is where Python refuses to convert between text and int.
	maxIntegerDigits = 4300
)

type parser struct {
	template *Template
	// offset is where the source resumes after the current tag, whose tokens are read up to next.
	offset int
	tokens []token
	next   int

	nesting int
	// loops counts the for loops around the current tag, within the innermost of functions.
	loops     int
	functions []*function

	// Lists are gathered on stacks, so that each is allocated once.
	exprStack []*expr
	stmtStack []*stmt
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) release() {
	*p = parser{tokens: p.tokens[:0], exprStack: p.exprStack[:0], stmtStack: p.stmtStack[:0]}
	parsers.Put(p)
}

// Parse parses a template. Any error is an *Error.
func Parse(file, source string) (*Template, error) { return ParseAt(file, source, 1) }

// ParseAt parses a template that starts on a given line of its file.
func ParseAt(file, source string, line int) (_ *Template, err error) {
	defer catch(&err)
	t := &Template{origin: origin{file, strings.TrimSuffix(unixLines(source), "\n"), line}}
	p := parsers.Get().(*parser)
	defer p.release()
	p.template = t
	if len(source) > maxSourceBytes {
		p.stop(OverBudget, 0, "the template is too large")
	}
	t.body, _ = p.body(token{})
	return t, nil
}

func unixLines(source string) string {
	if strings.IndexByte(source, '\r') < 0 {
		return source
	}
	return strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
}

// HasTags reports whether text holds anything for Jinja to do.
func HasTags(text string) bool {
	_, kind := nextTag(text, 0)
	return kind != 0
}

func (p *parser) stop(kind ErrorKind, pos int, message string) {
	line := p.template.line(int32(pos))
	panic(&Error{Kind: kind, Message: message, File: p.template.file, Line: line, TopLine: line})
}

func (p *parser) failAt(pos int, format string, args ...any) {
	p.stop(Syntax, pos, fmt.Sprintf(format, args...))
}

func (p *parser) expected(what string) {
	t := p.peek()
	if t.kind == tokenEnd {
		p.failAt(int(t.pos), "expected %s, got the end of the tag", what)
	}
	p.failAt(int(t.pos), "expected %s, got '%.40s'", what, t.text)
}

func (p *parser) tooDeep() { p.stop(OverBudget, int(p.peek().pos), "the template nests too deeply") }

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		p.tooDeep()
	}
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) at(text string) bool { return p.tokens[p.next].text == text }

// followedBy must not be called at the end of the tag.
func (p *parser) followedBy(text string) bool { return p.tokens[p.next+1].text == text }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != tokenEnd {
		p.next++
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next++
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected("'" + text + "'")
	}
}

func (p *parser) name() token {
	if p.peek().kind != tokenName {
		p.expected("a name")
	}
	return p.take()
}

func (p *parser) endTag() {
	if p.peek().kind != tokenEnd {
		p.expected("the end of the tag")
	}
}

// pop takes what lies above a height off a stack.
func pop[T any](stack *[]T, height int) []T {
	top := slices.Clone((*stack)[height:])
	*stack = (*stack)[:height]
	return top
}

func (p *parser) add(s stmt) { p.stmtStack = append(p.stmtStack, &s) }

// addText adds the source from p.offset up to the tag at end.
func (p *parser) addText(end int) {
	text := p.template.source[p.offset:end]
	if _, trims := skipSign(p.template.source, end); trims {
		text = strings.TrimRightFunc(text, isSpace)
	}
	if text != "" {
		p.add(stmt{kind: stmtText, pos: int32(p.offset), text: text})
	}
}

// body parses up to one of the closing words of the block that opener began, and returns that word.
func (p *parser) body(opener token, closers ...string) ([]*stmt, string) {
	if len(closers) > 0 {
		p.accept(":")
		p.endTag()
	}
	p.descend()
	source, height := p.template.source, len(p.stmtStack)
	for {
		start, kind := nextTag(source, p.offset)
		p.addText(start)
		switch {
		case kind == 0 && len(closers) > 0:
			p.failAt(int(opener.pos), "this '%s' has no '%s'", opener.text, closers[len(closers)-1])
		case kind == 0:
			return pop(&p.stmtStack, height), ""
		case kind == commentTag:
			if p.offset = commentEnd(source, start); p.offset < 0 {
				p.failAt(start, "missing end of comment tag")
			}
		case kind == printTag:
			p.readTag(start, kind)
			p.add(stmt{kind: stmtPrint, pos: int32(start), value: p.tuple(p.expression)})
			p.endTag()
		case !p.raw(start):
			p.readTag(start, kind)
			word := p.name()
			if slices.Contains(closers, word.text) {
				p.nesting--
				return pop(&p.stmtStack, height), word.text
			}
			s := p.statement(word, opener)
			s.pos = int32(start)
			p.add(s)
			p.endTag()
		}
	}
}

// raw adds the raw block at start, if it is one.
func (p *parser) raw(start int) bool {
	inside := bareTagEnd(p.template.source, start, "raw")
	if inside < 0 {
		return false
	}
	closer, end := findEndRaw(p.template.source, inside)
	if end < 0 {
		p.failAt(start, "missing end of raw directive")
	}
	p.offset = inside
	p.addText(closer)
	p.offset = end
	return true
}

// block parses a body that only one word closes.
func (p *parser) block(opener token) []*stmt {
	body, _ := p.body(opener, "end"+opener.text)
	return body
}
