package manifest

import (
	"regexp"
	"slices"
	"strings"
)

// pythonCall is what follows the name dbt in a call that dbt's parser reads.
var pythonCall = regexp.MustCompile(`^[\s\\]*\.[\s\\]*(ref|source|config)\s*\(`)

// pythonCalls turns the dbt.ref, dbt.source and dbt.config calls of a Python model into a template that makes the same
// calls. dbt allows only literals in them, and those read the same in Jinja.
func pythonCalls(source string) string {
	var template strings.Builder
	depth := 0
	for rest := source; rest != ""; {
		token := pythonToken(rest)
		rest = rest[len(token):]
		quoted := rest != "" && (rest[0] == '"' || rest[0] == '\'')
		switch {
		case depth == 0 && token == "dbt":
			if call := pythonCall.FindStringSubmatch(rest); call != nil {
				template.WriteString("{{ " + call[1] + "(")
				rest, depth = rest[len(call[0]):], 1
			}
		case depth == 0 && quoted && slices.Contains([]string{"f", "rf", "fr"}, strings.ToLower(token)):
			formatted := pythonToken(rest)
			rest = rest[len(formatted):]
			for _, field := range strings.Split(formatted, "{")[1:] {
				if code, _, closed := strings.Cut(field, "}"); closed {
					template.WriteString(pythonCalls(code))
				}
			}
		case depth == 0:
		case quoted && (token == "r" || token == "u"):
		case token[0] == '#' || token == `\`:
		case token == ")" && depth == 1:
			template.WriteString(") }}")
			depth = 0
		default:
			template.WriteString(token)
			switch token {
			case "(":
				depth++
			case ")":
				depth--
			}
		}
	}
	return template.String()
}

// pythonToken gives the comment, string, word or single byte that a text starts with.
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
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:max(end, 1)]
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
