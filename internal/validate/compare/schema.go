package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// Pair is one column on both sides.
type Pair struct{ Base, Head warehouse.Column }

// Match pairs the columns of two tables, in head's order, and lists how the schemas differ.
func Match(baseTable, headTable Table, renames map[string]string) ([]Pair, []SchemaChange) {
	partners := map[warehouse.Column]warehouse.Column{}
	left := Table{Columns: slices.Clone(baseTable.Columns)}
	claim := func(old, column warehouse.Column) {
		partners[column] = old
		left.Columns = slices.DeleteFunc(left.Columns, func(c warehouse.Column) bool { return c == old })
	}
	for oldName, name := range renames {
		old, hadOld := baseTable.Find(oldName)
		if column, ok := headTable.Find(name); ok && hadOld {
			claim(old, column)
		}
	}
	// Exact names go first, since a table can have both id and "ID".
	for _, exact := range []bool{true, false} {
		for _, column := range headTable.Columns {
			_, taken := partners[column]
			if old, ok := left.Find(column.Name); ok && !taken && (!exact || old.Name == column.Name) {
				claim(old, column)
			}
		}
	}

	var pairs []Pair
	changes := []SchemaChange{}
	for _, old := range left.Columns {
		changes = append(changes, SchemaChange{Column: old.Name, Change: Removed, BaseType: old.Type})
	}
	for _, column := range headTable.Columns {
		old, ok := partners[column]
		if !ok {
			changes = append(changes, SchemaChange{Column: column.Name, Change: Added, HeadType: column.Type})
			continue
		}
		pair := Pair{old, column}
		pairs = append(pairs, pair)
		if pair.renamed() {
			changes = append(changes, SchemaChange{Column: column.Name, Change: Renamed, OldName: old.Name})
		}
		if old.Type != column.Type {
			changes = append(changes, SchemaChange{Column: column.Name, Change: Retyped, BaseType: old.Type, HeadType: column.Type})
		}
	}
	return pairs, changes
}

// reordered reports whether the pairs, which are in head's order, are in another at base.
func reordered(baseTable Table, pairs []Pair) bool {
	return !slices.IsSorted(each(pairs, func(p Pair) int { return slices.Index(baseTable.Columns, p.Base) }))
}

func (p Pair) renamed() bool { return p.Base.Name != p.Head.Name }

func (p Pair) in(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, p.Head.Name) })
}

// family is the kind of value that both sides are compared as. Types with nothing in common are compared as text.
func (p Pair) family() warehouse.Family {
	a, b := p.Base.Family(), p.Head.Family()
	either := func(f warehouse.Family) bool { return a == f || b == f }
	switch {
	case a == b:
		return a
	case a.Numeric() && b.Numeric() && either(warehouse.Float):
		return warehouse.Float
	case a.Numeric() && b.Numeric():
		return warehouse.Decimal
	case either(warehouse.Date) && either(warehouse.Timestamp):
		return warehouse.Timestamp
	}
	return warehouse.Text
}

// Comparable converts a value of one of the pair's columns so that it can be set against one of the other.
func (p Pair) Comparable(sql *warehouse.SQL, value string, column warehouse.Column) string {
	switch family := p.family(); {
	case p.Base.Type == p.Head.Type:
	case family == warehouse.Float:
		return sql.Cast(value, sql.DoubleType)
	case family == warehouse.Timestamp && p.Base.Family() != p.Head.Family():
		return sql.Cast(value, sql.TimestampType)
	case family == warehouse.Text:
		return sql.Comparable(sql.Text(value, column), warehouse.Column{Type: sql.TextType})
	}
	return sql.Comparable(value, column)
}

// differs is true when two comparable values of the pair differ, and is never null.
func (c *comparison) differs(p Pair, a, b string) string {
	if p.family() != warehouse.Float || c.Tolerance == 0 {
		return "not " + c.sql.Same(a, b)
	}
	// Only floats of one sign are subtracted, which cannot overflow. Infinity and NaN are close to nothing.
	return fmt.Sprintf("case when %[1]s then false when %[2]s > 0 and %[3]s > 0 or %[2]s < 0 and %[3]s < 0 "+
		"then not coalesce(abs(%[2]s - %[3]s) / greatest(abs(%[2]s), abs(%[3]s)) < %[4]e, false) else true end", c.sql.Same(a, b), a, b, c.Tolerance)
}

// bucket gives equal results for values that are equal, and as a rule for floats within the tolerance: grouping cannot
// ask whether two values are close, so floats fall into steps of that relative width.
func (c *comparison) bucket(p Pair, value string) string {
	if p.family() != warehouse.Float || c.Tolerance == 0 {
		return value
	}
	// 1000 lifts every logarithm above zero, and 0.37 keeps round numbers off the edge of a step.
	value = c.sql.Cast(value, c.sql.DoubleType)
	return fmt.Sprintf("(case when %[1]s = 0 then 0 when %[1]s < 0 then -1 else 1 end * "+
		"floor((ln(case when %[1]s = 0 then 1 else abs(%[1]s) end) + 1000) / %[2]e + 0.37))", value, c.Tolerance)
}
