package report

import (
	"encoding/json"
	"fmt"
	"io"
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
	// Width is a terminal's, in characters. There, long cells are wrapped and long lists of models are cut short.
	Width int
}

// Write writes the report in one of Formats.
func (r *Report) Write(w io.Writer, format Format, style Style) error {
	switch format {
	case Text:
		return r.writeText(w, style)
	case JSON:
		return writeJSON(w, r)
	case Markdown:
		return writeString(w, r.Markdown(CommentLimit))
	case Selector:
		return writeString(w, r.Selector+"\n")
	case HTML:
		return r.writePage(w)
	case JUnit:
		return r.writeJUnit(w)
	case CSV:
		return r.writeCSV(w)
	case CodeQuality:
		return writeJSON(w, r.codeQuality())
	case Mermaid:
		return writeString(w, r.diagram().mermaid(mermaidMaxVertices))
	default:
		return unknownFormat(format)
	}
}

func unknownFormat(format Format) error {
	return fmt.Errorf("this command has no format %q", format)
}

func writeString(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

func writeJSON[T *Report | Compiled | []codeQualityIssue](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
