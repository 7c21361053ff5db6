package jinja

import (
	"slices"
	"strings"
)

func sequenceFilter(name string) builtin {
	switch name {
	case "list":
		return builtin{toList, shape}
	case "length", "count":
		return builtin{length, shape}
	case "first":
		return builtin{first, shape}
	case "last":
		return builtin{func(s *State, v Value, _ Args) Value { return orUndefined(itemAt(s.Items(v), Int(-1)), "") }, shape}
	case "join":
		return builtin{func(s *State, v Value, a Args) Value {
			return s.join(a.Or(0, "d", String("")), s.mapped(s.Items(v), s.getter(a.Get(1, "attribute"), nil)))
		}, shape}
	case "reverse":
		return builtin{reverse, shape}
	case "items":
		return builtin{func(s *State, v Value, _ Args) Value {
			if isA[Undefined](v) {
				return &generator{}
			}
			return &generator{s.spent(s.spreadable(v).pairs())}
		}, shape}
	case "map":
		return builtin{mapFilter, shape}
	case "select":
		return builtin{func(s *State, v Value, a Args) Value { return s.keep(v, a, false, true) }, shape}
	case "reject":
		return builtin{func(s *State, v Value, a Args) Value { return s.keep(v, a, false, false) }, shape}
	case "selectattr":
		return builtin{func(s *State, v Value, a Args) Value { return s.keep(v, a, true, true) }, shape}
	case "rejectattr":
		return builtin{func(s *State, v Value, a Args) Value { return s.keep(v, a, true, false) }, shape}
	case "batch":
		return builtin{batch, shape}
	case "slice":
		return builtin{columns, shape}
	case "sort":
		return builtin{sortFilter, shape}
	case "dictsort":
		return builtin{dictSort, shape}
	case "groupby":
		return builtin{groupBy, shape}
	case "unique":
		return builtin{unique, shape}
	case "min":
		return builtin{func(s *State, v Value, a Args) Value { return s.extreme(v, a, false) }, everything}
	case "max":
		return builtin{func(s *State, v Value, a Args) Value { return s.extreme(v, a, true) }, everything}
	case "sum":
		return builtin{sum, shape}
	}
	return builtin{}
}

func toList(s *State, v Value, _ Args) Value { return &List{slices.Clone(s.Items(v))} }

func length(s *State, v Value, _ Args) Value {
	n := s.size(v)
	if n < 0 {
		s.Fail("object of type '%s' has no len()", v.TypeName())
	}
	return Int(n)
}

func first(s *State, v Value, _ Args) Value {
	items := s.Items(v)
	if g, ok := v.(*generator); ok && len(items) > 0 {
		g.items = items[1:]
	}
	return orUndefined(itemAt(items, Int(0)), "")
}

func reverse(s *State, v Value, _ Args) Value {
	if isText(v) {
		return s.mirror(v)
	}
	items := slices.Clone(s.Items(v))
	if slices.Reverse(items); isA[*generator](v) {
		return &List{items}
	}
	return &generator{items}
}

func (s *State) mapped(items []Value, f func(Value) Value) []Value {
	results := make([]Value, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// getter follows a dotted path from an item. The fallback, if there is one, replaces what is missing.
func (s *State) getter(path, fallback Value) func(Value) Value {
	var steps []Value
	if text, ok := s.unwrap(path).(String); ok {
		for step := range strings.SplitSeq(string(text), ".") {
			steps = append(steps, pathKey(step))
		}
	} else if !isNone(path) {
		steps = []Value{path}
	}
	return func(v Value) Value {
		for _, step := range s.spent(steps) {
			if v = s.Item(v, step); !isNone(fallback) && isA[Undefined](v) {
				v = fallback
			}
		}
		return v
	}
}

// sortKey is getter, with text in lower case unless caseSensitive is true.
func (s *State) sortKey(path, fallback, caseSensitive Value) func(Value) Value {
	get := s.getter(path, fallback)
	if s.Truth(caseSensitive) {
		return get
	}
	return func(v Value) Value {
		v = s.unwrap(get(v))
		if text, ok := v.(String); ok {
			return s.built(strings.ToLower(string(text)))
		}
		return v
	}
}

// after drops the first n positional arguments.
func (a Args) after(n int) Args {
	a.Positional = a.Positional[min(n, len(a.Positional)):]
	return a
}

func mapFilter(s *State, v Value, args Args) Value {
	if !s.Truth(v) {
		return &generator{}
	}
	if path := args.Keyword("attribute"); path != nil && len(args.Positional) == 0 {
		return &generator{s.mapped(s.Items(v), s.getter(path, args.Keyword("default")))}
	}
	name := s.Text(s.Need(args, 0, "filter"))
	return &generator{s.mapped(s.Items(v), func(item Value) Value { return s.Filter(name, item, args.after(1)) })}
}

// keep is select and reject, of the items or of their attribute.
func (s *State) keep(v Value, args Args, byAttribute, wanted bool) Value {
	kept := &generator{}
	if !s.Truth(v) {
		return kept
	}
	var path Value
	if byAttribute {
		path, args = s.Need(args, 0, "attribute"), args.after(1)
	}
	get := s.getter(path, nil)
	for _, item := range s.Items(v) {
		verdict := get(item)
		if len(args.Positional) > 0 {
			verdict = s.applyTest(s.Text(args.Positional[0]), verdict, args.after(1))
		}
		if s.Truth(verdict) == wanted {
			kept.items = append(kept.items, item)
		}
	}
	return kept
}

func batch(s *State, v Value, args Args) Value {
	size, filler := s.Int(s.Need(args, 0, "linecount")), args.Get(1, "fill_with")
	if size < 1 {
		s.unsupported("a batch must hold at least one item")
	}
	batches := &generator{}
	for items := range slices.Chunk(slices.Clone(s.Items(v)), size) {
		if !isNone(filler) {
			s.Spend(size - len(items))
			items = append(items, s.repeat([]Value{filler}, size-len(items))...)
		}
		batches.items = append(batches.items, &List{items})
	}
	return batches
}

func columns(s *State, v Value, args Args) Value {
	items, count, filler := s.Items(v), s.Int(s.Need(args, 0, "slices")), args.Get(1, "fill_with")
	if count == 0 {
		s.Fail("division by zero")
	}
	s.Spend(max(count, 0))
	size, longer := len(items)/count, len(items)%count
	result := &generator{}
	for i := range count {
		n := size + boolToInt(i < longer)
		column := slices.Clone(items[:n])
		if items = items[n:]; i >= longer && !isNone(filler) {
			column = append(column, filler)
		}
		result.items = append(result.items, &List{column})
	}
	return result
}

func (s *State) sorted(items []Value, key func(Value) Value, descending bool) []Value {
	type keyed struct{ key, item Value }
	pairs := make([]keyed, len(items))
	for i, item := range items {
		pairs[i] = keyed{key(item), item}
	}
	// A stable sort asks only whether the result is negative.
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		if descending {
			a, b = b, a
		}
		return -boolToInt(s.less(a.key, b.key))
	})
	result := make([]Value, len(items))
	for i, pair := range pairs {
		result[i] = pair.item
	}
	return result
}

