package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Difference is how one meaning differs from another. Rest among the names stands for the columns that are not known.
type Difference struct {
	// Rows is whether the rows or their order may differ. Then the values of any column may, listed or not.
	Rows bool
	// Redefined and Removed are columns of the old meaning, and Added of the new.
	Redefined, Removed, Added []string
	// Reordered is whether the columns that both have are in another order, or are spelled in another case.
	Reordered bool
}

// Affects reports whether the rows or any column that there was may differ.
func (d Difference) Affects() bool { return d.Rows || len(d.Redefined)+len(d.Removed) > 0 }

// Reshapes reports whether the list of columns differs.
func (d Difference) Reshapes() bool { return d.Reordered || len(d.Added)+len(d.Removed) > 0 }

// Diff compares two meanings.
func Diff(old, current *Meaning) Difference {
	if old == current {
		return Difference{}
	}
	return old.names.diff(old.own, current.own)
}

// Identical reports whether two meanings, which may be nil, have the same rows and the same ordered columns.
func Identical(old, current *Meaning) bool {
	if old == nil || current == nil || old == current {
		return old == current
	}
	return old.own.rows.sum() == current.own.rows.sum() && slices.EqualFunc(old.own.columns, current.own.columns, func(a, b column) bool {
		return a.name == b.name && a.sqlType == b.sqlType && a.whole().sum == b.whole().sum &&
			(a.vague == nil) == (b.vague == nil) && (a.vague == nil || a.vague.place == b.vague.place)
	})
}

func (n naming) diff(old, current *relation) Difference {
	d := Difference{Rows: old.rows.sum() != current.rows.sum()}
	a, b := old.columns, current.columns
	now := &table{relation: current}
	// gone settles an old column that has no namesake, but may be among the unknown ones.
	gone := func(c column) {
		var m match
		switch now.find(c.name, n, &m); {
		case m.found() && m.best().sum == c.sum:
			d.Reordered = true
		case m.sure+m.unsure > 0 || m.found() && d.Rows:
			d.Redefined = append(d.Redefined, c.name)
		default:
			d.Removed = append(d.Removed, c.name)
		}
	}

	taken, last := make([]bool, len(b)), -1
	var unlisted []string
	for i, j := range n.pairUp(a, b) {
		if a[i].isRest() {
			// Unknown columns have no name to go by, so they go by their value first.
			if k := slices.IndexFunc(b, func(c column) bool { return c.isRest() && c.sum == a[i].sum }); k >= 0 {
				j = k
			}
		}
		switch {
		case j < 0 && a[i].isRest():
			d.Removed = append(d.Removed, Rest)
			continue
		case j < 0:
			gone(a[i])
			continue
		case a[i].sum != b[j].sum:
			d.Redefined = append(d.Redefined, a[i].name)
		}
		if a[i].isRest() {
			for _, name := range b[j].vague.except {
				if !n.among(a[i].vague.except, name) && !slices.ContainsFunc(a, func(c column) bool { return n.same(c.name, name) }) {
					gone(a[i].vague.field(n.key(name)))
					unlisted = append(unlisted, name)
				}
			}
			d.Reordered = d.Reordered || !slices.Equal(a[i].vague.except, b[j].vague.except)
		}
		d.Reordered = d.Reordered || j < last || a[i].name != b[j].name
		taken[j], last = true, j
	}
	// spelled reports whether a column was among unknown ones that are now gone, as when a star becomes a list.
	spelled := func(c column) bool {
		var m match
		(&table{relation: old}).find(c.name, n, &m)
		return m.opens > 0 && m.best().sum == c.sum
	}
	for j := range b {
		if !taken[j] && !n.among(unlisted, b[j].name) && (!slices.Contains(d.Removed, Rest) || !spelled(b[j])) {
			d.Added = append(d.Added, b[j].name)
		}
	}
	return d
}

// Unexecuted says which part of the difference between two meanings a plain build would leave out, or returns "".
func Unexecuted(old, current *Meaning) string {
	if old.hooks != current.hooks {
		return "a hook"
	}
	if old.executed == nil && current.executed == nil {
		return ""
	}
	built := func(m *Meaning) *relation {
		if m.executed != nil {
			return m.executed
		}
		return m.own
	}
	all, seen := Diff(old, current), old.names.diff(built(old), built(current))
	unseen := func(name string) bool {
		return !slices.Contains(seen.Redefined, name) && !slices.Contains(seen.Removed, name)
	}
	if !seen.Rows && (all.Rows || slices.ContainsFunc(slices.Concat(all.Redefined, all.Removed), unseen)) {
		return "a branch that this run does not take"
	}
	return ""
}

// SameSQL reports whether two meanings come from exact renderings that are the same text, hooks included.
func SameSQL(old, current *Meaning) bool {
	return len(old.rendered) > 0 && slices.EqualFunc(old.rendered, current.rendered, func(a, b *manifest.Variant) bool {
		return a.SQL == b.SQL && a.Disabled == b.Disabled && (a.Failure == nil) == (b.Failure == nil) &&
			slices.Equal(a.Conditions, b.Conditions) && slices.Equal(a.Symbols, b.Symbols) && slices.Equal(a.Tables, b.Tables) &&
			(a.Config == nil || b.Config == nil || slices.Equal(a.Config.Hooks, b.Config.Hooks))
	})
}
