package warehouse

import (
	"context"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// batchBytes keeps an INSERT under the lowest limit on a statement, which is a million characters.
const batchBytes = 500_000

// Load stores a seed at a place, with the types that the dialect's adapter gives it.
func (w *Warehouse) Load(ctx context.Context, place manifest.Relation, seed *manifest.SeedTable) error {
	names := make([]string, len(seed.Columns))
	types := make([]string, len(seed.Columns))
	items := make([]string, len(seed.Columns))
	for i, column := range seed.Columns {
		names[i], types[i] = column.Name, w.SQL.SeedType(column)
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
	var batch []string
	size := 0
	for n, row := range seed.Rows {
		for i, cell := range row {
			items[i] = w.SQL.Value(cell, types[i])
		}
		batch = append(batch, "("+strings.Join(items, ", ")+")")
		if size += len(batch[len(batch)-1]); size < batchBytes && n < len(seed.Rows)-1 {
			continue
		}
		if err := w.Insert(ctx, place, names, "values "+strings.Join(batch, ",\n")); err != nil {
			return err
		}
		batch, size = batch[:0], 0
	}
	return nil
}

// SeedType returns the type of a seed's column in the database.
func (s *SQL) SeedType(column manifest.SeedColumn) string {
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
