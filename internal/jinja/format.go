package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fieldFormat is what both `%` and str.format can ask of one value.
type fieldFormat struct {
	fill                  string
	align, sign, grouping byte
	alternate             bool
	// precision is -1 when there is none.
	width, precision int
	verb             byte
}

// printField writes v as f says. text is how the template spelled f.
func (s *State) printField(v Value, f fieldFormat, text string) {
	if (f.verb == 's' || f.verb == 0) && f.width == 0 && f.precision < 0 && f.sign == 0 && f.grouping == 0 {
		s.print(v)
	} else if found := s.openWithin(v); found.any() {
		s.print(s.derive(found, typed,
			func() string { return "format(" + s.spell(v) + ", " + quote(text) + ")" },
			func() Value { return String(s.formatField(s.defaults(v), f)) }))
	} else {
		s.write(s.formatField(v, f))
	}
}

func (s *State) formatField(v Value, f fieldFormat) string {
	s.spendBytes(max(f.precision, 0))
	if f.verb == 's' || f.verb == 0 && !isNumber(v) {
		if f.precision >= 0 {
			v = s.slice(String(s.Str(v)), []Value{None{}, Int(f.precision), None{}})
		}
		if f.align == 0 || f.align == '=' {
			f.align = '<'
		}
		return s.pad(s.Str(v), f.width, f.fill, f.align)
	}
	if f.precision >= 0 && strings.IndexByte("dxXob", f.verb) >= 0 || f.alternate && (f.precision == 0 || f.verb|0x20 == 'g') ||
		f.grouping != 0 && f.align == '=' {
		s.unsupported("this format of a number is not supported")
	}
	text, negative := strings.CutPrefix(s.formatNumber(v, f), "-")
	if f.grouping != 0 {
		digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
		for i := digits - 3; i > 0; i -= 3 {
			text = text[:i] + string(f.grouping) + text[i:]
		}
	}
	if negative {
		text = "-" + text
	} else if f.sign == '+' || f.sign == ' ' {
		text = string(f.sign) + text
	}
	return s.pad(text, f.width, f.fill, f.align)
}

func (s *State) formatNumber(v Value, f fieldFormat) string {
	n := asBig(v)
	if i := strings.IndexByte("dnxXob", f.verb); n != nil && (i >= 0 || f.verb == 0) {
		i = max(i, 0)
		text := n.Text([...]int{10, 10, 16, 16, 8, 2}[i])
		if f.alternate && i >= 2 {
			sign := boolToInt(n.Sign() < 0)
			text = text[:sign] + "0" + string(f.verb) + text[sign:]
		}
		if f.verb == 'X' {
			return strings.ToUpper(text)
		}
		return text
	}
	x, precision := s.Float(v), f.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case f.verb == 'c':
		return string(rune(s.Int(v)))
	case f.verb == 0 && f.precision < 0, math.IsNaN(x), math.IsInf(x, 0):
		return floatRepr(x)
	case f.verb == '%':
		return strconv.FormatFloat(100*x, 'f', precision, 64) + "%"
	case f.verb == 'f', f.verb == 'F':
		return strconv.FormatFloat(x, 'f', precision, 64)
	case f.verb == 'e', f.verb == 'E':
		return strconv.FormatFloat(x, f.verb, precision, 64)
	case f.verb == 'g', f.verb == 'G':
		return strconv.FormatFloat(x, f.verb, max(precision, 1), 64)
	case f.verb == 0, f.verb == 'n':
		s.unsupported("this format of a number is not supported")
	}
	s.Fail("unknown format code '%c' for object of type '%s'", f.verb, v.TypeName())
	return ""
}

// cutNumber takes the digits off the front of text. It returns fallback if there are none.
func cutNumber(text string, fallback int) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return fallback, rest
	}
	wide, _ := strconv.ParseInt(text[:len(text)-len(rest)], 10, 32) // too large a one comes out as the largest
	return int(wide), rest
}

