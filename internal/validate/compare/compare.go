package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// Table is one side of a comparison.
type Table struct {
	// SQL is what follows FROM: a relation's name, or a query in brackets.
	SQL     string
	Columns []warehouse.Column
}

// Find returns the column with the given name. Names from YAML and from the analysis can be in another letter case.
func (t Table) Find(name string) (warehouse.Column, bool) {
	i := slices.IndexFunc(t.Columns, func(c warehouse.Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c warehouse.Column) bool { return strings.EqualFold(c.Name, strings.Trim(name, "\"`")) })
	}
	if i < 0 {
		return warehouse.Column{}, false
	}
	return t.Columns[i], true
}

// Options govern a comparison. Columns go by their names at head.
type Options struct {
	// Renames maps a column's name at base to its name at head.
	Renames map[string]string
	// Keys are tried in order, and the first that holds on both sides matches the rows.
	Keys []Key
	// Only, unless it is nil, names the columns that can differ. Rows that a key of other columns matches are
	// compared on these alone.
	Only []string
	// Ignore and Volatile name columns that are not compared.
	Ignore, Volatile []string
	// Filter is a condition that picks the rows to compare.
	Filter  string
	GroupBy []string
	// Sample is the percentage of keys to compare. Zero means all.
	Sample float64
	// Threshold is the percentage of rows that may differ.
	Threshold float64
	// Tolerance is the relative difference below which two floats are equal.
	Tolerance float64
	// Show, if set, lets row values into the Diff. Each passes through it, so that it can hide a secret.
	Show func(value string) string
	// CountsOnly leaves out the aggregates, profiles and samples.
	CountsOnly bool
}

// comparison is the work on one pair of tables.
type comparison struct {
	Options
	w    *warehouse.Warehouse
	sql  *warehouse.SQL
	diff Diff
	// from holds each side's rows, filtered.
	from [2]string
	// pairs are the columns on both sides that are neither ignored nor volatile, and key those that match rows.
	pairs, key []Pair
	// compared counts the rows that were looked at on the larger side: fewer than all, under sampling.
	compared int64
}

// The indexes of the two sides.
const (
	base = iota
	head
)

// Tables compares two tables. Only counts, and a few rows when values are asked for, leave the database.
func Tables(ctx context.Context, w *warehouse.Warehouse, baseTable, headTable Table, options Options) (Diff, error) {
	c := &comparison{Options: options, w: w, sql: w.SQL, diff: Empty()}
	c.pairs, c.diff.Schema = Match(baseTable, headTable, options.Renames)
	if reordered(baseTable, c.pairs) {
		c.note("the columns are in another order")
	}
	c.filter(baseTable, headTable)
	groups, err := c.find(c.GroupBy)
	if err != nil {
		return c.diff, fmt.Errorf("group_by: %w", err)
	}
	c.leaveOut()

	if err := c.matchRows(ctx); err != nil {
		return c.diff, err
	}
	c.judge()
	if c.CountsOnly {
		return c.diff, nil
	}
	// The verdict stands without its details, as when a sum overflows.
	if err := c.describe(ctx, headTable, groups); err != nil {
		c.note("the totals and profiles could not be computed")
	}
	return c.diff, ctx.Err()
}

// filter gives base's columns their names at head, so that one condition and one expression serve both sides.
func (c *comparison) filter(baseTable, headTable Table) {
	c.from = [2]string{baseTable.SQL, headTable.SQL}
	if slices.ContainsFunc(c.pairs, Pair.renamed) {
		list := each(c.pairs, func(p Pair) string { return c.sql.Name(p.Base.Name) + " as " + c.sql.Name(p.Head.Name) })
		c.from[base] = fmt.Sprintf("(select %s from %s t)", commas(list), baseTable.SQL)
	}
	if c.Filter == "" {
		return
	}
	for side, from := range c.from {
		c.from[side] = fmt.Sprintf("(select * from %s t where (\n%s\n))", from, c.Filter)
	}
	c.note("only the rows that pass the filter were compared")
}

func (c *comparison) leaveOut() {
	var ignored []string
	c.pairs = slices.DeleteFunc(c.pairs, func(p Pair) bool {
		switch {
		case p.in(c.Ignore):
			ignored = append(ignored, p.Head.Name)
		case p.in(c.Volatile):
			c.diff.Volatile = append(c.diff.Volatile, p.Head.Name)
		default:
			return false
		}
		return true
	})
	c.diff.pairs = c.pairs
	if len(ignored) > 0 {
		c.note("ignored, so not compared: %s", commas(ignored))
	}
}

// find looks up columns that must be on both sides.
func (c *comparison) find(names []string) ([]Pair, error) {
	heads := Table{Columns: each(c.pairs, func(p Pair) warehouse.Column { return p.Head })}
	var found []Pair
	for _, name := range names {
		column, ok := heads.Find(name)
		if !ok {
			return nil, fmt.Errorf("%s is not a compared column of both sides", name)
		}
		found = append(found, c.pairs[slices.Index(heads.Columns, column)])
	}
	return found, nil
}

// suspects are the columns that can differ in rows that match.
func (c *comparison) suspects() []Pair {
	// A key that may have changed can match rows that have nothing else in common.
	all := c.Only == nil || slices.ContainsFunc(c.key, func(p Pair) bool { return p.in(c.Only) })
	return slices.DeleteFunc(slices.Clone(c.pairs), func(p Pair) bool {
		return slices.Contains(c.key, p) || !all && !p.in(c.Only) && p.Base.Type == p.Head.Type
	})
}

// project selects some columns of one side, in comparable form, as c0, c1 and so on, and then any further items.
func (c *comparison) project(side int, pairs []Pair, more ...string) string {
	list := make([]string, len(pairs))
	for i, p := range pairs {
		list[i] = c.value(side, p) + " as " + alias(i)
	}
	return fmt.Sprintf("select %s from %s t", commas(append(list, more...)), c.from[side])
}

func (c *comparison) value(side int, p Pair) string {
	return p.Comparable(c.sql, c.sql.Name(p.Head.Name), [2]warehouse.Column{p.Base, p.Head}[side])
}

func (c *comparison) judge() {
	rows := c.diff.Rows
	differing := rows.Added + rows.Removed + rows.Changed
	if len(c.key) == 0 {
		// A row that changed shows up as both.
		differing = max(rows.Added, rows.Removed)
	}
	share := max(percentOf(differing, c.compared), math.Abs(percentOf(rows.Head-rows.Base, max(rows.Base, rows.Head))))
	if share > 0 && share <= c.Threshold {
		c.note("%.3g%% of the rows differ, within the threshold of %g%%", share, c.Threshold)
	}
	if rows.Base == 0 && rows.Head == 0 {
		c.note("both sides are empty, so no value was compared")
	}
	c.diff.Differs = share > c.Threshold ||
		slices.ContainsFunc(c.diff.Schema, func(s SchemaChange) bool { return s.Change != Added })
}

func percentOf(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

func (c *comparison) note(format string, args ...any) {
	c.diff.Notes = append(c.diff.Notes, fmt.Sprintf(format, args...))
}

func alias(i int) string { return "c" + strconv.Itoa(i) }

// aliases lists the names that project gives to the first n columns.
func aliases(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = alias(i)
	}
	return list
}

func commas(items []string) string { return strings.Join(items, ", ") }

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
