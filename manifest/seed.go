package manifest

import (
	"cmp"
	"errors"
	"io/fs"
	"unicode/utf8"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/seed"
)

// Seed reads a seed's file. An error holds a *Note, and wraps errors.ErrUnsupported unless dbt would fail too.
func (p *Project) Seed(node *Node) (*SeedTable, error) {
	d := node.definition
	if d.pkg.files.FS == nil {
		return nil, limitError{notef(node.File, 1, "the manifest does not hold the seed's rows")}
	}
	file := d.pkg.files.read(node.File, maxSeedBytes)
	if errors.Is(file.err, errTooLarge) || errors.Is(file.err, fs.ErrNotExist) || file.err != nil && file.text == "" {
		return nil, limitError{file.fault()}
	} else if file.err != nil {
		return nil, file.fault()
	}
	settings, adapter := d.found.outcomes.Default().settings, p.loader.adapter.Name
	options := seed.Options{SkipBlankLines: adapter == "duckdb"}
	options.Delimiter, _ = utf8.DecodeRuneInString(cmp.Or(text(settings.get("delimiter")), ","))
	declared := settings.get("column_types")
	if types, ok := jinja.Default(declared).(*jinja.Dict); ok {
		options.Verbatim = sortedKeys(types)
	}
	read, err := seed.Read(file.text, options)
	if fault, ok := errors.AsType[*seed.Error](err); ok {
		note := &Note{node.File, fault.Line, fault.Cause}
		if fault.Loads {
			return nil, limitError{note}
		}
		return nil, note
	}
	quoted := adapter != "snowflake"
	if choice := settings.get("quote_columns"); !unset(choice) {
		quoted = isTrue(choice)
	}

	table := &SeedTable{Rows: make([][]Cell, read.Rows), BlankLine: read.BlankLine}
	cells := make([]Cell, read.Rows*len(read.Columns))
	for i := range table.Rows {
		table.Rows[i] = cells[i*len(read.Columns):][:len(read.Columns):len(read.Columns)]
	}
	for j, column := range read.Columns {
		written := text(member(declared, column.Name))
		table.Columns = append(table.Columns, SeedColumn{Name: column.Name, Quoted: quoted, Type: cmp.Or(written, column.Type), Declared: written != ""})
		for i, cell := range column.Cells {
			table.Rows[i][j] = Cell{cell, cell == ""}
		}
	}
	return table, nil
}
