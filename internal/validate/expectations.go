package validate

import (
	"context"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/expect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// checkExpectations learns rules from base for the columns that moved, and checks them at head.
func (r *run) checkExpectations(ctx context.Context, base, head compare.Table, keys []compare.Key, moved []compare.Pair) ([]Expectation, error) {
	expectations := []Expectation{}
	if r.Expectations.Severity == severityOff || len(moved) == 0 {
		return expectations, nil
	}
	var columns []warehouse.Column
	atHead := map[warehouse.Column]warehouse.Column{}
	for _, pair := range moved {
		columns, atHead[pair.Base] = append(columns, pair.Base), pair.Head
	}
	rules, err := expect.Learn(ctx, r.w, base.SQL, columns, r.learning(keys))
	if err != nil {
		return expectations, err
	}
	for i, rule := range rules {
		rules[i].Column = atHead[rule.Column]
	}
	rules = slices.DeleteFunc(rules, func(rule expect.Rule) bool {
		return (rule.Kind == expect.Sign || rule.Kind == expect.Range) && !rule.Column.Family().Numeric()
	})
	counts, err := expect.Check(ctx, r.w, head.SQL, rules)
	if err != nil {
		return expectations, err
	}
	for i, rule := range rules {
		e := Expectation{
			Column: rule.Column.Name, Kind: rule.Kind, Rule: r.redact(rule.Words(r.ShowValues)), Status: TestPass,
			Unexpected: counts[i].Unexpected, Checked: counts[i].Checked, Mostly: r.Expectations.mostly(),
		}
		switch {
		case counts[i].Holds(e.Mostly):
		case r.Expectations.Severity == severityError:
			e.Status = TestFail
		default:
			e.Status = TestWarn
		}
		expectations = append(expectations, e)
	}
	return expectations, nil
}

func (r *run) learning(keys []compare.Key) expect.Options {
	options := expect.Options{MinRows: r.Expectations.minRows()}
	for i, key := range keys {
		// In a small seed many columns are a grain by chance.
		if len(key.Columns) == 1 && (i == 0 || key.From != compare.Grain) {
			options.Keys = append(options.Keys, key.Columns[0])
		}
	}
	return options
}
