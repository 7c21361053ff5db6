package jinja

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Filter is `v | name(args)`.
func (s *State) Filter(name string, v Value, args Args) Value {
	b := filterNamed(name)
	if b.run == nil {
		s.Fail("no filter named '%s'", name)
	}
	return s.apply(b, " | ", name, v, args)
}

func filterNamed(name string) builtin {
	if b := textFilter(name); b.run != nil {
		return b
	}
	if b := sequenceFilter(name); b.run != nil {
		return b
	}
	return valueFilter(name)
}

func valueFilter(name string) builtin {
	switch name {
	case "default", "d":
		return builtin{orDefault, nothing}
	case "as_bool", "as_native", "as_number", "as_text":
		// These act only on a whole YAML value: see RenderNative.
		return builtin{func(_ *State, v Value, _ Args) Value { return v }, nothing}
	case "is_list":
		return builtin{func(s *State, v Value, _ Args) Value { return s.testType(name, isA[*List], v) }, nothing}
	case "attr":
		return builtin{func(s *State, v Value, a Args) Value {
			name := s.Text(s.Need(a, 0, "name"))
			return orUndefined(s.attribute(v, name), name)
		}, nothing}
	case "int":
		return builtin{toInt, everythingTyped}
	case "float":
		return builtin{toFloat, everythingTyped}
	case "abs":
		return builtin{func(s *State, v Value, _ Args) Value {
			if math.Signbit(s.Float(v)) {
				return s.sign("-", v)
			}
			return s.sign("+", v)
		}, everything}
	case "round":
		return builtin{round, everything}
	case "tojson":
		return builtin{toJSONFilter, everythingTyped}
	case "random", "pprint", "urlize", "wordwrap", "xmlattr", "striptags", "filesizeformat":
		return notModelled("the filter " + name)
	}
	return builtin{}
}

func orDefault(s *State, v Value, args Args) Value {
	if s.Truth(args.Get(1, "boolean")) {
		if s.Truth(v) {
			return v
		}
	} else if symbol, ok := v.(*Symbol); ok && symbol.known == anything {
		return s.deriveBuiltin(openness(v), defined, builtin{run: orDefault}, " | ", "default", v, args)
	} else if !isA[Undefined](v) {
		return v
	}
	return args.Or(0, "default_value", String(""))
}

func toInt(s *State, v Value, args Args) Value {
	s.needDefined(v)
	if n := asBig(v); n != nil {
		return fromBig(n)
	}
	if text, ok := v.(String); ok && len(text) <= maxIntegerDigits {
		if n := parseInt(strings.TrimFunc(string(text), isSpace), s.Int(args.Or(1, "base", Int(10)))); n != nil {
			return fromBig(n)
		}
	}
	if f, ok := toFloat(s, v, Positional(None{})).(Float); ok && !isNaN(f) && !math.IsInf(float64(f), 0) {
		return s.truncate(float64(f))
	}
	return args.Or(0, "default", Int(0))
}

// parseInt returns nil for text that is not an integer.
func parseInt(text string, base int) *big.Int {
	if base < 0 || base == 1 || base > 36 {
		return nil
	}
	if prefix := map[int]string{2: "0b", 8: "0o", 16: "0x"}[base]; prefix != "" && strings.HasPrefix(strings.ToLower(text), prefix) {
		base = 0
	}
	n, _ := new(big.Int).SetString(withoutSeparators(text), base)
	return n
}

// withoutSeparators drops each underscore that stands between two digits.
func withoutSeparators(text string) string {
	for i := 1; i < len(text)-1; i++ {
		if text[i] == '_' && (!isDigit(text[i-1]) || !isDigit(text[i+1])) {
			return text
		}
	}
	if strings.Trim(text, "_") != text {
		return text
	}
	return strings.ReplaceAll(text, "_", "")
}

func toFloat(s *State, v Value, args Args) Value {
	s.needDefined(v)
	if isNumber(v) {
		return Float(s.Float(v))
	}
	if text, ok := v.(String); ok && !strings.ContainsAny(string(text), "xX") {
		f, err := strconv.ParseFloat(withoutSeparators(strings.TrimFunc(string(text), isSpace)), 64)
		if err == nil || math.IsInf(f, 0) {
			return Float(f)
		}
	}
	return args.Or(0, "default", Float(0))
}

func round(s *State, v Value, args Args) Value {
	digits, x := s.Int(args.Or(0, "precision", Int(0))), s.Float(v)
	scale := math.Pow10(digits)
	switch s.Text(args.Or(1, "method", String("common"))) {
	case "ceil":
		return Float(math.Ceil(x*scale) / scale)
	case "floor":
		return Float(math.Floor(x*scale) / scale)
	case "common":
	default:
		s.Fail("method must be common, ceil or floor")
	}
	whole := asBig(v) != nil
	switch {
	case digits < 0:
		unit := math.Pow10(-digits)
		if x = math.RoundToEven(x/unit) * unit; whole {
			return s.truncate(x)
		}
	case whole:
		return s.sign("+", v)
	default:
		// Printing rounds the exact binary value, as Python does.
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', min(digits, 400), 64), 64)
	}
	return Float(x)
}
