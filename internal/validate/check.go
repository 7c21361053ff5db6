package validate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
)

// check runs all that there is to run for a subject.
func (r *run) check(ctx context.Context, s *subject) Result {
	result := newResult(s.Name, s.role)
	var group sync.WaitGroup
	result.Tests = make([]TestResult, len(s.tests))
	for i, test := range s.tests {
		group.Go(func() { result.Tests[i] = r.runTest(ctx, test) })
	}
	switch s.role {
	case RoleQuery:
		r.checkQuery(ctx, s, &result)
	case RoleTested:
		group.Wait()
		if slices.ContainsFunc(result.Tests, func(t TestResult) bool { return t.Status != TestNotRun }) {
			result.Status = Built
		}
	default:
		r.checkNode(ctx, s, &result)
		edited := slices.ContainsFunc(r.plan.Changes, func(change classify.Change) bool { return change.Name == s.Name })
		result.excused = !edited && r.head.disabled(s.Head)
	}
	group.Wait()
	if result.Status != Failed && result.Status != NotRun {
		result.Window = r.spans[s].describe(r.Window)
	}
	return result
}

// described builds one side's copy of a node, and lists its columns.
func (r *run) described(ctx context.Context, c copyOf) (compare.Table, error) {
	t, err := r.built(ctx, c)
	if err != nil {
		return compare.Table{}, err
	}
	found, err := t.columns()
	return found, failureOf(c, err)
}

func (r *run) checkNode(ctx context.Context, s *subject, result *Result) {
	var base compare.Table
	var baseErr error
	var group sync.WaitGroup
	if r.compared(s) {
		group.Go(func() { base, baseErr = r.described(ctx, copyOf{r.base, s.Base}) })
	}
	head, err := r.described(ctx, copyOf{r.head, s.Head})
	group.Wait()

	if f, failed := errors.AsType[*failure](err); failed {
		if r.blocker(f, s.Name) != nil {
			result.Blocker = f.node.Name
		} else {
			result.Status, result.Message = r.blame(ctx, f, s.Base)
		}
		return
	}
	switch {
	case baseErr != nil && blameless(baseErr):
		result.Message = "base could not be built: " + r.explain(baseErr, "")
		return
	case baseErr != nil:
		result.Message = "there is nothing to compare with, since base does not build: " + r.explain(baseErr, "")
		err = r.countRows(ctx, head, result)
	case r.compared(s):
		err = r.compareNode(ctx, s, base, head, result)
	default:
		err = r.countRows(ctx, head, result)
	}
	if err != nil {
		result.Status, result.Message = NotRun, "the comparison failed: "+r.explain(err, r.Models[s.Name].Filter+names(head))
		return
	}
	r.checkStoredRows(ctx, s, head, result)
}

func (r *run) countRows(ctx context.Context, head compare.Table, result *Result) error {
	result.Status = Built
	var list measure.List
	list.Count(&result.Rows.Head, "count(*)")
	return list.Run(ctx, r.w, head.SQL+" t")
}

func (r *run) compareNode(ctx context.Context, s *subject, base, head compare.Table, result *Result) (err error) {
	options := r.compareOptions(r.Models[s.Name])
	options.Renames, options.Keys, options.Volatile = s.Renames, r.keys(s), r.volatile(s)
	if s.role != RoleValidate {
		// What was proven unchanged gets no allowance.
		options.Threshold, options.Sample = 0, 0
	}
	suspects := s.suspects()
	if !r.VerifyPruned {
		options.Only = suspects
	}
	if err := r.compareInto(ctx, base, head, options, result); err != nil {
		return err
	}
	if leftOut := s.leftOut(result.Volatile); result.Status == Same && leftOut != "" {
		result.Status, result.Message = Built, "no difference was found, but "+leftOut
	}
	rows := result.Rows
	if rows.Added+rows.Removed+rows.Changed == 0 && rows.Base == rows.Head {
		return nil
	}
	err = measure.Together(
		func() (err error) {
			result.Noise, err = r.measureNoise(ctx, s, base, options, result.Diff)
			return err
		},
		func() (err error) {
			result.Expectations, err = r.checkExpectations(ctx, base, head, options.Keys, result.Moved())
			return err
		},
	)
	if suspects == nil || overlap(suspects, result.Key) || result.OnlyNoise() {
		return err
	}
	for _, column := range result.Columns {
		if !containsFold(suspects, column.Name) {
			result.Notes = append(result.Notes, column.Name+" differs although the analysis holds it unchanged")
		}
	}
	return err
}

func (r *run) compareInto(ctx context.Context, base, head compare.Table, options compare.Options, result *Result) error {
	diff, err := compare.Tables(ctx, r.w, base, head, options)
	if err != nil {
		return err
	}
	result.Diff, result.Compared, result.Status = diff, true, Same
	if diff.Differs {
		result.Status = Different
	}
	return nil
}

func (r *run) compareOptions(model ModelSettings) compare.Options {
	options := compare.Options{
		Ignore: model.Ignore, Filter: model.Filter, GroupBy: model.GroupBy, Sample: model.Sample,
		Threshold: *cmp.Or(model.Threshold, &r.Threshold), Tolerance: r.tolerance(),
	}
	if r.ShowValues {
		options.Show = r.redact
	}
	return options
}

// suspects names, as head does, the columns that the analysis says can differ. It is nil if any can.
func (s *subject) suspects() []string {
	if s.Rows || slices.Contains(s.Columns, "*") || s.role != RoleValidate {
		return nil
	}
	return append([]string{}, s.atHead(s.Columns)...)
}

// atHead gives the names at head of some columns of base.
func (s *subject) atHead(columns []string) []string {
	names := slices.Clone(columns)
	for i, name := range names {
		for old, renamed := range s.Renames {
			if strings.EqualFold(old, name) {
				names[i] = renamed
			}
		}
	}
	return names
}

// leftOut says what part of the edit a comparison could not see, or is empty.
func (s *subject) leftOut(volatile []string) string {
	if s.Unexecuted != "" {
		return "this was not run: " + s.Unexecuted
	}
	for _, name := range s.atHead(s.Columns) {
		if containsFold(volatile, name) {
			return name + " may differ, and is volatile"
		}
	}
	return ""
}
