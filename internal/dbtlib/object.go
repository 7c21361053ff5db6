package dbtlib

import "github.com/sqlimpact/sqlimpact/internal/jinja"

// body is a function's work. It may return nil for None, and fails through jinja.State.Fail.
type body = func(s *jinja.State, args jinja.Args) jinja.Value

// function returns a function that deals with symbols itself.
func function(name string, run body) *jinja.Func {
	return &jinja.Func{Name: name, Fn: func(s *jinja.State, args jinja.Args) (jinja.Value, error) { return run(s, args), nil }}
}

// pure returns a function that sees only plain values. Its name goes into symbols, so it must tell it from any other.
func pure(name string, run body) *jinja.Func {
	f := function(name, run)
	f.Pure = true
	return f
}

func constant(name string, v jinja.Value) *jinja.Func {
	return function(name, func(*jinja.State, jinja.Args) jinja.Value { return v })
}

func notComputed(what string) jinja.Value {
	return &jinja.Unknown{Reason: what + " is not computed offline"}
}

func isNone(v jinja.Value) bool { return v == nil || v == jinja.None{} }

// object is a module, or anything else that is just its attributes.
type object struct {
	name string
	// attr returns nil for what is not computed.
	attr func(name string) jinja.Value
}

func (o *object) TypeName() string { return o.name }

// Attr implements jinja.Object.
func (o *object) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	if v := o.attr(name); v != nil {
		return v, nil
	}
	return notComputed(o.name + "." + name), nil
}

// class is an object that makes instances.
type class struct {
	object
	construct body
}

// Call implements jinja.Callable.
func (c *class) Call(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	return s.Call(pure(c.name, c.construct), args), nil
}
