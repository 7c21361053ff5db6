package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

const null = "NULL"

// table is figures in rows, as plain text.
type table struct {
	Title  string     `json:"title"`
	Header []string   `json:"header"`
	Rows   [][]string `json:"rows"`
}

// resultTables gives the figures behind a result.
func resultTables(result *validate.Result) []table {
	return slices.DeleteFunc([]table{figureTable(result), sampleTable(result)}, func(t table) bool { return len(t.Rows) == 0 })
}

// figureTable holds the aggregates and the parts of the columns' profiles that differ.
func figureTable(result *validate.Result) table {
	t := table{Title: "Figures", Header: []string{"Figure", "Base", "Head", "Change"}}
	for _, aggregate := range result.Aggregates {
		if isMeaningful(aggregate) {
			t.Rows = append(t.Rows, aggregateRow(result, aggregate))
		}
	}
	for _, profile := range result.Profiles {
		add := func(name string, read func(compare.Statistics) string) {
			base, head := "", read(profile.Head)
			if profile.Base != nil {
				base = read(*profile.Base)
			}
			if base != head {
				t.Rows = append(t.Rows, []string{name + " of " + profile.Column, base, head, ""})
			}
		}
		add("nulls", func(s compare.Statistics) string { return number(s.Nulls) })
		add("distinct values", func(s compare.Statistics) string { return number(s.Distinct) })
		add("range", func(s compare.Statistics) string { return joinSet(" to ", s.Min, s.Max) })
		add("top values", func(s compare.Statistics) string {
			return joinEach(s.Top, ", ", func(f compare.Frequency) string { return f.Value + " (" + number(f.Rows) + ")" })
		})
	}
	return t
}

func aggregateRow(result *validate.Result, aggregate compare.Aggregate) []string {
	name := aggregate.Function + " of " + cmp.Or(aggregate.Column, "rows")
	if aggregate.Group != "" {
		name += " by " + strings.Join(result.GroupBy, ", ") + " (" + aggregate.Group + ")"
	}
	base, head := figures(aggregate.Base, aggregate.Head)
	return []string{name, base, head, percent(aggregate.Percent)}
}

func sampleTable(result *validate.Result) table {
	t := table{Title: "Sample rows", Header: []string{"Row", "Values"}}
	for _, sample := range result.Samples {
		var key []string
		for i, value := range sample.Key[:min(len(sample.Key), len(result.Key))] {
			key = append(key, result.Key[i]+" = "+value)
		}
		values := joinEach(sample.Values, ", ", func(value compare.SampleValue) string {
			switch sample.Change {
			case compare.Added:
				return value.Column + " = " + orNull(value.Head)
			case compare.Removed:
				return value.Column + " = " + orNull(value.Base)
			}
			return value.Column + ": " + orNull(value.Base) + " → " + orNull(value.Head)
		})
		t.Rows = append(t.Rows, []string{joinSet(" ", sample.Change, strings.Join(key, ", ")), values})
	}
	return t
}

func orNull(value *string) string {
	if value == nil {
		return null
	}
	return *value
}
