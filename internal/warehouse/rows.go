package warehouse

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// AsColumns reads a catalog's rows, each a name and a type. The nil of a failed query has none.
func (r *Rows) AsColumns() []Column {
	if r == nil {
		return nil
	}
	var columns []Column
	for _, row := range r.Cells {
		columns = append(columns, Column{Name: row[0].Text, Type: row[1].Text})
	}
	return columns
}

// AsNames reads the first cell of each row. The nil of a failed query has none.
func (r *Rows) AsNames() []string {
	if r == nil {
		return nil
	}
	var names []string
	for _, row := range r.Cells {
		names = append(names, row[0].Text)
	}
	return names
}

// ReadRows runs a query through a database/sql driver.
func ReadRows(ctx context.Context, db *sql.DB, query string) (_ *Rows, err error) {
	result, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, result.Close()) }()
	types, err := result.ColumnTypes()
	if err != nil {
		return nil, err
	}
	rows := &Rows{}
	values, targets := make([]any, len(types)), make([]any, len(types))
	for i, column := range types {
		rows.Columns = append(rows.Columns, Column{Name: column.Name(), Type: strings.ToLower(column.DatabaseTypeName())})
		targets[i] = &values[i]
	}
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]manifest.Cell, len(values))
		for i, value := range values {
			row[i] = cell(value, rows.Columns[i])
		}
		rows.Cells = append(rows.Cells, row)
	}
	return rows, result.Err()
}

func cell(value any, column Column) manifest.Cell {
	switch value := value.(type) {
	case nil:
		return manifest.Cell{Null: true}
	case []byte:
		return manifest.Cell{Text: hex.EncodeToString(value)}
	case time.Time:
		layout := "2006-01-02 15:04:05.999999999"
		switch column.Family() {
		case Date:
			layout = time.DateOnly
		case Time:
			layout = "15:04:05.999999999"
		}
		if strings.HasSuffix(column.Type, "with time zone") {
			layout += "-07:00"
		}
		return manifest.Cell{Text: value.Format(layout)}
	}
	return manifest.Cell{Text: fmt.Sprint(value)}
}
