// Package compare finds the differences between two tables, with SQL that runs inside the database.
package compare

// Diff is how the table at head differs from the one at base. Columns go by their names at head.
type Diff struct {
	// Key matches rows. When it is empty the tables were compared as multisets, and a row that changed counts as one
	// removed and one added.
	Key []string `json:"key"`
	// KeyFrom is where the key comes from: settings, unique_key, test or grain.
	KeyFrom string `json:"key_from,omitempty"`
	Rows    Rows   `json:"rows"`
	// Columns lists the columns that differ.
	Columns []Column `json:"columns"`
	// Volatile names the columns that hold a random value, which are not compared.
	Volatile []string       `json:"volatile"`
	Schema   []SchemaChange `json:"schema"`
	// Aggregates lists those that differ, over the whole table first and then by group.
	Aggregates []Aggregate `json:"aggregates"`
	// GroupBy names the columns that Aggregate.Group stands for.
	GroupBy []string `json:"group_by"`
	// Profiles describes the columns that differ and those that were added.
	Profiles []Profile `json:"profiles"`
	// Samples holds a few rows that differ, when values are asked for.
	Samples []Sample `json:"samples"`
	// Notes are sentences about the comparison: duplicate or null keys, a filter, sampling, a threshold.
	Notes []string `json:"notes"`
	// Differs is whether an existing column is gone, renamed or retyped, or more rows differ than the threshold allows.
	Differs bool `json:"-"`

	// pairs are the columns that were compared.
	pairs []Pair
}

// Rows counts the rows of both sides.
type Rows struct {
	Base    int64 `json:"base"`
	Head    int64 `json:"head"`
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
}

// Column counts the rows in which a column differs. With no key, it counts the values that have no partner on the
// other side, which is a lower bound.
type Column struct {
	Name    string `json:"name"`
	Changed int64  `json:"changed"`
}

// The kinds of SchemaChange and of Sample.
const (
	Changed = "changed"
	Added   = "added"
	Removed = "removed"
	Renamed = "renamed"
	Retyped = "retyped"
)

// SchemaChange is a column that was added, removed, renamed or given another type.
type SchemaChange struct {
	Column   string `json:"column"`
	Change   string `json:"change"`
	OldName  string `json:"old_name,omitempty"`
	BaseType string `json:"base_type,omitempty"`
	HeadType string `json:"head_type,omitempty"`
}

// Aggregate is one figure on both sides. Figures are decimal text, and empty for NULL.
type Aggregate struct {
	// Column is empty for the count of rows.
	Column string `json:"column"`
	// Function is count, sum, avg, or when values are asked for, min or max.
	Function string `json:"function"`
	// Group is empty for the whole table. It holds the group's values when they are asked for, else "group 1" and so on.
	Group      string `json:"group,omitempty"`
	Base       string `json:"base"`
	Head       string `json:"head"`
	Difference string `json:"difference"`
	// Percent is 100 * Difference / Base, or over Head when Base is zero.
	Percent float64 `json:"percent"`
	// Exceeds is whether Percent is beyond the threshold.
	Exceeds bool `json:"exceeds"`
}

// Profile describes a column. Base is nil for an added one.
type Profile struct {
	Column string      `json:"column"`
	Base   *Statistics `json:"base,omitempty"`
	Head   Statistics  `json:"head"`
}

// Statistics describes a column on one side. Min, Max and Top are set only when values are asked for.
type Statistics struct {
	Nulls    int64       `json:"nulls"`
	Distinct int64       `json:"distinct"`
	Min      string      `json:"min,omitempty"`
	Max      string      `json:"max,omitempty"`
	Top      []Frequency `json:"top,omitempty"`
}

// Frequency counts the rows that hold a value.
type Frequency struct {
	Value string `json:"value"`
	Rows  int64  `json:"rows"`
}

// Sample is a row that differs.
type Sample struct {
	// Change is added, removed or changed.
	Change string `json:"change"`
	// Key holds the values of Diff.Key.
	Key []string `json:"key"`
	// Values holds the columns that differ in a changed row, and the compared columns of any other.
	Values []SampleValue `json:"values"`
}

// SampleValue is one column of a Sample. A side is nil for NULL, and where the row is missing.
type SampleValue struct {
	Column string  `json:"column"`
	Base   *string `json:"base"`
	Head   *string `json:"head"`
}

// Empty returns a Diff with no findings, whose lists are not nil.
func Empty() Diff {
	return Diff{
		Key: []string{}, Columns: []Column{}, Volatile: []string{}, Schema: []SchemaChange{}, Aggregates: []Aggregate{},
		GroupBy: []string{}, Profiles: []Profile{}, Samples: []Sample{}, Notes: []string{},
	}
}
