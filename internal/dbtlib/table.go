package dbtlib

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// NewTable returns a query's result, as the agate table that run_query gives. Each row holds a value for each column.
func NewTable(columns []string, rows [][]jinja.Value) jinja.Value {
	names := jinja.Strings(columns).Items
	byRow, byColumn := &sequence{}, &sequence{names: names}
	for _, row := range rows {
		byRow.values = append(byRow.values, &sequence{names: names, values: row})
	}
	for i, name := range names {
		column := &sequence{name: name}
		for _, row := range rows {
			column.values = append(column.values, row[i])
		}
		byColumn.values = append(byColumn.values, column)
	}
	return &table{byRow, byColumn}
}

// table acts as its rows do, apart from its attributes.
type table struct {
	*sequence
	columns *sequence
}

func (*table) TypeName() string { return "Table" }

// Attr implements jinja.Object.
func (t *table) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	switch name {
	case "rows":
		return t.sequence, nil
	case "columns":
		return t.columns, nil
	case "column_names":
		return jinja.Tuple(t.columns.names), nil
	case "print_table", "print_csv", "print_json", "print_structure":
		return constant(name, jinja.None{}), nil
	}
	return notComputed("Table." + name), nil
}

// sequence is a row, a column, or a table's list of either: a tuple whose items may also have names.
type sequence struct {
	names, values []jinja.Value
	// name is a column's.
	name jinja.Value
}

func (*sequence) TypeName() string { return "MappedSequence" }

// Items implements jinja.Iterable.
func (q *sequence) Items(*jinja.State) ([]jinja.Value, error) { return q.values, nil }

// Item implements jinja.Indexer. The engine finds a position by itself.
func (q *sequence) Item(_ *jinja.State, key jinja.Value) (jinja.Value, error) {
	return q.named(key), nil
}

func (q *sequence) named(key jinja.Value) jinja.Value {
	if i := slices.Index(q.names, key); i >= 0 {
		return q.values[i]
	}
	return nil
}

// Attr implements jinja.Object.
func (q *sequence) Attr(s *jinja.State, name string) (jinja.Value, error) {
	switch name {
	case "name":
		return q.name, nil
	case "values":
		return constant(name, jinja.Tuple(q.values)), nil
	case "keys":
		return constant(name, jinja.Tuple(q.names)), nil
	case "items":
		return constant(name, jinja.Tuple(s.Items(zip(s, []jinja.Value{jinja.Tuple(q.names), q}, nil)))), nil
	case "dict", "get":
		dict := jinja.NewDict()
		for i, key := range q.names {
			dict.Store(key, q.values[i])
		}
		if name == "get" {
			return s.Attr(dict, name), nil
		}
		return constant(name, dict), nil
	case "data_type", "values_distinct", "values_sorted", "values_without_nulls", "values_without_nulls_sorted":
		if q.name != nil {
			return notComputed("a column's " + name), nil
		}
	}
	return nil, nil
}
