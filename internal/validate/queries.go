package validate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/suggest"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// refCall matches ref() or source() in a custom query, with the one or two names that it holds.
var refCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{-?\s*(?:ref|source)\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?\)\s*-?\}\}`)
})

// calledName is what reports call the node that a call names.
func calledName(call string) string {
	parts := refCall().FindStringSubmatch(call)
	return strings.TrimSuffix(parts[1]+"."+parts[2], ".")
}

func named(project *manifest.Project, name string) *manifest.Node {
	for _, node := range project.Nodes {
		if node.Name == name || node.Package+"."+node.Name == name {
			return node
		}
	}
	return nil
}

func (r *run) unknownNode(name string) error {
	known := make([]string, len(r.head.project.Nodes))
	for i, node := range r.head.project.Nodes {
		known[i] = node.Name
	}
	return fmt.Errorf("the project has no node %q: %s", name, suggest.Or(name, known, "name one as `sqlimpact lineage` does"))
}

// nodes lists the nodes of a revision that the query reads.
func (q *Query) nodes(project *manifest.Project) []*manifest.Node {
	var nodes []*manifest.Node
	for _, call := range refCall().FindAllString(q.SQL, -1) {
		if node := named(project, calledName(call)); node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// listQueries adds the custom queries that read a node which may differ.
func (r *run) listQueries() error {
	for i := range r.Queries {
		query := &r.Queries[i]
		for _, call := range refCall().FindAllString(query.SQL, -1) {
			if name := calledName(call); named(r.head.project, name) == nil {
				return fmt.Errorf("validate.queries: %s: %w", query.Name, r.unknownNode(name))
			}
		}
		if slices.ContainsFunc(query.nodes(r.head.project), func(node *manifest.Node) bool { return !r.shared(node.ID) }) {
			r.add(classify.Kept{Entry: classify.Entry{Name: query.Name}}, RoleQuery).query = query
		}
	}
	return nil
}

func (r *run) checkQuery(ctx context.Context, s *subject, result *Result) {
	var base, head compare.Table
	var baseErr error
	err := measure.Together(
		func() (err error) { head, err = r.runQuery(ctx, r.head, s.query); return err },
		func() error { base, baseErr = r.runQuery(ctx, r.base, s.query); return nil },
	)
	switch f := r.blocker(err, ""); {
	case f != nil:
		result.Blocker = f.node.Name
		return
	case err != nil && baseErr == nil && !blameless(err):
		result.Status, result.Message = Failed, r.explain(err, s.query.SQL)
		return
	case err != nil:
	case baseErr != nil && blameless(baseErr):
		err = baseErr
	case baseErr != nil:
		result.Message = "there is nothing to compare with, since it does not run at base: " + r.explain(baseErr, s.query.SQL)
		err = r.countRows(ctx, head, result)
	default:
		options := r.compareOptions(s.query.ModelSettings)
		options.Keys = s.query.keys()
		err = r.compareInto(ctx, base, head, options, result)
	}
	if err != nil {
		result.Status, result.Message = NotRun, r.explain(err, s.query.SQL+s.query.Filter)
	}
}

func (r *run) runQuery(ctx context.Context, s *side, query *Query) (compare.Table, error) {
	tables := map[string]string{}
	for _, call := range refCall().FindAllString(query.SQL, -1) {
		node := named(s.project, calledName(call))
		if node == nil {
			return compare.Table{}, wouldFail("there is no %s", calledName(call))
		}
		t, err := r.input(ctx, copyOf{s, node})
		if err != nil {
			return compare.Table{}, err
		}
		tables[call] = t.sql
	}
	sql := refCall().ReplaceAllStringFunc(query.SQL, func(call string) string { return tables[call] })
	return r.storeAndList(ctx, &manifest.Node{Name: "query"}, sql)
}