// cutOneOf takes one of some bytes off the front of text. It returns 0 if there is none.
func cutOneOf(text, choices string) (c byte, rest string) {
	if text != "" && strings.IndexByte(choices, text[0]) >= 0 {
		return text[0], text[1:]
	}
	return 0, text
}

// percentFormat is format % operand.
func (s *State) percentFormat(format string, operand Value) Value {
	if symbol, ok := operand.(*Symbol); ok && !isScalar(symbol.value) {
		operand = s.unwrap(symbol)
	}
	values, several := operand.(Tuple)
	if !several {
		values = Tuple{operand}
	}
	if unknown := s.openAmong(values, false).unknown; unknown != nil {
		return unknown
	}
	next := func() Value {
		if len(values) == 0 {
			s.Fail("not enough arguments for format string")
		}
		v := values[0]
		values = values[1:]
		return v
	}
	start := s.beginCapture()
	for {
		plain, rest, found := strings.Cut(format, "%")
		if s.write(plain); !found {
			break
		}
		format = s.percentField(rest, operand, next)
	}
	// Python takes anything else with items for a mapping, which need not be used.
	if _, isString := operand.(String); len(values) > 0 && (several || isString || !isIterable(operand)) {
		s.Fail("not all arguments converted during string formatting")
	}
	return s.endCapture(start)
}

// percentField prints the field that starts just before text, and returns what follows it.
func (s *State) percentField(text string, mapping Value, next func() Value) string {
	s.Spend(1)
	var v Value
	if inner, ok := strings.CutPrefix(text, "("); ok {
		var key string
		key, text, _ = strings.Cut(inner, ")")
		if v = s.item(mapping, String(key)); v == nil {
			s.Fail("key %s is missing", quote(key))
		}
	}
	rest := strings.TrimLeft(text, "-+ #0")
	f := percentFlags(text[:len(text)-len(rest)])
	number := func() (n int) {
		if after, ok := strings.CutPrefix(rest, "*"); ok {
			rest = after
			return s.Int(next())
		}
		n, rest = cutNumber(rest, 0)
		return n
	}
	if f.width = number(); strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		f.precision = number()
	}
	if f.verb, rest = cutOneOf(rest, "%sradiuoxXeEfFgGc"); f.verb == 0 {
		s.Fail("unsupported format character")
	} else if f.verb == '%' {
		s.write("%")
		return rest
	}
	if v == nil {
		v = next()
	}
	switch f.verb {
	case 'r', 'a':
		v, f.verb = s.reprValue(v), 's'
	case 'd', 'i', 'u':
		if f.verb = 'd'; isNumber(Default(v)) && asBig(Default(v)) == nil {
			v = s.Filter("int", v, Args{})
		}
	case 'c':
		if isText(v) {
			f.verb = 's'
		}
	}
	if f.verb == 's' && f.align == '=' {
		f.fill, f.align = " ", '>'
	}
	s.printField(v, f, text[:len(text)-len(rest)])
	return rest
}

func percentFlags(flags string) fieldFormat {
	f := fieldFormat{fill: " ", align: '>', precision: -1, alternate: strings.Contains(flags, "#")}
	if strings.Contains(flags, "-") {
		f.align = '<'
	} else if strings.Contains(flags, "0") {
		f.fill, f.align = "0", '='
	}
	if strings.Contains(flags, "+") {
		f.sign = '+'
	} else if strings.Contains(flags, " ") {
		f.sign = ' '
	}
	return f
}

// reprValue is Python's repr, as text with spans.
func (s *State) reprValue(v Value) Value {
	start := s.beginCapture()
	s.printRepr(v, false)
	return s.endCapture(start)
}

func formatMap(s *State, self Value, args Args) Value {
	var named Args
	for key, v := range s.spreadable(s.Need(args, 0, "mapping")).All() {
		named.add(s.Str(key), v)
	}
	return formatMethod(s, self, named)
}

