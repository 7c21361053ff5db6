package jinja

import (
	"slices"
	"sync"
)

// Macro is a Callable that is parsed when first used. Renders can share it.
type Macro struct {
	File  string
	Block Block

	once     sync.Once
	template *Template
	err      error
}

// NewMacro returns the macro of a macro or test block.
func NewMacro(file string, block Block) *Macro { return &Macro{File: file, Block: block} }

// Template parses the block, once.
func (m *Macro) Template() (*Template, error) {
	m.once.Do(func() { m.template, m.err = ParseAt(m.File, m.Block.Text, m.Block.Line) })
	return m.template, m.err
}

// TypeName implements Value.
func (*Macro) TypeName() string { return "Macro" }

// Call implements Callable. The macro sees its arguments and the Env, but none of its caller's variables.
func (m *Macro) Call(s *State, args Args) (Value, error) {
	t, err := m.Template()
	if err != nil {
		return nil, err
	}
	if len(t.body) == 0 || t.body[0].kind != stmtMacro {
		return nil, Unsupportedf("the %s block %s cannot be called", m.Block.Kind, m.Block.Name)
	}
	return (&closure{function: t.body[0].function, template: t}).Call(s, args)
}

// closure is a macro defined in the course of a render, or the body of a call block.
type closure struct {
	function *function
	template *Template
	scope    *scope
}

func (*closure) TypeName() string { return "Macro" }

// Call implements Callable.
func (c *closure) Call(s *State, args Args) (result Value, _ error) {
	before := s.snapshot()
	// A `return` in a call block's body ends the macro that the block was given to.
	if c.function.name != "caller" {
		defer func() {
			if s.returned != nil {
				_ = recover() // nil, or returning: nothing runs between the setting of s.returned and here
				result, s.returned = s.returned, nil
				s.restore(before)
			}
		}()
	}
	values := c.function.match(s, args)
	caller := s.enter(c.template, c.scope)
	c.function.bind(s, values)
	start := s.beginCapture()
	f := s.run(c.function.body)
	if f == flowReturn && c.function.name == "caller" {
		panic(returning{})
	}
	s.leave(caller)
	if f == flowReturn {
		return nil, nil
	}
	return s.endCapture(start), nil
}

// matched is a call's arguments, sorted by where they go.
type matched struct {
	// parameters holds nil for each that was not passed.
	parameters []Value
	varargs    Tuple
	kwargs     *Dict
	caller     Value
}

func (f *function) match(s *State, args Args) matched {
	m := matched{parameters: args.Positional}
	if count := len(f.parameters); len(args.Positional) > count {
		if !f.takesVarargs {
			s.Fail("macro '%s' takes not more than %d argument(s)", f.name, count)
		}
		m.parameters, m.varargs = args.Positional[:count], args.Positional[count:]
	} else if len(args.Positional) < count {
		m.parameters = s.values(count)
		copy(m.parameters, args.Positional)
	}
	if f.takesKwargs {
		m.kwargs = NewDict()
	}
	for i, name := range args.Names {
		switch at := slices.Index(f.parameters, name); {
		case at >= len(args.Positional):
			m.parameters[at] = args.Named[i]
		case name == "caller" && f.takesCaller:
			m.caller = args.Named[i]
		case f.takesKwargs:
			m.kwargs.Set(name, args.Named[i])
		default:
			s.Fail("macro '%s' takes no keyword argument '%s'", f.name, name)
		}
	}
	return m
}

func (f *function) bind(s *State, m matched) {
	if f.takesVarargs {
		s.define("varargs", m.varargs)
	}
	if f.takesKwargs {
		s.define("kwargs", m.kwargs)
	}
	if f.takesCaller {
		s.define("caller", orUndefined(m.caller, "caller"))
	}
	for i, name := range f.parameters {
		s.define(name, orUndefined(m.parameters[i], name))
	}
	// A default can name any other parameter.
	for i, fallback := range f.defaults {
		if fallback != nil && m.parameters[i] == nil {
			s.define(f.parameters[i], s.eval(fallback))
		}
	}
}

func orUndefined(v Value, name string) Value {
	if v == nil {
		return Undefined{name}
	}
	return v
}

// place is a position in a template.
type place struct {
	template *Template
	pos      int32
}

// enter starts a call into t, in a new scope under parent. It returns the caller's place, for leave.
func (s *State) enter(t *Template, parent *scope) place {
	s.Spend(1)
	if s.calls >= s.left.Depth {
		s.overBudget("calls macros too deeply")
	}
	if s.calls == 0 {
		s.topPos = s.pos
	}
	caller := place{s.template, s.pos}
	s.calls++
	s.template, s.pos = t, 0
	s.push(parent)
	return caller
}

func (s *State) leave(caller place) {
	s.pop()
	s.calls--
	s.template, s.pos = caller.template, caller.pos
}

// snapshot is what must be put back after a panic has unwound part of a render.
type snapshot struct {
	place
	written                          capture
	scope                            *scope
	calls, captures, unread, walking int
}

func (s *State) snapshot() snapshot {
	return snapshot{place{s.template, s.pos}, capture{len(s.out), len(s.spans)}, s.scope, s.calls, s.captures, s.unread, s.walking}
}

func (s *State) restore(to snapshot) {
	s.template, s.pos, s.scope = to.template, to.pos, to.scope
	s.out, s.spans = s.out[:to.written.out], s.spans[:to.written.spans]
	s.calls, s.captures, s.unread, s.walking = to.calls, to.captures, to.unread, to.walking
}

// returning is the panic with which `return` leaves the middle of an expression.
type returning struct{}

type returnFunction struct{}

func (returnFunction) TypeName() string { return "function" }

// Call implements Callable.
func (returnFunction) Call(s *State, args Args) (Value, error) {
	s.returned = s.Need(args, 0, "data")
	panic(returning{})
}
