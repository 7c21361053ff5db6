package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func stringMethod(name string) builtin {
	switch name {
	case "format":
		return builtin{formatMethod, nothing}
	case "format_map":
		return builtin{formatMap, nothing}
	case "join":
		return builtin{joinMethod, nothing}
	case "encode", "translate", "maketrans", "expandtabs":
		return notModelled(name)
	}
	run := textChange(name)
	if run == nil {
		run = textSearch(name)
	}
	if run == nil {
		run = textClass(name)
	}
	return builtin{run, asText}
}

func textChange(name string) operation {
	switch name {
	case "lower", "casefold":
		return func(s *State, v Value, _ Args) Value { return s.built(strings.ToLower(s.Text(v))) }
	case "upper":
		return func(s *State, v Value, _ Args) Value {
			return s.built(strings.ToUpper(strings.ReplaceAll(s.Text(v), "ß", "SS")))
		}
	case "capitalize":
		return func(s *State, v Value, _ Args) Value {
			return s.recase(v, func(before rune) bool { return before < 0 })
		}
	case "title":
		return func(s *State, v Value, _ Args) Value {
			return s.recase(v, func(before rune) bool { return !isCased(before) })
		}
	case "swapcase":
		return func(s *State, v Value, _ Args) Value { return s.built(strings.Map(swapCase, s.Text(v))) }
	case "strip":
		return func(s *State, v Value, a Args) Value { return String(strings.TrimFunc(s.Text(v), s.strippable(a))) }
	case "lstrip":
		return func(s *State, v Value, a Args) Value { return String(strings.TrimLeftFunc(s.Text(v), s.strippable(a))) }
	case "rstrip":
		return func(s *State, v Value, a Args) Value {
			return String(strings.TrimRightFunc(s.Text(v), s.strippable(a)))
		}
	case "removeprefix":
		return func(s *State, v Value, a Args) Value {
			return String(strings.TrimPrefix(s.Text(v), s.Text(s.Need(a, 0, "prefix"))))
		}
	case "removesuffix":
		return func(s *State, v Value, a Args) Value {
			return String(strings.TrimSuffix(s.Text(v), s.Text(s.Need(a, 0, "suffix"))))
		}
	case "replace":
		return func(s *State, v Value, a Args) Value {
			return s.replace(s.Text(v), s.Text(s.Need(a, 0, "old")), s.Text(s.Need(a, 1, "new")), a.Get(2, "count"))
		}
	case "ljust":
		return func(s *State, v Value, a Args) Value { return s.justify(v, a, '<') }
	case "rjust":
		return func(s *State, v Value, a Args) Value { return s.justify(v, a, '>') }
	case "center":
		return func(s *State, v Value, a Args) Value { return s.justify(v, a, centered) }
	case "zfill":
		return func(s *State, v Value, a Args) Value {
			return String(s.pad(s.Text(v), s.Int(s.Need(a, 0, "width")), "0", '='))
		}
	}
	return nil
}

func textSearch(name string) operation {
	switch name {
	case "split":
		return split
	case "rsplit":
		return splitFromRight
	case "splitlines":
		return func(s *State, v Value, a Args) Value {
			return s.spentStrings(splitLines(s.Text(v), s.Truth(a.Get(0, "keepends"))))
		}
	case "partition":
		return func(s *State, v Value, a Args) Value { return s.partition(s.Text(v), a, strings.Index, 0) }
	case "rpartition":
		return func(s *State, v Value, a Args) Value { return s.partition(s.Text(v), a, strings.LastIndex, 2) }
	case "startswith":
		return func(s *State, v Value, a Args) Value { return s.hasAffix(v, a, strings.HasPrefix) }
	case "endswith":
		return func(s *State, v Value, a Args) Value { return s.hasAffix(v, a, strings.HasSuffix) }
	case "find":
		return func(s *State, v Value, a Args) Value { return s.find(v, a, strings.Index) }
	case "rfind":
		return func(s *State, v Value, a Args) Value { return s.find(v, a, strings.LastIndex) }
	case "index":
		return func(s *State, v Value, a Args) Value { return s.found(s.find(v, a, strings.Index)) }
	case "rindex":
		return func(s *State, v Value, a Args) Value { return s.found(s.find(v, a, strings.LastIndex)) }
	case "count":
		return func(s *State, v Value, a Args) Value {
			return Int(strings.Count(s.searched(v, a), s.Text(s.Need(a, 0, "sub"))))
		}
	}
	return nil
}

