package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

const (
	dialectName = "duckdb"
	// A lifelike model has a number of rows between these.
	fewestRows, mostRows = 2, 2000
)

var errUnlike = errors.New("the project is not lifelike")

// Finding is something that the analysis got wrong about one node.
type Finding struct {
	Kind   FindingKind
	Node   string
	Detail string
}

// FindingKind says what is wrong.
type FindingKind string

// All kinds but Needless break the promise.
const (
	MissedModel  FindingKind = "missed model"
	MissedColumn FindingKind = "missed column"
	FalseError   FindingKind = "false error"
	Needless     FindingKind = "needless model"
)

// Verdict is how the analysis of one edit fared.
type Verdict struct {
	Findings []Finding
	Counts
}

// trial holds a base revision, built, against which to judge edits.
type trial struct {
	Oracle
	builder
	dialect *parser.Dialect
	files   Files
	project *manifest.Project
	tables  map[string]*table
}

func (o Oracle) start(ctx context.Context, base Files) (*trial, error) {
	t := &trial{Oracle: o, files: base}
	var err error
	if t.dialect, err = parser.Lookup(dialectName); err != nil {
		return nil, err
	}
	projects, err := t.load(base)
	if err != nil {
		return nil, err
	}
	t.project = projects[0]
	// One thread keeps the order of rows, and so of ties and of sums of floats, the same from run to run.
	profile := &manifest.Connection{Target: o.target(), Settings: map[string]string{"settings.threads": "1"}}
	w, err := connect.Open(ctx, connect.Options{Dialect: t.dialect, Engine: dialectName, Profile: profile, Target: o.target()})
	if err != nil {
		return nil, err
	}
	t.builder = builder{w, map[string]*table{}, map[manifest.Digest]*table{}, map[string]*table{}}
	t.tables = t.build(ctx, t.project, base)
	if o.Lifelike {
		if err := t.checkLifelike(); err != nil {
			t.close()
			return nil, err
		}
	}
	return t, nil
}

func (o Oracle) target() manifest.Target {
	return manifest.Target{Name: "dev", Adapter: dialectName, Database: "memory", Schema: cmp.Or(o.Schema, "main")}
}

func (t *trial) checkLifelike() error {
	for _, node := range t.project.Nodes {
		switch built := t.tables[node.ID]; {
		case built.err != nil:
			return fmt.Errorf("%s does not build: %w\n%s", node.Name, built.err, node.Text)
		case len(built.rows) < fewestRows || len(built.rows) > mostRows:
			return errUnlike
		}
	}
	return nil
}

func (t *trial) close() { _ = t.warehouse.Close() }

// load reads revisions through one new loader, as the command does.
func (t *trial) load(revisions ...Files) ([]*manifest.Project, error) {
	loader, err := manifest.NewLoader(manifest.Options{Adapter: dialectName, Installed: t.files.fs(), Target: t.target()})
	if err != nil {
		return nil, err
	}
	projects := make([]*manifest.Project, len(revisions))
	for i, files := range revisions {
		if projects[i], err = loader.Load(files.fs(), t.Dir); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

func (t *trial) judge(ctx context.Context, head Files) (*Verdict, error) {
	analysed, err := t.load(t.files, head)
	if err != nil {
		return nil, err
	}
	plan := classify.Compare(analysed[0], analysed[1], lineage.Options{Dialect: t.dialect})
	if t.spoil != nil {
		t.spoil(plan)
	}

	// Head is read afresh for building, so that a fault in what the loader shares between revisions cannot hide itself.
	alone, err := t.load(head)
	if err != nil {
		return nil, err
	}
	tables := t.build(ctx, alone[0], head)

	verdict := &Verdict{Counts: Counts{Edits: 1, Unknowns: len(plan.Unknowns)}}
	for _, node := range alone[0].Nodes {
		before, after := t.tables[node.ID], tables[node.ID]
		if node.Kind == manifest.Source || after == nil {
			continue
		}
		outcome := outcome{node: node, before: before, after: after, plan: plan}
		if i := slices.IndexFunc(plan.Changes, func(c classify.Change) bool { return c.Name == node.Name && c.OldName != "" }); i >= 0 {
			outcome.before = t.tableNamed(plan.Changes[i].OldName)
		}
		verdict.judgeErrors(outcome)
		verdict.judgeSelection(outcome, t.files[node.File] != head[node.File])
	}
	return verdict, ctx.Err()
}

func (t *trial) tableNamed(name string) *table {
	for _, node := range t.project.Nodes {
		if node.Name == name {
			return t.tables[node.ID]
		}
	}
	return nil
}

// outcome is what happened to one node. before is nil if it was added.
type outcome struct {
	node          *manifest.Node
	before, after *table
	plan          *classify.Plan
}

func (o outcome) blocked() bool { return errors.Is(o.after.err, errParent) }

func (v *Verdict) find(kind FindingKind, o outcome, detail string) {
	v.Findings = append(v.Findings, Finding{kind, o.node.Name, detail})
}

func (v *Verdict) judgeErrors(o outcome) {
	// An error in another file is about a test or a contract, which are not run here. Nor are other runs.
	i := slices.IndexFunc(o.plan.Errors, func(p lineage.Problem) bool {
		return p.Name == o.node.Name && p.File == o.node.File && !strings.Contains(p.Message, lineage.InOtherRun)
	})
	switch {
	case o.after.err == nil && i >= 0:
		v.find(FalseError, o, o.plan.Errors[i].Message)
	case o.after.err != nil && !o.blocked() && (o.before == nil || o.before.err == nil):
		v.Failures++
		if i >= 0 {
			v.Foreseen++
		}
	}
}

func (v *Verdict) judgeSelection(o outcome, edited bool) {
	name := o.node.Name
	k := slices.IndexFunc(o.plan.Validate, func(kept classify.Kept) bool { return kept.Name == name })
	built := slices.ContainsFunc(o.plan.Build, func(entry classify.Entry) bool { return entry.Name == name })
	if o.before == nil && k < 0 {
		v.find(MissedModel, o, "it is new")
	}
	if o.before == nil || o.before.err != nil {
		return
	}
	v.Compared++
	changed := o.after.err != nil || !o.after.keeps(o.before, o.before.names())
	if !edited && slices.Contains(o.plan.Radius, name) {
		v.countDownstream(o, changed, k >= 0, built)
	}

	switch {
	case k >= 0 && !changed && !edited:
		v.find(Needless, o, o.plan.Validate[k].Why)
	case k >= 0 && o.after.err == nil && !o.plan.Validate[k].Rows:
		v.judgeColumns(o, o.plan.Validate[k].Columns)
	case k >= 0, o.blocked():
	case o.after.err != nil:
		// A node that is built shows its own failure.
		if !built {
			v.find(MissedModel, o, "it fails: "+o.after.err.Error())
		}
	case changed:
		v.find(MissedModel, o, "it differs")
	case o.after != o.before && o.plan.Identical(o.node.ID):
		v.find(MissedColumn, o, "it is called identical, but its column list differs")
	}
}

func (v *Verdict) judgeColumns(o outcome, listed []string) {
	others := only(o.before.names(), func(name string) bool {
		return !slices.ContainsFunc(listed, func(l string) bool { return l == "*" || strings.EqualFold(l, name) })
	})
	if !o.after.keeps(o.before, others) {
		v.find(MissedColumn, o, fmt.Sprintf("it differs outside the columns %v", listed))
	}
}
