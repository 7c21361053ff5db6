package jinja

import "slices"

func tupleMethod(name string) builtin {
	switch name {
	case "index":
		return builtin{func(s *State, self Value, args Args) Value {
			items := s.Items(self)
			start := s.bound(args.Get(1, ""), 0, 0, len(items))
			end := max(start, s.bound(args.Get(2, ""), len(items), 0, len(items)))
			i := s.indexOf(items[start:end], s.Need(args, 0, "value"))
			s.found(Int(i))
			return Int(start + i)
		}, everythingTyped}
	case "count":
		return builtin{func(s *State, self Value, args Args) Value {
			count := 0
			for _, item := range s.Items(self) {
				count += boolToInt(s.Equal(item, s.Need(args, 0, "value")))
			}
			return Int(count)
		}, everythingTyped}
	}
	return builtin{}
}

func listMethod(name string) builtin {
	switch name {
	case "append":
		return builtin{func(s *State, self Value, args Args) Value {
			if len(args.Positional) != 1 {
				s.Fail("append() takes exactly one argument (%d given)", len(args.Positional))
			}
			self.(*List).Items = append(self.(*List).Items, args.Positional[0])
			return nil
		}, inPlace}
	case "extend":
		return builtin{func(s *State, self Value, args Args) Value {
			self.(*List).Items = append(self.(*List).Items, s.loopItems(s.Need(args, 0, "iterable"), 0)...)
			return nil
		}, inPlace}
	case "insert":
		return builtin{func(s *State, self Value, args Args) Value {
			items := s.Items(self)
			self.(*List).Items = slices.Insert(items, s.bound(s.Need(args, 0, "index"), 0, 0, len(items)), s.Need(args, 1, "object"))
			return nil
		}, inPlace}
	case "pop":
		return builtin{func(s *State, self Value, args Args) Value {
			return s.removeAt(self.(*List), s.Int(args.Or(0, "", Int(-1))))
		}, inPlace}
	case "remove":
		return builtin{func(s *State, self Value, args Args) Value {
			s.removeAt(self.(*List), s.Int(s.found(Int(s.indexOf(s.Items(self), s.Need(args, 0, "value"))))))
			return nil
		}, inPlace}
	case "reverse":
		return builtin{func(s *State, self Value, _ Args) Value { slices.Reverse(s.Items(self)); return nil }, inPlace}
	case "sort":
		return builtin{sortMethod, inPlace}
	case "clear":
		return builtin{func(_ *State, self Value, _ Args) Value { self.(*List).Items = nil; return nil }, inPlace}
	case "copy":
		return builtin{toList, shape}
	}
	return tupleMethod(name)
}

func (s *State) removeAt(list *List, i int) Value {
	item := itemAt(list.Items, Int(i))
	if item == nil {
		s.Fail("pop index out of range")
	}
	if i < 0 {
		i += len(list.Items)
	}
	s.Spend((len(list.Items) - i) / variablesPerStep)
	// Not slices.Delete: it would leave a nil in sight of a loop that is reading the list.
	list.Items = append(list.Items[:i], list.Items[i+1:]...)
	return item
}

func sortMethod(s *State, self Value, args Args) Value {
	key := func(item Value) Value { return item }
	if f := args.Keyword("key"); !isNone(f) {
		key = func(item Value) Value { return s.Call(f, Positional(item)) }
	}
	self.(*List).Items = s.sorted(s.Items(self), key, s.Truth(args.Keyword("reverse")))
	return nil
}

func dictMethod(name string) builtin {
	switch name {
	case "get":
		return builtin{dictGet, shape}
	case "items":
		return builtin{func(s *State, self Value, _ Args) Value {
			return &view{kind: "dict_items", items: s.spent(self.(*Dict).pairs())}
		}, shape}
	case "keys":
		return builtin{func(s *State, self Value, _ Args) Value {
			return &view{kind: "dict_keys", items: slices.Clone(s.Items(self))}
		}, shape}
	case "values":
		return builtin{func(s *State, self Value, _ Args) Value {
			return &view{kind: "dict_values", items: s.spent(slices.Clone(self.(*Dict).values))}
		}, shape}
	case "copy":
		return builtin{func(s *State, self Value, _ Args) Value { s.Items(self); return self.(*Dict).Clone() }, shape}
	case "fromkeys":
		return builtin{func(s *State, _ Value, args Args) Value { return fromKeys(s, args) }, everythingTyped}
	case "update":
		return builtin{func(s *State, self Value, args Args) Value { s.update(self.(*Dict), args); return nil }, inPlace}
	case "setdefault":
		return builtin{func(s *State, self Value, args Args) Value {
			dict, key := self.(*Dict), s.key(s.Need(args, 0, "key"))
			if dict.Load(key) == nil {
				dict.Store(key, args.Or(1, "", None{}))
			}
			return dict.Load(key)
		}, inPlace}
	case "pop":
		return builtin{func(s *State, self Value, args Args) Value {
			return s.removeKey(self.(*Dict), s.Need(args, 0, "key"), args.Get(1, ""))
		}, inPlace}
	case "popitem":
		return builtin{func(s *State, self Value, _ Args) Value {
			key := orNone(itemAt(self.(*Dict).keys, Int(-1)))
			return Tuple{key, s.removeKey(self.(*Dict), key, nil)}
		}, inPlace}
	case "clear":
		return builtin{func(_ *State, self Value, _ Args) Value { *self.(*Dict) = Dict{}; return nil }, inPlace}
	}
	return builtin{}
}

