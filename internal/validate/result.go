// Package validate builds both sides of a plan in scratch schemas, runs the tests, and compares the data.
package validate

// Status is the outcome for one node.
type Status string

// The statuses.
const (
	Same      Status = "same"
	Different Status = "different"
	Built     Status = "built"
	Failed    Status = "error"
	NotRun    Status = "not-run"
)

// Result is what validation found for one node. Its lists are never nil.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Message is the cause of Failed and NotRun.
	Message string         `json:"message,omitempty"`
	Key     []string       `json:"key"`
	Rows    Rows           `json:"rows"`
	Columns []ColumnResult `json:"columns"`
	Tests   []TestResult   `json:"tests"`
}

// Rows counts the rows of both sides.
type Rows struct {
	Base    int64 `json:"base"`
	Head    int64 `json:"head"`
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
}

// ColumnResult counts the rows in which a column differs.
type ColumnResult struct {
	Name    string `json:"name"`
	Changed int64  `json:"changed"`
}

// TestResult is the outcome of one dbt test at head.
type TestResult struct {
	Name     string `json:"name"`
	Status   string `json:"status"`
	Failures int64  `json:"failures"`
}
