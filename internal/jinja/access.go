package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Attr is v.name: an attribute or, failing that, an item.
func (s *State) Attr(v Value, name string) Value {
	if found := s.attribute(v, name); found != nil {
		return found
	}
	if dict, ok := v.(*Dict); ok {
		return orUndefined(dict.Get(name), name)
	}
	return orUndefined(s.item(v, String(name)), name)
}

// attribute returns nil if v has none of that name.
func (s *State) attribute(v Value, name string) Value {
	if m := methodOf(v, name); m.run != nil {
		return &boundMethod{m, name, v}
	}
	switch v := v.(type) {
	case Undefined:
		return s.absorb(v)
	case *namespace:
		return v.attributes.Get(name)
	case *Symbol, *Unknown:
		return s.derive(openness(v), anything,
			func() string { return s.spell(v) + "." + name },
			func() Value { return s.Attr(s.defaults(v), name) })
	case Object:
		if found := s.must(v.Attr(s, name)); found != nil {
			return found
		}
	}
	if mapping, ok := v.(Mapping); ok && dictMethod(name).run != nil {
		return s.attribute(s.AsDict(mapping), name)
	}
	return nil
}

// Item is v[key]: an item or, failing that, an attribute.
func (s *State) Item(v, key Value) Value {
	if symbol, ok := key.(*Symbol); ok && !openness(v).any() {
		if settled := s.settleKey(v, symbol); settled != nil {
			key = settled
		} else if s.item(v, symbol.value) == nil {
			return Undefined{symbol.Name()}
		}
		// A run for which the dict has no key is seldom meant to work. A symbol keeps its SQL readable.
	}
	if found := openness(v).with(openness(key)); found.any() {
		return s.derive(found, anything,
			func() string { return s.spell(v) + "[" + s.spell(key) + "]" },
			func() Value { return s.Item(s.defaults(v), s.defaults(key)) })
	}
	name, named := key.(String)
	if named && isA[Object](v) && isA[Mapping](v) {
		return s.Attr(v, string(name)) // which may not need the whole dict
	}
	if found := s.item(v, key); found != nil {
		return found
	}
	if named {
		return orUndefined(s.attribute(v, string(name)), string(name))
	}
	return Undefined{s.spell(key)}
}

// largestAskedDict bounds the branches that one look-up can open.
const largestAskedDict = 8

// settleKey returns the key that a symbol is, or nil if it is none of a dict's. Each item can name other columns or
// relations, so each is a branch of its own, and not one symbol.
func (s *State) settleKey(container Value, symbol *Symbol) Value {
	dict, ok := container.(*Dict)
	if !ok || dict.Len() > largestAskedDict {
		return s.unwrap(symbol)
	}
	for _, key := range dict.keys {
		if s.Truth(s.equality(symbol, key)) {
			return key
		}
	}
	return nil
}

// item returns nil if v has none with that key.
func (s *State) item(v, key Value) Value {
	switch v := v.(type) {
	case *Dict:
		if key = s.Plain(key); hashable(key) {
			return v.Load(s.key(key))
		}
	case *List:
		return itemAt(v.Items, key)
	case Tuple:
		return itemAt(v, key)
	case String:
		if _, ok := asInt(key); ok {
			return itemAt(s.Items(v), key)
		}
	case *view:
		if v.kind == "range" {
			return itemAt(v.items, key)
		}
	case Undefined:
		return s.absorb(v)
	case Indexer:
		if found := s.must(v.Item(s, key)); found != nil {
			return found
		}
	}
	switch v := v.(type) {
	case Mapping:
		return s.item(s.AsDict(v), key)
	case Iterable:
		if _, ok := asInt(key); ok {
			return itemAt(s.Items(v), key)
		}
	}
	return nil
}

func itemAt(items []Value, key Value) Value {
	i, ok := asInt(key)
	if i < 0 {
		i += Int(len(items))
	}
	if !ok || i < 0 || i >= Int(len(items)) {
		return nil
	}
	return items[i]
}