func textClass(name string) operation {
	var class func(rune) bool
	switch name {
	case "isdigit", "isdecimal":
		class = unicode.IsDigit
	case "isnumeric":
		class = unicode.IsNumber
	case "isalpha":
		class = unicode.IsLetter
	case "isalnum":
		class = func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	case "isspace":
		class = isSpace
	case "isascii":
		return func(s *State, v Value, _ Args) Value { return Bool(isASCII(s.Text(v))) }
	case "isprintable":
		return func(s *State, v Value, _ Args) Value { return Bool(strings.TrimFunc(s.Text(v), unicode.IsPrint) == "") }
	case "isidentifier":
		return func(s *State, v Value, _ Args) Value {
			text := s.Text(v)
			return Bool(text != "" && !isDigit(text[0]) && nameEnd(text, 0) == len(text))
		}
	case "islower", "isupper", "istitle":
		return func(s *State, v Value, a Args) Value {
			return Bool(strings.ContainsFunc(s.Text(v), isCased) && textChange(name[len("is"):])(s, v, a) == v)
		}
	default:
		return nil
	}
	return func(s *State, v Value, _ Args) Value {
		return Bool(v != String("") && strings.TrimFunc(s.Text(v), class) == "")
	}
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// recase gives a capital to each letter that starts a word. The character before the first is -1.
func (s *State) recase(v Value, startsWord func(before rune) bool) Value {
	before := rune(-1)
	return s.built(strings.Map(func(r rune) rune {
		starts := startsWord(before)
		if before = r; starts {
			return unicode.ToTitle(r)
		}
		return unicode.ToLower(r)
	}, s.Text(v)))
}

func (s *State) strippable(args Args) func(rune) bool {
	chars := args.Get(0, "chars")
	if isNone(chars) {
		return isSpace
	}
	set := s.Text(chars)
	return func(r rune) bool {
		s.Spend(len(set) / bytesPerStep)
		return strings.ContainsRune(set, r)
	}
}

func (s *State) replace(text, old, replacement string, limit Value) Value {
	count := strings.Count(text, old)
	if !isNone(limit) && s.Int(limit) >= 0 {
		count = min(count, s.Int(limit))
	}
	if count > 0 {
		s.spendBytes(len(text) + count*len(replacement))
	}
	return String(strings.Replace(text, old, replacement, count))
}

// centered is str.center's alignment, which can put the odd space on the other side than a format's ^ does.
const centered = 'c'

func (s *State) justify(v Value, args Args, align byte) Value {
	fill := s.Text(args.Or(1, "fillchar", String(" ")))
	if utf8.RuneCountInString(fill) != 1 {
		s.Fail("the fill character must be exactly one character long")
	}
	return String(s.pad(s.Text(v), s.Int(s.Need(args, 0, "width")), fill, align))
}

// pad fills text out to a width. align is one of a format's < > ^ =, or centered.
func (s *State) pad(text string, width int, fill string, align byte) string {
	length := utf8.RuneCountInString(text)
	if width <= length {
		return text
	}
	s.spendBytes(width)
	missing := width - length
	sign, before := "", missing
	switch align {
	case '<':
		before = 0
	case '^':
		before = missing / 2
	case centered:
		before = missing/2 + missing&width&1
	case '=':
		if text != "" && (text[0] == '-' || text[0] == '+') {
			sign, text = text[:1], text[1:]
		}
	}
	return sign + strings.Repeat(fill, before) + text + strings.Repeat(fill, missing-before)
}

func (s *State) spentStrings(texts []string) *List {
	s.Spend(len(texts))
	return Strings(texts)
}

func split(s *State, v Value, args Args) Value {
	text, limit := s.Text(v), s.Int(args.Or(1, "maxsplit", Int(-1)))
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	if separator := args.Get(0, "sep"); !isNone(separator) {
		limit = min(limit, strings.Count(text, s.separator(separator)))
		s.Spend(limit)
		return Strings(strings.SplitN(text, s.separator(separator), limit+1))
	}
	words := NewList()
	for text = strings.TrimLeftFunc(text, isSpace); text != ""; {
		end := strings.IndexFunc(text, isSpace)
		if end < 0 || len(words.Items) == limit {
			end = len(text)
		}
		s.Spend(1)
		words.Items = append(words.Items, String(text[:end]))
		text = strings.TrimLeftFunc(text[end:], isSpace)
	}
	return words
}

func (s *State) separator(v Value) string {
	if v == String("") {
		s.Fail("empty separator")
	}
	return s.Text(v)
}

// splitFromRight splits the mirror image.
func splitFromRight(s *State, v Value, args Args) Value {
	separator := args.Or(0, "sep", None{})
	if !isNone(separator) {
		separator = s.mirror(separator)
	}
	parts := s.Items(split(s, s.mirror(v), Positional(separator, args.Or(1, "maxsplit", Int(-1)))))
	slices.Reverse(parts)
	for i, part := range parts {
		parts[i] = s.mirror(part)
	}
	return &List{parts}
}

func (s *State) mirror(v Value) Value {
	runes := []rune(s.Text(v))
	slices.Reverse(runes)
	return s.built(string(runes))
}

func splitLines(text string, keepEnds bool) []string {
	var lines []string
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size++
		}
		lines, text = append(lines, text[:end+size*boolToInt(keepEnds)]), text[end+size:]
	}
	return lines
}

