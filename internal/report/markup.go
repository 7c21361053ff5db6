package report

import (
	"strings"
	"unicode"
)

// maxInline keeps one long name or message from costing the comment a whole section.
const maxInline = 600

// markup is Markdown that is safe to write. The user's text becomes markup only through prose, code and fence.
type markup string

// prose keeps text plain. Backslashes would not do: GitHub and GitLab look for @mentions, #references, :emoji: and
// links after parsing, everywhere but in code. So each run of words that could mean anything becomes a code span.
func prose(text string) markup {
	var out, run []string
	flush := func() {
		if len(run) > 0 {
			words := strings.Join(run, " ")
			inner := strings.TrimRight(words, ",;:")
			if !strings.Contains(inner, "(") {
				inner = strings.TrimRight(inner, ")")
			}
			out = append(out, string(code(inner))+words[len(inner):])
			run = nil
		}
	}
	for _, word := range strings.Fields(clip(printable(text), maxInline)) {
		if isPlainWord(word) {
			flush()
			out = append(out, word)
		} else {
			run = append(run, word)
		}
	}
	flush()
	return markup(strings.Join(out, " "))
}

// isPlainWord reports whether a word means nothing in Markdown, wherever in a line it stands.
func isPlainWord(word string) bool {
	// GitHub links both www.example.com and GH-12.
	lower := strings.ToLower(word)
	if strings.Contains(lower, "www.") || strings.Contains(lower, "gh-") && strings.ContainsAny(word, "0123456789") {
		return false
	}
	word = strings.TrimRight(strings.TrimLeft(word, `("'`), `,.;:?!)"'%…`)
	if word == "→" || word == "=" {
		return true
	}
	previous := ' '
	for i, c := range word {
		switch {
		case unicode.IsLetter(c) || unicode.IsDigit(c):
		case c == '_' && isWordRune(previous):
			// Within a word, an underscore cannot open emphasis.
		case (c == '+' || c == '-') && len(word) > 1 && unicode.IsDigit(rune(word[1])):
		case i > 0 && strings.ContainsRune(".,-'/()", c):
		default:
			return false
		}
		previous = c
	}
	return true
}

// code makes a code span.
func code(text string) markup {
	text = clip(printable(text), maxInline)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	ticks := longerTicks(text, 1)
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return markup(ticks + text + ticks)
}

// fence makes a code block, each line of which starts with prefix.
func fence(prefix, language, text string) markup {
	ticks := longerTicks(text, 3)
	var b strings.Builder
	for line := range strings.Lines(ticks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks) {
		b.WriteString(prefix + printable(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return markup(b.String())
}

// longerTicks gives a run of backticks that text does not hold.
func longerTicks(text string, least int) string {
	run := 0
	for _, c := range text {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func joinMarkup(separator string, parts []markup) markup {
	return markup(joinSet(separator, each(parts, func(part markup) string { return string(part) })...))
}

// codeList lists names, and counts those past the first few.
func codeList(names []string, shown int) markup {
	return markup(strings.Join(firstLines(each(names, func(name string) string { return string(code(name)) }), shown, " more"), ", "))
}

// small sets lines in small print.
func small(texts []string) markup {
	if len(texts) == 0 {
		return ""
	}
	return "<sub>" + lines(texts) + "</sub>"
}

// lines stacks plain lines in one cell.
func lines(texts []string) markup { return joinMarkup("<br>", each(texts, prose)) }

// tableRow escapes pipes, which end a cell even inside a code span.
func tableRow(cells ...markup) markup {
	return markup("| " + joinEach(cells, " | ", func(cell markup) string { return strings.ReplaceAll(string(cell), "|", `\|`) }) + " |\n")
}

func tableHeader(titles ...string) markup {
	return tableRow(each(titles, prose)...) + markup(strings.Repeat("|---", len(titles))+"|\n")
}

// fold hides a body behind a title of our own words.
func fold(title string, body markup) markup {
	return "<details><summary>" + markup(title) + "</summary>\n\n" + markup(strings.TrimRight(string(body), "\n")) + "\n\n</details>\n"
}
