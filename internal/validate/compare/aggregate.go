package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

const (
	// maxGroups is how many groups that differ are reported.
	maxGroups = 20
	// floatDigits hides the last digits of a float sum, which hang on the order of the rows.
	floatDigits = 12
	// averagePlaces is how many decimal places an average keeps.
	averagePlaces = 6
	// maxShare keeps a percentage finite, which JSON needs.
	maxShare = 1e12
)

func (c *comparison) aggregateColumn(list []Aggregate, p Pair, b, h summary) []Aggregate {
	if rows := c.diff.Rows; rows.Base-b.values != rows.Head-h.values {
		list = c.aggregate(list, p, "count", whole(b.values), whole(h.values))
	}
	// The total of a key says nothing, and one that is NaN or infinite cannot be set against another.
	if !p.family().Numeric() || slices.Contains(c.key, p) || !b.finite(p) || !h.finite(p) {
		return list
	}
	list = c.aggregate(list, p, "sum", number(p, b.sum), number(p, h.sum))
	list = c.aggregate(list, p, "avg", b.average(p), h.average(p))
	list = c.aggregate(list, p, "min", number(p, b.min), number(p, h.min))
	return c.aggregate(list, p, "max", number(p, b.max), number(p, h.max))
}

// aggregate appends a figure to the list if it differs. A nil figure is NULL.
func (c *comparison) aggregate(list []Aggregate, p Pair, function string, b, h *big.Rat) []Aggregate {
	a := Aggregate{Column: p.Head.Name, Function: function, Base: decimal(b, function), Head: decimal(h, function)}
	if a.Base == a.Head {
		return list
	}
	// From NULL or to it, a figure moves as it does from zero.
	b, h = cmp.Or(b, whole(0)), cmp.Or(h, whole(0))
	difference, share := new(big.Rat).Sub(h, b), 0.0
	if b.Sign() != 0 {
		share, _ = new(big.Rat).Quo(difference, b).Float64()
	} else if h.Sign() != 0 {
		share = 1
	}
	isNull := a.Base == "" || a.Head == ""
	if p.family() == warehouse.Float && function != "count" && !isNull && math.Abs(share) < c.Tolerance {
		return list
	}
	a.Difference, a.Percent = decimal(difference, function), math.Round(1e8*max(min(share, maxShare), -maxShare))/1e6
	a.Exceeds = isNull || math.Abs(100*share) > c.Threshold
	return append(list, a)
}

// aggregateByGroup gives the counts and sums of the groups in which one of them differs.
func (c *comparison) aggregateByGroup(ctx context.Context, groups, moved []Pair) ([]Aggregate, error) {
	if len(groups) == 0 || len(moved) == 0 {
		return nil, nil
	}
	c.diff.GroupBy = each(groups, func(p Pair) string { return p.Head.Name })
	summed := slices.DeleteFunc(slices.Clone(moved), func(p Pair) bool { return !p.family().Numeric() || slices.Contains(groups, p) })
	rows, err := c.w.Query(ctx, c.groupQuery(groups, summed))
	if err != nil {
		return nil, err
	}
	if len(rows.Cells) > maxGroups {
		rows.Cells = rows.Cells[:maxGroups]
		c.note("only the first %d groups that differ are listed", maxGroups)
	}
	var list []Aggregate
	for n, row := range rows.Cells {
		figures := row[len(groups):]
		found := c.aggregate(nil, Pair{}, "count", number(Pair{}, figures[0]), number(Pair{}, figures[1]))
		for i, p := range summed {
			found = c.aggregate(found, p, "sum", number(p, figures[2+2*i]), number(p, figures[3+2*i]))
		}
		label := "group " + strconv.Itoa(n+1)
		if c.Show != nil {
			label = commas(each(row[:len(groups)], c.shown))
		}
		for _, a := range found {
			a.Group = label
			list = append(list, a)
		}
	}
	return list, nil
}

func (c *comparison) groupQuery(groups, summed []Pair) string {
	var keys, items []string
	for i, p := range groups {
		key := "u." + alias(i)
		if p.family() == warehouse.Timestamp {
			key = c.sql.Cast(key, "date")
		}
		keys, items = append(keys, key), append(items, key+" as "+alias(i))
	}
	items = append(items, "sum(b) as nb", "sum(h) as nh")
	conditions := []string{"nb <> nh"}
	for i, p := range summed {
		name := alias(len(groups) + i)
		for _, side := range []string{"b", "h"} {
			items = append(items, c.sum(p, fmt.Sprintf("case when %s = 1 then %s end", side, name))+" as "+side+name)
		}
		conditions = append(conditions, c.differs(p, "b"+name, "h"+name))
	}
	return fmt.Sprintf("select * from (select %s from %s group by %s) g where %s order by %s limit %d",
		commas(items), c.stacked(slices.Concat(groups, summed)), commas(keys), measure.Any(conditions), ascending(aliases(len(groups))), maxGroups+1)
}

// ascending gives an order that is the same on every engine.
func ascending(values []string) string {
	return commas(each(values, func(value string) string { return value + " nulls last" }))
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

// number reads a figure of a column. It is nil for NULL, for NaN and infinity, and for one that was not asked for.
func number(p Pair, cell manifest.Cell) *big.Rat {
	text := cell.Text
	if x, err := strconv.ParseFloat(text, 64); err == nil && p.family() == warehouse.Float {
		text = strconv.FormatFloat(x, 'g', floatDigits, 64)
	}
	figure, _ := new(big.Rat).SetString(text)
	return figure
}

func (s summary) finite(p Pair) bool { return s.values == 0 || number(p, s.sum) != nil }

func (s summary) average(p Pair) *big.Rat {
	sum := number(p, s.sum)
	if sum == nil {
		return nil
	}
	return sum.Quo(sum, whole(s.values))
}

// decimal spells a figure with no trailing zeros, and but for an average with all its digits.
func decimal(figure *big.Rat, function string) string {
	if figure == nil {
		return ""
	}
	if function == "avg" {
		figure, _ = new(big.Rat).SetString(figure.FloatString(averagePlaces))
	}
	places, _ := figure.FloatPrec()
	return figure.FloatString(places)
}
