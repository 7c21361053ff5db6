package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/sqlimpact/sqlimpact/lineage"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text        Format = "text"
	JSON        Format = "json"
	Markdown    Format = "markdown"
	Selector    Format = "selector"
	HTML        Format = "html"
	JUnit       Format = "junit"
	CSV         Format = "csv"
	CodeQuality Format = "codequality"
	Mermaid     Format = "mermaid"
	DOT         Format = "dot"
)

// Formats lists what Report.Write accepts.
func Formats() []Format {
	return []Format{Text, JSON, Markdown, Selector, HTML, JUnit, CSV, CodeQuality, Mermaid}
}

// LineageFormats lists what Lineage.Write accepts.
func LineageFormats() []Format { return []Format{Text, JSON, Mermaid, DOT, HTML} }

// CompiledFormats lists what Compiled.Write accepts.
func CompiledFormats() []Format { return []Format{Text, JSON} }

// Style says how the text format looks. The zero value suits a pipe.
type Style struct {
	Color bool
}

// Write writes the report in one of Formats.
func (r *Report) Write(w io.Writer, format Format, _ Style) error {
	if format == Selector {
		_, err := fmt.Fprintln(w, r.Selector)
		return err
	}
	return writeJSON(w, r)
}

// Lineage is what `sqlimpact lineage` reports.
type Lineage struct {
	*lineage.Trace
	// Node, Column and Direction are what the trace was asked for. Node is a name, or empty for the whole project.
	Node, Column string            `json:"-"`
	Direction    lineage.Direction `json:"-"`
}

// Write writes the lineage in one of LineageFormats.
func (l Lineage) Write(w io.Writer, _ Format, _ Style) error { return writeJSON(w, l) }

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
func (c Compiled) Write(w io.Writer, _ Format, _ Style) error { return writeJSON(w, c) }

func writeJSON[T *Report | Lineage | Compiled](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
