package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// failure is a reason why the node will not build, in the runs that meet the conditions.
type failure struct {
	manifest.Note
	conditions []manifest.Condition
	// elsewhere is whether the default run is spared, and unrendered whether it is the template that fails.
	elsewhere, unrendered bool
}

// NewFailures lists why the node is certain to fail in a run in which its earlier revision, which may be nil, did not.
func (m *Meaning) NewFailures(before *Meaning) (notes []manifest.Note) {
	if before == nil {
		before = &Meaning{}
	}
	for _, f := range m.failures {
		failed := slices.ContainsFunc(before.failures, func(old failure) bool {
			return !f.elsewhere && !old.elsewhere || f.elsewhere && compatible(f.conditions, old.conditions)
		})
		// A template that refuses some settings on purpose is at fault only where it used to take them.
		guards := f.elsewhere && f.unrendered &&
			!slices.ContainsFunc(before.working, func(c []manifest.Condition) bool { return slices.Equal(c, f.conditions) })
		known := slices.ContainsFunc(notes, func(n manifest.Note) bool {
			return n.Line == f.Line && strings.HasPrefix(f.Message, strings.Split(n.Message, InOtherRun)[0])
		})
		if failed || guards || known {
			continue
		}
		if f.elsewhere {
			f.Message += InOtherRun + describe(f.conditions)
		}
		notes = append(notes, f.Note)
	}
	return notes
}

// InOtherRun comes before the conditions, in the message of a failure that the default run is spared.
const InOtherRun = ", in a run where "

// Fails reports whether the default run cannot build the node.
func (m *Meaning) Fails() bool {
	return slices.ContainsFunc(m.failures, func(f failure) bool { return !f.elsewhere })
}
