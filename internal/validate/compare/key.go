package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// Grain is the From of a key that the SQL proves, and that nobody declared.
const Grain = "grain"

// Key is a set of columns that is said to tell rows apart.
type Key struct {
	Columns []string
	// From is the value for Diff.KeyFrom.
	From string
}

// KeyCounts says how well a key holds in one table.
type KeyCounts struct {
	Rows int64
	// Nulls counts the rows in which a part of the key is null, and Distinct the keys of the others.
	Nulls, Distinct int64
}

// Repeats counts the rows whose key another row has taken.
func (k KeyCounts) Repeats() int64 { return k.Rows - k.Nulls - k.Distinct }

// CountKeys checks a key, given as expressions, in the rows of from.
func CountKeys(ctx context.Context, w *warehouse.Warehouse, from string, key []string) (KeyCounts, error) {
	var counts KeyCounts
	var list measure.List
	if len(key) == 1 {
		// This takes half as long as grouping, but not every engine has it for several columns.
		list.Count(&counts.Rows, "count(*)")
		list.Where(&counts.Nulls, "("+key[0]+") is null")
		list.Distinct(&counts.Distinct, key[0])
		from += " t"
	} else {
		items, names := make([]string, len(key)), aliases(len(key))
		for i, expression := range key {
			items[i] = expression + " as " + names[i]
		}
		null := "(" + strings.Join(names, " is null or ") + " is null)"
		list.Count(&counts.Rows, "sum(n)")
		list.Count(&counts.Nulls, "sum(case when "+null+" then n end)")
		list.Where(&counts.Distinct, "not "+null)
		from = fmt.Sprintf("(select %[1]s, count(*) as n from (select %[2]s from %[3]s t) k group by %[1]s) g", commas(names), commas(items), from)
	}
	err := list.Run(ctx, w, from)
	return counts, err
}

// chooseKey takes the first key that is unique and never null on both sides, and says why it passed over the others.
func (c *comparison) chooseKey(ctx context.Context) error {
	var tried [][]Pair
	for _, candidate := range c.Keys {
		key, err := c.find(candidate.Columns)
		if err != nil {
			if candidate.From != Grain {
				c.note("the key %s cannot be used: %v", commas(candidate.Columns), err)
			}
			continue
		}
		if len(key) == 0 || slices.ContainsFunc(tried, func(other []Pair) bool { return slices.Equal(other, key) }) {
			continue
		}
		tried = append(tried, key)

		var counts [2]KeyCounts
		err = bothSides(func(side int) (err error) {
			counts[side], err = CountKeys(ctx, c.w, c.from[side], each(key, func(p Pair) string { return c.value(side, p) }))
			return err
		})
		if err != nil {
			return err
		}
		names := each(key, func(p Pair) string { return p.Head.Name })
		if faults := keyFaults(counts); faults != "" {
			c.note("the key %s %s", commas(names), faults)
			continue
		}
		c.key, c.diff.Key, c.diff.KeyFrom = key, names, candidate.From
		if slices.ContainsFunc(key, func(p Pair) bool { return p.in(c.Only) }) {
			// A key that may have changed can match rows that have nothing else in common.
			c.Only = nil
		}
		c.diff.Rows.Base, c.diff.Rows.Head = counts[base].Rows, counts[head].Rows
		return nil
	}
	return nil
}

func keyFaults(counts [2]KeyCounts) string {
	var faults []string
	if b, h := counts[base].Repeats(), counts[head].Repeats(); b+h > 0 {
		faults = append(faults, fmt.Sprintf("is not unique (repeats: %d at base, %d at head)", b, h))
	}
	if b, h := counts[base].Nulls, counts[head].Nulls; b+h > 0 {
		faults = append(faults, fmt.Sprintf("has nulls (rows: %d at base, %d at head)", b, h))
	}
	return strings.Join(faults, " and ")
}

func bothSides(work func(side int) error) error {
	return measure.Together(func() error { return work(base) }, func() error { return work(head) })
}
