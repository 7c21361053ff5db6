package jinja

import (
	"fmt"
	"strings"
)

// Block is a top-level macro, test, data_test, materialization, snapshot or docs block.
type Block struct {
	Kind, Name string
	// Adapter is a materialization's.
	Adapter string
	// Text includes the tags, and starts on Line. Body lies between them, and starts on BodyLine.
	Text, Body     string
	Line, BodyLine int
}

// tag is a tag found without parsing it. A raw block counts as one, with no word.
type tag struct {
	kind byte
	// end is past any whitespace that the tag trims, and -1 if the tag never closes.
	start, end int
	// word is a statement's first, and rest is where what follows it starts.
	word string
	rest int
}

// scanTag finds the first tag at or after from. Its kind is 0 if there is none.
func scanTag(source string, from int) tag {
	var t tag
	switch t.start, t.kind = nextTag(source, from); t.kind {
	case 0:
		return t
	case commentTag:
		t.end = commentEnd(source, t.start)
		return t
	}
	t.rest, _ = skipSign(source, t.start)
	if t.kind == statementTag {
		wordStart := skipSpace(source, t.rest)
		t.rest = nameEnd(source, wordStart)
		t.word = source[wordStart:t.rest]
	}
	if t.end = skipToTagEnd(source, t.rest, t.kind); t.word == "raw" && t.end >= 0 {
		_, t.end = findEndRaw(source, t.end)
	}
	return t
}

func skipToTagEnd(source string, i int, kind byte) int {
	for braces := 0; i < len(source); i++ {
		switch c := source[i]; c {
		case '"', '\'':
			i = max(i, stringEnd(source, i)-1)
		case '{':
			braces++
		case '}', '%', '-', '+':
			if c == '}' && braces > 0 {
				braces--
			} else if end := tagEnd(source, i, kind); end >= 0 {
				return end
			}
		}
	}
	return -1
}

// StripComments returns a template without its comments, and without the whitespace that they trim.
func StripComments(source string) string {
	if !strings.Contains(source, "{#") {
		return source
	}
	var kept strings.Builder
	for done := 0; ; {
		t := scanTag(source, done)
		if t.kind == 0 || t.end < 0 {
			return kept.String() + source[done:]
		}
		switch _, trims := skipSign(source, t.start); {
		case t.kind != commentTag:
			kept.WriteString(source[done:t.end])
		case trims:
			kept.WriteString(strings.TrimRightFunc(source[done:t.start], isSpace))
		default:
			kept.WriteString(source[done:t.start])
		}
		done = t.end
	}
}

func opensBlock(word string) bool {
	switch word {
	case "macro", "test", "data_test", "materialization", "snapshot", "docs":
		return true
	}
	return false
}

// Blocks splits a file into its top-level blocks without parsing them. Any error is an *Error, and comes with the
// blocks before it.
func Blocks(file, source string) ([]Block, error) {
	source = unixLines(source)
	var blocks []Block
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+strings.Count(source[counted:offset], "\n"), offset
		return line
	}
	failure := func(t tag, format string, args ...any) error {
		return &Error{Kind: Syntax, Message: fmt.Sprintf(format, args...), File: file, Line: lineAt(t.start), TopLine: line}
	}
	var opener tag
	for t := scanTag(source, 0); t.kind != 0; t = scanTag(source, t.end) {
		switch {
		case t.end < 0:
			return blocks, failure(t, "this tag is never closed")
		case opener.word == "" && opensBlock(t.word):
			opener = t
		case opener.word == "":
		case t.word == opener.word:
			return blocks, failure(opener, "this '%s' has no 'end%[1]s' before the next one", opener.word)
		case strings.HasPrefix(t.word, "end") && t.word[len("end"):] == opener.word:
			block := cutBlock(source, opener, t)
			if block.Name == "" {
				return blocks, failure(opener, "this '%s' has no name", opener.word)
			}
			block.Line, block.BodyLine = lineAt(opener.start), lineAt(opener.end)
			blocks, opener = append(blocks, block), tag{}
		}
	}
	if opener.word != "" {
		return blocks, failure(opener, "this '%s' has no 'end%[1]s'", opener.word)
	}
	return blocks, nil
}

func cutBlock(source string, opener, closer tag) Block {
	nameStart := skipSpace(source, opener.rest)
	block := Block{
		Kind: opener.word,
		Name: source[nameStart:nameEnd(source, nameStart)],
		Text: strings.TrimRightFunc(source[opener.start:closer.end], isSpace),
		Body: source[opener.end:closer.start],
	}
	if _, trims := skipSign(source, closer.start); trims {
		block.Body = strings.TrimRightFunc(block.Body, isSpace)
	}
	if block.Kind == "materialization" {
		block.Adapter = "default"
		for argument := range strings.SplitSeq(source[nameStart:opener.end], ",") {
			if name, value, _ := strings.Cut(argument, "="); strings.TrimSpace(name) == "adapter" {
				block.Adapter = strings.Trim(value, " \t\n'\"-%}")
			}
		}
	}
	return block
}
