package validate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Settings is the validate section of sqlimpact.yml. The zero value holds the defaults. A DSN has no place here, since
// it can hold a password.
type Settings struct {
	// Engine is duckdb, postgres, trino or dbt. The profile and the dialect settle it otherwise.
	Engine string `yaml:"engine"`
	// Data is a folder of CSV, Parquet or JSON files that stand for sources, on DuckDB.
	Data string `yaml:"data"`
	// Defer is the target, or the path of the manifest.json, that says where production keeps unchanged parents.
	Defer string `yaml:"defer"`
	// BuildAncestors consents to rebuilding unchanged parents on a warehouse.
	BuildAncestors bool `yaml:"build_ancestors"`
	// ScratchSchema is an existing schema to build in, for a role that cannot create one.
	ScratchSchema string `yaml:"scratch_schema"`
	// Threads is how many queries run at once.
	Threads int `yaml:"threads"`
	// Timeout limits each query.
	Timeout time.Duration `yaml:"timeout"`
	// Window limits both sides to the trailing hours, days or weeks of their inputs: 12h, 3d, 2w.
	Window string `yaml:"window"`
	// VerifyPruned builds and compares the pruned nodes too.
	VerifyPruned bool `yaml:"verify_pruned"`
	// StoreFailures writes the failing rows of each test to a CSV file.
	StoreFailures bool `yaml:"store_failures"`
	// ShowValues lets row values into the report: samples, ranges, top values, groups and the database's full errors.
	ShowValues bool `yaml:"show_values"`
	// Threshold is the percentage of rows that may differ in a node that still counts as the same.
	Threshold float64 `yaml:"threshold"`
	// FloatTolerance is the relative difference up to which two floats are equal. The default is 1e-9.
	FloatTolerance *float64            `yaml:"float_tolerance"`
	Expectations   ExpectationSettings `yaml:"expectations"`
	// Models holds the settings of single nodes, by name.
	Models  map[string]ModelSettings `yaml:"models"`
	Queries []Query                  `yaml:"queries"`
}

// ExpectationSettings governs the rules that are learned from the base data.
type ExpectationSettings struct {
	// Severity is warn (the default), error or off.
	Severity string `yaml:"severity"`
	// Mostly is the share of rows that must follow a rule. The default is 1.
	Mostly float64 `yaml:"mostly"`
	// MinRows is the fewest rows that a rule is learned from. The default is 10.
	MinRows int64 `yaml:"min_rows"`
}

// ModelSettings governs the comparison of one node.
type ModelSettings struct {
	Key []string `yaml:"key"`
	// Ignore names columns that are not compared.
	Ignore []string `yaml:"ignore"`
	// Filter is a SQL condition that picks the rows to compare, on both sides.
	Filter string `yaml:"filter"`
	// GroupBy names the columns to break aggregates down by.
	GroupBy []string `yaml:"group_by"`
	// Sample is the percentage of keys to compare, picked by their hash.
	Sample float64 `yaml:"sample"`
	// Threshold overrides Settings.Threshold.
	Threshold *float64 `yaml:"threshold"`
}

// Query is a custom query, which runs on both sides and is compared like a model.
type Query struct {
	Name string `yaml:"name"`
	// SQL names nodes as {{ ref('orders') }} and {{ source('shop', 'orders') }}.
	SQL           string `yaml:"sql"`
	ModelSettings `yaml:",inline"`
}

// The severities of an expectation.
const (
	severityWarn  = "warn"
	severityError = "error"
	severityOff   = "off"
)

func (s *Settings) tolerance() float64 { return *cmp.Or(s.FloatTolerance, new(1e-9)) }

func (e ExpectationSettings) mostly() float64 { return cmp.Or(e.Mostly, 1) }

func (e ExpectationSettings) minRows() int64 { return cmp.Or(e.MinRows, 10) }

// testSeverity is that of the dbt tests that the expectations are written as.
func (e ExpectationSettings) testSeverity() string {
	if e.Severity == severityError {
		return severityError
	}
	return severityWarn
}

// Check finds a value that makes no sense.
func (s *Settings) Check() error {
	_, windowErr := parseWindow(s.Window)
	errs := []error{
		windowErr,
		within("threshold", s.Threshold, 100),
		within("float_tolerance", s.tolerance(), 1),
		within("expectations.mostly", s.Expectations.Mostly, 1),
	}
	if s.Threads < 0 || s.Timeout < 0 || s.Expectations.MinRows < 0 {
		errs = append(errs, errors.New("threads, timeout and min_rows cannot be negative"))
	}
	if severity := s.Expectations.Severity; !slices.Contains([]string{"", severityWarn, severityError, severityOff}, severity) {
		errs = append(errs, fmt.Errorf("validate.expectations.severity is %q: use warn, error or off", severity))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Models)) {
		errs = append(errs, s.Models[name].check("models."+name))
	}
	for i, query := range s.Queries {
		errs = append(errs, query.check("queries."+query.Name))
		switch {
		case query.Name == "" || slices.ContainsFunc(s.Queries[:i], func(other Query) bool { return other.Name == query.Name }):
			errs = append(errs, fmt.Errorf("validate.queries: entry %d needs a name of its own", i+1))
		case !refCall().MatchString(query.SQL) || strings.Contains(refCall().ReplaceAllString(query.SQL, ""), "{{"):
			errs = append(errs, fmt.Errorf("validate.queries: the sql of %s must name its tables with ref() or source(), and hold no other Jinja", query.Name))
		}
	}
	return cmp.Or(errs...)
}

func (m ModelSettings) check(path string) error {
	return cmp.Or(within(path+".sample", m.Sample, 100), within(path+".threshold", *cmp.Or(m.Threshold, new(0.0)), 100))
}

func within(key string, value, highest float64) error {
	if value >= 0 && value <= highest {
		return nil
	}
	return fmt.Errorf("validate.%s is %g, but must lie between 0 and %g", key, value, highest)
}

// checkModelNames keeps a misspelt name from silently leaving a model without its settings.
func (r *run) checkModelNames() error {
	for _, name := range slices.Sorted(maps.Keys(r.Models)) {
		if !slices.ContainsFunc(r.head.project.Nodes, func(node *manifest.Node) bool { return node.Name == name }) {
			return fmt.Errorf("validate.models: %w", r.unknownNode(name))
		}
	}
	return nil
}
