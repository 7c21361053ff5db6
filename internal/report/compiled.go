package report

import (
	"io"
	"strings"

	"github.com/sqlimpact/sqlimpact/lineage"
)

// Compiled is what `sqlimpact compile` reports.
type Compiled struct {
	Models   []CompiledModel   `json:"models"`
	Unknowns []lineage.Problem `json:"unknowns"`
}

// CompiledModel is the rendered SQL of one node.
type CompiledModel struct {
	Name    string   `json:"name"`
	SQL     string   `json:"sql"`
	Parents []string `json:"parents"`
}

// Write writes the SQL in one of CompiledFormats.
func (c Compiled) Write(w io.Writer, format Format, style Style) error {
	switch format {
	case Text:
		return c.writeText(w, style)
	case JSON:
		return writeJSON(w, c)
	default:
		return unknownFormat(format)
	}
}

// writeText writes SQL that a database client can read: all that we add to it is comments.
func (c Compiled) writeText(w io.Writer, style Style) error {
	t := newTerminal(w, style)
	for _, problem := range c.Unknowns {
		t.line(span{"-- not exact: " + joinSet(": ", place(problem.File, problem.Line), problem.Name, problem.Message), yellow})
	}
	for i, model := range c.Models {
		if i > 0 {
			t.line()
		}
		if len(c.Models) > 1 {
			t.line(span{"-- " + model.Name, bold})
		}
		sql := strings.TrimSpace(model.SQL) + "\n"
		if style.Width > 0 {
			// A pipe gets the exact text, but a terminal must not obey it.
			sql = printableLines(sql)
		}
		_, _ = t.WriteString(sql)
	}
	return t.Flush()
}

// printableLines is printable for text whose lines and tabs matter.
func printableLines(text string) string {
	if !strings.ContainsFunc(text, isUnprintable) {
		return text
	}
	return joinEach(strings.Split(text, "\n"), "\n", func(line string) string {
		return joinEach(strings.Split(line, "\t"), "\t", printable)
	})
}
