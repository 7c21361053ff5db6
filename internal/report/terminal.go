package report

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// ink is the parameter of an ANSI colour sequence.
type ink string

const (
	plain   ink = ""
	bold    ink = "1"
	dim     ink = "2"
	red     ink = "31"
	green   ink = "32"
	yellow  ink = "33"
	blue    ink = "34"
	magenta ink = "35"
)

// span is text in one ink.
type span struct {
	text string
	ink  ink
}

// inked makes a span of each text that is not empty.
func inked(color ink, texts ...string) []span {
	return each(nonEmpty(texts...), func(text string) span { return span{text, color} })
}

// hanging gives the rows of a subject whose details stand one under the other, in the column after it.
func hanging(subject, details []span) [][]span {
	rows := [][]span{slices.Concat(subject, details[:min(len(details), 1)])}
	for _, detail := range details[min(len(details), 1):] {
		rows = append(rows, append(make([]span, len(subject)), detail))
	}
	return rows
}

// terminal writes lines for a terminal or a CI log. Its first error surfaces in Flush.
type terminal struct {
	*bufio.Writer
	style Style
}

func newTerminal(w io.Writer, style Style) *terminal {
	return &terminal{Writer: bufio.NewWriterSize(w, 1<<16), style: style}
}

func (t *terminal) line(spans ...span) {
	line, begun := t.AvailableBuffer(), false
	for _, s := range spans {
		// A GitHub runner takes a log line for a command if it starts with :: or holds ##[.
		text := strings.ReplaceAll(printable(s.text), "##[", `##\[`)
		if rest := strings.TrimSpace(text); !begun && rest != "" {
			begun = true
			if rest[0] == ':' {
				text = strings.Replace(text, ":", `\:`, 1)
			}
		}
		if t.style.Color && s.ink != plain && text != "" {
			text = "\x1b[" + string(s.ink) + "m" + text + "\x1b[0m"
		}
		line = append(line, text...)
	}
	_, _ = t.Write(append(line, '\n'))
}

func (t *terminal) heading(text string) {
	t.line()
	t.line(span{text, bold})
}

// columns writes rows with their cells aligned. A column that is empty throughout takes no room.
func (t *terminal) columns(indent string, rows [][]span) {
	const gap = 2
	widths := columnWidths(rows)
	var line []span
	for _, row := range rows {
		line = line[:0]
		// The line has reached end, and the next cell belongs at start.
		start, end := len(indent), 0
		for i, cell := range row[:len(row)-1] {
			width := displayWidth(cell.text)
			if width > 0 {
				line, end = append(line, blank(start-end), cell), start+width
			}
			if widths[i] > 0 {
				start += max(widths[i], width) + gap
			}
		}
		t.wrap(line, end, start, row[len(row)-1])
	}
}

func blank(width int) span { return span{text: strings.Repeat(" ", width)} }

// wrap finishes a line that has reached end with a cell that belongs at start, and goes on below it if that is too long.
func (t *terminal) wrap(line []span, end, start int, cell span) {
	const leastRoom = 24
	if cell.text == "" {
		t.line(line...)
		return
	}
	room := t.style.Width - start
	if room < leastRoom {
		t.line(append(line, blank(start-end), cell)...)
		return
	}
	for words := strings.Split(cell.text, " "); len(words) > 0; line, end = nil, 0 {
		fit := 1
		for fit < len(words) && displayWidth(strings.Join(words[:fit+1], " ")) <= room {
			fit++
		}
		t.line(append(line, blank(start-end), span{strings.Join(words[:fit], " "), cell.ink})...)
		words = words[fit:]
	}
}

// columnWidths measures every column but the last. It leaves out a cell that is far wider than its column's usual one,
// so that it pushes along only its own row.
func columnWidths(rows [][]span) []int {
	const slack = 24
	var cells [][]int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(cells) {
				cells = append(cells, nil)
			}
			if cell.text != "" {
				cells[i] = append(cells[i], displayWidth(cell.text))
			}
		}
	}
	return each(cells, func(widths []int) int {
		if len(widths) == 0 {
			return 0
		}
		slices.Sort(widths)
		beyond, _ := slices.BinarySearch(widths, widths[len(widths)/2]+slack+1)
		return widths[beyond-1]
	})
}

func displayWidth(text string) int {
	if !strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
		return len(text)
	}
	return uniseg.StringWidth(printable(text))
}
