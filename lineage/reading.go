package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// reading is a node's template rendered and parsed. It depends on the parents only if the template asks for columns.
type reading struct {
	rendering *manifest.Rendering
	// trees and errors have an entry for each variant that renders.
	trees  []*parser.Node
	errors []error
	arena  parser.Arena
}

func (g *Graph) read(node *manifest.Node, columns manifest.ColumnLookup) *reading {
	if node.Kind == manifest.Source || node.Kind == manifest.Seed {
		return &reading{rendering: &manifest.Rendering{}}
	}
	rendering := g.project.Render(node, columns)
	text := &reading{rendering: rendering, trees: make([]*parser.Node, len(rendering.Variants)), errors: make([]error, len(rendering.Variants))}
	for i, v := range rendering.Variants {
		if rendering.Opaque != nil || v.Failure != nil || v.Disabled {
			continue
		}
		// Two ways through a template often end in the same text.
		if j := slices.IndexFunc(rendering.Variants[:i], func(other *manifest.Variant) bool { return other.SQL == v.SQL }); j >= 0 && text.trees[j] != nil {
			text.trees[i] = text.trees[j]
		} else {
			text.trees[i], text.errors[i] = g.dialect.ParseIn(&text.arena, v.SQL)
		}
	}
	return text
}
