package validate

import (
	"context"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// buildUnderContract does as dbt does for an enforced contract: the query must give the declared columns, each of its
// kind of type. A table then stores them in the declared order and types, and refuses nulls where it is told to.
func (r *run) buildUnderContract(ctx context.Context, node *manifest.Node, t *table, sql string) error {
	rows := "(\n" + sql + "\n) contracted"
	shape, err := r.storeAndList(ctx, node, "select * from "+rows+" where 1 = 0")
	if err != nil {
		return err
	}
	left := slices.Clone(shape.Columns)
	var items []string
	for _, declared := range node.Columns {
		column, ok := shape.Find(declared.Name)
		if !ok {
			return wouldFail("the contract declares the column %s, which the query lacks", declared.Name)
		}
		if !r.fits(column, warehouse.Column{Type: declared.Type}) {
			return wouldFail("the contract declares %s as %s, but the query gives %s", declared.Name, declared.Type, column.Type)
		}
		left = slices.DeleteFunc(left, func(c warehouse.Column) bool { return c == column })
		name := r.w.SQL.Name(column.Name)
		if (warehouse.Column{Type: declared.Type}).Family() == warehouse.Decimal && declared.Type[len(declared.Type)-1] == ')' {
			// Of the casts between types that fit, only this one can change a value.
			name = r.w.SQL.Cast(name, declared.Type) + " as " + name
		}
		items = append(items, name)
	}
	if len(left) > 0 {
		return wouldFail("the query gives the column %s, which the contract does not declare", left[0].Name)
	}
	if node.Config.Materialized == "view" {
		return r.w.CreateTable(ctx, t.relation, sql)
	}
	if err := r.w.CreateTable(ctx, t.relation, "select "+commas(items)+" from "+rows); err != nil {
		return err
	}
	return r.checkNotNull(ctx, compare.Table{SQL: t.sql, Columns: shape.Columns}, constrained(node, "not_null"))
}

// fits is lenient wherever adapters differ, or another engine stands in: a false failure is worse than a late one.
func (r *run) fits(actual, declared warehouse.Column) bool {
	a, d := actual.Family(), declared.Family()
	return a == d || a.Numeric() && d.Numeric() || a == warehouse.Other || d == warehouse.Other || r.standIn() != ""
}

func (r *run) checkNotNull(ctx context.Context, t compare.Table, columns []string) error {
	nulls := make([]int64, len(columns))
	var list measure.List
	for i, name := range columns {
		column, _ := t.Find(name)
		list.Where(&nulls[i], r.w.SQL.Name(column.Name)+" is null")
	}
	if err := list.Run(ctx, r.w, t.SQL+" t"); err != nil {
		return err
	}
	for i, n := range nulls {
		if n > 0 {
			return wouldFail("the contract forbids nulls in %s, which holds %d", columns[i], n)
		}
	}
	return nil
}