func formatMethod(s *State, self Value, args Args) Value {
	if found := openness(self); found.any() {
		return s.deriveBuiltin(found, typed, builtin{run: formatMethod}, ".", "format", self, args)
	}
	if unknown := s.openArguments(args, false).unknown; unknown != nil {
		return unknown
	}
	return (&formatter{State: s, args: args}).format(s.Text(self))
}

// formatter is one call of str.format.
type formatter struct {
	*State
	args Args
	// numbered counts the fields so far that have no name.
	numbered int
}

func (f *formatter) format(text string) Value {
	f.descend()
	start := f.beginCapture()
	for {
		i := strings.IndexAny(text, "{}")
		if i < 0 {
			f.write(text)
			f.ascend()
			return f.endCapture(start)
		}
		if i+1 < len(text) && text[i+1] == text[i] {
			f.write(text[:i+1])
			text = text[i+2:]
			continue
		}
		f.write(text[:i])
		end := closingBrace(text[i:])
		if end < 0 {
			f.Fail("single '%c' encountered in format string", text[i])
		}
		f.field(text[i+1 : i+end])
		text = text[i+end+1:]
	}
}

func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		if depth += boolToInt(text[i] == '{') - boolToInt(text[i] == '}'); depth == 0 {
			return i
		} else if depth < 0 {
			break
		}
	}
	return -1
}

func (f *formatter) field(text string) {
	f.Spend(1)
	text, spec, _ := strings.Cut(text, ":")
	path, conversion, _ := strings.Cut(text, "!")
	v := f.lookUp(path)
	if conversion == "s" {
		v = f.Concat(v)
	} else if conversion != "" {
		v = f.reprValue(v)
	}
	if strings.Contains(spec, "{") {
		spec = f.Str(f.format(spec))
	}
	if _, isObject := Default(v).(Object); isObject && spec != "" {
		// The host's objects that take a format are dates and times.
		f.print(f.Call(f.Attr(v, "strftime"), Positional(String(spec))))
		return
	}
	f.printField(v, f.parseSpec(spec), spec)
}

// lookUp follows a field's name, such as 0.name[key].
func (f *formatter) lookUp(path string) Value {
	var v Value
	for i, step := range strings.Split(strings.ReplaceAll(path, "[", ".["), ".") {
		key, isItem := strings.CutPrefix(strings.TrimSuffix(step, "]"), "[")
		switch {
		case i > 0 && isItem:
			v = f.Item(v, pathKey(key))
		case i > 0:
			v = f.Attr(v, key)
		case key == "":
			v = f.args.Get(f.numbered, "")
			f.numbered++
		default:
			position, _ := cutNumber(key, -1)
			v = f.args.Get(position, key)
		}
		if v == nil {
			f.Fail("no argument for the format field {%s}", path)
		}
	}
	return v
}

// pathKey reads one step of a dotted path, where digits are an index.
func pathKey(step string) Value {
	if index, rest := cutNumber(step, -1); index >= 0 && rest == "" {
		return Int(index)
	}
	return String(step)
}

func (s *State) parseSpec(spec string) fieldFormat {
	const alignments = "<>=^"
	f := fieldFormat{fill: " ", precision: -1}
	_, size := utf8.DecodeRuneInString(spec)
	var rest string
	if f.align, rest = cutOneOf(spec[size:], alignments); f.align != 0 {
		f.fill = spec[:size]
	} else {
		f.align, rest = cutOneOf(spec, alignments)
	}
	f.sign, rest = cutOneOf(rest, "+- ")
	if rest, f.alternate = strings.CutPrefix(rest, "#"); strings.HasPrefix(rest, "0") && f.fill == " " {
		if f.fill = "0"; f.align == 0 {
			f.align = '='
		}
	}
	f.width, rest = cutNumber(rest, 0)
	if f.grouping, rest = cutOneOf(rest, ",_"); strings.HasPrefix(rest, ".") {
		f.precision, rest = cutNumber(rest[1:], 0)
	}
	if f.verb, rest = cutOneOf(rest, "bcdeEfFgGnosxX%"); rest != "" {
		s.Fail("invalid format specifier '%s'", spec)
	}
	return f
}