func dictGet(s *State, self Value, args Args) Value {
	key := s.Need(args, 0, "key")
	switch open := key.(type) {
	case *Unknown:
		return open
	case *Symbol:
		key = s.settleKey(self, open)
	}
	if key != nil {
		if v := self.(*Dict).Load(s.key(key)); v != nil {
			return v
		}
	}
	return args.Get(1, "default")
}

func fromKeys(s *State, args Args) Value {
	dict := NewDict()
	for _, key := range s.Items(s.Need(args, 0, "iterable")) {
		dict.Store(s.key(key), args.Or(1, "", None{}))
	}
	return dict
}

// removeKey returns the key's value or, if it is missing, the fallback. Without one that is a failure.
func (s *State) removeKey(dict *Dict, key, fallback Value) Value {
	i := dict.find(s.key(key))
	if i < 0 && fallback == nil {
		s.Fail("key %s is missing", s.spell(key))
	} else if i < 0 {
		return fallback
	}
	s.Spend(dict.Len())
	v := dict.values[i]
	dict.removeAt(i)
	return v
}

// update takes the arguments of Python's dict().
func (s *State) update(dict *Dict, args Args) *Dict {
	if len(args.Positional) > 1 {
		s.Fail("dict expected at most 1 argument, got %d", len(args.Positional))
	}
	for _, source := range args.Positional {
		if other := s.AsDict(source); other != nil {
			for i, key := range s.Items(other) {
				dict.Store(key, other.values[i])
			}
			continue
		}
		for _, item := range s.Items(source) {
			pair := s.unpack(item, 2)
			dict.Store(s.key(pair[0]), pair[1])
		}
	}
	for i, name := range args.Names {
		dict.Set(name, args.Named[i])
	}
	return dict
}

// NewSet returns the set of some values.
func (s *State) NewSet(items []Value) *Set {
	set := &Set{}
	for _, item := range items {
		set.members.Store(s.key(item), None{})
	}
	return set
}

func isKeys(v Value) bool {
	view, ok := v.(*view)
	return ok && view.kind == "dict_keys"
}

func isSetLike(v Value) bool {
	_, ok := v.(*Set)
	return ok || isKeys(v)
}

// retain returns the items of a that are in b, or that are not.
func (s *State) retain(a, b Value, shared bool) *Set {
	other := s.NewSet(s.Items(b))
	return s.NewSet(slices.DeleteFunc(slices.Clone(s.Items(a)), func(item Value) bool { return s.contains(other, item) != shared }))
}

func (s *State) subset(a, b Value) bool { return s.retain(a, b, false).members.Len() == 0 }

func setUnion(s *State, self Value, args Args) Value {
	items := slices.Clone(s.Items(self))
	for _, other := range args.Positional {
		items = append(items, s.Items(other)...)
	}
	return s.NewSet(items)
}

func setDifference(s *State, self Value, args Args) Value {
	return s.retain(self, setUnion(s, &Set{}, args), false)
}

func setIntersection(s *State, self Value, args Args) Value {
	for _, other := range args.Positional {
		self = s.retain(self, other, true)
	}
	return self
}

func setSymmetricDifference(s *State, self Value, args Args) Value {
	return s.retain(setUnion(s, self, args), setIntersection(s, self, args), false)
}

func setMethod(name string) builtin {
	assigning := func(compute operation) builtin {
		return builtin{func(s *State, self Value, args Args) Value {
			*self.(*Set) = *compute(s, self, args).(*Set)
			return nil
		}, inPlace}
	}
	switch name {
	case "union", "copy":
		return builtin{setUnion, everythingTyped}
	case "difference":
		return builtin{setDifference, everythingTyped}
	case "intersection":
		return builtin{setIntersection, everythingTyped}
	case "symmetric_difference":
		return builtin{setSymmetricDifference, everythingTyped}
	case "update":
		return assigning(setUnion)
	case "difference_update":
		return assigning(setDifference)
	case "intersection_update":
		return assigning(setIntersection)
	case "symmetric_difference_update":
		return assigning(setSymmetricDifference)
	case "clear":
		return assigning(func(*State, Value, Args) Value { return &Set{} })
	case "issubset":
		return builtin{func(s *State, self Value, a Args) Value { return Bool(s.subset(self, s.Need(a, 0, "other"))) }, everythingTyped}
	case "issuperset":
		return builtin{func(s *State, self Value, a Args) Value { return Bool(s.subset(s.Need(a, 0, "other"), self)) }, everythingTyped}
	case "isdisjoint":
		return builtin{func(s *State, self Value, a Args) Value { return Bool(!s.Truth(setIntersection(s, self, a))) }, everythingTyped}
	case "add":
		return builtin{func(s *State, self Value, a Args) Value {
			self.(*Set).members.Store(s.key(s.Need(a, 0, "element")), None{})
			return nil
		}, inPlace}
	case "remove":
		return builtin{func(s *State, self Value, a Args) Value {
			return s.removeKey(&self.(*Set).members, s.Need(a, 0, "element"), nil)
		}, inPlace}
	case "discard":
		return builtin{func(s *State, self Value, a Args) Value {
			return s.removeKey(&self.(*Set).members, s.Need(a, 0, "element"), None{})
		}, inPlace}
	case "pop":
		return builtin{func(s *State, self Value, _ Args) Value {
			return s.Item(dictMethod("popitem").run(s, &self.(*Set).members, Args{}), Int(0))
		}, inPlace}
	}
	return builtin{}
}
