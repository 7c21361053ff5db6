package expect

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// Count is how a table follows a rule: Unexpected rows break it, of the Checked rows that it applies to.
type Count struct{ Unexpected, Checked int64 }

// Holds reports whether at least the share mostly of the checked rows follows the rule.
func (c Count) Holds(mostly float64) bool {
	return c.Unexpected == 0 || float64(c.Checked-c.Unexpected)/float64(c.Checked) >= mostly
}

// Check counts the rows of a relation that break each rule.
func Check(ctx context.Context, w *warehouse.Warehouse, relation string, rules []Rule) ([]Count, error) {
	counts := make([]Count, len(rules))
	var scan, repeats measure.List
	for i, rule := range rules {
		scan.Count(&counts[i].Checked, rule.checked(w.SQL))
		if rule.Kind == Unique {
			repeats.Subquery(&counts[i].Unexpected, "select sum(n) from "+rule.groups(w.SQL, relation)+" where n > 1")
		} else {
			scan.Where(&counts[i].Unexpected, rule.broken(w.SQL))
		}
	}
	err := measure.Together(
		func() error { return scan.Run(ctx, w, relation+" t") },
		func() error { return repeats.Run(ctx, w, measure.OneRow) },
	)
	return counts, err
}

// checked counts the rows that the rule applies to. Only NotNull applies to nulls.
func (r Rule) checked(sql *warehouse.SQL) string {
	if r.Kind == NotNull {
		return "count(*)"
	}
	return "count(" + sql.Name(r.Column.Name) + ")"
}

// groups counts, as n, the rows that hold each value.
func (r Rule) groups(sql *warehouse.SQL, relation string) string {
	name := sql.Name(r.Column.Name)
	return fmt.Sprintf("(select count(*) as n from %s t where %s is not null group by %s) g", relation, name, sql.Comparable(name, r.Column))
}

// broken is true in a row that breaks a rule other than Unique.
func (r Rule) broken(sql *warehouse.SQL) string {
	name := sql.Name(r.Column.Name)
	switch {
	case r.Kind == NotNull:
		return name + " is null"
	case r.Kind == ValueSet:
		values := make([]string, len(r.Values))
		for i, value := range r.Values {
			values[i] = sql.String(value)
		}
		return sql.Text(name, r.Column) + " not in (" + strings.Join(values, ", ") + ")"
	case r.Kind == Range:
		return fmt.Sprintf("%s not between %g and %g", sql.Cast(name, sql.DoubleType), r.Min, r.Max)
	case math.IsInf(r.Max, 1):
		return name + " < 0"
	}
	return name + " > 0"
}

// Words says the rule so that it follows the column's name. Without values, it gives away nothing of the rows.
func (r Rule) Words(values bool) string {
	switch {
	case r.Kind == NotNull:
		return "is never null"
	case r.Kind == Unique:
		return "is unique"
	case r.Kind == ValueSet && values:
		return "is one of " + strings.Join(r.Values, ", ")
	case r.Kind == ValueSet:
		return "keeps to a set of " + strconv.Itoa(len(r.Values))
	case r.Kind == Range && values:
		return fmt.Sprintf("is between %g and %g", r.Min, r.Max)
	case r.Kind == Range:
		return "stays near one range"
	case math.IsInf(r.Max, 1):
		return "is never negative"
	}
	return "is never positive"
}

// Test writes the rules as one singular dbt test, which needs no package, and gives a row for each rule that is broken.
// ref is the Jinja that names the table.
func Test(sql *warehouse.SQL, ref string, rules []Rule, severity string, mostly float64) string {
	// No name or value holds a NUL, so it can stand for the table while the rest is escaped.
	const table = "\x00"
	parts := make([]string, len(rules))
	for i, rule := range rules {
		counts := fmt.Sprintf("count(case when %s then 1 end) as unexpected, %s as checked\n    from %s t", rule.broken(sql), rule.checked(sql), table)
		if rule.Kind == Unique {
			counts = "sum(case when n > 1 then n else 0 end) as unexpected, sum(n) as checked\n    from " + rule.groups(sql, table)
		}
		parts[i] = fmt.Sprintf("    select %s as expectation,\n        %s\n", sql.String(rule.Column.Name+" "+rule.Words(true)), counts)
	}
	body := strings.NewReplacer("{", "{{ '{' }}", table, ref).Replace(strings.Join(parts, "\n    union all\n\n"))
	return fmt.Sprintf(`-- Rules that the data followed when they were learned. Delete any that held by chance.
{{ config(severity='%s') }}

select * from (
%s) expectations
where checked - unexpected < %g * checked
`, severity, body, mostly)
}
