package jinja

import "slices"

// UnknownText is what an Unknown prints as. It reads as a name in SQL.
const UnknownText = "__unknown__"

// capture is where a stretch of output began.
type capture struct{ out, spans int }

func (s *State) beginCapture() capture {
	s.captures++
	return capture{len(s.out), len(s.spans)}
}

// endCapture takes what was written since start off the output. It returns a String, or a Symbol if any was printed.
func (s *State) endCapture(start capture) Value {
	s.captures--
	text, spans := String(s.out[start.out:]), s.spans[start.spans:]
	s.out, s.spans = s.out[:start.out], s.spans[:start.spans]
	if len(spans) == 0 {
		return text
	}
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].Start -= start.out
		spans[i].End -= start.out
	}
	return &Symbol{value: text, known: typed, spans: spans}
}

func (s *State) write(text string) {
	s.spendBytes(len(text))
	s.out = append(s.out, text...)
}

func (s *State) mark(pos int32, literal bool) {
	if last := len(s.marks) - 1; last >= 0 && int(s.marks[last].offset) == len(s.out) {
		s.marks = s.marks[:last]
	}
	s.marks = append(s.marks, mark{int32(len(s.out)), pos, literal})
}

func (s *State) emitText(st *stmt) {
	if s.captures == 0 {
		s.mark(st.pos, true)
		s.native.count(nil)
	}
	s.write(st.text)
}

func (s *State) emit(st *stmt, v Value) {
	if s.captures == 0 {
		s.mark(st.pos, false)
		s.native.count(nil)
	}
	s.print(v)
}

// print writes Python's str of v.
func (s *State) print(v Value) {
	switch v := v.(type) {
	case String:
		s.write(string(v))
	case Undefined:
	case *Symbol:
		s.printSymbol(v)
	case *Unknown:
		s.meet(v)
		s.write(UnknownText)
	case Printer:
		s.print(s.must(v.Print(s)))
	default:
		s.printRepr(v, false)
	}
}

func (s *State) printSymbol(symbol *Symbol) {
	start := len(s.out)
	s.print(s.defaultOf(symbol))
	s.Spend(len(symbol.spans))
	if symbol.spans == nil {
		s.addSpan(start, symbol.name)
	}
	for _, span := range symbol.spans {
		s.spans = append(s.spans, Span{start + span.Start, start + span.End, span.Name})
	}
}

// addSpan marks the output from start on as a symbol's. It replaces any span within, whose name is part of this one.
func (s *State) addSpan(start int, name string) {
	for len(s.spans) > 0 && s.spans[len(s.spans)-1].End > start {
		s.spans = s.spans[:len(s.spans)-1]
	}
	s.spans = append(s.spans, Span{start, len(s.out), name})
}

// Concat joins the values' texts, as ~ does. It returns a String, a *Symbol or an *Unknown.
func (s *State) Concat(values ...Value) Value {
	for _, v := range values {
		if unknown, ok := v.(*Unknown); ok {
			return unknown
		}
	}
	if len(values) == 1 && isText(values[0]) {
		return values[0]
	}
	start := s.beginCapture()
	for _, v := range values {
		s.print(v)
	}
	return s.endCapture(start)
}

// isText reports whether v is a str in every run.
func isText(v Value) bool {
	if symbol, ok := v.(*Symbol); ok && symbol.known == typed {
		v = symbol.value
	}
	_, ok := v.(String)
	return ok
}

// Str is Python's str of Plain(v).
func (s *State) Str(v Value) string {
	if text, ok := s.unwrap(s.Concat(v)).(String); ok {
		return string(text)
	}
	return UnknownText
}

// built charges new text to the budget.
func (s *State) built(text string) Value {
	s.spendBytes(len(text))
	return String(text)
}
