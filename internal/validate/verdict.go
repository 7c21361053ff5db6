package validate

import "slices"

// Fails reports whether the node fails the default gate: it does not build, from scratch or over its stored rows, a
// test newly fails, an expectation of severity error is broken, or it was proven unchanged and differs.
func (r *Result) Fails() bool {
	return r.Status == Failed ||
		(r.Role == RolePruned || r.Role == RoleBuild) && r.Status == Different && !r.OnlyNoise() ||
		r.Incremental != nil && r.Incremental.Status == Failed ||
		r.Snapshot != nil && r.Snapshot.Status == Failed ||
		slices.ContainsFunc(r.Tests, TestResult.NewlyFails) ||
		slices.ContainsFunc(r.Expectations, func(e Expectation) bool { return e.Status == TestFail })
}

// Warns reports whether a test newly warns or an expectation of severity warn is broken.
func (r *Result) Warns() bool {
	return slices.ContainsFunc(r.Tests, func(t TestResult) bool { return t.Status == TestWarn && t.BaseStatus != TestWarn }) ||
		slices.ContainsFunc(r.Expectations, func(e Expectation) bool { return e.Status == TestWarn })
}

// OnlyNoise reports whether base differs from itself wherever it differs from head.
func (r *Result) OnlyNoise() bool { return r.Noise != nil && r.Noise.Explains }

// Fails reports whether a node or a custom query fails the default gate.
func (o *Outcome) Fails() bool { return o.any((*Result).Fails) }

// Warns reports whether a node has a new warning.
func (o *Outcome) Warns() bool { return o.any((*Result).Warns) }

// Differs reports whether the data of a node or a custom query differs.
func (o *Outcome) Differs() bool {
	return o.any(func(r *Result) bool { return r.Status == Different })
}

// Incomplete reports whether a node or a test could not be run. A run that does not fail the gate but is incomplete
// has not done its job.
func (o *Outcome) Incomplete() bool {
	return !o.DryRun && o.any(func(r *Result) bool {
		return r.Status == NotRun && !r.excused || r.cutShort || slices.ContainsFunc(r.Tests, func(t TestResult) bool { return t.Status == TestNotRun })
	})
}

func (o *Outcome) any(holds func(*Result) bool) bool {
	return slices.ContainsFunc(slices.Concat(o.Results, o.Queries), func(r Result) bool { return holds(&r) })
}
