package report

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// maxExcerpt keeps a generated, one-line model from filling the report.
const maxExcerpt = 160

// SourceLine is a line of the user's file.
type SourceLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// excerpts reads lines of the head revision, each file once.
type excerpts struct {
	files fs.FS
	lines map[string][]string
}

// at gives a line and those next to it that are not blank. A file that cannot be read only costs the report its excerpt.
func (e excerpts) at(file string, line int) []SourceLine {
	lines, read := e.lines[file]
	if !read && e.files != nil {
		if content, err := fs.ReadFile(e.files, file); err == nil {
			lines = strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n")
		}
		e.lines[file] = lines
	}
	if line < 1 || line > len(lines) {
		return nil
	}
	var excerpt []SourceLine
	for n := max(line-1, 1); n <= min(line+1, len(lines)); n++ {
		if text := strings.TrimRight(lines[n-1], " \t\r"); text != "" {
			excerpt = append(excerpt, SourceLine{n, clip(text, maxExcerpt)})
		}
	}
	return excerpt
}

// excerptLine numbers a line of the excerpt, and marks it if the finding points at it.
func (f Finding) excerptLine(line SourceLine) string {
	mark := " "
	if line.Line == f.Line {
		mark = ">"
	}
	text := printable(strings.ReplaceAll(line.Text, "\t", "    "))
	return fmt.Sprintf("%s %*d | %s", mark, len(strconv.Itoa(f.Line+1)), line.Line, text)
}

func (f Finding) excerptText() string { return joinEach(f.Excerpt, "\n", f.excerptLine) }
