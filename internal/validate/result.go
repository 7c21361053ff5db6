package validate

import "github.com/sqlimpact/sqlimpact/internal/validate/compare"

// Outcome is what a run found. No list in it is nil, and it holds row values only under Settings.ShowValues.
type Outcome struct {
	Engine string `json:"engine"`
	// Results holds the nodes to validate and to build, the pruned nodes that were verified, the other nodes whose
	// tests the change reaches, and the ancestors that failed to build, in dependency order.
	Results []Result `json:"results"`
	// Queries holds one Result for each custom query that reads a node of the radius.
	Queries []Result `json:"queries"`
	// Notes are about the whole run.
	Notes []string `json:"notes"`
	// DryRun is whether nothing was run. Steps then lists what would be, and every Result is NotRun.
	DryRun bool   `json:"dry_run"`
	Steps  []Step `json:"steps"`
}

// Step is one relation that a run builds or reads, or one test.
type Step struct {
	Name string `json:"name"`
	// Side is base, head or both.
	Side string `json:"side"`
	// Action is build, load (a seed), read (a source, or a parent in production) or test.
	Action   string `json:"action"`
	Relation string `json:"relation"`
	// SQL is empty for load and read. Environment variables have their defaults in it, or stand-ins.
	SQL string `json:"sql"`
}

// Status is the outcome for one node.
type Status string

// The statuses.
const (
	// Same means that both sides were built and hold the same data, added columns aside.
	Same Status = "same"
	// Different means that rows, values or existing columns differ by more than the threshold, or will after the next
	// run over stored rows.
	Different Status = "different"
	// Built means that head is there and its tests ran, with nothing to compare it with, or that the comparison
	// found no difference but left a part of the edit out. Message then says which.
	Built Status = "built"
	// Failed means that head does not build.
	Failed Status = "error"
	// NotRun means that nothing is known.
	NotRun Status = "not-run"
)

// Role is why a node has a Result.
type Role string

// The roles.
const (
	RoleValidate Role = "validate"
	RoleBuild    Role = "build"
	// RolePruned is a pruned node under --verify-pruned. Different means that the pruning was wrong.
	RolePruned Role = "pruned"
	// RoleTested is a node that did not change, with a test that the change reaches.
	RoleTested Role = "tested"
	// RoleAncestor is an unchanged node that was needed and could not be built.
	RoleAncestor Role = "ancestor"
	// RoleQuery is a custom query.
	RoleQuery Role = "query"
)

// Result is what validation found for one node or custom query.
type Result struct {
	Name   string `json:"name"`
	Role   Role   `json:"role"`
	Status Status `json:"status"`
	// Message is the cause of Failed and NotRun, or why a node whose builds are equal is not Same.
	Message string `json:"message,omitempty"`
	// Blocker names the node upstream that failed or was not run, and so kept this one from running.
	Blocker string `json:"blocker,omitempty"`
	// Compared is whether both sides were compared. If not, Diff holds at most the number of rows at head.
	Compared bool `json:"compared"`
	compare.Diff
	// Noise is set when base was built a second time and differed from itself.
	Noise *Noise `json:"noise,omitempty"`
	// Window is set under --window for a node whose inputs were limited.
	Window *Window      `json:"window,omitempty"`
	Tests  []TestResult `json:"tests"`
	// Expectations are what held in the base data, each with its outcome at head.
	Expectations []Expectation `json:"expectations"`
	// Incremental and Snapshot are what head does to a table that base built.
	Incremental *Incremental `json:"incremental,omitempty"`
	Snapshot    *Snapshot    `json:"snapshot,omitempty"`

	// cutShort is whether that run met the time limit or lost its connection.
	cutShort bool
	// excused marks a node that was not edited, and that dbt would not run here either.
	excused bool
}

// Noise is how two builds of base differ, through ties or volatile calls.
type Noise struct {
	Rows    compare.Rows     `json:"rows"`
	Columns []compare.Column `json:"columns"`
	// Explains is whether every column and kind of row that differs at head also differs between the two builds.
	Explains bool `json:"explains"`
}

// Window is the stretch of time that a node's inputs were limited to.
type Window struct {
	// Length is as given, such as 3d.
	Length string `json:"length"`
	// End is the last instant, in UTC.
	End string `json:"end"`
	// Lagging names the input that the window was rolled back to, or is empty.
	Lagging string `json:"lagging,omitempty"`
}

// The statuses of a test or an expectation.
const (
	TestPass = "pass"
	TestWarn = "warn"
	TestFail = "fail"
	// TestError means that the test's own SQL could not be compiled or run.
	TestError  = "error"
	TestNotRun = "not-run"
)

// TestResult is the outcome of one dbt test at head.
type TestResult struct {
	Name string `json:"name"`
	// Kind is data or unit.
	Kind     string `json:"kind"`
	Status   string `json:"status"`
	Failures int64  `json:"failures"`
	// BaseStatus and BaseFailures are the outcome at base, where a test runs only if it does not pass at head.
	BaseStatus   string `json:"base_status,omitempty"`
	BaseFailures int64  `json:"base_failures,omitempty"`
	Message      string `json:"message,omitempty"`
	// Stored is the CSV file that holds the failing rows under --store-failures.
	Stored string `json:"stored,omitempty"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// NewlyFails reports whether the test fails at head and did not fail in that way at base.
func (t TestResult) NewlyFails() bool {
	return (t.Status == TestFail || t.Status == TestError) && t.BaseStatus != t.Status
}

// Expectation is a rule that the base data of a column follows.
type Expectation struct {
	Column string `json:"column"`
	// Kind is not_null, unique, value_set, sign or range.
	Kind string `json:"kind"`
	// Rule says it in words that follow the column's name: "is never null".
	Rule string `json:"rule"`
	// Status is TestPass, or TestWarn or TestFail as the settings say.
	Status string `json:"status"`
	// Unexpected counts the rows at head that break the rule, of the Checked rows that it applies to.
	Unexpected int64 `json:"unexpected"`
	Checked    int64 `json:"checked"`
	// Mostly is the share of the checked rows that must follow the rule.
	Mostly float64 `json:"mostly"`
}

// Incremental is what head's incremental branch does to the table that base built.
type Incremental struct {
	// Status is Same when the table ends up as a full refresh would leave it, Different when it does not, Failed when
	// the run would fail, or NotRun.
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Batch counts the rows that the incremental branch selects.
	Batch int64 `json:"batch"`
	// Rows compares the table after the run, as Base, with a full refresh, as Head.
	Rows compare.Rows `json:"rows"`
	// Schema lists how the batch's columns differ from the stored table's.
	Schema []compare.SchemaChange `json:"schema"`
}

// Snapshot is what head does to the history that base built.
type Snapshot struct {
	// Status is Same when the history stays as it is and the key holds, else Different, Failed when the run would fail, or NotRun.
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Current counts the open rows of the history, and NewVersions those of them that get a new version.
	Current     int64 `json:"current"`
	NewVersions int64 `json:"new_versions"`
	// Unrecorded counts the rows that differ and get no new version.
	Unrecorded int64 `json:"unrecorded"`
	Inserted   int64 `json:"inserted"`
	// Deleted counts the keys that head no longer selects.
	Deleted int64 `json:"deleted"`
	// DuplicateKeys counts the rows of head that repeat a key, and NullKeys those with no key.
	DuplicateKeys int64 `json:"duplicate_keys"`
	NullKeys      int64 `json:"null_keys"`
	// Schema lists added and removed columns, and type drift.
	Schema []compare.SchemaChange `json:"schema"`
}