func (s *State) slice(v Value, bounds []Value) Value {
	if found := openness(v).with(s.openAmong(bounds, false)); found.any() {
		return s.derive(found, defined, func() string {
			return s.spell(v) + "[" + s.spell(bounds[0]) + ":" + s.spell(bounds[1]) + ":" + s.spell(bounds[2]) + "]"
		}, func() Value { return s.slice(s.defaults(v), s.defaults(Tuple(bounds)).(Tuple)) })
	}
	switch v := v.(type) {
	case String:
		s.spendBytes(len(v))
		if isASCII(string(v)) {
			return String(sliceOf(s, []byte(v), bounds))
		}
		return String(sliceOf(s, []rune(v), bounds))
	case Tuple:
		return Tuple(s.spent(sliceOf(s, v, bounds)))
	case *List, Iterable:
		return &List{s.spent(sliceOf(s, s.Items(v), bounds))}
	case *view:
		if v.kind == "range" {
			return &List{s.spent(sliceOf(s, v.items, bounds))}
		}
	case Undefined:
		return s.absorb(v)
	}
	s.Fail("'%s' object cannot be sliced", v.TypeName())
	return nil
}

// spent charges new items to the budget.
func (s *State) spent(items []Value) []Value {
	s.Spend(len(items))
	return items
}

func sliceOf[T any](s *State, items []T, bounds []Value) []T {
	step := 1
	if !isNone(bounds[2]) {
		step = min(max(s.Int(bounds[2]), -len(items)-1), len(items)+1)
	}
	if step == 0 {
		s.Fail("slice step cannot be zero")
	}
	if step == 1 {
		start := s.bound(bounds[0], 0, 0, len(items))
		return slices.Clone(items[start:max(start, s.bound(bounds[1], len(items), 0, len(items)))])
	}
	lowest, start, stop := 0, 0, len(items)
	if step < 0 {
		lowest, start, stop = -1, len(items)-1, -1
	}
	start, stop = s.bound(bounds[0], start, lowest, len(items)), s.bound(bounds[1], stop, lowest, len(items))
	var picked []T
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		picked = append(picked, items[i])
	}
	return picked
}

// bound reads one end of a slice of a sequence. lowest is -1 when the slice runs backwards.
func (s *State) bound(v Value, fallback, lowest, length int) int {
	if isNone(v) {
		return fallback
	}
	i := s.Int(v)
	if i < 0 {
		i += length
	}
	return min(max(i, lowest), length+lowest)
}

// isNone is also true of a missing argument.
func isNone(v Value) bool { return v == nil || v == None{} }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Items iterates a value, as `for` does. The result must not be changed. An Unknown has one item: itself.
func (s *State) Items(v Value) []Value {
	items, ok := s.iterate(v)
	if !ok {
		s.Fail("'%s' object is not iterable", v.TypeName())
	}
	return s.spent(items)
}

func (s *State) iterate(v Value) (items []Value, ok bool) {
	switch v := s.unwrap(v).(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	case *Dict:
		return v.keys, true
	case *Set:
		return v.members.keys, true
	case *view:
		return v.items, true
	case *generator:
		items, v.items = v.items, nil
		return items, true
	case String:
		s.Spend(len(v))
		return Strings(strings.Split(string(v), "")).Items, true
	case Undefined:
		return nil, true
	case *Unknown:
		return []Value{v}, true
	case Iterable:
		items, err := v.Items(s)
		s.check(err)
		return items, true
	case Mapping:
		return s.AsDict(v).keys, true
	}
	return nil, false
}

// isIterable reports whether Items accepts v, which must not be a Symbol.
func isIterable(v Value) bool {
	switch v.(type) {
	case *List, Tuple, *Dict, *Set, *view, *generator, String, Undefined, *Unknown, Iterable, Mapping:
		return true
	}
	return false
}

// size is Python's len, or -1 for a value without one.
func (s *State) size(v Value) int {
	switch v := v.(type) {
	case String:
		s.Spend(len(v) / bytesPerStep)
		return utf8.RuneCountInString(string(v))
	case *generator:
		return -1
	case *loop:
		return v.length(s)
	}
	if items, ok := s.iterate(v); ok {
		return len(items)
	}
	return -1
}
