package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Counts are sums over edits. A model is downstream if it is in the radius and its own file was not edited, and it has
// changed if it no longer builds, or lacks a column, or has other rows or types over the columns it had.
type Counts struct {
	Edits int
	// Compared counts the models and seeds that built at base and exist at head.
	Compared int
	// Failures counts the models that newly fail by themselves, and Foreseen those of them that the plan's errors name.
	Failures, Foreseen int
	Unknowns           int

	Downstream, DownstreamChanged int
	// Selected counts the downstream models to validate, and OnlyBuilt those just to build.
	Selected, SelectedChanged, SelectedUnbuilt, OnlyBuilt int
}

func (c *Counts) countDownstream(o outcome, changed, selected, built bool) {
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	c.Downstream++
	count(&c.DownstreamChanged, changed)
	count(&c.Selected, selected)
	count(&c.SelectedChanged, selected && changed)
	count(&c.SelectedUnbuilt, selected && o.after.err != nil)
	count(&c.OnlyBuilt, built)
}

func (c *Counts) add(more Counts) {
	c.Edits += more.Edits
	c.Compared += more.Compared
	c.Failures += more.Failures
	c.Foreseen += more.Foreseen
	c.Unknowns += more.Unknowns
	c.Downstream += more.Downstream
	c.DownstreamChanged += more.DownstreamChanged
	c.Selected += more.Selected
	c.SelectedChanged += more.SelectedChanged
	c.SelectedUnbuilt += more.SelectedUnbuilt
	c.OnlyBuilt += more.OnlyBuilt
}

// Example is a finding with the edit that led to it.
type Example struct {
	Finding
	Base Files
	Edit
	order [2]int
}

// Tally is the result of a run.
type Tally struct {
	Counts
	// Examples are in the order of the series.
	Examples []Example
	// byKind counts the edits that were made alone.
	byKind map[string]*Counts
}

func (t *Tally) add(example Example, verdict *Verdict) {
	t.Counts.add(verdict.Counts)
	for _, example.Finding = range verdict.Findings {
		t.Examples = append(t.Examples, example)
	}
	kind := "several at once"
	if len(example.Kinds) == 1 {
		kind = example.Kinds[0]
	}
	if t.byKind == nil {
		t.byKind = map[string]*Counts{}
	}
	t.byKind[kind] = cmp.Or(t.byKind[kind], &Counts{})
	t.byKind[kind].add(verdict.Counts)
}

func (t *Tally) sort() {
	slices.SortStableFunc(t.Examples, func(a, b Example) int { return slices.Compare(a.order[:], b.order[:]) })
}

// Of lists the examples of one kind.
func (t *Tally) Of(kind FindingKind) []Example {
	return only(t.Examples, func(e Example) bool { return e.Kind == kind })
}

func share(part, whole int) string {
	if whole == 0 {
		return "0 of 0"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}

// String gives the figures, and precision for each kind of edit.
func (t *Tally) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d edits, %d models compared, %d unknowns\n", t.Edits, t.Compared, t.Unknowns)
	for _, kind := range []FindingKind{MissedModel, MissedColumn, FalseError} {
		fmt.Fprintf(&b, "%ss: %d\n", kind, len(t.Of(kind)))
	}
	fmt.Fprintf(&b, "failures foreseen: %s\n", share(t.Foreseen, t.Failures))
	fmt.Fprintf(&b, "downstream models that really changed\n")
	fmt.Fprintf(&b, "  of the radius, which state:modified+ selects: %s\n", share(t.DownstreamChanged, t.Downstream))
	fmt.Fprintf(&b, "  of those selected to validate: %s\n", share(t.SelectedChanged, t.Selected))
	fmt.Fprintf(&b, "  of those that still build: %s\n", share(t.SelectedChanged-t.SelectedUnbuilt, t.Selected-t.SelectedUnbuilt))
	fmt.Fprintf(&b, "downstream models only to build: %d\n", t.OnlyBuilt)
	for _, kind := range slices.Sorted(maps.Keys(t.byKind)) {
		c := t.byKind[kind]
		fmt.Fprintf(&b, "  %-38s %5d edits, %5d downstream, changed of selected %s\n", kind, c.Edits, c.Downstream, share(c.SelectedChanged, c.Selected))
	}
	return b.String()
}
