package report

import (
	"cmp"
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
	var tables []table
	for _, t := range []table{aggregateTable(result), profileTable(result), sampleTable(result)} {
		if len(t.Rows) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func aggregateTable(result *validate.Result) table {
	t := table{Title: "Aggregates", Header: []string{"Figure", "Base", "Head", "Change"}}
	for _, aggregate := range result.Aggregates {
		name := aggregate.Function + " of " + cmp.Or(aggregate.Column, "rows")
		if aggregate.Group != "" {
			name += ", by " + strings.Join(result.GroupBy, ", ") + ": " + aggregate.Group
		}
		t.Rows = append(t.Rows, []string{name, figure(aggregate.Base), figure(aggregate.Head), percent(aggregate.Percent)})
	}
	return t
}

func profileTable(result *validate.Result) table {
	t := table{Title: "Profile", Header: []string{"Figure", "Base", "Head"}}
	for _, profile := range result.Profiles {
		add := func(name string, read func(compare.Statistics) string) {
			base, head := "", read(profile.Head)
			if profile.Base != nil {
				base = read(*profile.Base)
			}
			if base != "" || head != "" {
				t.Rows = append(t.Rows, []string{name + " of " + profile.Column, base, head})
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
