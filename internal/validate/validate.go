// Package validate builds both sides of a plan in scratch schemas, runs the tests, and compares the data.
//
// Each check asks for the tables that it needs, and a table is made when it is first asked for, after its parents. So
// nothing is built that no check reads, and all that is independent runs at once, as far as the warehouse allows.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Options say where and how to validate. Settings.Engine must name the engine that Open gives.
type Options struct {
	Settings
	Dialect *parser.Dialect
	// Open connects. It is called only if there is something to run.
	Open func(context.Context) (*warehouse.Warehouse, error)
	// Target is what templates see as `target`, and Environment answers env_var().
	Target      manifest.Target
	Environment *manifest.Environment
	// Production is set under --defer.
	Production *Production
	// FailuresDir is the folder for the rows of failed tests, under Settings.StoreFailures.
	FailuresDir string
	// DryRun lists the steps and runs none.
	DryRun bool
	// Progress, if set, hears of the start, and of each node as its checks end. Calls do not overlap.
	Progress func(done, total int, name string)
}

// Production says where unchanged parents can be read: where a manifest.json puts them, or else a target.
type Production struct {
	Artifact *manifest.Artifact
	Target   manifest.Target
}

// side is one revision's half of a run.
type side struct {
	name    string
	project *manifest.Project
	graph   *lineage.Graph
	// concrete is the run's target and environment, which can enable or disable any node.
	concrete manifest.Run
}

// disabled reports whether dbt would leave a node or a test out of this run.
func (s *side) disabled(node *manifest.Node) bool {
	_, err := s.project.Locate(node, s.concrete)
	return errors.Is(err, errors.ErrUnsupported)
}

// subject is a node or a custom query that gets a Result.
type subject struct {
	classify.Kept
	role  Role
	tests []classify.Test
	query *Query
}

// built reports whether the subject is built at head whatever else needs it.
func (s *subject) built() bool { return s.role != RoleTested && s.role != RoleQuery }

// run is one validation.
type run struct {
	Options
	plan *classify.Plan
	w    *warehouse.Warehouse
	// again is base once more, with tables of its own, to tell noise from change.
	base, head, again *side

	subjects []*subject
	// radius holds IDs at head, and byID the subjects that are nodes.
	radius map[string]bool
	byID   map[string]*subject
	// windows holds the window of each input that is limited, and spans that of each subject.
	windows map[string]*span
	spans   map[*subject]*span

	mu     sync.Mutex
	tables map[tableKey]func() (*table, error)
	// places holds the name of each table in scratch, so that messages can do without it.
	places   map[manifest.Relation]string
	blockers map[string]*failure
	notes    []string
}

