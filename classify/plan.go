package classify

import (
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Class is how far an edit can reach.
type Class string

// The classes, mildest first.
const (
	// NonBreaking keeps the rows and the meaning of every existing column.
	NonBreaking Class = "non-breaking"
	// PartialBreaking keeps the rows, and removes, renames or redefines some columns.
	PartialBreaking Class = "partial-breaking"
	// Breaking can change the rows or their order, or cannot be told.
	Breaking Class = "breaking"
)

// Plan is what a change means and what needs checking. Its lists are never nil, and nodes are in dependency order.
type Plan struct {
	Changes []Change `json:"changes"`
	// Radius names the changed nodes and their descendants. Each is in one of Validate, Build and Pruned.
	Radius   []string `json:"radius"`
	Validate []Kept   `json:"validate"`
	Build    []Entry  `json:"build"`
	Pruned   []Entry  `json:"pruned"`
	// Errors are certain to fail at head and not at base.
	Errors []lineage.Problem `json:"errors"`
	// Warnings are what a fresh build hides, such as stored rows that need a full refresh.
	Warnings []Warning `json:"warnings"`
	// Unknowns are where the analysis fell back.
	Unknowns  []lineage.Problem `json:"unknowns"`
	Exposures []Exposure        `json:"exposures"`
	// Tests are the data tests and unit tests whose outcome the change can reach.
	Tests []Test `json:"tests"`

	// Base and Head are the revisions compared, and BaseGraph and HeadGraph their lineage.
	Base      *manifest.Project `json:"-"`
	Head      *manifest.Project `json:"-"`
	BaseGraph *lineage.Graph    `json:"-"`
	HeadGraph *lineage.Graph    `json:"-"`
}

// Change is an edit to one node or source.
type Change struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Status is added, removed, renamed or modified.
	Status string `json:"status"`
	// OldName is set when Status is renamed.
	OldName string         `json:"old_name,omitempty"`
	Class   Class          `json:"class"`
	File    string         `json:"file"`
	Columns []ColumnChange `json:"columns"`
	Reasons []Reason       `json:"reasons"`
}

// ColumnChange is what an edit does to one column.
type ColumnChange struct {
	Name string `json:"name"`
	// Change is added, removed, renamed or redefined.
	Change string `json:"change"`
	// OldName is set when Change is renamed.
	OldName string `json:"old_name,omitempty"`
}

// Reason is one ground for a class, in plain words.
type Reason struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Line    int    `json:"line"`
}

// Entry places a node of the radius.
type Entry struct {
	Name string `json:"name"`
	Why  string `json:"why"`
	// Head is the node. Base is its counterpart, under its old name if renamed, or nil if it was added.
	Base *manifest.Node `json:"-"`
	Head *manifest.Node `json:"-"`
}

// Kept is a node that needs validating.
type Kept struct {
	Entry
	// Rows is whether its rows may differ, in which case any column may.
	Rows bool `json:"rows"`
	// Columns are its columns at base that may differ or are gone. The name * stands for those that are not known.
	Columns []string `json:"columns"`
	// Renames maps a column's name at base to its name at head.
	Renames map[string]string `json:"-"`
	// Unexecuted says what part of the difference a plain build leaves out (a hook, another target's branch), or is empty.
	Unexecuted string `json:"-"`
}

// Warning is a consequence for stored state or for consumers.
type Warning struct {
	lineage.Problem
	Rule string `json:"rule"`
}

// Exposure is an exposure that reads a node which needs validating.
type Exposure struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	Type  string `json:"type"`
	URL   string `json:"url,omitempty"`
	// Via names the nodes through which it is reached.
	Via []string `json:"via"`
}

// Test is a test that the change reaches.
type Test struct {
	Name string `json:"name"`
	// Node names the node under which its result is reported.
	Node string `json:"node"`
	// Head is a data test, and Base the same test at base, or nil. Unit and BaseUnit are set instead for a unit test.
	Head     *manifest.Node     `json:"-"`
	Base     *manifest.Node     `json:"-"`
	Unit     *manifest.UnitTest `json:"-"`
	BaseUnit *manifest.UnitTest `json:"-"`
}
