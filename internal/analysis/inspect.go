package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/suggest"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Names lists what the project's nodes are called.
func (w *Workspace) Names() []string {
	names := make([]string, len(w.Project.Nodes))
	for i, node := range w.Project.Nodes {
		names[i] = node.Name
	}
	slices.Sort(names)
	return names
}

// named returns the node with the given name or in the given file, or nil. Letter case counts only where it tells two
// nodes apart.
func (w *Workspace) named(name string) *manifest.Node {
	file := "/" + path.Clean(filepath.ToSlash(name))
	var found *manifest.Node
	for _, node := range w.Project.Nodes {
		inFile := node.Kind != manifest.Source && strings.HasSuffix("/"+node.File, file)
		if node.Name == name || found == nil && (inFile || strings.EqualFold(node.Name, name)) {
			found = node
		}
	}
	return found
}

// Node returns the node that a user means by a name or a file.
func (w *Workspace) Node(name string) (*manifest.Node, error) {
	if node := w.named(name); node != nil {
		return node, nil
	}
	return nil, w.noModel(name)
}

func (w *Workspace) noModel(name string) error {
	names := w.Names()
	advice := "`sqlimpact lineage` lists them all"
	// A versioned model, a source's table and a model whose name two packages share are known by two parts.
	if i := slices.IndexFunc(names, func(n string) bool { return slices.Contains(strings.Split(n, "."), name) }); i >= 0 {
		advice = fmt.Sprintf("did you mean %q?", names[i])
	}
	return fmt.Errorf("no model is named %q: %s", name, suggest.Or(name, names, advice))
}

// split reads MODEL or MODEL.COLUMN. Either can hold dots, so the longest name of a node wins.
func (w *Workspace) split(subject string) (node *manifest.Node, column string, err error) {
	for end := len(subject); end > 0; end = strings.LastIndexByte(subject[:end], '.') {
		if node := w.named(subject[:end]); node != nil {
			return node, strings.TrimPrefix(subject[end:], "."), nil
		}
	}
	if dot := strings.LastIndexByte(subject, '.'); dot > 0 && suggest.Closest(subject, w.Names()) == "" {
		subject = subject[:dot]
	}
	return nil, "", w.noModel(subject)
}

// Trace gives the lineage of MODEL or MODEL.COLUMN, or of the whole project for an empty subject.
func (w *Workspace) Trace(subject string, direction lineage.Direction) (report.Lineage, error) {
	result := report.Lineage{Direction: direction}
	var node *manifest.Node
	var err error
	if subject != "" {
		if node, result.Column, err = w.split(subject); err != nil {
			return result, err
		}
		result.Node = node.Name
	}
	result.Trace, err = lineage.New(w.Project, w.Lineage()).Trace(node, result.Column, direction)
	if missing, ok := errors.AsType[*lineage.NoColumnError](err); ok {
		err = fmt.Errorf("%w: %s", err, suggest.Or(missing.Column, missing.Known, "it has "+strings.Join(missing.Known, ", ")))
	}
	return result, err
}

// Columns lists a node's columns, as far as they are known.
func (w *Workspace) Columns(name string) []string {
	node := w.named(name)
	if node == nil {
		return nil
	}
	columns, _ := lineage.New(w.Project, w.Lineage()).Columns(node.ID)
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Compile renders one model or snapshot, or all of them for an empty name, as `dbt compile` would on an empty
// warehouse. Whatever may differ from dbt's text is listed in the unknowns.
func (w *Workspace) Compile(name string) (report.Compiled, error) {
	result := report.Compiled{Models: []report.CompiledModel{}, Unknowns: []lineage.Problem{}}
	nodes := slices.DeleteFunc(slices.Clone(w.Project.Nodes), func(node *manifest.Node) bool { return !hasCode(node) || node.Dormant })
	if name != "" {
		node := w.named(name)
		if node == nil {
			return result, w.noModel(name)
		}
		if !hasCode(node) {
			return result, fmt.Errorf("%s is a %s, which has no SQL: name a model or a snapshot", node.Name, node.Kind)
		}
		nodes = []*manifest.Node{node}
	}

	graph := lineage.New(w.Project, w.Lineage())
	compiled := make([]compiledNode, len(nodes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, node := range nodes {
		group.Go(func() error {
			if compiled[i] = w.compile(node, graph.Columns); name != "" {
				return compiled[i].failure
			}
			return nil // Among many, one that fails is an unknown.
		})
	}
	if err := group.Wait(); err != nil {
		return result, err
	}

	for _, note := range w.Project.Notes {
		result.Unknowns = append(result.Unknowns, lineage.Problem{File: note.File, Line: note.Line, Message: note.Message})
	}
	for i, c := range compiled {
		result.Models = append(result.Models, c.model)
		if c.doubt != nil {
			result.Unknowns = append(result.Unknowns, lineage.Problem{
				Name: nodes[i].Name, File: cmp.Or(c.doubt.File, nodes[i].File), Line: c.doubt.Line, Message: c.doubt.Message,
			})
		}
	}
	return result, nil
}

func hasCode(node *manifest.Node) bool {
	return node.Kind == manifest.Model || node.Kind == manifest.Snapshot
}

type compiledNode struct {
	model report.CompiledModel
	// doubt says why the SQL may not be dbt's. failure is set too if dbt would certainly fail.
	doubt   *manifest.Note
	failure error
}

func (w *Workspace) compile(node *manifest.Node, columns manifest.ColumnLookup) compiledNode {
	c := compiledNode{model: report.CompiledModel{Name: node.Name, Parents: []string{}}}
	for _, id := range node.Parents {
		if !slices.Contains(node.Implied, id) {
			c.model.Parents = append(c.model.Parents, w.Project.Node(id).Name)
		}
	}
	slices.Sort(c.model.Parents)

	var err error
	c.model.SQL, err = w.Project.Compile(node, manifest.Run{Columns: columns})
	if c.doubt = w.doubt(node, columns); c.doubt == nil && err != nil {
		c.doubt, c.failure = &manifest.Note{Line: node.Line, Message: err.Error()}, err
	}
	return c
}

// doubt says why the default run's SQL may not be exact, in the node or in an ephemeral model that it inlines.
func (w *Workspace) doubt(node *manifest.Node, columns manifest.ColumnLookup) *manifest.Note {
	seen := map[string]bool{}
	for pending := []*manifest.Node{node}; len(pending) > 0; pending = pending[1:] {
		rendering := w.Project.Render(pending[0], columns)
		if rendering.Opaque != nil {
			return rendering.Opaque
		}
		if len(rendering.Variants) > 0 && rendering.Variants[0].Approximate != nil {
			return rendering.Variants[0].Approximate
		}
		for _, id := range pending[0].Parents {
			if parent := w.Project.Node(id); !seen[id] && parent.Kind == manifest.Model && parent.Config.Materialized == "ephemeral" {
				seen[id], pending = true, append(pending, parent)
			}
		}
	}
	return nil
}
