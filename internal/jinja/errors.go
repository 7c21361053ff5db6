package jinja

import (
	"errors"
	"fmt"
)

// ErrorKind tells the failures that dbt shares from those that are ours alone.
type ErrorKind uint8

// The kinds of Error.
const (
	// Syntax is a template that Jinja cannot compile.
	Syntax ErrorKind = iota
	// Runtime is an exception that Python would raise.
	Runtime
	// Unsupported is something that dbt may well do, but this package does not.
	Unsupported
	// OverBudget is a template that took too many steps or bytes, or nested too deeply.
	OverBudget
)

// Error is a failure to parse or render.
type Error struct {
	Kind    ErrorKind
	Message string
	// File and Line are the innermost place, which may be in a macro.
	File string
	Line int
	// TopLine is the line of the rendered template that led there.
	TopLine int
	// Doubtful is set when an Unknown or a symbol's default had steered the render, so that dbt might never get here.
	Doubtful bool
	// Cause is the error that a host's function returned, if it was not an *Error.
	Cause error
}

// Errorf returns a Runtime error, for a host's function to return. The render fills in the place.
// Any error that is not an *Error counts as Unsupported.
func Errorf(format string, args ...any) error {
	return &Error{Kind: Runtime, Message: fmt.Sprintf(format, args...)}
}

// Unsupportedf returns an Unsupported error, for a host's function to return.
func Unsupportedf(format string, args ...any) error {
	return &Error{Kind: Unsupported, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

func (e *Error) Unwrap() error { return e.Cause }

// Certain reports whether dbt fails too, given the same answers from Env.Decide.
func (e *Error) Certain() bool { return e.Kind == Syntax || e.Kind == Runtime && !e.Doubtful }

// The parser and the evaluator unwind by panicking with an *Error, which the exported entry points recover.

// catch turns such a panic into *err. It must be deferred.
func catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case *Error:
		*err = thrown
	case returning:
		*err = &Error{Kind: Unsupported, Message: "return() is called outside a macro"}
	default:
		*err = &Error{Kind: Unsupported, Message: fmt.Sprint("internal error: ", thrown)}
	}
}

// Fail stops the render with a Runtime error.
func (s *State) Fail(format string, args ...any) { s.check(Errorf(format, args...)) }

func (s *State) unsupported(message string) { s.check(&Error{Kind: Unsupported, Message: message}) }

func (s *State) overBudget(what string) {
	s.check(&Error{Kind: OverBudget, Message: "the template " + what})
}

// check stops the render if err is not nil.
func (s *State) check(err error) {
	if err == nil {
		return
	}
	placed := Error{Kind: Unsupported, Message: err.Error(), Cause: err}
	if known, ok := errors.AsType[*Error](err); ok {
		placed = *known
	}
	if placed.Line == 0 {
		placed.File, placed.Line = s.Place()
	}
	placed.TopLine = s.TopLine()
	placed.Doubtful = placed.Doubtful || s.doubtful
	panic(&placed)
}

// must takes the results of a host's function.
func (s *State) must(v Value, err error) Value {
	s.check(err)
	return v
}

// Attempt runs work, and returns nil if it fails as Python would.
func (s *State) Attempt(work func() Value) Value {
	before := s.snapshot()
	defer func() {
		thrown := recover()
		if err, ok := thrown.(*Error); ok && err.Kind == Runtime {
			s.restore(before)
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	return work()
}
