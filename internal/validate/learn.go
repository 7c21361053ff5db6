package validate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate/expect"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Learned is the dbt test that holds the expectations of one node.
type Learned struct {
	// Rules counts the expectations. With none, SQL is empty.
	Rules int
	SQL   string
}

// Learn builds some nodes of a project, or under Options.Production reads them, and writes the rules that their data
// follows as dbt tests. It leaves out those that a test checks already.
func Learn(ctx context.Context, project *manifest.Project, graph *lineage.Graph, nodes []*manifest.Node, options Options) ([]Learned, error) {
	r, err := newRun(&classify.Plan{Base: project, Head: project, BaseGraph: graph, HeadGraph: graph}, options)
	if err != nil {
		return nil, err
	}
	if r.Production == nil {
		for _, node := range nodes {
			r.add(classify.Kept{Entry: classify.Entry{Name: node.Name, Head: node}}, RoleBuild)
		}
	}
	spelling, err := warehouse.SQLFor(r.Dialect.Name)
	if err != nil {
		return nil, err
	}
	learned := make([]Learned, len(nodes))
	jobs := make([]func() error, len(nodes))
	for i, node := range nodes {
		jobs[i] = func() error {
			rules, err := r.learn(ctx, copyOf{r.head, node})
			if f := r.blocker(err, node.Name); f != nil {
				return fmt.Errorf("%s: %s", f.node.Name, r.explain(f, ""))
			} else if err != nil {
				return fmt.Errorf("%s: %s", node.Name, r.explain(err, ""))
			}
			learned[i] = Learned{Rules: len(rules)}
			if len(rules) > 0 {
				learned[i].SQL = expect.Test(spelling, reference(project, node), rules, r.Expectations.testSeverity(), r.Expectations.mostly())
			}
			return nil
		}
	}
	return learned, r.connected(ctx, func() error { return measure.Together(jobs...) })
}

func (r *run) learn(ctx context.Context, c copyOf) ([]expect.Rule, error) {
	t, err := r.whole(ctx, c)
	if err != nil {
		return nil, err
	}
	found, err := t.columns()
	if err != nil {
		return nil, err
	}
	if len(found.Columns) == 0 {
		return nil, cannotRun("it is not in the database as %s", t.sql)
	}
	settings := r.Models[c.node.Name]
	skipped := slices.Concat(settings.Ignore, c.side.graph.Noise(c.node.ID).Volatile)
	columns := slices.DeleteFunc(slices.Clone(found.Columns), func(column warehouse.Column) bool { return containsFold(skipped, column.Name) })
	rules, err := expect.Learn(ctx, r.w, t.sql, columns, r.learning(append(settings.keys(), declaredKeys(c)...)))
	generic := map[string]string{expect.NotNull: "not_null", expect.Unique: "unique", expect.ValueSet: "accepted_values"}
	return slices.DeleteFunc(rules, func(rule expect.Rule) bool {
		secret := slices.ContainsFunc(rule.Values, func(value string) bool { return r.redact(value) != value })
		return secret || slices.ContainsFunc(c.side.project.Tests, func(test *manifest.Node) bool {
			check := test.Check
			return check.Subject == c.node.ID && check.Generic == generic[rule.Kind] && strings.EqualFold(check.Column, rule.Column.Name)
		})
	}), err
}

// reference is the Jinja that names a node.
func reference(project *manifest.Project, node *manifest.Node) string {
	// An ID is kind.package.name, then the table of a source or the version of a model.
	parts := strings.SplitN(node.ID, ".", 4)
	quote := func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'" }
	if node.Kind == manifest.Source {
		return fmt.Sprintf("{{ source(%s, %s) }}", quote(parts[2]), quote(parts[3]))
	}
	args := []string{quote(parts[2])}
	if node.Package != project.Name {
		args = []string{quote(node.Package), args[0]}
	}
	if node.Version != "" {
		args = append(args, "v="+quote(node.Version))
	}
	return "{{ ref(" + commas(args) + ") }}"
}
