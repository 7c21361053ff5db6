// Package lineage resolves the names in a project's SQL, and gives each node fingerprints and edges.
package lineage

import (
	"errors"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Options are the same for both revisions.
type Options struct {
	Dialect *parser.Dialect
	// ScalarFunctions are functions that the user declares to give one value for each row.
	ScalarFunctions []string
}

// Graph works out the meaning of a project's nodes, each when first asked for. It is safe for concurrent use.
type Graph struct{}

// New returns the Graph of a project.
func New(project *manifest.Project, options Options) *Graph { return &Graph{} }

// Columns is a manifest.ColumnLookup.
func (g *Graph) Columns(id string) ([]manifest.Column, bool) { return nil, false }

// Trace gives the lineage of the whole project, or with a node, of what lies in the given direction from it.
// With a column too, it keeps only the columns and edges on paths through that column.
func (g *Graph) Trace(node *manifest.Node, column string, direction Direction) (*Trace, error) {
	return nil, errors.ErrUnsupported
}

// NoColumnError is what Trace returns for a column that the node lacks.
type NoColumnError struct {
	Node, Column string
	Known        []string
}

func (e *NoColumnError) Error() string { return e.Node + " has no column " + e.Column }

// Grain lists the sets of columns that a node's SQL proves to be unique.
func (g *Graph) Grain(id string) [][]string { return nil }

// Noise says what can differ between two builds of the same SQL.
type Noise struct {
	// Volatile are the columns that hold a random value or the clock.
	Volatile []string
	// Possible is whether volatile calls or ties (LIMIT, row_number, any_value) can move rows or other columns.
	Possible bool
}

// Noise says what can differ between two builds of a node.
func (g *Graph) Noise(id string) Noise { return Noise{} }
