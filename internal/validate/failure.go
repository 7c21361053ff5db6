package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// failure is why one side's copy of a node is not there. The node's descendants fail with the same value.
type failure struct {
	copyOf
	cause error
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

// failureOf lays an error at a node's door, unless it comes from upstream.
func failureOf(c copyOf, err error) error {
	if err == nil || isFailure(err) {
		return err
	}
	return &failure{c, err}
}

// ownError is a finding of ours, not of the database, so it holds no row value.
type ownError struct {
	message string
	// blameless is whether it says nothing about the user's SQL.
	blameless bool
}

func (e *ownError) Error() string { return e.message }

// cannotRun is a reason why nothing is known.
func cannotRun(format string, args ...any) error {
	return &ownError{fmt.Sprintf(format, args...), true}
}

// wouldFail is a reason why dbt would fail.
func wouldFail(format string, args ...any) error {
	return &ownError{fmt.Sprintf(format, args...), false}
}

// errRefused is SQL that is never sent.
var errRefused = cannotRun("refused, since only a single query that reads is run")

// queryError is an error of the database, with the text of the user's that its message may quote.
type queryError struct {
	error
	quotable string
}

func (e *queryError) Unwrap() error { return e.error }

// quoting lets an error's message quote from a text. Nil stays nil.
func quoting(err error, text string) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*queryError](err); ok {
		text += " " + inner.quotable
	}
	return &queryError{err, text}
}

// blameless reports whether an error says nothing about whether dbt could run the SQL.
func blameless(err error) bool {
	if own, ok := errors.AsType[*ownError](err); ok {
		return own.blameless
	}
	return slices.ContainsFunc(
		[]error{warehouse.ErrRefused, warehouse.ErrTimeout, warehouse.ErrUnavailable, errors.ErrUnsupported, context.Canceled},
		func(target error) bool { return errors.Is(err, target) })
}

// blocker gives the failure upstream that err stands for, or nil if err is about the node with the given name itself.
func (r *run) blocker(err error, name string) *failure {
	f, ok := errors.AsType[*failure](err)
	if !ok || f.node.Name == name {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.blockers[f.node.Name] == nil || f.side == r.head {
		r.blockers[f.node.Name] = f
	}
	return f
}

// blame says whether the change is at fault for a node's failure. It is not if base fails in the same way, as it does
// when the engine lacks a function or the role a privilege.
func (r *run) blame(ctx context.Context, f *failure, base *manifest.Node) (Status, string) {
	message := r.explain(f, "")
	switch {
	case slices.ContainsFunc(r.plan.Errors, func(p lineage.Problem) bool { return p.Name == f.node.Name }) && f.side == r.head:
		return Failed, message
	case blameless(f):
		return NotRun, message
	case f.side != r.head:
		return NotRun, "it does not build at base: " + message
	case r.isAncestor(f.node):
		return NotRun, "it did not change, and does not build" + r.standIn() + ": " + message
	case base != nil && !r.base.disabled(base):
		if _, err := r.built(ctx, copyOf{r.base, base}); err != nil && r.explain(err, "") == message {
			return NotRun, "it builds on neither side" + r.standIn() + ": " + message
		}
	}
	return Failed, message + r.standIn()
}

// standIn is a remark for messages, when the SQL runs on another database than it was written for.
func (r *run) standIn() string {
	if r.w.SQL.Dialect == r.Dialect.Name {
		return ""
	}
	return fmt.Sprintf(" (on %s, in place of %s)", r.w.SQL.Dialect, r.Dialect.Name)
}

// isFailure reports whether an error is that a node's table is not there.
func isFailure(err error) bool {
	_, ok := errors.AsType[*failure](err)
	return ok
}
