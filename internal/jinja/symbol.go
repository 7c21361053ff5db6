package jinja

import (
	"cmp"
	"fmt"
	"strings"
)

// Symbol is a value that belongs to the run, or is computed from one. Text that holds printed symbols is one too.
//
// A symbol never turns into a plain value unnoticed. Printing it leaves a Span, testing it asks a Question, computing
// with it gives another symbol, and whatever else needs its value tells Env.Consumed.
type Symbol struct {
	name  string
	value Value
	known knowledge
	// infix is whether name needs brackets to be an operand.
	infix bool
	// standIn is whether value is made up, for want of a default.
	standIn bool
	// spans are set, and name is not, for text that is plain between them.
	spans []Span
	// negates is set for `not negates`.
	negates *Symbol
	// compares is set for a comparison with constants.
	compares *comparison
}

// comparison is `subject in among`.
type comparison struct {
	subject string
	among   []Value
}

// knowledge is what holds for a symbol in every run.
type knowledge uint8

const (
	anything knowledge = iota
	defined            // it is not Undefined
	typed              // it has the type of its default
)

// NewSymbol returns a symbol that another run may give a value of any type: var("days", 3).
// Any symbol within byDefault must be spelled in name, as Repr does.
func NewSymbol(name string, byDefault Value) *Symbol {
	return &Symbol{name: name, value: Default(byDefault), known: defined}
}

// NewStandIn returns a symbol that has no default, and a made-up value in its place: var("days").
func NewStandIn(name string, value Value) *Symbol {
	return &Symbol{name: name, value: value, known: defined, standIn: true}
}

// NewTypedSymbol returns a symbol whose type is always its default's: target.name, is_incremental().
func NewTypedSymbol(name string, byDefault Value) *Symbol {
	return &Symbol{name: name, value: Default(byDefault), known: typed}
}

// TypeName implements Value.
func (y *Symbol) TypeName() string { return y.value.TypeName() }

// Name is the canonical expression.
func (y *Symbol) Name() string {
	if y.spans == nil {
		return y.name
	}
	var parts []string
	for _, piece := range y.pieces() {
		if symbol, ok := piece.(*Symbol); ok {
			parts = append(parts, symbol.name)
		} else {
			parts = append(parts, Repr(piece))
		}
	}
	return "concat(" + strings.Join(parts, ", ") + ")"
}

// Default is the value in the default run. It holds no symbols.
func (y *Symbol) Default() Value { return y.value }

// Spans are the stretches of the default that belong to the run, if the symbol is text that is plain between them.
func (y *Symbol) Spans() []Span { return y.spans }

func (y *Symbol) operandName() string {
	if y.infix {
		return "(" + y.name + ")"
	}
	return y.Name()
}

func (y *Symbol) isBool() bool {
	_, ok := y.value.(Bool)
	return ok && y.known == typed
}

// pieces splits text with spans into plain strings, none of them empty, and symbols.
func (y *Symbol) pieces() []Value {
	text, done := y.value.(String), 0
	var pieces []Value
	for _, span := range y.spans {
		if span.Start > done {
			pieces = append(pieces, text[done:span.Start])
		}
		pieces = append(pieces, &Symbol{name: span.Name, value: text[span.Start:span.End], known: typed, infix: strings.Contains(span.Name, " ")})
		done = span.End
	}
	if done < len(text) {
		pieces = append(pieces, text[done:])
	}
	return pieces
}

// hasPlainText reports whether the symbol is text that is not empty in any run.
func (y *Symbol) hasPlainText() bool {
	if y.spans == nil {
		return false
	}
	plain := len(y.value.(String))
	for _, span := range y.spans {
		plain -= span.End - span.Start
	}
	return plain > 0
}

// Span is a stretch of text that holds a symbol's default.
type Span struct {
	Start, End int
	Name       string
}

// Question is a truth test that only a run can settle.
type Question struct {
	// Text is spelled the same wherever it is asked. It is never a negation.
	Text    string
	Default bool
	// Subject and Constant are set when the question is `Subject == Constant`.
	Subject  string
	Constant Value
	// Among is set, with Subject, when the question is `Subject in Among`, for two or more constants.
	Among []Value
	// Unknown is set when an Unknown is tested. Text is then the place.
	Unknown *Unknown
}

// Unknown is a value that cannot be known offline. Every operation on it gives it back.
type Unknown struct{ Reason string }

// TypeName implements Value.
func (*Unknown) TypeName() string { return "unknown" }

func (s *State) meet(unknown *Unknown) {
	s.doubtful = true
	if s.env.MetUnknown != nil {
		s.env.MetUnknown(s, unknown)
	}
}

