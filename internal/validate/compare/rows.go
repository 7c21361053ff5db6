package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// matchByKey counts the rows that differ. The key is unique and the sizes are known, so a join that keeps base's rows
// tells the added ones too, and unlike a full join it runs in parallel everywhere.
func (c *comparison) matchByKey(ctx context.Context) error {
	rows := &c.diff.Rows
	sizes := [2]int64{rows.Base, rows.Head}
	if c.sampled() {
		err := bothSides(func(side int) error {
			var list measure.List
			list.Count(&sizes[side], "count(*)")
			return list.Run(ctx, c.w, c.keyed(side, nil)+" s")
		})
		if err != nil {
			return err
		}
		c.note("rows were matched in a sample of %g%% of the keys (%d at base, %d at head)", c.Sample, sizes[base], sizes[head])
	}

	suspects := c.suspects()
	conditions := c.conditions(suspects)
	columns := each(suspects, func(p Pair) Column { return Column{Name: p.Head.Name} })
	var list measure.List
	list.Where(&rows.Removed, "h.c0 is null")
	list.Count(&rows.Changed, "count(h.c0)")
	for i, condition := range conditions {
		list.Where(&columns[i].Changed, "h.c0 is not null and "+condition)
	}
	if err := list.Run(ctx, c.w, c.join("left join", suspects)+" where h.c0 is null or "+measure.Any(conditions)); err != nil {
		return err
	}
	rows.Added = sizes[head] - (sizes[base] - rows.Removed)
	c.compared = max(sizes[base], sizes[head])
	c.keepChanged(columns)
	return nil
}

// explainNewKeys finds the columns that differ when the key matched no row at all.
func (c *comparison) explainNewKeys(ctx context.Context) error {
	if rows := c.diff.Rows; rows.Added < rows.Head || rows.Added == 0 || rows.Removed == 0 {
		return nil
	}
	c.note("no key is on both sides, so its values may have changed")
	return c.countUnmatchedValues(ctx, slices.Concat(c.key, c.suspects()))
}

func (c *comparison) keepChanged(columns []Column) {
	c.diff.Columns = slices.DeleteFunc(columns, func(column Column) bool { return column.Changed == 0 })
}

func (c *comparison) sampled() bool { return c.Sample > 0 && c.Sample < 100 }

// keyed selects the key and then some columns of one side. A sample holds the same keys on both.
func (c *comparison) keyed(side int, columns []Pair) string {
	query := c.project(side, slices.Concat(c.key, columns))
	if c.sampled() {
		texts := each(c.key, func(p Pair) string {
			if p.family() == warehouse.Decimal {
				// 1.5 and 1.50 are one key.
				return c.sql.Cast(c.sql.Cast(c.value(side, p), c.sql.DoubleType), c.sql.TextType)
			}
			return c.sql.Text(c.sql.Name(p.Head.Name), [2]warehouse.Column{p.Base, p.Head}[side])
		})
		query += fmt.Sprintf(" where %s < %d", c.sql.Hash(texts...), int64(math.Ldexp(c.Sample/100, 60)))
	}
	return "(" + query + ")"
}

// join joins base, as b, to head, as h.
func (c *comparison) join(kind string, columns []Pair) string {
	equalities := each(aliases(len(c.key)), func(name string) string { return "b." + name + " = h." + name })
	return fmt.Sprintf("%s b %s %s h on %s", c.keyed(base, columns), kind, c.keyed(head, columns), strings.Join(equalities, " and "))
}

// conditions says, for each column of a join, when it differs.
func (c *comparison) conditions(columns []Pair) []string {
	conditions := make([]string, len(columns))
	for i, p := range columns {
		name := alias(len(c.key) + i)
		conditions[i] = c.differs(p, "b."+name, "h."+name)
	}
	return conditions
}

// matchAsMultisets counts the rows of each side that have no equal on the other.
func (c *comparison) matchAsMultisets(ctx context.Context) error {
	rows := &c.diff.Rows
	var list measure.List
	list.Count(&rows.Base, "sum(b)")
	list.Count(&rows.Head, "sum(h)")
	list.Count(&rows.Added, surplus("h", "b"))
	list.Count(&rows.Removed, surplus("b", "h"))
	if err := list.Run(ctx, c.w, c.tally(c.pairs)); err != nil {
		return err
	}
	c.compared = max(rows.Base, rows.Head)
	if len(c.Keys) > 0 || rows.Added+rows.Removed > 0 {
		c.note("with no key that holds, rows were compared as multisets: one that changed counts as removed and added")
	}
	if c.sampled() {
		c.note("sampling takes a key, so all rows were compared")
	}
	if rows.Added == 0 || rows.Removed == 0 {
		return nil
	}
	return c.countUnmatchedValues(ctx, c.suspects())
}

// countUnmatchedValues says which columns differ where rows cannot be matched: a value that one side lost is set
// against one that the other gained.
func (c *comparison) countUnmatchedValues(ctx context.Context, suspects []Pair) error {
	columns := each(suspects, func(p Pair) Column { return Column{Name: p.Head.Name} })
	var counts measure.List
	for i, p := range suspects {
		counts.Subquery(&columns[i].Changed, fmt.Sprintf("select least(%s, %s) from %s", surplus("h", "b"), surplus("b", "h"), c.tally([]Pair{p})))
	}
	if err := counts.Run(ctx, c.w, measure.OneRow); err != nil {
		return err
	}
	c.keepChanged(columns)
	return nil
}

func surplus(more, less string) string {
	return fmt.Sprintf("sum(case when %[1]s > %[2]s then %[1]s - %[2]s else 0 end)", more, less)
}

// stacked holds some columns of the rows of both sides. The columns b and h are 1 in the rows of base and of head.
func (c *comparison) stacked(columns []Pair) string {
	return fmt.Sprintf("(%s union all %s) u", c.project(base, columns, "1 as b", "0 as h"), c.project(head, columns, "0 as b", "1 as h"))
}

// tally gives each distinct row of some columns once, with how often it occurs at base, as b, and at head, as h.
func (c *comparison) tally(columns []Pair) string {
	var items, groups []string
	for i, p := range columns {
		item, group := alias(i), c.bucket(p, "u."+alias(i))
		if p.family() == warehouse.Float {
			item = fmt.Sprintf("min(%s) as %[1]s", item)
		}
		items, groups = append(items, item), append(groups, group)
	}
	query := fmt.Sprintf("select %s from %s", commas(append(items, "sum(b) as b", "sum(h) as h")), c.stacked(columns))
	if len(groups) > 0 {
		query += " group by " + commas(groups)
	}
	return "(" + query + ") g"
}
