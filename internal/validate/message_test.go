package validate

import "testing"

func TestHideValues(t *testing.T) {
	const sql = `select cast(o."Name" as numeric(4, 2)), 'paid', 100 from orders o`
	for message, want := range map[string]string{
		`invalid input syntax for type integer: "alice" (SQLSTATE 22P02)`:      `invalid input syntax for type integer: "***" (SQLSTATE 22P02)`,
		`invalid input syntax for type integer: "say "hi" to bob"`:             `invalid input syntax for type integer: "***"`,
		`Conversion Error: Could not convert string 'o'brien' to INT32`:        `Conversion Error: Could not convert string '***' to INT32`,
		`Could not convert string 'the dogs' bowl' to INT32`:                   `Could not convert string '***' to INT32`,
		`Could not convert string 'first line of two`:                          `Could not convert string '***'`,
		`Type INT64 with value 4111111111111111 can't be cast to DECIMAL(4,2)`: `Type INT64 with value *** can't be cast to DECIMAL(4,2)`,
		`Value cannot be cast to date: alice@example.com`:                      `Value cannot be cast to date: ***`,
		`Bad int64 value: alice`:                                               `Bad int64 value: ***`,
		`column o.Name does not exist`:                                         `column o.Name does not exist`,
		`Referenced column "Name" not found`:                                   `Referenced column "Name" not found`,
		`models/a.sql:12: no row 34`:                                           `models/a.sql:12: no row ***`,
		`Cannot cast 'paid' to 100`:                                            `Cannot cast 'paid' to 100`,
	} {
		if got := hideValues(message, sql); got != want {
			t.Errorf("hideValues(%q)\n got %s\nwant %s", message, got, want)
		}
	}
}

func TestSettingsThatMakeNoSense(t *testing.T) {
	for want, settings := range map[string]Settings{
		`the window "3" is not a number of hours, days or weeks, such as 12h, 3d or 2w`: {Window: "3"},
		"validate.threshold is 101, but must lie between 0 and 100":                     {Threshold: 101},
		"validate.expectations.mostly is 95, but must lie between 0 and 1":              {Expectations: ExpectationSettings{Mostly: 95}},
		`validate.expectations.severity is "fail": use warn, error or off`:              {Expectations: ExpectationSettings{Severity: "fail"}},
		"validate.models.orders.sample is -1, but must lie between 0 and 100":           {Models: map[string]ModelSettings{"orders": {Sample: -1}}},
		"validate.queries: entry 1 needs a name of its own":                             {Queries: []Query{{SQL: "select * from {{ ref('a') }}"}}},
		"validate.queries: the sql of q must name its tables with ref() or source(), and hold no other Jinja": {
			Queries: []Query{{Name: "q", SQL: "select * from analytics.orders"}},
		},
	} {
		if err := settings.Check(); err == nil || err.Error() != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}
