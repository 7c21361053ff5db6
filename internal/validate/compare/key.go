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

// matchRows matches rows by the first key that is unique and never null on both sides, and says why it passed over the
// others. With none, it compares multisets.
func (c *comparison) matchRows(ctx context.Context) error {
	var tried [][]Pair
	for _, candidate := range c.Keys {
		key, err := c.find(candidate.Columns)
		if err != nil && candidate.From != Grain {
			c.note("the key %s cannot be used: %v", commas(candidate.Columns), err)
		}
		if len(key) == 0 || slices.ContainsFunc(tried, func(other []Pair) bool { return slices.Equal(other, key) }) {
			continue
		}
		tried, c.key = append(tried, key), key
		faults, err := c.tryKey(ctx)
		if err != nil {
			return err
		}
		names := each(key, func(p Pair) string { return p.Head.Name })
		if faults == "" {
			c.diff.Key, c.diff.KeyFrom = names, candidate.From
			return c.explainNewKeys(ctx)
		}
		c.note("the key %s %s", commas(names), faults)
	}
	c.key, c.diff.Rows, c.diff.Columns = nil, Rows{}, []Column{}
	return c.matchAsMultisets(ctx)
}

// tryKey matches the rows by c.key, or says how that key does not hold.
func (c *comparison) tryKey(ctx context.Context) (faults string, err error) {
	var counts [2]KeyCounts
	check := func(side int) (err error) {
		counts[side], err = CountKeys(ctx, c.w, c.from[side], each(c.key, func(p Pair) string { return c.value(side, p) }))
		return err
	}
	rows := &c.diff.Rows
	var size measure.List
	size.Count(&rows.Head, "count(*)")
	err = measure.Together(func() error { return check(base) }, func() error { return size.Run(ctx, c.w, c.from[head]+" t") })
	if err != nil {
		return "", err
	}
	rows.Base = counts[base].Rows

	// If head has as many rows as it has keys of base, each holds one of its own, and head needs no check.
	joinFirst := keyFaults(counts) == "" && rows.Head <= rows.Base && !c.sampled()
	if joinFirst {
		if err := c.matchByKey(ctx); err != nil || rows.Added == 0 {
			return "", err
		}
	}
	if err := check(head); err != nil {
		return "", err
	}
	if faults := keyFaults(counts); faults != "" || joinFirst {
		return faults, nil
	}
	return "", c.matchByKey(ctx)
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
