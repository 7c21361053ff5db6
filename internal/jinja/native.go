package jinja

import (
	"slices"
	"strings"
	"unicode"
)

// nativeOutput counts the pieces that the top template prints, and keeps the last as it was.
type nativeOutput struct {
	pieces int
	last   Value
	// conversion is the as_ filter that gave last, if any.
	conversion string
}

// count does nothing outside RenderNative. v is nil for a piece that is only text.
func (n *nativeOutput) count(v Value) {
	if n != nil {
		*n = nativeOutput{pieces: n.pieces + 1, last: v}
	}
}

// RenderNative renders a YAML value as dbt does: a lone expression keeps its type, and as_bool, as_number and as_native convert.
func (t *Template) RenderNative(env *Env) (Value, error) {
	var result Value
	err := run(env, t, func(s *State) {
		s.native = &nativeOutput{}
		s.runTemplate(t)
		if result = s.endCapture(capture{}); s.native.pieces == 1 && s.native.last != nil {
			result = s.convert(s.native.last, s.native.conversion)
		}
	})
	return result, err
}

func (s *State) emitNative(e *expr) {
	for e != nil && e.kind == exprCondition {
		e = s.choose(e)
	}
	var v Value = Undefined{}
	if e != nil {
		v = s.eval(e)
	}
	s.print(v)
	if s.native.count(v); e != nil && e.kind == exprFilter && strings.HasPrefix(e.name, "as_") {
		s.native.conversion = e.name
	}
}

func (s *State) convert(v Value, conversion string) Value {
	symbol, _ := v.(*Symbol)
	switch found := s.openWithin(v); {
	case conversion == "", conversion == "as_bool" && symbol != nil && symbol.isBool():
		return v
	case conversion == "as_text":
		return s.Concat(v)
	case found.any():
		known := typed
		if conversion == "as_native" {
			known = defined
		}
		return s.derive(found, known,
			func() string { return "(" + s.spell(v) + " | " + conversion + ")" },
			func() Value { return s.convert(s.defaults(v), conversion) })
	}
	text := s.Str(v)
	result := s.literal(text)
	if conversion == "as_bool" && !isA[Bool](result) || conversion == "as_number" && (!isNumber(result) || isA[Bool](result)) {
		s.Fail("could not convert the value into type '%s'", conversion[len("as_"):])
	}
	return result
}

// literal is Python's ast.literal_eval. It returns text itself if that is not a literal.
func (s *State) literal(text string) Value {
	t, err := Parse("", "{{ "+text+" }}")
	if err != nil || len(t.body) != 1 || !isLiteral(t.body[0].value) {
		return String(text)
	}
	caller := s.enter(t, nil)
	v := s.eval(t.body[0].value)
	s.leave(caller)
	return v
}

// isLiteral reports whether e needs no computing. Python itself knows True, but not true.
func isLiteral(e *expr) bool {
	switch e.kind {
	case exprConstant:
		return e.name == "" || unicode.IsUpper(rune(e.name[0]))
	case exprSign:
		return e.left.kind == exprConstant && isNumber(e.left.value)
	case exprList, exprTuple, exprDict:
		return !slices.ContainsFunc(e.items, func(item *expr) bool { return !isLiteral(item) })
	}
	return false
}
