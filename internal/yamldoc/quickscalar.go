package yamldoc

import "strings"

func (q *quick) startsPlain() bool {
	b := q.peek()
	return !isBlank(b) && (strings.IndexByte("-?:,[]{}#&*!|>'\"%@`", b) < 0 || b == '-' && !isBlank(q.at(q.pos+1)))
}

// plainLine reads a scalar without quotes, as far as it goes on its line.
func (q *quick) plainLine(inFlow bool) string {
	start, end := q.pos, q.pos
	for i := start; i < len(q.text); i++ {
		b := q.text[i]
		if b == ' ' {
			continue
		}
		if b <= '?' || inFlow {
			q.require(b != '\t' && (!inFlow || b != '?' && (b != ':' || isBlank(q.at(i+1)))))
			if b == '\n' || b == ':' && isBlank(q.at(i+1)) || b == '#' && q.text[i-1] == ' ' || inFlow && strings.IndexByte(",[]{}", b) >= 0 {
				break
			}
		}
		end = i + 1
	}
	q.pos = end
	return q.text[start:end]
}

// plain reads a scalar without quotes, with the lines after it that lie deeper than indent.
func (q *quick) plain(indent int) string {
	q.require(q.startsPlain())
	parts := []string{q.plainLine(false)}
	for {
		before := q.mark()
		breaks := q.breaks()
		if breaks == 0 || q.peek() == 0 || q.peek() == '#' || q.column() <= indent {
			q.reset(before)
			return strings.Join(parts, "")
		}
		more := q.plainLine(false)
		q.require(more != "")
		parts = append(parts, fold(breaks), more)
	}
}

// breaks passes spaces and line breaks, and counts the latter.
func (q *quick) breaks() (count int) {
	for q.skipSpaces(); q.peek() == '\n'; q.skipSpaces() {
		q.newline()
		count++
	}
	q.require(q.peek() != '\t')
	return count
}

// fold gives what some line breaks inside a scalar stand for.
func fold(breaks int) string {
	if breaks == 1 {
		return " "
	}
	return strings.Repeat("\n", breaks-1)
}

func (q *quick) quoted() string {
	quote := q.peek()
	q.pos++
	var text []byte
	for start := q.pos; ; {
		switch b := q.peek(); {
		case b == quote && (quote == '"' || q.at(q.pos+1) != quote):
			q.pos++
			if text == nil {
				return q.text[start : q.pos-1]
			}
			return string(text) + q.text[start:q.pos-1]
		case b == quote, b == '\\' && quote == '"':
			escape := strings.IndexByte(`'"\nt`, q.at(q.pos+1))
			q.require(escape > 0 || b == quote)
			text = append(append(text, q.text[start:q.pos]...), "'\"\\\n\t"[escape])
			q.pos += 2
			start = q.pos
		case b == '\n':
			text = append(text, strings.TrimRight(q.text[start:q.pos], " \t")...)
			text = append(text, fold(q.breaks())...)
			start = q.pos
		default:
			q.require(b != 0)
			q.pos++
		}
	}
}

// blockScalar reads the lines after | or >, and stops at the start of the next.
func (q *quick) blockScalar(outer int) string {
	folded := q.peek() == '>'
	q.pos++
	strip := q.peek() == '-'
	if strip {
		q.pos++
	}
	q.skipSpaces()
	q.require(q.peek() == '\n' && outer >= 0)

	var text strings.Builder
	indent, widest, breaks, wasDeeper := 0, 0, -1, false
	for q.peek() == '\n' {
		q.newline()
		breaks++
		for q.peek() == ' ' && (indent == 0 || q.column() < indent) {
			q.pos++
		}
		widest = max(widest, q.column())
		if q.peek() == '\n' {
			continue
		}
		q.require(q.peek() != '\t' || indent > 0 && q.column() == indent)
		if indent == 0 {
			indent = max(widest, outer+1)
		}
		if q.column() < indent || q.peek() == 0 {
			break
		}
		deeper := isBlank(q.peek())
		if folded && text.Len() > 0 && !deeper && !wasDeeper {
			text.WriteString(fold(breaks))
		} else {
			text.WriteString(strings.Repeat("\n", breaks))
		}
		end := q.lineEnd()
		text.WriteString(q.text[q.pos:end])
		q.pos, breaks, wasDeeper = end, 0, deeper
	}
	if !strip && breaks > 0 && text.Len() > 0 {
		text.WriteByte('\n')
	}
	return text.String()
}
