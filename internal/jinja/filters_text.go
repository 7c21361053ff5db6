package jinja

import (
	"net/url"
	"strings"
	"unicode"
)

func textFilter(name string) builtin {
	switch name {
	case "lower", "upper", "capitalize":
		return stringMethod(name)
	case "trim":
		return stringMethod("strip")
	case "string", "safe":
		return builtin{func(s *State, v Value, _ Args) Value { return s.Concat(v) }, nothing}
	case "replace":
		return builtin{func(s *State, v Value, a Args) Value {
			return s.replace(s.Text(v), s.Str(s.Need(a, 0, "old")), s.Str(s.Need(a, 1, "new")), a.Get(2, "count"))
		}, asText}
	case "format":
		return builtin{formatFilter, nothing}
	case "indent":
		return builtin{indent, asText}
	case "title":
		return builtin{func(s *State, v Value, _ Args) Value {
			return s.recase(v, func(before rune) bool { return before < 0 || isSpace(before) || strings.ContainsRune("-({[<", before) })
		}, asText}
	case "center":
		return builtin{func(s *State, v Value, a Args) Value {
			return s.justify(v, Positional(a.Or(0, "width", Int(80))), centered)
		}, asText}
	case "truncate":
		return builtin{truncate, asText}
	case "wordcount":
		return builtin{func(s *State, v Value, _ Args) Value {
			return Int(len(strings.FieldsFunc(s.Text(v), func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Number) })))
		}, asText}
	case "escape", "e", "forceescape":
		return builtin{func(s *State, v Value, _ Args) Value {
			return s.built(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;").Replace(s.Text(v)))
		}, asText}
	case "urlencode":
		return builtin{urlEncode, everythingTyped}
	}
	return builtin{}
}

func formatFilter(s *State, v Value, args Args) Value {
	var operand Value = Tuple(args.Positional)
	if len(args.Named) > 0 {
		operand = s.update(NewDict(), args)
	}
	return s.Operate("%", s.Concat(v), operand)
}

func indent(s *State, v Value, args Args) Value {
	width := args.Or(0, "width", Int(4))
	if !isText(width) {
		width = s.Operate("*", String(" "), width)
	}
	margin, first, blank := s.Text(width), s.Truth(args.Get(1, "first")), s.Truth(args.Get(2, "blank"))
	start := s.beginCapture()
	for i, line := range splitLines(s.Text(v)+"\n", false) {
		if i > 0 {
			s.write("\n")
		}
		if i == 0 && first || i > 0 && (blank || line != "") {
			s.write(margin)
		}
		s.write(line)
	}
	return s.endCapture(start)
}

func truncate(s *State, v Value, args Args) Value {
	length, ending := s.Int(args.Or(0, "length", Int(255))), args.Or(2, "end", String("..."))
	leeway := 5
	if given := args.Get(3, "leeway"); !isNone(given) {
		leeway = s.Int(given)
	}
	if length < s.size(ending) {
		s.Fail("expected length >= %d, got %d", s.size(ending), length)
	}
	if s.size(v) <= length+leeway {
		return v
	}
	kept := s.Text(s.slice(v, []Value{None{}, Int(length - s.size(ending)), None{}}))
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !s.Truth(args.Get(1, "killwords")) {
		kept = kept[:space]
	}
	return s.Concat(String(kept), ending)
}

func urlEncode(s *State, v Value, _ Args) Value {
	if isText(v) || !isIterable(v) {
		return s.built(strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.Str(v))))
	}
	if dict := s.AsDict(v); dict != nil {
		v = Tuple(dict.pairs())
	}
	var fields []Value
	for _, item := range s.Items(v) {
		pair := s.unpack(item, 2)
		fields = append(fields, s.built(url.QueryEscape(s.Str(pair[0]))+"="+url.QueryEscape(s.Str(pair[1]))))
	}
	return s.join(String("&"), fields)
}
