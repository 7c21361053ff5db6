package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Limits on the rows that are shown, the columns of each, and the bytes of a value.
const (
	maxSamples       = 10
	maxSampleColumns = 100
	maxValueLength   = 200
)

// sample fetches the first rows that differ, when values are asked for.
func (c *comparison) sample(ctx context.Context) error {
	switch rows := c.diff.Rows; {
	case c.Show == nil || rows.Added+rows.Removed+rows.Changed == 0:
		return nil
	case len(c.key) > 0:
		return c.sampleByKey(ctx)
	}
	return c.sampleMultisets(ctx)
}

func (c *comparison) sampleByKey(ctx context.Context) error {
	columns := c.suspects()
	if len(columns) > maxSampleColumns {
		columns = slices.DeleteFunc(columns, func(p Pair) bool { return !c.diff.changed(p) })
		columns = columns[:min(len(columns), maxSampleColumns)]
	}
	conditions := c.conditions(columns)
	keys := each(aliases(len(c.key)), func(name string) string { return fmt.Sprintf("coalesce(h.%s, b.%[1]s)", name) })
	items := append([]string{fmt.Sprintf("case when b.c0 is null then '%s' when h.c0 is null then '%s' else '%s' end", Added, Removed, Changed)}, keys...)
	for i, condition := range conditions {
		name := alias(len(keys) + i)
		items = append(items, "case when "+condition+" then 1 else 0 end", "b."+name, "h."+name)
	}
	rows, err := c.w.Query(ctx, fmt.Sprintf("select %s from %s where b.c0 is null or h.c0 is null or %s order by %s limit %d",
		measure.Named(items), c.join("full join", columns), measure.Any(conditions), ascending(keys), maxSamples))
	if err != nil {
		return err
	}
	for _, row := range rows.Cells {
		sample := Sample{Change: row[0].Text, Key: each(row[1:1+len(keys)], c.shown), Values: []SampleValue{}}
		for i, cells := range slices.Collect(slices.Chunk(row[1+len(keys):], 3)) {
			if cells[0].Text == "1" || sample.Change != Changed {
				sample.Values = append(sample.Values, SampleValue{Column: columns[i].Head.Name, Base: c.optional(cells[1]), Head: c.optional(cells[2])})
			}
		}
		c.diff.Samples = append(c.diff.Samples, sample)
	}
	return nil
}

func (c *comparison) sampleMultisets(ctx context.Context) error {
	if len(c.pairs) == 0 {
		return nil
	}
	names := aliases(len(c.pairs))
	rows, err := c.w.Query(ctx, fmt.Sprintf("select case when h > b then '%s' else '%s' end as side, %s from %s where b <> h order by %s limit %d",
		Added, Removed, commas(names), c.tally(c.pairs), ascending(names), maxSamples))
	if err != nil {
		return err
	}
	for _, row := range rows.Cells {
		sample := Sample{Change: row[0].Text, Key: []string{}}
		for i, p := range c.pairs {
			value := SampleValue{Column: p.Head.Name, Head: c.optional(row[1+i])}
			if sample.Change == Removed {
				value.Base, value.Head = value.Head, nil
			}
			sample.Values = append(sample.Values, value)
		}
		c.diff.Samples = append(c.diff.Samples, sample)
	}
	return nil
}

func (c *comparison) optional(cell manifest.Cell) *string {
	if cell.Null {
		return nil
	}
	return new(c.shown(cell))
}

// shown spells a row's value for the report. Every one goes through it.
func (c *comparison) shown(cell manifest.Cell) string {
	if cell.Null {
		return "NULL"
	}
	text := c.Show(cell.Text)
	if len(text) <= maxValueLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxValueLength], "") + "…"
}
