package warehouse

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// batchBytes keeps an INSERT under the lowest limit on a statement, which is a million characters.
const batchBytes = 400_000

// Load stores a seed at a place, with the types that the dialect's adapter gives it.
func (w *Warehouse) Load(ctx context.Context, place manifest.Relation, seed *manifest.SeedTable) error {
	names := make([]string, len(seed.Columns))
	types := make([]string, len(seed.Columns))
	items := make([]string, len(seed.Columns))
	for i, column := range seed.Columns {
		names[i], types[i] = column.Name, w.SQL.seedType(column)
		if !column.Quoted {
			names[i] = w.SQL.Fold(column.Name)
		}
		items[i] = w.SQL.Cast("null", types[i]) + " as " + w.SQL.Name(names[i])
	}
	// A declared type is the user's text. In a query it passes the guard, and cannot add a constraint on another table.
	if err := w.CreateTable(ctx, place, "select "+strings.Join(items, ", ")+" limit 0"); err != nil || len(seed.Rows) == 0 {
		return err
	}
	if copier, ok := w.engine.(Copier); ok {
		table := w.SQL.Relation(place)
		if err := w.call(ctx, func(ctx context.Context) error { return copier.Copy(ctx, table, seed.Rows) }); err != nil {
			return err
		}
		return w.analyze(ctx, table)
	}
	for rows := seed.Rows; len(rows) > 0; {
		var query string
		query, rows = w.SQL.batch(rows, types)
		if err := w.Insert(ctx, place, names, query); err != nil {
			return err
		}
	}
	return nil
}

// batch returns a query for as many rows as fit in one statement, and the rest.
func (s *SQL) batch(rows [][]manifest.Cell, types []string) (query string, rest [][]manifest.Cell) {
	var spelled []string
	for size := 0; len(rows) > 0 && size < batchBytes; rows = rows[1:] {
		row := s.row(rows[0], types)
		spelled, size = append(spelled, row), size+len(row)
	}
	if s.jsonRows == "" {
		return "values " + strings.Join(spelled, ","), rows
	}
	items := make([]string, len(types))
	for i := range types {
		items[i] = s.Cast(fmt.Sprintf("cells[%d]", i+1), types[i])
	}
	return fill(s.jsonRows, strings.Join(items, ", "), s.String("["+strings.Join(spelled, ",")+"]")), rows
}

// row spells a row for VALUES, or for jsonRows.
func (s *SQL) row(cells []manifest.Cell, types []string) string {
	if s.jsonRows == "" {
		values := make([]string, len(cells))
		for i, cell := range cells {
			values[i] = s.Value(cell, types[i])
		}
		return "(" + strings.Join(values, ", ") + ")"
	}
	texts := make([]*string, len(cells))
	for i, cell := range cells {
		if !cell.Null {
			texts[i] = &cell.Text
		}
	}
	encoded, _ := json.Marshal(texts) // texts always encode
	return string(encoded)
}

// seedType returns the type of a seed's column in the database.
func (s *SQL) seedType(column manifest.SeedColumn) string {
	if column.Declared {
		return column.Type
	}
	switch column.Type {
	case "integer":
		return s.seedTypes.integer
	case "number":
		return s.seedTypes.number
	case "date":
		return s.seedTypes.date
	case "datetime":
		return s.seedTypes.datetime
	case "boolean":
		return s.seedTypes.boolean
	}
	return s.seedTypes.text
}
