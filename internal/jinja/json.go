package jinja

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
)

// JSON is Python's json.dumps of Plain(v).
func (s *State) JSON(v Value, sortKeys bool) Value {
	return (&jsonWriter{State: s, sortKeys: sortKeys}).text(v)
}

func toJSONFilter(s *State, v Value, args Args) Value {
	// Jinja makes the result safe within HTML.
	w := jsonWriter{State: s, sortKeys: true, escaped: "<>&'"}
	if width := args.Get(0, "indent"); !isNone(width) {
		w.indented, w.margin = true, s.Text(s.Operate("*", String(" "), width))
	}
	return w.text(v)
}

type jsonWriter struct {
	*State
	sortKeys, indented bool
	margin, escaped    string
}

func (w *jsonWriter) text(v Value) Value {
	start := w.beginCapture()
	w.value(v, 0)
	return w.endCapture(start)
}

func (w *jsonWriter) value(v Value, depth int) {
	v = w.unwrap(v)
	switch v := v.(type) {
	case String:
		w.quoted(string(v))
	case *List, Tuple:
		w.each("[", w.Items(v), "]", depth, func(item Value) { w.value(item, depth+1) })
	case *Dict, Mapping:
		dict := w.AsDict(v)
		keys := w.Items(dict)
		if w.sortKeys {
			keys = w.sorted(keys, func(key Value) Value { return key }, false)
		}
		w.each("{", keys, "}", depth, func(key Value) {
			if text, ok := key.(String); ok {
				w.quoted(string(text))
			} else {
				w.quoted(w.scalar(key))
			}
			w.write(": ")
			w.value(dict.Load(key), depth+1)
		})
	default:
		w.write(w.scalar(v))
	}
}

func (w *jsonWriter) scalar(v Value) string {
	switch v := v.(type) {
	case None:
		return "null"
	case Bool:
		return strings.ToLower(Repr(v))
	case Float:
		if math.IsNaN(float64(v)) {
			return "NaN"
		}
		return strings.Replace(Repr(v), "inf", "Infinity", 1)
	case Int, bigInt:
		return Repr(v)
	}
	w.Fail("object of type %s is not JSON serializable", v.TypeName())
	return ""
}

func (w *jsonWriter) each(opener string, items []Value, closer string, depth int, write func(Value)) {
	w.descend()
	w.write(opener)
	for i, item := range items {
		if i > 0 && w.indented {
			w.write(",")
		} else if i > 0 {
			w.write(", ")
		}
		w.newLine(depth + 1)
		write(item)
	}
	if len(items) > 0 {
		w.newLine(depth)
	}
	w.write(closer)
	w.ascend()
}

func (w *jsonWriter) newLine(depth int) {
	if w.indented {
		w.write("\n")
		for range depth {
			w.write(w.margin)
		}
	}
}

func (w *jsonWriter) quoted(text string) {
	w.write(`"`)
	for at, r := range text {
		if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
			w.write(`\` + `"\nrtbf`[i:i+1])
		} else if r >= ' ' && r <= '~' && !strings.ContainsRune(w.escaped, r) {
			w.write(text[at : at+1])
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				w.write(fmt.Sprintf(`\u%04x`, unit))
			}
		}
	}
	w.write(`"`)
}