func (s *State) consume(symbol *Symbol) {
	s.doubtful = true
	if s.env.Consumed == nil {
		return
	}
	if symbol.spans == nil {
		s.env.Consumed(symbol.name)
	}
	for _, span := range symbol.spans {
		s.env.Consumed(span.Name)
	}
}

func (s *State) ask(q Question) bool {
	if s.env.Decide == nil {
		return q.Default
	}
	answer := s.env.Decide(q)
	s.offDefault = s.offDefault || answer != q.Default
	return answer
}

func (s *State) symbolTruth(symbol *Symbol) bool {
	switch {
	case symbol.negates != nil:
		return !s.symbolTruth(symbol.negates)
	case symbol.hasPlainText(), symbol.known == typed && isA[Object](symbol.value) && !isIterable(symbol.value):
		return true
	case s.changed[symbol] != nil:
		return s.Truth(s.changed[symbol])
	}
	q := Question{Text: symbol.Name(), Default: s.Truth(symbol.value)}
	if c := symbol.compares; c != nil && len(c.among) == 1 {
		q.Subject, q.Constant = c.subject, c.among[0]
	} else if c != nil {
		q.Subject, q.Among = c.subject, c.among
	}
	return s.ask(q)
}

func (s *State) unknownTruth(unknown *Unknown) bool {
	s.meet(unknown)
	file, line := s.Place()
	return s.ask(Question{Text: fmt.Sprintf("%s:%d", file, line), Unknown: unknown})
}

func (s *State) not(v Value) Value {
	switch v := v.(type) {
	case *Unknown:
		return v
	case *Symbol:
		if v.negates != nil && v.negates.isBool() {
			return v.negates
		}
		name := "not " + v.operandName()
		s.spendBytes(len(name))
		return &Symbol{name: name, infix: true, value: Bool(!s.Truth(s.defaultOf(v))), known: typed, negates: v}
	}
	return Bool(!s.Truth(v))
}

// open is what some operands hold that the repository does not settle.
type open struct {
	symbol  bool
	unknown *Unknown
}

func (o open) any() bool { return o.symbol || o.unknown != nil }

func (o open) with(other open) open {
	return open{o.symbol || other.symbol, cmp.Or(o.unknown, other.unknown)}
}

// openness looks at v itself, and not at its items.
func openness(v Value) open {
	switch v := v.(type) {
	case *Symbol:
		return open{symbol: true}
	case *Unknown:
		return open{unknown: v}
	}
	return open{}
}

func (s *State) openWithin(v Value) open {
	var items []Value
	switch v := v.(type) {
	case *List:
		items = v.Items
	case Tuple:
		items = v
	case *Dict:
		items = v.values
	case *view:
		items = v.items
	case *generator:
		items = v.items
	default:
		return openness(v)
	}
	s.Spend(len(items))
	s.descend()
	found := s.openAmong(items, true)
	s.ascend()
	return found
}

func (s *State) openAmong(values []Value, deep bool) open {
	var found open
	for _, v := range values {
		if _, plain := v.(String); plain {
			continue
		} else if deep {
			found = found.with(s.openWithin(v))
		} else {
			found = found.with(openness(v))
		}
	}
	return found
}

func (s *State) openArguments(args Args, deep bool) open {
	return s.openAmong(args.Positional, deep).with(s.openAmong(args.Named, deep))
}

// derive gives the result of an operation with open operands: their Unknown, or a symbol.
// compute must do the operation on the operands' defaults.
func (s *State) derive(operands open, known knowledge, name func() string, compute func() Value) Value {
	if operands.unknown != nil {
		return operands.unknown
	}
	symbol := &Symbol{name: name(), known: known}
	s.spendBytes(len(symbol.name))
	if !s.offDefault {
		before := s.doubtful
		s.doubtful = true // another value might not fail
		symbol.value = compute()
		s.doubtful = before
	} else if symbol.value = s.Attempt(compute); symbol.value == nil {
		// The default does not fit this branch, as in `{% if var("n", none) %}{{ var("n", none) + 1 }}`.
		symbol.value, symbol.known = None{}, anything
	}
	if unknown := s.openWithin(symbol.value).unknown; unknown != nil {
		return unknown
	}
	symbol.value = s.defaults(symbol.value)
	return symbol
}

// deriveInfix is derive for `left op right`.
func (s *State) deriveInfix(operands open, known knowledge, left Value, op string, right Value, compute func(left, right Value) Value) Value {
	result := s.derive(operands, known,
		func() string { return s.spell(left) + " " + op + " " + s.spell(right) },
		func() Value { return compute(s.defaults(left), s.defaults(right)) })
	if symbol, ok := result.(*Symbol); ok {
		symbol.infix = true
	}
	return result
}