// partition puts all of text at the position whole when the separator is missing.
func (s *State) partition(text string, args Args, index func(string, string) int, whole int) Value {
	separator := s.separator(s.Need(args, 0, "sep"))
	if i := index(text, separator); i >= 0 {
		return Tuple{String(text[:i]), String(separator), String(text[i+len(separator):])}
	}
	parts := Tuple{String(""), String(""), String("")}
	parts[whole] = String(text)
	return parts
}

// searched is the part of v between a search's optional start and end.
func (s *State) searched(v Value, args Args) string {
	if len(args.Positional) > 1 {
		v = s.slice(v, []Value{args.Positional[1], args.Or(2, "", None{}), None{}})
	}
	return s.Text(v)
}

func (s *State) hasAffix(v Value, args Args, has func(string, string) bool) Value {
	text, wanted := s.searched(v, args), s.Need(args, 0, "prefix")
	if choices, ok := wanted.(Tuple); ok {
		return Bool(slices.ContainsFunc(choices, func(choice Value) bool { return has(text, s.Text(choice)) }))
	}
	return Bool(has(text, s.Text(wanted)))
}

func (s *State) find(v Value, args Args, index func(string, string) int) Int {
	text := s.searched(v, args)
	i := index(text, s.Text(s.Need(args, 0, "sub")))
	if i < 0 {
		return -1
	}
	return Int(s.bound(args.Get(1, ""), 0, 0, s.size(v)) + utf8.RuneCountInString(text[:i]))
}

func (s *State) found(index Int) Value {
	if index < 0 {
		s.Fail("the value is not found")
	}
	return index
}

func joinMethod(s *State, separator Value, args Args) Value {
	source := s.Need(args, 0, "iterable")
	if found := openness(source); found.any() {
		return s.deriveBuiltin(found, typed, builtin{run: joinMethod}, ".", "join", separator, args)
	}
	items := s.Items(source)
	for i, item := range items {
		if _, ok := item.(String); !ok && !openness(item).any() {
			s.Fail("sequence item %d: expected str instance, %s found", i, item.TypeName())
		}
	}
	return s.join(separator, items)
}

func (s *State) join(separator Value, items []Value) Value {
	if unknown := s.openAmong(items, false).with(openness(separator)).unknown; unknown != nil {
		return unknown
	}
	start := s.beginCapture()
	for i, item := range items {
		if i > 0 {
			s.print(separator)
		}
		s.print(item)
	}
	return s.endCapture(start)
}
