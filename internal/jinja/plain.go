package jinja

// Default returns v with each symbol in it replaced by its default, and tells no one.
// A value that holds itself gives an Unknown.
func Default(v Value) Value {
	switch v := v.(type) {
	case *Symbol:
		return v.value
	case *List, Tuple, *Dict, *view, *generator:
		plain, err := Run(nil, func(s *State) (Value, error) { return s.defaults(v), nil })
		if err != nil {
			return &Unknown{Reason: err.Error()}
		}
		return plain
	}
	return orNone(v)
}

// Plain is Default, but tells Env.Consumed and Env.MetUnknown. An Unknown stays.
func (s *State) Plain(v Value) Value { return s.replaceOpen(v, s.unwrap) }

// unwrap is Plain for v itself, and not for its items.
func (s *State) unwrap(v Value) Value {
	switch v := v.(type) {
	case *Symbol:
		s.consume(v)
		if changed := s.changed[v]; changed != nil {
			return changed
		}
		s.openWithin(v.value) // charges for the copy
		return Copy(v.value)
	case *Unknown:
		s.meet(v)
	}
	return v
}

// own returns the default of a symbol that the template is about to change in place.
func (s *State) own(symbol *Symbol) Value {
	if s.changed == nil {
		s.changed = map[*Symbol]Value{}
	}
	s.changed[symbol] = s.unwrap(symbol)
	return s.changed[symbol]
}

func (s *State) defaultOf(symbol *Symbol) Value {
	if changed := s.changed[symbol]; changed != nil {
		return changed
	}
	if g, ok := symbol.value.(*generator); ok { // reading it would empty it
		return &generator{g.items}
	}
	return symbol.value
}

// defaults is Default within a render.
func (s *State) defaults(v Value) Value {
	return s.replaceOpen(v, func(v Value) Value {
		if symbol, ok := v.(*Symbol); ok {
			return s.defaultOf(symbol)
		}
		return v
	})
}

func (s *State) defaultArguments(args Args) Args {
	return Args{s.defaults(Tuple(args.Positional)).(Tuple), args.Names, s.defaults(Tuple(args.Named)).(Tuple)}
}

// replaceOpen copies as much of v as it takes to replace each Symbol and Unknown in it.
func (s *State) replaceOpen(v Value, replace func(Value) Value) Value {
	if !s.openWithin(v).any() {
		return v
	}
	each := func(items []Value) []Value {
		replaced := make([]Value, len(items))
		for i, item := range items {
			replaced[i] = s.replaceOpen(item, replace)
		}
		return replaced
	}
	switch v := v.(type) {
	case *List:
		return &List{each(v.Items)}
	case Tuple:
		return Tuple(each(v))
	case *Dict:
		dict := v.Clone()
		dict.values = each(v.values)
		return dict
	case *view:
		return &view{kind: v.kind, items: each(v.items)}
	case *generator:
		return &generator{each(v.items)}
	}
	return replace(v)
}

// Text takes an argument that must be a str.
func (s *State) Text(v Value) string {
	v = s.unwrap(v)
	text, ok := v.(String)
	if !ok {
		s.Fail("expected str, got %s", v.TypeName())
	}
	return string(text)
}

// Int takes an argument that must be an int.
func (s *State) Int(v Value) int {
	switch v := s.unwrap(v).(type) {
	case Int:
		return int(v)
	case Bool:
		return boolToInt(bool(v))
	case bigInt:
		s.overBudget("uses too large a number")
	}
	s.Fail("'%s' object cannot be interpreted as an integer", v.TypeName())
	return 0
}

// key takes a value that must be hashable.
func (s *State) key(v Value) Value {
	if text, ok := v.(String); ok {
		s.Spend(len(text) / bytesPerStep)
		return v
	}
	v = s.Plain(v)
	if !hashable(v) {
		s.Fail("unhashable type: '%s'", v.TypeName())
	}
	return v
}

// bytesPerStep is the price of reading text.
const bytesPerStep = 64

func hashable(v Value) bool {
	switch v := v.(type) {
	case *List, *Dict, *Set:
		return false
	case Tuple:
		for _, item := range v {
			if !hashable(item) {
				return false
			}
		}
	}
	return true
}

// AsDict returns v's dict if it is a mapping, and nil otherwise.
func (s *State) AsDict(v Value) *Dict {
	switch v := s.unwrap(v).(type) {
	case *Dict:
		return v
	case Mapping:
		dict, err := v.Dict(s)
		s.check(err)
		return dict
	}
	return nil
}

// Truth tests a value, as `if` does. nil is false.
func (s *State) Truth(v Value) bool {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case nil, None, Undefined:
		return false
	case Int:
		return v != 0
	case Float:
		return v != 0
	case String:
		return v != ""
	case *Symbol:
		return s.symbolTruth(v)
	case *Unknown:
		return s.unknownTruth(v)
	case Tester:
		return v.Truth()
	}
	return s.size(v) != 0
}
