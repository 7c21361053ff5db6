package jinja

import (
	"cmp"
	"slices"
	"sort"
	"sync"
)

// Env is what a host gives a render. Any field may be left out.
type Env struct {
	// Lookup resolves a name that no template has set, and returns nil if it has none.
	// `return`, range, dict, namespace, cycler and joiner are built in.
	Lookup func(name string) Value
	// Decide answers a truth test on a Symbol or an Unknown. It must answer one Text the same way throughout a render.
	Decide func(Question) bool
	// Consumed hears the name of a symbol whose default was used in a way that leaves no Span and asks no Question.
	Consumed func(name string)
	// MetUnknown hears that an Unknown was printed, tested, iterated, called or unwrapped.
	MetUnknown func(s *State, unknown *Unknown)
	// Spent hears what share of its budget the render used.
	Spent func(share float64)
	// Lenient makes Undefined absorb attributes, items and calls, as it does while dbt parses a project.
	Lenient bool
	Budget  Budget
}

// Budget bounds a render. A zero field takes a default that real projects stay far below.
type Budget struct {
	// Steps counts statements, calls and the items that operations touch.
	Steps int
	// Bytes counts the text written and built.
	Bytes int
	// Depth counts nested calls.
	Depth int
}

const (
	defaultSteps = 4_000_000
	defaultBytes = 64 << 20
	defaultDepth = 200
)

// Output is a rendered template.
type Output struct {
	Text string
	// Spans are the stretches of Text that hold a symbol's default, in order.
	Spans []Span

	template origin
	marks    []mark
}

// mark ties the output from an offset on to a position of the top template.
type mark struct {
	offset, pos int32
	// literal is whether the output is a copy of the source, and so advances with it.
	literal bool
}

// Line gives the line of the template that wrote the byte at an offset of Text. For a macro's output it is the call's.
func (o *Output) Line(offset int) int {
	i := sort.Search(len(o.marks), func(i int) bool { return int(o.marks[i].offset) > offset })
	if i == 0 {
		return o.template.firstLine
	}
	m := o.marks[i-1]
	if m.literal {
		return o.template.line(m.pos + int32(min(offset, len(o.Text)-1)) - m.offset)
	}
	return o.template.line(m.pos)
}

// State is a render in progress, as a host's function sees it. It is valid until that function returns.
//
// Its methods return no errors. Where Python would raise one, they unwind to Render, which returns it.
type State struct {
	env   *Env
	left  Budget
	scope *scope
	// template and pos are the innermost place. topPos is the place in top while a macro runs.
	template, top *Template
	pos, topPos   int32
	calls         int

	// All output goes to one buffer. A macro or a set block takes what it wrote off the end.
	out      []byte
	spans    []Span
	marks    []mark
	captures int

	// returned is the argument of a `return` that is on its way to its macro.
	returned Value
	// offDefault is whether a Question was answered against its default.
	offDefault bool
	// doubtful is whether an Unknown or a symbol's default has steered the render without a Question.
	doubtful bool
	// changed holds this render's copy of each symbol's default that the template has changed in place.
	changed map[*Symbol]Value
	// walking is how deep the printing or comparing of nested values has gone.
	walking int
	// native collects what the top template prints, in RenderNative.
	native *nativeOutput
	// matters is set in Skim. unread then counts the captures, from the outermost, whose text no one will read.
	matters func(name, attribute string) bool
	unread  int

	freeScopes []*scope
	arena      []Value
}

var states = sync.Pool{New: func() any { return new(State) }}

// run gives work a State, and returns the error that stops it.
func run(env *Env, top *Template, work func(*State)) (err error) {
	if env == nil {
		env = &Env{}
	}
	s := states.Get().(*State)
	s.env, s.template, s.top = env, top, top
	s.left = Budget{
		Steps: cmp.Or(env.Budget.Steps, defaultSteps),
		Bytes: cmp.Or(env.Budget.Bytes, defaultBytes),
		Depth: cmp.Or(env.Budget.Depth, defaultDepth),
	}
	budget := s.left
	defer func() {
		if env.Spent != nil {
			env.Spent(1 - min(float64(s.left.Steps)/float64(budget.Steps), float64(s.left.Bytes)/float64(budget.Bytes)))
		}
		*s = State{out: s.out[:0], spans: s.spans[:0], marks: s.marks[:0], freeScopes: s.freeScopes, arena: s.arena}
		states.Put(s)
	}()
	defer catch(&err)
	work(s)
	return nil
}

// Render renders the template. Any error is an *Error.
func (t *Template) Render(env *Env) (*Output, error) {
	var output *Output
	err := run(env, t, func(s *State) {
		s.runTemplate(t)
		output = &Output{Text: string(s.out), template: t.origin, marks: slices.Clone(s.marks)}
		output.Spans = append(output.Spans, s.spans...)
	})
	return output, err
}

// Run gives work a State outside any template, to call a macro or print a value. Any error is an *Error.
func Run(env *Env, work func(s *State) (Value, error)) (Value, error) {
	var result Value
	err := run(env, &Template{}, func(s *State) { result = s.must(work(s)) })
	return result, err
}

// Call calls a macro or function outside any template. Any error is an *Error.
func Call(env *Env, callee Value, args Args) (Value, error) {
	return Run(env, func(s *State) (Value, error) { return s.Call(callee, args), nil })
}

// Render renders another template within this render, as dbt's render() does. It returns what Concat does.
func (s *State) Render(t *Template) Value {
	caller := s.enter(t, nil)
	start := s.beginCapture()
	s.runBody(t.body)
	s.leave(caller)
	return s.endCapture(start)
}

// runBody runs statements that no `return` can leave as a flow.
func (s *State) runBody(body []*stmt) {
	if s.run(body) == flowReturn {
		panic(returning{})
	}
}

func (s *State) runTemplate(t *Template) {
	s.push(nil)
	s.runBody(t.body)
	s.pop()
}

// Lookup resolves a name through the Env. It returns nil if there is none.
func (s *State) Lookup(name string) Value {
	if s.env.Lookup == nil {
		return nil
	}
	return s.env.Lookup(name)
}

// Place is the innermost file and line being rendered.
func (s *State) Place() (file string, line int) { return s.template.file, s.template.line(s.pos) }

// TopLine is the line being rendered in the outermost template.
func (s *State) TopLine() int {
	if s.calls == 0 {
		return s.top.line(s.pos)
	}
	return s.top.line(s.topPos)
}

// Spend charges steps to the budget. A host's function calls it before it builds that many items.
func (s *State) Spend(steps int) {
	if steps < 0 || steps > s.left.Steps {
		s.overBudget("takes too many steps")
	}
	s.left.Steps -= steps
}

func (s *State) spendBytes(n int) {
	if n < 0 || n > s.left.Bytes {
		s.overBudget("builds too much text")
	}
	s.left.Bytes -= n
}
