package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/suggest"
)

// document is anything that package report can write.
type document interface {
	Write(w io.Writer, format report.Format, style report.Style) error
}

// outputFlags are --format and --output.
type outputFlags struct {
	formats []string
	format  string
	outputs []string
}

// destination is one copy of a document. An empty file is stdout.
type destination struct {
	format report.Format
	file   string
}

var formatByExtension = map[string]report.Format{
	".json": report.JSON, ".md": report.Markdown, ".html": report.HTML, ".xml": report.JUnit, ".csv": report.CSV,
	".mmd": report.Mermaid, ".dot": report.DOT,
}

func addOutputFlags(cmd *cobra.Command, formats []report.Format) *outputFlags {
	o := &outputFlags{}
	for _, format := range formats {
		o.formats = append(o.formats, string(format))
	}
	cmd.Flags().StringVarP(&o.format, "format", "f", "",
		"the `format`: "+strings.Join(o.formats, ", ")+" (default: by the extension of --output, else text)")
	cmd.Flags().StringArrayVarP(&o.outputs, "output", "o", nil, "write to a `file` instead of stdout; FORMAT=FILE writes a further copy")
	completeFlag(cmd, "format", completeWords(o.formats...))
	return o
}

// destinations reads the flags. Call it before the work, so that a slip does not waste a long run.
func (o *outputFlags) destinations() ([]destination, error) {
	list := make([]destination, 1)
	for _, output := range o.outputs {
		format, file, named := strings.Cut(output, "=")
		switch {
		case named && !strings.ContainsAny(format, `./\`):
			list = append(list, destination{report.Format(format), file})
		case list[0].file != "":
			return nil, errors.New("--output names two files for one format: give the second as FORMAT=FILE")
		case output != "-":
			list[0].file = output
		}
	}
	list[0].format = cmp.Or(report.Format(o.format), formatByExtension[filepath.Ext(list[0].file)], report.Text)
	for _, d := range list {
		if format := string(d.format); !slices.Contains(o.formats, format) {
			return nil, fmt.Errorf("unknown format %q: %s", format, suggest.Or(format, o.formats, "use "+strings.Join(o.formats, ", ")))
		}
		if d.file == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(d.file), 0o777); err != nil {
			return nil, fmt.Errorf("--output: %w", err)
		}
	}
	return list, nil
}

// write sends a document to each destination, even if one fails.
func write(cmd *cobra.Command, destinations []destination, doc document) error {
	var errs []error
	for _, d := range destinations {
		if d.file == "" {
			out := bufio.NewWriter(cmd.OutOrStdout())
			errs = append(errs, doc.Write(out, d.format, styleOf(cmd.OutOrStdout())), out.Flush())
			continue
		}
		var content bytes.Buffer
		err := doc.Write(&content, d.format, report.Style{})
		if err == nil {
			err = os.WriteFile(d.file, content.Bytes(), 0o666)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func styleOf(w io.Writer) report.Style {
	if !isTerminal(w) {
		return report.Style{}
	}
	// The terminal that pre-commit makes for a hook has no size.
	const usualWidth = 120
	width, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return report.Style{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: cmp.Or(max(width, 0), usualWidth)}
}
