package manifest

import "strings"

// pythonCalls turns the dbt.ref, dbt.source and dbt.config calls of a Python model into a template that makes the same
// calls. dbt allows only literals in them, and those read the same in Jinja.
func pythonCalls(source string) string {
	var template strings.Builder
	template.WriteString("{{ config(materialized='table') }}")
	depth := 0
	for rest := source; rest != ""; {
		token := pythonToken(rest)
		rest = rest[len(token):]
		switch {
		case depth == 0:
			called := strings.HasPrefix(strings.TrimLeft(rest, " "), "(")
			if called && (token == "dbt.ref" || token == "dbt.source" || token == "dbt.config") {
				template.WriteString("{{ " + strings.TrimPrefix(token, "dbt.") + "(")
				_, rest, _ = strings.Cut(rest, "(")
				depth = 1
			}
		case token[0] == '#' || token == `\`:
		case token == ")" && depth == 1:
			template.WriteString(") }}")
			depth = 0
		default:
			template.WriteString(token)
			if token == "(" {
				depth++
			} else if token == ")" {
				depth--
			}
		}
	}
	return template.String()
}

// pythonToken gives the comment, string, dotted name or single byte that a text starts with.
func pythonToken(text string) string {
	switch text[0] {
	case '#':
		comment, _, _ := strings.Cut(text, "\n")
		return comment
	case '"', '\'':
		quote := text[:1]
		if strings.HasPrefix(text, strings.Repeat(quote, 3)) {
			quote = text[:3]
		}
		for i := len(quote); i < len(text); i++ {
			if text[i] == '\\' {
				i++
			} else if strings.HasPrefix(text[i:], quote) {
				return text[:i+len(quote)]
			}
		}
		return text
	}
	end := 0
	for end < len(text) && (isWordByte(text[end]) || text[end] == '.') {
		end++
	}
	return text[:max(end, 1)]
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
