package validate

import (
	"github.com/sqlimpact/sqlimpact/manifest"
)

// rehearse lists what a run would do, without connecting. Templates get no environment, so no secret is in the SQL.
func (r *run) rehearse() ([]Step, []Result) {
	if err := r.checkConsent(); err != nil {
		r.note("%v", err)
	}
	steps := []Step{}
	for _, c := range r.schedule() {
		step := Step{Name: c.node.Name, Side: r.sideName(c), Action: r.action(c.node)}
		step.Relation = c.side.project.Spell(c.node, r.wouldPlace(c))
		if step.Action == actionBuild {
			step.SQL = r.wouldRun(c)
		}
		steps = append(steps, step)
	}
	var results []Result
	for _, s := range r.subjects {
		result := newResult(s.Name, s.role)
		for _, test := range s.tests {
			step := Step{Name: test.Name, Side: r.head.name, Action: actionTest}
			if test.Head != nil {
				step.SQL = r.wouldRun(copyOf{r.head, test.Head})
			}
			steps, result.Tests = append(steps, step), append(result.Tests, newTestResult(test))
		}
		if s.query != nil {
			steps = append(steps, Step{Name: s.Name, Side: "both", Action: actionBuild, SQL: s.query.SQL})
		}
		results = append(results, result)
	}
	return steps, results
}

func (r *run) sideName(c copyOf) string {
	if r.shared(c.node.ID) {
		return "both"
	}
	return c.side.name
}

// wouldPlace gives the place of a copy, with a stand-in for the schema in scratch.
func (r *run) wouldPlace(c copyOf) manifest.Relation {
	c = r.owner(c)
	switch {
	case c.node.Twin != "":
		return r.wouldPlace(copyOf{c.side, c.side.project.Node(c.node.Twin)})
	case c.node.Kind == manifest.Source:
		return c.node.Relation
	case r.action(c.node) == actionRead:
		if relation, ok := r.production(c.node); ok {
			return relation
		}
	}
	return manifest.Relation{Schema: "scratch_" + r.sideName(c), Identifier: c.node.Relation.Identifier}
}

func (r *run) wouldRun(c copyOf) string {
	sql, err := c.side.project.Compile(c.node, manifest.Run{
		Columns: c.side.graph.Columns,
		Relation: func(node *manifest.Node) (manifest.Relation, bool) {
			return r.wouldPlace(copyOf{c.side, node}), !r.inlined(node)
		},
	})
	if err != nil {
		r.note("the SQL of %s at %s is not known without running it: %v", c.node.Name, c.side.name, err)
	}
	return sql
}
