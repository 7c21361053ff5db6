package jinja

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Repr is Python's repr, with each symbol spelled by its name. It serves as comparable text.
func Repr(v Value) string {
	if text, ok := scalarRepr(v); ok {
		return text
	}
	if symbol, ok := v.(*Symbol); ok {
		return symbol.operandName()
	}
	var text string
	if err := run(nil, &Template{}, func(s *State) { text = s.spell(v) }); err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// spell is Repr within a render.
func (s *State) spell(v Value) string {
	start := s.beginCapture()
	s.printRepr(v, true)
	return string(s.endCapture(start).(String))
}

func (s *State) spellArguments(args Args) string {
	parts := make([]string, 0, len(args.Positional)+len(args.Names))
	for _, v := range args.Positional {
		parts = append(parts, s.spell(v))
	}
	for i, name := range args.Names {
		parts = append(parts, name+"="+s.spell(args.Named[i]))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func scalarRepr(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return quote(string(v)), true
	case Int:
		return strconv.FormatInt(int64(v), 10), true
	case Float:
		return floatRepr(float64(v)), true
	case Bool:
		if v {
			return "True", true
		}
		return "False", true
	case nil, None:
		return "None", true
	case bigInt:
		return v.String(), true
	case Undefined:
		return "Undefined", true
	}
	return "", false
}

// printRepr writes Python's repr of v. Symbols are written by name, or else as their defaults, with spans.
func (s *State) printRepr(v Value, byName bool) {
	if text, ok := v.(String); ok {
		before := len(s.out)
		s.out = AppendQuoted(s.out, string(text))
		s.spendBytes(len(s.out) - before)
		return
	}
	if text, ok := scalarRepr(v); ok {
		s.write(text)
		return
	}
	s.descend()
	switch v := v.(type) {
	case *List:
		s.printItems("[", v.Items, "]", byName)
	case Tuple:
		if len(v) == 1 {
			s.printItems("(", v, ",)", byName)
		} else {
			s.printItems("(", v, ")", byName)
		}
	case *Dict:
		s.printDict(v, byName)
	case *Set:
		if v.members.Len() == 0 {
			s.write("set()")
		} else {
			s.printItems("{", v.members.keys, "}", byName)
		}
	case *view:
		if v.kind == "range" {
			s.write("range(" + v.bounds + ")")
		} else {
			s.printItems(v.kind+"([", v.items, "])", byName)
		}
	case *generator:
		s.printItems("<generator ", v.items, ">", byName)
	case *namespace:
		s.write("<Namespace ")
		s.printDict(v.attributes, byName)
		s.write(">")
	case *Symbol:
		if start := len(s.out); byName {
			s.write(v.operandName())
		} else {
			s.printRepr(s.defaultOf(v), false)
			s.addSpan(start, "repr("+v.Name()+")")
		}
	case *Unknown:
		if byName {
			s.write("<unknown: " + v.Reason + ">")
		} else {
			s.print(v)
		}
	default:
		s.printObject(v, byName)
	}
	s.ascend()
}

func (s *State) printObject(v Value, byName bool) {
	switch v := v.(type) {
	case Representer:
		if text := s.must(v.Repr(s)); byName && openness(text).any() {
			s.printRepr(text, true)
		} else {
			s.print(text)
		}
	case Printer:
		s.write("<" + v.TypeName() + " ")
		s.printRepr(s.must(v.Print(s)), byName)
		s.write(">")
	case Mapping:
		s.printDict(s.AsDict(v), byName)
	case Iterable:
		s.printItems("[", s.Items(v), "]", byName)
	case *Func:
		s.write(v.Name)
	case *Macro:
		s.write("<Macro '" + v.Block.Name + "'>")
	case *closure:
		s.write("<Macro '" + v.function.name + "'>")
	case *boundMethod:
		s.printRepr(v.self, byName)
		s.write("." + v.name)
	default:
		s.write("<" + v.TypeName() + ">")
	}
}

func (s *State) printItems(opener string, items []Value, closer string, byName bool) {
	s.Spend(len(items))
	s.write(opener)
	for i, item := range items {
		if i > 0 {
			s.write(", ")
		}
		s.printRepr(item, byName)
	}
	s.write(closer)
}

func (s *State) printDict(d *Dict, byName bool) {
	s.Spend(d.Len())
	s.write("{")
	for i, key := range d.keys {
		if i > 0 {
			s.write(", ")
		}
		s.printRepr(key, byName)
		s.write(": ")
		s.printRepr(d.values[i], byName)
	}
	s.write("}")
}

// descend enters a nested value. Only one that holds itself comes near the limit.
func (s *State) descend() {
	if s.walking++; s.walking > maxNesting {
		s.overBudget("nests its values too deeply")
	}
}

func (s *State) ascend() { s.walking-- }

func quote(text string) string { return string(AppendQuoted(make([]byte, 0, 128), text)) }

// AppendQuoted appends Python's repr of a string.
func AppendQuoted(quoted []byte, text string) []byte {
	mark := byte('\'')
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	quoted = append(slices.Grow(quoted, len(text)+2), mark)
	for _, r := range text {
		switch {
		case r == rune(mark) || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r >= ' ' && r <= '~':
			quoted = append(quoted, byte(r))
		case unicode.IsPrint(r):
			quoted = utf8.AppendRune(quoted, r)
		case r == '\n' || r == '\r' || r == '\t':
			quoted = append(quoted, '\\', "nrt"[strings.IndexRune("\n\r\t", r)])
		case r <= 0xff:
			quoted = fmt.Appendf(quoted, `\x%02x`, r)
		case r <= 0xffff:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = fmt.Appendf(quoted, `\U%08x`, r)
		}
	}
	return append(quoted, mark)
}

func floatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
