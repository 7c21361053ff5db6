// Package seed reads a CSV file and types its columns as dbt does.
package seed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Table is a seed's content, by column.
type Table struct {
	Columns []Column
	Rows    int
	// BlankLine is the first blank line that became a row of NULLs, or 0.
	BlankLine int
}

// Column is a column with its cells.
type Column struct {
	Name string
	// Type is integer, number, date, datetime, boolean or text.
	Type string
	// Cells are in their type's plain form. An empty one is NULL: dbt cannot load an empty string.
	Cells []string
}

// Options are the parts of a seed's config that bear on reading it.
type Options struct {
	Delimiter rune
	// Verbatim are the columns of column_types. dbt hands their cells to the warehouse as they are written.
	Verbatim []string
	// SkipBlankLines is for an adapter that has the warehouse read the file.
	SkipBlankLines bool
}

// Error is a fault of a seed's file.
type Error struct {
	Line  int
	Cause string
	// Loads is set if dbt may load the file all the same, though not as its author means.
	Loads bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Read reads a seed, given with LF line ends and no BOM. The error is an *Error.
func Read(text string, options Options) (*Table, error) {
	records := reader{text: text, delimiter: string(options.Delimiter), line: 1}
	header := records.next(nil)
	if len(header) == 0 {
		return nil, &Error{1, "the first line is empty; it must name the columns", true}
	}
	if err := checkDelimiter(header, options.Delimiter); err != nil {
		return nil, err
	}
	table := &Table{Columns: name(header)}
	for record := header; records.text != ""; {
		line := records.line
		record = records.next(record[:0])
		if len(record) > len(table.Columns) {
			cause := fmt.Sprintf("the row has %d cells and the header %d; quote any cell that holds %q",
				len(record), len(table.Columns), options.Delimiter)
			return nil, &Error{line, cause, false}
		}
		if len(record) == 0 && len(table.Columns) > 1 && options.SkipBlankLines {
			continue
		}
		if len(record) == 0 && table.BlankLine == 0 {
			table.BlankLine = line
		}
		table.add(record)
	}
	for i := range table.Columns {
		table.Columns[i].infer(slices.Contains(options.Verbatim, table.Columns[i].Name))
	}
	return table, nil
}

// checkDelimiter catches what a spreadsheet saves in many locales, which dbt would load as a single column.
func checkDelimiter(header []string, delimiter rune) error {
	if len(header) > 2 || len(header) == 2 && header[0] != "sep=" {
		return nil
	}
	if strings.HasPrefix(header[0], "sep=") {
		return &Error{1, "dbt takes a spreadsheet's sep= line for the header; remove it", true}
	}
	for _, other := range ";\t,|" {
		if other != delimiter && strings.ContainsRune(header[0], other) {
			cause := fmt.Sprintf("the cells are separated by %q and dbt expects %q; save it so, or set the seed's delimiter",
				other, delimiter)
			return &Error{1, cause, true}
		}
	}
	return nil
}

// name gives an unnamed column a letter, and a repeated name a number.
func name(header []string) []Column {
	columns := make([]Column, len(header))
	taken := map[string]int{}
	for i, written := range header {
		if written == "" {
			written = strings.Repeat(string(rune('a'+i%26)), i/26+1)
		}
		unique := written
		for taken[unique] > 0 {
			taken[written]++
			unique = written + "_" + strconv.Itoa(taken[written])
		}
		taken[unique]++
		columns[i].Name = unique
	}
	return columns
}

func (t *Table) add(record []string) {
	t.Rows++
	for i := range t.Columns {
		cell := ""
		if i < len(record) {
			cell = record[i]
		}
		if trimmed := strings.TrimSpace(cell); trimmed == "" || strings.EqualFold(trimmed, "null") {
			cell = ""
		}
		t.Columns[i].Cells = append(t.Columns[i].Cells, cell)
	}
}
