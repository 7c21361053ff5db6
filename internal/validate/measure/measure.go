// Package measure gathers many figures about a table into few queries, and hands each answer to the one who asked.
package measure

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// OneRow is what a List of nothing but subqueries runs over.
const OneRow = "(select 1 as one) t"

// Engines limit the items of a select list, and the stages of a plan. A figure that needs a grouping of its own
// weighs more toward the size at which a List is split.
const (
	maxWeight      = 600
	groupingWeight = 40
)

// List is a set of figures to compute over the same rows. The zero value is empty.
type List struct{ figures []figure }

type figure struct {
	sql    string
	weight int
	store  func(manifest.Cell) error
}

// Cell asks for the value of an aggregate.
func (l *List) Cell(into *manifest.Cell, aggregate string) {
	l.figures = append(l.figures, figure{aggregate, 1, func(cell manifest.Cell) error {
		*into = cell
		return nil
	}})
}

// Count asks for an aggregate that is a whole number. NULL counts as zero.
func (l *List) Count(into *int64, aggregate string) { l.count(into, aggregate, 1) }

// Where asks in how many rows a condition holds.
func (l *List) Where(into *int64, condition string) {
	l.count(into, "count(case when "+condition+" then 1 end)", 1)
}

// Distinct asks how many values an expression takes, NULL aside.
func (l *List) Distinct(into *int64, value string) {
	l.count(into, "count(distinct "+value+")", groupingWeight)
}

// Subquery asks for the whole number that a query of its own gives.
func (l *List) Subquery(into *int64, query string) { l.count(into, "("+query+")", 2*groupingWeight) }

func (l *List) count(into *int64, sql string, weight int) {
	l.figures = append(l.figures, figure{sql, weight, func(cell manifest.Cell) (err error) {
		*into, err = Integer(cell)
		return err
	}})
}

// Run computes the figures over what follows FROM.
func (l *List) Run(ctx context.Context, w *warehouse.Warehouse, from string) error {
	var queries []func() error
	for rest := l.figures; len(rest) > 0; {
		size := 0
		for weight := 0; size < len(rest) && weight < maxWeight; size++ {
			weight += rest[size].weight
		}
		batch := rest[:size]
		rest = rest[size:]
		queries = append(queries, func() error { return run(ctx, w, batch, from) })
	}
	return Together(queries...)
}

func run(ctx context.Context, w *warehouse.Warehouse, figures []figure, from string) error {
	items := make([]string, len(figures))
	for i, f := range figures {
		items[i] = f.sql
	}
	rows, err := w.Query(ctx, "select "+Named(items)+" from "+from)
	if err != nil {
		return err
	}
	if len(rows.Cells) != 1 {
		return fmt.Errorf("an aggregate gave %d rows", len(rows.Cells))
	}
	for i, f := range figures {
		if err := f.store(rows.Cells[0][i]); err != nil {
			return err
		}
	}
	return nil
}

// Integer reads a count, which an engine may spell as a decimal. NULL counts as zero.
func Integer(cell manifest.Cell) (int64, error) {
	if cell.Null {
		return 0, nil
	}
	n, ok := new(big.Rat).SetString(cell.Text)
	if !ok {
		return 0, fmt.Errorf("%q is not a number", cell.Text)
	}
	return new(big.Int).Quo(n.Num(), n.Denom()).Int64(), nil
}

// Named makes a select list in which each item has a name of its own, which some engines need.
func Named(items []string) string {
	named := make([]string, len(items))
	for i, item := range items {
		named[i] = item + " as f" + strconv.Itoa(i)
	}
	return strings.Join(named, ", ")
}

// Any is true when one of the conditions is.
func Any(conditions []string) string {
	switch half := len(conditions) / 2; len(conditions) {
	case 0:
		return "1 = 0"
	case 1:
		return conditions[0]
	default:
		// A balanced tree, since engines limit an expression's depth.
		return "(" + Any(conditions[:half]) + " or " + Any(conditions[half:]) + ")"
	}
}

// Together runs jobs at once. It returns the error of the first in the list that failed, so a report does not hang on
// which failed soonest.
func Together(jobs ...func() error) error {
	errs := make([]error, len(jobs))
	var group sync.WaitGroup
	for i, job := range jobs {
		group.Go(func() { errs[i] = job() })
	}
	group.Wait()
	return cmp.Or(errs...)
}
