package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// topValues is how many of a column's most frequent values a profile lists.
const topValues = 5

// summary holds the figures of one column on one side.
type summary struct {
	values, distinct int64
	sum, min, max    manifest.Cell
	top              []Frequency
}

// describe says by how much the data moved. Columns that are known to be equal cost nothing here.
func (c *comparison) describe(ctx context.Context, headTable Table, groups []Pair) error {
	moved := c.diff.Moved()
	columns := slices.Clone(moved)
	for _, change := range c.diff.Schema {
		if column, ok := headTable.Find(change.Column); ok && change.Change == Added {
			columns = append(columns, Pair{column, column})
		}
	}
	profiled := func(i int) bool { return i >= len(moved) || c.diff.changed(columns[i]) }

	summaries := [2][]summary{make([]summary, len(moved)), make([]summary, len(columns))}
	var byGroup []Aggregate
	err := measure.Together(
		func() error { return c.summarize(ctx, base, columns, profiled, summaries[base]) },
		func() error { return c.summarize(ctx, head, columns, profiled, summaries[head]) },
		func() (err error) {
			byGroup, err = c.aggregateByGroup(ctx, groups, moved)
			return err
		},
		func() error { return c.sample(ctx) },
	)
	if err != nil {
		return err
	}

	rows := c.diff.Rows
	aggregates := c.aggregate(nil, Pair{}, "count", whole(rows.Base), whole(rows.Head))
	for i, p := range columns {
		profile := Profile{Column: p.Head.Name, Head: c.statistics(summaries[head][i], rows.Head)}
		if i < len(moved) {
			aggregates = c.aggregateColumn(aggregates, p, summaries[base][i], summaries[head][i])
			profile.Base = new(c.statistics(summaries[base][i], rows.Base))
		}
		if profiled(i) {
			c.diff.Profiles = append(c.diff.Profiles, profile)
		}
	}
	c.diff.Aggregates = append(c.diff.Aggregates, slices.Concat(aggregates, byGroup)...)
	return nil
}

// Moved lists the compared columns whose values, taken as a whole, can differ: all of them once rows came or went.
func (d *Diff) Moved() []Pair {
	rows := d.Rows
	if rows.Base != rows.Head || rows.Added > 0 && (len(d.Key) > 0 || len(d.Columns) == 0) {
		return d.pairs
	}
	return slices.DeleteFunc(slices.Clone(d.pairs), func(p Pair) bool { return !d.changed(p) })
}

func (d *Diff) changed(p Pair) bool {
	return slices.ContainsFunc(d.Columns, func(column Column) bool { return column.Name == p.Head.Name })
}

// summarize fills the summaries of the first columns, in one scan of a side.
func (c *comparison) summarize(ctx context.Context, side int, columns []Pair, profiled func(int) bool, summaries []summary) error {
	var list measure.List
	var more []func() error
	for i := range summaries {
		p, s := columns[i], &summaries[i]
		value := c.value(side, p)
		list.Count(&s.values, "count("+value+")")
		if p.family().Numeric() {
			list.Cell(&s.sum, c.sum(p, value))
		}
		if c.Show != nil && ordered(p.family()) {
			list.Cell(&s.min, "min("+value+")")
			list.Cell(&s.max, "max("+value+")")
		}
		if !profiled(i) {
			continue
		}
		list.Distinct(&s.distinct, value)
		if c.Show != nil {
			more = append(more, func() (err error) {
				s.top, err = c.top(ctx, side, p)
				return err
			})
		}
	}
	return measure.Together(append(more, func() error { return list.Run(ctx, c.w, c.from[side]+" t") })...)
}

// sum adds up comparable values of either side.
func (c *comparison) sum(p Pair, value string) string {
	widest := p.Head
	if p.Head.Family() != p.family() {
		widest = p.Base
	}
	return c.sql.Sum(value, widest)
}

func ordered(f warehouse.Family) bool {
	return f.Numeric() || f == warehouse.Text || f == warehouse.Date || f == warehouse.Timestamp
}

func (c *comparison) top(ctx context.Context, side int, p Pair) ([]Frequency, error) {
	rows, err := c.w.Query(ctx, fmt.Sprintf("select c0, count(*) as n from (%s) s where c0 is not null group by c0 order by n desc, c0 limit %d",
		c.project(side, []Pair{p}), topValues))
	if err != nil {
		return nil, err
	}
	top := make([]Frequency, len(rows.Cells))
	for i, row := range rows.Cells {
		top[i].Value = c.shown(row[0])
		if top[i].Rows, err = measure.Integer(row[1]); err != nil {
			return nil, err
		}
	}
	return top, nil
}

func (c *comparison) statistics(s summary, rows int64) Statistics {
	statistics := Statistics{Nulls: rows - s.values, Distinct: s.distinct, Top: s.top}
	if s.min.Text != "" || s.max.Text != "" {
		statistics.Min, statistics.Max = c.shown(s.min), c.shown(s.max)
	}
	return statistics
}
