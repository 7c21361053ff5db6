package lineage

// Trace is the lineage of a project, as `sqlimpact lineage` reports it.
type Trace struct {
	// Models are in dependency order. Sources and seeds appear only as the ends of edges unless they are asked for.
	Models   []ModelTrace `json:"models"`
	Unknowns []Problem    `json:"unknowns"`
}

// ModelTrace is the lineage of one node.
type ModelTrace struct {
	Name string `json:"name"`
	Type string `json:"type"`
	File string `json:"file"`
	// Parents are the model-to-model edges.
	Parents []string      `json:"parents"`
	Columns []ColumnTrace `json:"columns"`
	// RowsFrom are the model-to-column edges: the parents' columns that decide this node's rows.
	RowsFrom []Edge `json:"rows_from"`
	// Opaque is whether the analysis fell back, so that everything depends on everything in the parents.
	Opaque bool `json:"opaque"`
}

// ColumnTrace holds the column-to-column edges of one column. The name * stands for columns that are not known.
type ColumnTrace struct {
	Name string `json:"name"`
	From []Edge `json:"from"`
}

// Edge points at a column of a parent.
type Edge struct {
	Node   string `json:"node"`
	Column string `json:"column"`
	// Step says how the column decides rows, such as filter, join or grouping. It is empty for a column's own edges.
	Step string `json:"step,omitempty"`
}

// Problem is a message about a node, at a place in the user's files. Name is empty when it is about the project.
type Problem struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Direction picks a side of a node.
type Direction uint8

// The directions.
const (
	Both Direction = iota
	Upstream
	Downstream
)
