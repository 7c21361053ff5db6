// Package lineage resolves the names in a project's SQL, and gives each node a Meaning: a fingerprint for its rows,
// one for each column's value, and the edges to the parents' columns that they come from.
//
// Fingerprints are built bottom-up from resolved names, and a model is read like a CTE. So aliases, layout and moving
// SQL between CTEs and models leave no trace, while whatever cannot be followed depends on everything it could read.
// docs/architecture.md has the rule for each step.
//
// The files, from the bottom up:
//
//   - the algebra: value, types, rows, origin, relation
//   - names: resolver, table, scope, missing, refusals
//   - expressions: expr, call, window, structs, condition, symbols
//   - clauses: query, recursion, setop, select, from, join, pivot, group, list, star, modifiers, columns, listed
//   - a node: reading, node, variants, opaque, data, stored, settings, hooks
//   - a project: graph, outside, replay
//   - what callers read: meaning, failures, diff, trace, tracing
package lineage

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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
type Graph struct {
	project *manifest.Project
	dialect *parser.Dialect
	names   naming
	// scalars and functions go by lower-case names.
	scalars   map[string]bool
	functions map[string]function
	// earlier, if set, is a revision whose work this one shares.
	earlier *Graph
	// reach is nil unless the Graph is one of a Pair.
	reach *reach

	mutex sync.Mutex
	slots map[string]*slot
}

type slot struct {
	once    sync.Once
	meaning *Meaning
	// asBefore is whether readers cannot tell the node from its earlier revision.
	asBefore bool
}

// New returns the Graph of a project.
func New(project *manifest.Project, options Options) *Graph {
	g := &Graph{
		project: project, dialect: options.Dialect, names: naming{options.Dialect},
		scalars: map[string]bool{}, functions: functionsOf(project), slots: map[string]*slot{},
	}
	for _, name := range options.ScalarFunctions {
		g.scalars[strings.ToLower(name)] = true
	}
	return g
}

// Pair returns the Graphs of two revisions of a project, made for comparing: they share the work on what the two
// have in common, and read a node that cannot differ only as far as the comparison needs.
func Pair(base, head *manifest.Project, options Options) (earlier, later *Graph) {
	earlier, later = New(base, options), New(head, options)
	earlier.reach = newReach(base, head)
	later.reach, later.earlier = earlier.reach, earlier
	return earlier, later
}

// Meaning returns the meaning of the node or test with the given ID, or nil if there is none.
func (g *Graph) Meaning(id string) *Meaning { return g.resolve(id, nil).meaning }

// resolve fills a node's slot. If this call is the one that does so, it leaves the node's reading in keep, for
// the caller to release.
func (g *Graph) resolve(id string, keep **reading) *slot {
	g.mutex.Lock()
	s := g.slots[id]
	if s == nil {
		s = &slot{}
		g.slots[id] = s
	}
	g.mutex.Unlock()

	s.once.Do(func() {
		node := g.project.Node(id)
		if node == nil {
			return
		}
		var text *reading
		defer func() {
			if text != nil && keep == nil {
				text.arena.Release()
			}
		}()
		if g.earlier != nil {
			if old := g.earlier.project.Node(id); g.outside(node) || old != nil && !g.reach.exact[id] && old.Digest == node.Digest && old.Line == node.Line {
				if before := g.earlier.resolve(id, &text).meaning; g.inputsAsBefore(node) {
					s.meaning, s.asBefore = before, true
					return
				}
			}
		}
		if text == nil || text.rendering.AskedColumns {
			text = g.read(node, g.Columns)
		}
		if keep != nil {
			*keep = text
		}
		s.meaning = g.evaluate(node, text)
		if g.earlier != nil {
			s.asBefore = Identical(g.earlier.Meaning(id), s.meaning)
		}
	})
	return s
}

func (g *Graph) inputsAsBefore(node *manifest.Node) bool {
	for _, id := range Inputs(node) {
		if g.reach.inside[id] && !g.resolve(id, nil).asBefore {
			return false
		}
	}
	return true
}

// Inputs lists the IDs of the nodes that a node's data comes from: its parents, or the node that builds a source.
func Inputs(node *manifest.Node) []string {
	if node.Twin != "" {
		return []string{node.Twin}
	}
	return node.Parents
}

// Prepare works out the meanings of the given nodes and of the ancestors that they need, on every core.
func (g *Graph) Prepare(nodes []*manifest.Node) {
	wanted := map[string]bool{}
	for _, node := range nodes {
		wanted[node.ID] = true
	}
	all := g.project.Nodes
	queue := make([]string, 0, len(nodes))
	for i := len(all) - 1; i >= 0; i-- {
		if wanted[all[i].ID] {
			queue = append(queue, all[i].ID)
			symbols := g.startingSymbols(all[i])
			for _, id := range Inputs(all[i]) {
				wanted[id] = wanted[id] || !slices.Contains(symbols, id)
			}
		}
	}

	// A node is rendered and parsed before its parents are waited for, so even a chain keeps the cores busy.
	// There are more workers than cores, since some are always waiting.
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(2*runtime.GOMAXPROCS(0), len(queue)) {
		workers.Go(func() {
			for n := int(taken.Add(1)); n <= len(queue); n = int(taken.Add(1)) {
				g.Meaning(queue[len(queue)-n])
			}
		})
	}
	workers.Wait()
}

// Columns is a manifest.ColumnLookup.
func (g *Graph) Columns(id string) ([]manifest.Column, bool) {
	if node := g.project.Node(id); node != nil && node.Catalog != nil {
		return node.Catalog, true
	}
	return g.Meaning(id).adapterColumns()
}
