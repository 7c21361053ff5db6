package warehouse

import (
	"context"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// ForTemplates answers what a template asks at compile time, under the same guard as any query. A query is run once,
// so that base and head are compiled from the same answer.
func (w *Warehouse) ForTemplates(ctx context.Context) manifest.Warehouse {
	return &templateAnswers{ctx: ctx, warehouse: w}
}

type templateAnswers struct {
	// ctx is kept because templates have none to pass.
	ctx       context.Context
	warehouse *Warehouse
	answers   memo[*Rows]
}

func (t *templateAnswers) Columns(relation string) ([]manifest.Column, error) {
	columns, err := t.warehouse.Columns(t.ctx, relation)
	return templateColumns(columns), err
}

func (t *templateAnswers) Query(query string) ([]manifest.Column, [][]manifest.Cell, error) {
	rows, err := t.answers.get(query, func() (*Rows, error) { return t.warehouse.Query(t.ctx, query) })
	if err != nil {
		return nil, nil, err
	}
	return templateColumns(rows.Columns), rows.Cells, nil
}

func templateColumns(columns []Column) []manifest.Column {
	var converted []manifest.Column
	for _, column := range columns {
		converted = append(converted, manifest.Column{Name: column.Name, Type: column.Type, TypeKnown: column.Type != ""})
	}
	return converted
}