// Run validates a plan. It returns an error only when it could not start or was interrupted: what goes wrong with a
// node is in that node's Result.
func Run(ctx context.Context, plan *classify.Plan, options Options) (*Outcome, error) {
	r, err := newRun(plan, options)
	if err != nil {
		return nil, err
	}
	r.loadSides()
	r.listSubjects()
	if err := r.listQueries(); err != nil {
		return nil, err
	}
	outcome := &Outcome{Engine: r.Engine, Results: []Result{}, Queries: []Result{}, DryRun: r.DryRun, Steps: []Step{}}
	var results []Result
	switch {
	case r.DryRun:
		outcome.Steps, results = r.rehearse()
	case len(r.subjects) > 0:
		err = r.connected(ctx, func() error {
			results = r.checkAll(ctx)
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.Role == RoleQuery {
			outcome.Queries = append(outcome.Queries, result)
		} else {
			outcome.Results = append(outcome.Results, result)
		}
	}
	order := map[string]int{}
	for i, node := range plan.Head.Nodes {
		order[node.Name] = i
	}
	slices.SortStableFunc(outcome.Results, func(a, b Result) int { return order[a.Name] - order[b.Name] })
	slices.Sort(r.notes)
	outcome.Notes = append([]string{}, slices.Compact(r.notes)...)
	return outcome, nil
}

func newRun(plan *classify.Plan, options Options) (*run, error) {
	r := &run{
		Options: options, plan: plan,
		radius: map[string]bool{}, byID: map[string]*subject{}, windows: map[string]*span{}, spans: map[*subject]*span{},
		tables: map[tableKey]func() (*table, error){}, places: map[manifest.Relation]string{}, blockers: map[string]*failure{},
	}
	concrete := manifest.Run{Target: &r.Target, Environment: r.Environment}
	r.base = &side{"base", plan.Base, plan.BaseGraph, concrete}
	r.head = &side{"head", plan.Head, plan.HeadGraph, concrete}
	r.again = new(*r.base)
	return r, cmp.Or(r.Check(), r.checkModelNames())
}

// loadSides has both projects read under the run's target at once, which they would otherwise do in turn.
func (r *run) loadSides() {
	var group sync.WaitGroup
	for _, s := range []*side{r.base, r.head} {
		if len(r.plan.Radius) > 0 && len(s.project.Nodes) > 0 {
			group.Go(func() { s.disabled(s.project.Nodes[0]) })
		}
	}
	group.Wait()
}

// connected does some work with the warehouse open, and clears scratch however that ends.
func (r *run) connected(ctx context.Context, work func() error) (err error) {
	if err := r.checkConsent(); err != nil {
		return err
	}
	if r.w, err = r.Open(ctx); err != nil {
		return err
	}
	r.Target.Database = cmp.Or(r.w.Database, r.Target.Database)
	r.planWindows(ctx)
	err = work()
	if closeErr := r.w.Close(); closeErr != nil {
		r.note("scratch could not be cleared, which the next run will do: %s", r.explain(closeErr, ""))
	}
	return cmp.Or(ctx.Err(), err)
}

func (r *run) add(kept classify.Kept, role Role) *subject {
	s := &subject{Kept: kept, role: role}
	r.subjects = append(r.subjects, s)
	if kept.Head != nil {
		r.byID[kept.Head.ID] = s
	}
	return s
}

func (r *run) listSubjects() {
	for _, entry := range slices.Concat(r.plan.Build, r.plan.Pruned) {
		r.radius[entry.Head.ID] = true
	}
	for _, kept := range r.plan.Validate {
		r.radius[kept.Head.ID] = true
		r.add(kept, RoleValidate)
	}
	for _, entry := range r.plan.Build {
		if !r.testedInProduction(entry) {
			r.add(classify.Kept{Entry: entry}, RoleBuild)
		}
	}
	if r.VerifyPruned {
		for _, entry := range r.plan.Pruned {
			r.add(classify.Kept{Entry: entry}, RolePruned)
		}
	}

	byName := map[string]*subject{}
	for _, s := range r.subjects {
		byName[s.Name] = s
	}
	for _, test := range r.plan.Tests {
		if test.Head != nil && r.head.disabled(test.Head) {
			continue
		}
		name := cmp.Or(test.Node, test.Name)
		if byName[name] == nil {
			byName[name] = r.add(classify.Kept{Entry: classify.Entry{Name: name}}, RoleTested)
		}
		byName[name].tests = append(byName[name].tests, test)
	}
}

// checkAll gives a result for each subject, and for each other node that kept one from running.
func (r *run) checkAll(ctx context.Context) []Result {
	results := make([]Result, len(r.subjects))
	var group sync.WaitGroup
	var progress sync.Mutex
	done := 0
	if r.Progress != nil {
		r.Progress(done, len(r.subjects), "")
	}
	for i, s := range r.subjects {
		group.Go(func() {
			results[i] = r.check(ctx, s)
			progress.Lock()
			defer progress.Unlock()
			if done++; r.Progress != nil {
				r.Progress(done, len(r.subjects), s.Name)
			}
		})
	}
	group.Wait()

	for name, blocker := range r.blockers {
		if !slices.ContainsFunc(results, func(result Result) bool { return result.Name == name }) {
			result := newResult(name, RoleAncestor)
			result.Status, result.Message = r.blame(ctx, blocker, r.base.project.Node(blocker.node.ID))
			results = append(results, result)
		}
	}
	return results
}

func newResult(name string, role Role) Result {
	return Result{Name: name, Role: role, Status: NotRun, Diff: compare.Empty(), Tests: []TestResult{}, Expectations: []Expectation{}}
}

func (r *run) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}
