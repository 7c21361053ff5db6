package jinja

// builtin is a filter, a test or a method. Tables of them are switches, which cost nothing at start-up.
type builtin struct {
	run   operation
	reads reach
}

// operation may return nil for None.
type operation = func(s *State, self Value, args Args) Value

// reach is how far a builtin looks into its operands. If a symbol lies that far, the result is derived from it.
// A symbol that run meets all the same is consumed.
type reach uint8

const (
	// everything is every operand, with its items.
	everything reach = iota
	// everythingTyped is the same, for a result whose type is fixed.
	everythingTyped
	// asText is the same, once self is printed.
	asText
	// shape is self, without its items.
	shape
	// nothing is for a builtin that deals with symbols itself.
	nothing
	// inPlace is for a method that changes self.
	inPlace
)

// apply runs a builtin. joint is what stands between self and name where it is written.
func (s *State) apply(b builtin, joint, name string, self Value, args Args) Value {
	s.Spend(1)
	var found open
	known := anything
	switch b.reads {
	case asText:
		self = s.Concat(self)
		if result := s.applyToPieces(b, joint, name, self, args); result != nil {
			return result
		}
		fallthrough
	case everythingTyped:
		known = typed
		fallthrough
	case everything:
		found = s.openWithin(self).with(s.openArguments(args, true))
	case shape:
		found = openness(self)
	case inPlace:
		if symbol, ok := self.(*Symbol); ok {
			self = s.own(symbol)
		}
	case nothing:
	}
	if found.any() {
		return s.deriveBuiltin(found, known, b, joint, name, self, args)
	}
	if text, ok := self.(String); ok {
		s.Spend(len(text) / bytesPerStep)
	}
	return orNone(b.run(s, self, args))
}

func (s *State) deriveBuiltin(found open, known knowledge, b builtin, joint, name string, self Value, args Args) Value {
	result := s.derive(found, known, func() string {
		if joint != "." && len(args.Positional)+len(args.Named) == 0 {
			return s.spell(self) + joint + name
		}
		return s.spell(self) + joint + name + s.spellArguments(args)
	}, func() Value { return orNone(b.run(s, s.defaults(self), s.defaultArguments(args))) })
	if symbol, ok := result.(*Symbol); ok {
		symbol.infix = joint != "."
	}
	return result
}

// applyToPieces keeps the plain stretches of a text plain, where an operation allows it. Otherwise one var in a
// macro's SQL, passed through `trim`, would make all of that SQL belong to the run. It returns nil where it cannot.
func (s *State) applyToPieces(b builtin, joint, name string, self Value, args Args) Value {
	if text, ok := self.(String); ok && name == "replace" {
		return s.replaceWithSymbol(text, args)
	}
	symbol, ok := self.(*Symbol)
	if !ok || symbol.spans == nil || s.openArguments(args, true).any() {
		return nil
	}
	pieces := symbol.pieces()
	switch name {
	case "lower", "upper":
	case "replace":
		// A longer pattern could match across the end of a piece.
		if len(args.Positional) != 2 || len(args.Named) > 0 || s.size(args.Positional[0]) != 1 {
			return nil
		}
	case "trim", "strip":
		return s.trimPieces(pieces, args)
	case "indent":
		return s.indentPieces(symbol, args)
	default:
		return nil
	}
	for i, piece := range pieces {
		pieces[i] = s.apply(b, joint, name, piece, args)
	}
	return s.Concat(pieces...)
}

func (s *State) replaceWithSymbol(text String, args Args) Value {
	if len(args.Positional) != 2 || len(args.Named) > 0 {
		return nil
	}
	old, _ := args.Positional[0].(String)
	if symbol, ok := args.Positional[1].(*Symbol); ok && old != "" {
		return s.join(symbol, s.Items(split(s, text, Positional(old))))
	}
	return nil
}

func (s *State) trimPieces(pieces []Value, args Args) Value {
	for _, side := range [...]string{"lstrip", "rstrip"} {
		for len(pieces) > 0 {
			edge, rest := 0, pieces[1:]
			if side == "rstrip" {
				edge, rest = len(pieces)-1, pieces[:len(pieces)-1]
			}
			if pieces[edge] = s.apply(stringMethod(side), ".", side, pieces[edge], args); pieces[edge] != String("") {
				break
			}
			pieces = rest
		}
	}
	return s.Concat(pieces...)
}

// indentPieces indents the text with one mark in the place of each symbol.
func (s *State) indentPieces(symbol *Symbol, args Args) Value {
	const mark = String("\x00")
	pieces := symbol.pieces()
	var symbols []Value
	for i, piece := range pieces {
		if _, plain := piece.(String); !plain {
			symbols, pieces[i] = append(symbols, piece), mark
		}
	}
	between := s.Items(split(s, indent(s, s.Concat(pieces...), args), Positional(mark)))
	if len(between) != len(symbols)+1 {
		return nil
	}
	pieces = pieces[:0]
	for i, piece := range symbols {
		pieces = append(pieces, between[i], piece)
	}
	result := s.Concat(append(pieces, between[len(symbols)])...)
	if Default(result) != indent(s, symbol.value, args) {
		return nil
	}
	return result
}

// methodOf returns the zero builtin if v's type has no such method.
func methodOf(v Value, name string) builtin {
	switch v := v.(type) {
	case String:
		return stringMethod(name)
	case *List:
		return listMethod(name)
	case Tuple:
		return tupleMethod(name)
	case *view:
		if v.kind == "range" {
			return tupleMethod(name)
		}
	case *Dict:
		return dictMethod(name)
	case *Set:
		return setMethod(name)
	case Int, Float, Bool, bigInt:
		return numberMethod(name)
	case *Symbol:
		return methodOf(v.value, name)
	}
	return builtin{}
}

func numberMethod(name string) builtin {
	switch name {
	case "is_integer":
		return builtin{func(s *State, self Value, _ Args) Value { return Bool(s.Equal(s.truncate(s.Float(self)), self)) }, everythingTyped}
	case "bit_length", "bit_count", "conjugate", "as_integer_ratio", "hex", "to_bytes":
		return notModelled(name)
	}
	return builtin{}
}

// notModelled stands for what Python has and SQL has no use for. It matters only if its result does.
func notModelled(name string) builtin {
	return builtin{func(*State, Value, Args) Value {
		return &Unknown{Reason: "the result of " + name + " is not computed offline"}
	}, nothing}
}

type boundMethod struct {
	builtin
	name string
	self Value
}

func (*boundMethod) TypeName() string { return "builtin_function_or_method" }

// Call implements Callable.
func (m *boundMethod) Call(s *State, args Args) (Value, error) {
	return s.apply(m.builtin, ".", m.name, m.self, args), nil
}
