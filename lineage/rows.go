package lineage

import "slices"

// rows says which rows a relation has. Filters and joined inputs are kept as sets, so that their order, their
// grouping into clauses, and which side of a join a filter is written on leave no trace.
type rows struct {
	// core fingerprints the rows before the filters.
	core sum
	// factors are the sorted labels of the joined inputs, or nil when the core is not a join.
	factors []sum
	// filters is a valueSet.
	filters []value
	// keys are sets of values that no two rows share. An empty key means that there is one row at most.
	keys [][]value
	// keysFrom are the IDs of the symbols that could give more keys, if their SQL were read.
	keysFrom []string
	// preserved is set after left joins. It is the rows on their left, each of which they keep at least once.
	preserved *rows
	// single is whether the core has exactly one row.
	single bool
	traits traits
	from   origin
}

// These bound what is carried along a chain of models. Past one, the set is folded into a single fingerprint.
const (
	maxFactors = 24
	maxFilters = 64
	maxKeys    = 8
)

func (r rows) sum() sum {
	if len(r.filters) == 0 {
		return r.core
	}
	return derive("filtered", r.core, r.filters...).sum
}

// then returns the rows after a step that depends on the given values. It keeps no keys.
func (r rows) then(operator string, reads ...value) rows {
	result := derive(operator, r.sum(), reads...)
	return rows{core: result.sum, traits: r.traits | result.traits, from: r.from}
}

// subset is then for a step that only drops or reorders rows.
func (r rows) subset(operator string, reads ...value) rows {
	result := r.then(operator, reads...)
	result.keys, result.keysFrom = r.keys, r.keysFrom
	return result
}

// where adds conditions that every row meets.
func (r rows) where(conditions ...value) rows {
	if len(conditions) == 0 {
		return r
	}
	if len(r.filters) > maxFilters {
		r = r.subset("folded")
	}
	r.filters = valueSet(slices.Concat(r.filters, conditions))
	for _, condition := range conditions {
		r.traits |= condition.traits & noisy
	}
	return r
}

// withKey records that no two rows share the given values.
func (r rows) withKey(values ...value) rows {
	key := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.is(constant) })
	r.keys = append([][]value{key}, r.keys[:min(len(r.keys), maxKeys-1)]...)
	return r
}

// fixing takes values that are the same in every row out of the keys.
func (r rows) fixing(fixed []value) rows {
	if len(fixed) == 0 || len(r.keys) == 0 {
		return r
	}
	keys := make([][]value, len(r.keys))
	for i, key := range r.keys {
		keys[i] = slices.DeleteFunc(slices.Clone(key), func(v value) bool { return holds(fixed, v) })
	}
	r.keys = keys
	return r
}

func (r rows) mayHaveKeys() bool { return len(r.keys)+len(r.keysFrom) > 0 }

// uniqueOn reports whether some key is made only of the given values.
func (r rows) uniqueOn(values []value) bool {
	return slices.ContainsFunc(r.keys, func(key []value) bool {
		return !slices.ContainsFunc(key, func(v value) bool { return !holds(values, v) })
	})
}

func holds(values []value, wanted value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.sum == wanted.sum })
}

// grouped returns one row for each combination of the values. DISTINCT and GROUP BY both come to this.
func (r rows) grouped(by []value) rows {
	by = valueSet(slices.DeleteFunc(slices.Clone(by), func(v value) bool { return v.is(constant) }))
	if r = r.unrepeated(by...); r.uniqueOn(by) {
		return r // Each row is a group of its own.
	}
	return r.then("group", by...).withKey(by...)
}

// unrepeated returns the rows without their last left joins, for a step that is blind to repeats and reads only the
// given values. If one of those, or a filter, may read the joins, it returns the rows as they are.
func (r rows) unrepeated(reads ...value) rows {
	left := r.preserved
	readsJoins := func(v value) bool {
		onLeft := v.wrapped != nil && v.wrapped.side.mode == kept && slices.Contains(left.factors, v.wrapped.side.label)
		return !onLeft && !v.is(constant) && !holds(left.filters, v)
	}
	if left == nil || slices.ContainsFunc(reads, readsJoins) || slices.ContainsFunc(r.filters, readsJoins) {
		return r
	}
	result := left.where(r.filters...)
	result.from = r.from
	return result
}

// through returns the filters and keys as they read on the far side of a join.
func (r rows) through(s side) rows {
	r.filters = s.wrapAll(r.filters)
	keys := make([][]value, len(r.keys))
	for i, key := range r.keys {
		keys[i] = s.wrapAll(key)
	}
	r.keys = keys
	return r
}

// asFactors returns the rows as a set of joined inputs that has none of the labels in use, and the side through
// which their values must then be read.
func (r rows) asFactors(used []sum) (rows, side) {
	clash := slices.ContainsFunc(r.factors, func(label sum) bool { return slices.Contains(used, label) })
	if r.factors != nil && !clash && len(r.factors)+len(used) < maxFactors {
		return r, side{}
	}
	s := side{label: unusedLabel(r.core, used), mode: kept}
	r = r.through(s)
	r.factors = nil
	return r.withFactors(s.label), s
}

func unusedLabel(label sum, used []sum) sum {
	for slices.Contains(used, label) {
		label = digest("again", label)
	}
	return label
}

func (r rows) withFactors(labels ...sum) rows {
	r.factors = slices.Concat(r.factors, labels)
	r.core, r.single, r.preserved = digestSet("join", r.factors), false, nil
	return r
}
