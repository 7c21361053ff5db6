package warehouse

import (
	"context"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// CreateTable stores the rows of a query at a place.
func (w *Warehouse) CreateTable(ctx context.Context, place manifest.Relation, query string) error {
	return w.write(ctx, place, w.SQL.createTable, query)
}

// Insert appends the rows of a query to the named columns of a table in scratch, with the database's own casts.
func (w *Warehouse) Insert(ctx context.Context, place manifest.Relation, columns []string, query string) error {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = w.SQL.Name(column)
	}
	return w.write(ctx, place, "insert into $1 ($3) $2", query, strings.Join(names, ", "))
}

// write stores a query at a place, once both are known to be safe. They are $1 and $2 of the statement's template.
func (w *Warehouse) write(ctx context.Context, place manifest.Relation, template, query string, more ...string) error {
	query, err := w.prepare(query)
	if err != nil {
		return err
	}
	table, err := w.claim(ctx, place)
	if err != nil {
		return err
	}
	if err := w.rehearse(ctx, query); err != nil {
		return err
	}
	if err := w.exec(ctx, fill(template, append([]string{table, fill(w.SQL.fence, query)}, more...)...)); err != nil {
		return err
	}
	return w.analyze(ctx, table)
}

// rehearse plans a query read-only. The planner calls functions that claim to be immutable, before any fence is up.
func (w *Warehouse) rehearse(ctx context.Context, query string) error {
	if w.SQL.explain == "" {
		return nil
	}
	return w.call(ctx, func(ctx context.Context) error {
		_, err := w.engine.Query(ctx, fill(w.SQL.explain, query))
		return err
	})
}

// analyze gathers a new table's statistics, where the planner would otherwise join it blindly.
func (w *Warehouse) analyze(ctx context.Context, table string) error {
	if w.SQL.analyze == "" {
		return nil
	}
	return w.exec(ctx, fill(w.SQL.analyze, table))
}

// Source stores a source that files hold, once, and returns its place. It returns false for any other source.
func (w *Warehouse) Source(ctx context.Context, source *manifest.Node) (manifest.Relation, bool, error) {
	from := source.External
	if reader, ok := w.engine.(FileReader); ok {
		var err error
		if from, err = reader.Files(source); err != nil {
			return manifest.Relation{}, false, w.options.Secrets.Hide(err)
		}
	}
	if from == "" {
		return manifest.Relation{}, false, nil
	}
	place, err := w.sources.get(source.Relation.Identifier+"\x00"+from, func() (manifest.Relation, error) {
		place := w.Place(source.Relation.Identifier)
		return place, w.CreateTable(ctx, place, "select * from "+from)
	})
	return place, err == nil, err
}
