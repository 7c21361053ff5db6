// Package expect learns rules from the data of a table, checks them on another, and writes them as a dbt test.
//
// The rules are those that a small edit should not break. None pins a count, a mean or an exact bound, which any new
// row would.
package expect

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// The kinds of Rule.
const (
	NotNull  = "not_null"
	Unique   = "unique"
	ValueSet = "value_set"
	Sign     = "sign"
	Range    = "range"
)

const (
	// maxSetSize is the most values that a value set holds, and rowsPerValue how often they must occur on average.
	maxSetSize, rowsPerValue = 20, 4
	// maxValueLength keeps free text out of value sets.
	maxValueLength = 64
	// uniqueBeyondChance is the number of rows past which any column without repeats is taken to be unique by design.
	uniqueBeyondChance = 1000
)

// Rule is something that holds for a column.
type Rule struct {
	Column warehouse.Column
	Kind   string
	// Values is the set of a ValueSet, sorted.
	Values []string
	// Min and Max bound a Sign or a Range. The open end of a Sign is infinite.
	Min, Max float64
}

// Options govern what is learned.
type Options struct {
	// MinRows is the fewest values that a rule is learned from.
	MinRows int64
	// Keys names columns that are meant to be unique, whatever they are called.
	Keys []string
}

// facts are what one scan tells of a column.
type facts struct {
	values, distinct int64
	min, max         manifest.Cell
}

// Learn finds the rules that some columns of a relation follow.
func Learn(ctx context.Context, w *warehouse.Warehouse, relation string, columns []warehouse.Column, options Options) ([]Rule, error) {
	var rows int64
	var list measure.List
	list.Count(&rows, "count(*)")
	found := make([]facts, len(columns))
	for i, column := range columns {
		name := w.SQL.Name(column.Name)
		list.Count(&found[i].values, "count("+name+")")
		if column.Family().Numeric() {
			list.Cell(&found[i].min, "min("+name+")")
			list.Cell(&found[i].max, "max("+name+")")
		}
		if isLabel(column) || options.isIdentifier(column) {
			list.Distinct(&found[i].distinct, w.SQL.Comparable(name, column))
		}
	}
	if err := list.Run(ctx, w, relation+" t"); err != nil {
		return nil, err
	}

	var rules []Rule
	for i, column := range columns {
		if found[i].values >= max(options.MinRows, 1) {
			rules = append(rules, options.rules(column, found[i], rows)...)
		}
	}
	if err := fetchSets(ctx, w, relation, rules); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rules, func(r Rule) bool {
		return slices.ContainsFunc(r.Values, func(value string) bool { return len(value) > maxValueLength })
	}), nil
}

func (o Options) rules(column warehouse.Column, f facts, rows int64) []Rule {
	var rules []Rule
	if f.values == rows {
		rules = append(rules, Rule{Column: column, Kind: NotNull})
	}
	if f.distinct == f.values && (o.isIdentifier(column) || f.values >= uniqueBeyondChance) {
		rules = append(rules, Rule{Column: column, Kind: Unique})
	}
	if o.isIdentifier(column) {
		return rules
	}
	if isLabel(column) && f.distinct <= maxSetSize && f.distinct*rowsPerValue <= f.values {
		rules = append(rules, Rule{Column: column, Kind: ValueSet})
	}

	low, lowErr := strconv.ParseFloat(f.min.Text, 64)
	high, highErr := strconv.ParseFloat(f.max.Text, 64)
	span := high - low
	if lowErr != nil || highErr != nil || math.IsNaN(span) || math.IsInf(span, 0) {
		return rules
	}
	// The range has room for as much again on each side, so it catches a change of unit and not ordinary growth.
	bounds := Rule{Column: column, Kind: Range, Min: roughly(low - span), Max: roughly(high + span)}
	switch {
	case low >= 0 && high > 0:
		rules = append(rules, Rule{Column: column, Kind: Sign, Max: math.Inf(1)})
	case low < 0 && high <= 0:
		rules = append(rules, Rule{Column: column, Kind: Sign, Min: math.Inf(-1)})
	}
	if span > 0 && bounds.Min < low && high < bounds.Max {
		rules = append(rules, bounds)
	}
	return rules
}

func roughly(x float64) float64 {
	const digits = 6
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

func isLabel(column warehouse.Column) bool {
	return column.Family() == warehouse.Text || column.Family() == warehouse.Other
}

// isIdentifier goes by the name: in a small table, amounts and names are often unique by chance.
func (o Options) isIdentifier(column warehouse.Column) bool {
	name := strings.ToLower(column.Name)
	lastWord := name[strings.LastIndexAny(name, "_ ")+1:]
	return slices.Contains([]string{"id", "key", "sk", "pk", "uuid", "guid"}, lastWord) ||
		strings.HasSuffix(column.Name, "Id") || strings.HasSuffix(column.Name, "ID") && column.Name != strings.ToUpper(name) ||
		slices.ContainsFunc(o.Keys, func(key string) bool { return strings.EqualFold(key, name) })
}

func fetchSets(ctx context.Context, w *warehouse.Warehouse, relation string, rules []Rule) error {
	var queries []func() error
	for i := range rules {
		rule := &rules[i]
		if rule.Kind != ValueSet {
			continue
		}
		queries = append(queries, func() error {
			name := w.SQL.Name(rule.Column.Name)
			rows, err := w.Query(ctx, fmt.Sprintf("select distinct %s as v from %s t where %s is not null", w.SQL.Text(name, rule.Column), relation, name))
			if err != nil {
				return err
			}
			for _, row := range rows.Cells {
				rule.Values = append(rule.Values, row[0].Text)
			}
			slices.Sort(rule.Values)
			return nil
		})
	}
	return measure.Together(queries...)
}
