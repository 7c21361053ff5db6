// Package jinja renders Jinja templates as dbt does, with Python's values and no access to files or the environment.
//
// It can also render what a repository leaves open. A Symbol stands for a value that belongs to the run, and an
// Unknown for one that only a warehouse could give. Env tells the host where either one matters.
package jinja

import (
	"math/big"
	"slices"
)

// Value is anything that a template can hold. Hosts add their own: see Object and Callable.
type Value interface {
	// TypeName is Python's name for the type.
	TypeName() string
}

// Python's immutable values.
type (
	// String is a str.
	String string
	// Int is an int that fits in 64 bits.
	Int int64
	// Float is a float.
	Float float64
	// Bool is a bool.
	Bool bool
	// None is Python's None.
	None struct{}
	// Tuple is a tuple.
	Tuple []Value
)

// bigInt is an int that does not fit in an Int.
type bigInt struct{ *big.Int }

// Undefined is what a missing name, attribute or item gives. It prints as nothing.
type Undefined struct{ Name string }

// List is a list. Templates change it in place, so give each render its own: see Copy.
type List struct{ Items []Value }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{items} }

// Strings returns a list of strings.
func Strings(texts []string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return &List{items}
}

// view is a range, or a dict's keys, values or items.
type view struct {
	kind  string
	items []Value
	// bounds are a range's arguments as printed.
	bounds string
}

// generator is what map, select and their kin give: always true, without a length, and empty once read.
type generator struct{ items []Value }

// NewGenerator returns a Python iterator over items.
func NewGenerator(items []Value) Value { return &generator{items} }

// namespace is the one object whose attributes a template can assign.
type namespace struct{ attributes *Dict }

// TypeName implements Value.
func (String) TypeName() string { return "str" }

// TypeName implements Value.
func (Int) TypeName() string { return "int" }

// TypeName implements Value.
func (Float) TypeName() string { return "float" }

// TypeName implements Value.
func (Bool) TypeName() string { return "bool" }

// TypeName implements Value.
func (None) TypeName() string { return "NoneType" }

// TypeName implements Value.
func (Tuple) TypeName() string { return "tuple" }

// TypeName implements Value.
func (Undefined) TypeName() string { return "Undefined" }

// TypeName implements Value.
func (*List) TypeName() string { return "list" }

func (bigInt) TypeName() string     { return "int" }
func (v *view) TypeName() string    { return v.kind }
func (*generator) TypeName() string { return "generator" }
func (*namespace) TypeName() string { return "Namespace" }

// Copy returns v with its own lists, dicts and sets, at every depth. v must not contain itself.
func Copy(v Value) Value {
	switch v := v.(type) {
	case *List:
		return &List{copyAll(v.Items)}
	case Tuple:
		return Tuple(copyAll(v))
	case *Dict:
		dict := v.Clone()
		dict.values = copyAll(dict.values)
		return dict
	case *Set:
		return &Set{*v.members.Clone()}
	case *generator:
		return &generator{copyAll(v.items)}
	}
	return v
}

func copyAll(items []Value) []Value {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = Copy(item)
	}
	return items
}