func sortFilter(s *State, v Value, args Args) Value {
	paths := []Value{args.Get(2, "attribute")}
	if text, ok := s.unwrap(paths[0]).(String); ok {
		paths = Strings(strings.Split(string(text), ",")).Items
	}
	var keys []func(Value) Value
	for _, path := range paths {
		keys = append(keys, s.sortKey(path, nil, args.Get(1, "case_sensitive")))
	}
	return &List{s.sorted(s.Items(v), func(item Value) Value {
		key := make(Tuple, len(keys))
		for i, get := range keys {
			key[i] = get(item)
		}
		return key
	}, s.Truth(args.Get(0, "reverse")))}
}

func dictSort(s *State, v Value, args Args) Value {
	by := slices.Index([]string{"key", "value"}, s.Text(args.Or(1, "by", String("key"))))
	if by < 0 {
		s.Fail(`you can only sort by either "key" or "value"`)
	}
	key := s.sortKey(Int(by), nil, args.Get(0, "case_sensitive"))
	return &List{s.sorted(s.spreadable(v).pairs(), key, s.Truth(args.Get(2, "reverse")))}
}

// group is one result of groupby: a pair whose halves also have names.
type group struct {
	grouper Value
	list    *List
}

func (*group) TypeName() string { return "tuple" }

// Items implements Iterable.
func (g *group) Items(*State) ([]Value, error) { return []Value{g.grouper, g.list}, nil }

// Repr implements Representer.
func (g *group) Repr(s *State) (Value, error) { return s.reprValue(Tuple{g.grouper, g.list}), nil }

// Attr implements Object.
func (g *group) Attr(_ *State, name string) (Value, error) {
	return NewDict().Set("grouper", g.grouper).Set("list", g.list).Get(name), nil
}

func groupBy(s *State, v Value, args Args) Value {
	path, fallback := s.Need(args, 0, "attribute"), args.Get(1, "default")
	key := s.sortKey(path, fallback, args.Get(2, "case_sensitive"))
	groups := NewList()
	var current *group
	for _, item := range s.sorted(s.Items(v), key, false) {
		if current == nil || !s.Equal(key(current.list.Items[0]), key(item)) {
			current = &group{s.getter(path, fallback)(item), NewList()}
			groups.Items = append(groups.Items, current)
		}
		current.list.Items = append(current.list.Items, item)
	}
	return groups
}

func unique(s *State, v Value, args Args) Value {
	key := s.sortKey(args.Get(1, "attribute"), nil, args.Get(0, "case_sensitive"))
	var seen Dict
	for _, item := range s.Items(v) {
		if k := s.key(key(item)); seen.Load(k) == nil {
			seen.Store(k, item)
		}
	}
	return &generator{seen.values}
}

func (s *State) extreme(v Value, args Args, largest bool) Value {
	key := s.sortKey(args.Get(1, "attribute"), nil, args.Get(0, "case_sensitive"))
	return orUndefined(itemAt(s.sorted(s.Items(v), key, largest), Int(0)), "")
}

func sum(s *State, v Value, args Args) Value {
	total := args.Or(1, "start", Int(0))
	for _, item := range s.mapped(s.Items(v), s.getter(args.Get(0, "attribute"), nil)) {
		total = s.Operate("+", total, item)
	}
	return total
}
