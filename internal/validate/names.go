package validate

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

// Lists of column names. Those from YAML, the analysis and the database can differ in letter case.

func containsFold(list []string, name string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, name) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return containsFold(b, name) })
}

// names lists a table's columns, as text that a message may quote.
func names(t compare.Table) string {
	var list strings.Builder
	for _, column := range t.Columns {
		list.WriteString(" " + column.Name)
	}
	return list.String()
}

func commas(items []string) string { return strings.Join(items, ", ") }
