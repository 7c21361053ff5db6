package jinja

import "errors"

// This file holds the signatures of what is about to land.

type (
	stmt         struct{}
	scope        struct{}
	nativeOutput struct{}
)

func nextTag(string, int) (int, byte)  { return 0, 0 }
func (s *State) runTemplate(*Template) {}
func (s *State) enter(*Template) int   { return 0 }
func (s *State) leave(int)             {}
func (s *State) beginCapture() int     { return 0 }
func (s *State) endCapture(int) Value  { return nil }

// Parse parses a template. Any error is an *Error.
func Parse(file, source string) (*Template, error) { return ParseAt(file, source, 1) }

// ParseAt parses a template that starts on a given line of its file.
func ParseAt(file, source string, line int) (*Template, error) { return nil, errors.ErrUnsupported }

// RenderNative renders a YAML value as dbt does: a lone expression keeps its type, and as_bool, as_number and as_native convert.
func (t *Template) RenderNative(env *Env) (Value, error) { return nil, errors.ErrUnsupported }

// Mention is a use of a name that the template does not bind itself.
type Mention struct {
	// Path is the name with its attributes and constant subscripts: ["dbt_utils", "star"].
	Path []string
	// Called is whether Path is called. Args then holds the literal arguments, and nil for each other one.
	Called bool
	Args   Args
	// Spread is whether the call also has *args or **kwargs.
	Spread bool
	Line   int
}

// Mentions lists them in order.
func (t *Template) Mentions() []Mention { return nil }

// StripComments returns a template without its comments.
func StripComments(source string) string { return source }

// Block is a top-level macro, test, data_test, materialization, snapshot or docs block.
type Block struct {
	Kind, Name string
	// Adapter is a materialization's.
	Adapter string
	// Text includes the tags, and starts on Line. Body lies between them, and starts on BodyLine.
	Text, Body     string
	Line, BodyLine int
}

// Blocks splits a file into its top-level blocks without parsing them.
func Blocks(file, source string) ([]Block, error) { return nil, errors.ErrUnsupported }

// Macro is a Callable that is parsed when first used. Renders can share it.
type Macro struct {
	File  string
	Block Block
}

// NewMacro returns the macro of a macro or test block.
func NewMacro(file string, block Block) *Macro { return &Macro{file, block} }

// Template parses the block, once.
func (m *Macro) Template() (*Template, error) { return nil, errors.ErrUnsupported }

// TypeName implements Value.
func (*Macro) TypeName() string { return "Macro" }

// Call implements Callable.
func (m *Macro) Call(*State, Args) (Value, error) { return nil, errors.ErrUnsupported }

// Symbol is a value that belongs to the run, or is computed from one. Text that holds printed symbols is one too.
type Symbol struct{}

// NewSymbol returns a symbol that another run may give a value of any type: var("days", 3).
func NewSymbol(name string, byDefault Value) *Symbol { return nil }

// NewTypedSymbol returns a symbol whose type is always its default's: target.name, is_incremental().
func NewTypedSymbol(name string, byDefault Value) *Symbol { return nil }

// TypeName implements Value.
func (*Symbol) TypeName() string { return "" }

// Name is the canonical expression.
func (*Symbol) Name() string { return "" }

// Default is the value in the default run. It holds no symbols.
func (*Symbol) Default() Value { return nil }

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
	// Unknown is set when an Unknown is tested. Text is then the place.
	Unknown *Unknown
}

// Unknown is a value that cannot be known offline. Every operation on it gives it back.
type Unknown struct{ Reason string }

// TypeName implements Value.
func (*Unknown) TypeName() string { return "unknown" }

// Repr is Python's repr, with each symbol spelled by its name. It serves as comparable text.
func Repr(v Value) string { return "" }

// Default returns v with each symbol in it replaced by its default, and tells no one.
func Default(v Value) Value { return v }

// Plain is Default, but tells Env.Consumed and Env.MetUnknown. An Unknown stays.
func (s *State) Plain(v Value) Value { return v }

// Str is Python's str of Plain(v).
func (s *State) Str(v Value) string { return "" }

// Concat joins the values' texts, as ~ does. It returns a String, a *Symbol or an *Unknown.
func (s *State) Concat(values ...Value) Value { return nil }

// Truth tests a value, as `if` does. nil is false.
func (s *State) Truth(v Value) bool { return false }

// Items iterates a value, as `for` does. The result must not be changed.
func (s *State) Items(v Value) []Value { return nil }

// Attr is v.name.
func (s *State) Attr(v Value, name string) Value { return nil }

// Call calls a value.
func (s *State) Call(callee Value, args Args) Value { return nil }
