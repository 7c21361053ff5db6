package jinja

import "slices"

// Object is a host's value with attributes. Its Go type must be comparable, as a pointer is.
type Object interface {
	Value
	// Attr returns nil for an attribute that does not exist. It also answers object["name"].
	Attr(s *State, name string) (Value, error)
}

// Callable is a value that a template can call. Arguments may be, or hold, a *Symbol or an *Unknown.
type Callable interface {
	Value
	// Call may return nil for None.
	Call(s *State, args Args) (Value, error)
}

// Printer is a host's value with a text.
type Printer interface {
	Value
	// Print returns a String, or what State.Concat returns.
	Print(s *State) (Value, error)
}

// Representer is a host's value whose text inside a list or dict differs from its own.
type Representer interface {
	Value
	// Repr returns what Print does.
	Repr(s *State) (Value, error)
}

// Tester is a host's value that says whether it is true. Any other is true unless it is an empty Iterable or Mapping.
type Tester interface {
	Value
	Truth() bool
}

// Indexer is a host's value with items.
type Indexer interface {
	Value
	// Item returns nil for an item that does not exist.
	Item(s *State, key Value) (Value, error)
}

// Iterable is a host's value that acts as a sequence.
type Iterable interface {
	Value
	Items(s *State) ([]Value, error)
}

// Container is a host's value that answers `in` without listing its items.
type Container interface {
	Value
	Contains(s *State, item Value) (Value, error)
}

// Mapping is a host's value that acts as a dict wherever its own Attr and Item have no answer.
type Mapping interface {
	Value
	Dict(s *State) (*Dict, error)
}

// Keyed is a host's value that equals, also as a dict's key, any other of its type with the same Key.
type Keyed interface {
	Value
	Key() string
}

// Operand is a host's value with arithmetic or an order.
type Operand interface {
	Value
	// Operate computes left op right, one of which is the receiver, for + - * / // % ** and <.
	// It returns nil where it does not apply.
	Operate(s *State, op string, left, right Value) (Value, error)
}

// Func is a function written in Go.
type Func struct {
	Name string
	// Fn may return nil for None.
	Fn func(s *State, args Args) (Value, error)
	// Pure says that the result depends on the arguments alone. Fn then never sees a Symbol or an Unknown: a call
	// with symbols gives a derived symbol, and a call with an Unknown gives that Unknown.
	Pure bool
}

// TypeName implements Value.
func (*Func) TypeName() string { return "function" }

// Call implements Callable.
func (f *Func) Call(s *State, args Args) (Value, error) { return f.Fn(s, args) }

// Args are the arguments of a call.
type Args struct {
	Positional []Value
	// Names and Named are the keyword arguments, in order.
	Names []string
	Named []Value
}

// Positional returns arguments without keywords.
func Positional(values ...Value) Args { return Args{Positional: values} }

// Get returns the argument at a position or, failing that, with a name. It returns nil if there is neither.
func (a Args) Get(position int, name string) Value {
	if position >= 0 && position < len(a.Positional) {
		return a.Positional[position]
	}
	return a.Keyword(name)
}

// Or is Get with a value for a missing argument.
func (a Args) Or(position int, name string, fallback Value) Value {
	if v := a.Get(position, name); v != nil {
		return v
	}
	return fallback
}

// Keyword returns the keyword argument with a name, or nil.
func (a Args) Keyword(name string) Value {
	if i := slices.Index(a.Names, name); i >= 0 {
		return a.Named[i]
	}
	return nil
}

// Need returns the argument at a position or with a name, and stops the render if there is neither.
func (s *State) Need(args Args, position int, name string) Value {
	v := args.Get(position, name)
	if v == nil {
		s.Fail("missing required argument '%s'", name)
	}
	return v
}
