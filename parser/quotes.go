package parser

import "strings"

// quoted consumes the quotes at the cursor and returns what stands between them, undecoded.
func (x *lexer) quoted(escapes bool) string {
	start, quote := x.at, x.sql[x.at:x.at+1]
	doubles := !x.syntax.has(tripleQuotes)
	if !doubles && quote != "`" && x.peek(1) == quote[0] && x.peek(2) == quote[0] {
		quote = x.sql[x.at : x.at+3]
	}
	for x.at += len(quote); x.at < len(x.sql); x.at++ {
		switch c := x.sql[x.at]; {
		case c == '\\' && escapes, c == quote[0] && doubles && x.peek(1) == c:
			x.at++
		case c == quote[0] && strings.HasPrefix(x.sql[x.at:], quote):
			x.at += len(quote)
			return x.sql[start+len(quote) : x.at-len(quote)]
		}
	}
	refuse(start, "this %s is never closed", quote)
	return ""
}

func (x *lexer) quotedName() string {
	start, quote := x.at, x.sql[x.at:x.at+1]
	name := x.quoted(x.syntax.has(tripleQuotes))
	if name == "" {
		giveUp(start, "a quoted name is empty")
	}
	return strings.ReplaceAll(name, quote+quote, quote)
}

// text reads a string. One with an escape that warehouses read differently stays as written, so that it equals only
// itself.
func (x *lexer) text(start int, escapes bool) (tokenKind, string) {
	quote := x.sql[x.at]
	body := x.quoted(escapes)
	if strings.IndexByte(body, quote) < 0 && (!escapes || strings.IndexByte(body, '\\') < 0) {
		return stringToken, body
	}
	value := make([]byte, 0, len(body))
	for i := 0; i < len(body); i++ {
		c := body[i]
		switch {
		case c == '\\' && escapes:
			i++
			known := strings.IndexByte(`\'"ntr`, body[i])
			if known < 0 {
				return verbatimToken, x.sql[start:x.at]
			}
			c = "\\'\"\n\t\r"[known]
		case c == quote && !x.syntax.has(backticks):
			i++
		case c == quote && !x.syntax.has(tripleQuotes):
			// Spark reads 'a''b' as ab or as a'b, by its version.
			return verbatimToken, x.sql[start:x.at]
		}
		value = append(value, c)
	}
	return stringToken, string(value)
}

// prefixedText reads a string that follows a short word with no space. If the word is no prefix, it returns the word.
func (x *lexer) prefixedText(start int, prefix string) (tokenKind, string) {
	switch {
	case prefix == "e" && x.syntax.has(escapeStrings):
		return x.text(start, true)
	case prefix == "r" && x.syntax.has(backticks):
		quote := x.sql[x.at]
		// In BigQuery a backslash keeps a quote from closing even a raw string.
		if body := x.quoted(x.syntax.has(tripleQuotes)); strings.IndexByte(body, quote) < 0 {
			return stringToken, body
		}
	case prefix == "x", prefix == "b", prefix == "n", (prefix == "rb" || prefix == "br") && x.syntax.has(tripleQuotes):
		x.quoted(x.syntax.has(backslashes))
	default:
		return wordToken, prefix
	}
	return verbatimToken, prefix + x.sql[start+len(prefix):x.at]
}

// dollar reads a dollar-quoted string, a column's position or a parameter.
func (x *lexer) dollar() (tokenKind, string) {
	start := x.at
	x.at++
	tag := x.take(x.span(func(c byte) bool { return isLetter(c) || isDigit(c) }))
	numbered := tag != "" && isDigit(tag[0])
	switch {
	case x.peek(0) == '$' && !numbered && x.syntax.has(dollarQuotes):
		x.at++
		quote := x.sql[start:x.at]
		body, _, closed := strings.Cut(x.sql[x.at:], quote)
		if !closed {
			refuse(start, "this %s is never closed", quote)
		}
		x.at += len(body) + len(quote)
		return stringToken, body
	case numbered && x.syntax.has(dollarPositions):
		return positionToken, tag
	case tag == "":
		return punctuationToken, "$"
	}
	return verbatimToken, x.sql[start:x.at]
}
