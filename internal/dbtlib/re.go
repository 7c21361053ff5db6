package dbtlib

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Python's flags.
const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
	unicodeRe  = 32
)

// pattern is a regular expression. It runs on Go's engine, whose time is linear; wherever that could differ from
// Python's (look-arounds, back-references and a few corners) the result is unknown.
type pattern struct {
	source string
	flags  int
}

func reModule(name string) jinja.Value {
	switch name {
	case "I", "IGNORECASE":
		return jinja.Int(ignoreCase)
	case "M", "MULTILINE":
		return jinja.Int(multiline)
	case "S", "DOTALL":
		return jinja.Int(dotAll)
	case "U", "UNICODE":
		return jinja.Int(unicodeRe)
	case "escape":
		return pure("re.escape", escape)
	case "compile":
		return pure("re.compile", func(s *jinja.State, args jinja.Args) jinja.Value { return newPattern(s, args, 1) })
	}
	run, arguments := patternMethod(name)
	if run == nil {
		return nil
	}
	return pure("re."+name, func(s *jinja.State, args jinja.Args) jinja.Value {
		p := newPattern(s, args, 1+arguments)
		args.Positional = args.Positional[min(1, len(args.Positional)):min(1+arguments, len(args.Positional))]
		return run(p, s, args)
	})
}

func newPattern(s *jinja.State, args jinja.Args, flagsAt int) pattern {
	source := s.Need(args, 0, "pattern")
	if compiled, ok := source.(pattern); ok {
		return compiled
	}
	return pattern{s.Text(source), s.Int(args.Or(flagsAt, "flags", jinja.Int(0)))}
}

// patternMethod also says how many arguments the method takes.
func patternMethod(name string) (run func(pattern, *jinja.State, jinja.Args) jinja.Value, arguments int) {
	anchored := func(before, after string) func(pattern, *jinja.State, jinja.Args) jinja.Value {
		return func(p pattern, s *jinja.State, args jinja.Args) jinja.Value {
			matches, ok := p.find(s, before, after, s.Text(s.Need(args, 0, "string")), 1)
			switch {
			case !ok || len(args.Positional) > 1:
				return p.unknown()
			case len(matches) == 0:
				return nil
			}
			return matches[0]
		}
	}
	switch name {
	case "search":
		return anchored("", ""), 1
	case "match":
		return anchored(`\A`, ""), 1
	case "fullmatch":
		return anchored(`\A`, `\z`), 1
	case "findall":
		return pattern.findAll, 1
	case "split":
		return pattern.split, 2
	case "sub":
		return pattern.substitute, 3
	}
	return nil, 0
}

func (pattern) TypeName() string { return "Pattern" }

// Repr implements jinja.Representer.
func (p pattern) Repr(*jinja.State) (jinja.Value, error) { return jinja.String(p.name()), nil }

func (p pattern) name() string {
	return "re.compile" + jinja.Repr(jinja.Tuple{jinja.String(p.source), jinja.Int(p.flags)})
}

// Attr implements jinja.Object.
func (p pattern) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	if run, _ := patternMethod(name); run != nil {
		return pure(p.name()+"."+name, func(s *jinja.State, args jinja.Args) jinja.Value { return run(p, s, args) }), nil
	}
	if name == "pattern" {
		return jinja.String(p.source), nil
	}
	return notComputed("Pattern." + name), nil
}

func (p pattern) unknown() jinja.Value { return notComputed("this use of a regular expression") }

// translate returns the pattern in Go's syntax, or false if it would not mean the same for this subject.
func (p pattern) translate(subject string) (string, bool) {
	ascii := utf8.RuneCountInString(subject) == len(subject)
	var translated strings.Builder
	// A bracket that is a class's first member does not close it.
	inClass, firstMember := false, 0
	for i := 0; i < len(p.source); i++ {
		piece := p.source[i : i+1]
		if piece == `\` && i+1 < len(p.source) {
			i++
			piece = p.source[i-1 : i+1]
		}
		switch {
		case piece == "[" && inClass:
			piece = `\[`
		case piece == "[":
			if inClass, firstMember = true, i+1; strings.HasPrefix(p.source[i:], "[^") {
				firstMember++
			}
		case piece == "]" && i != firstMember:
			inClass = false
		case piece == `\Z`:
			piece = `\z`
		case piece == "{" && strings.HasPrefix(p.source[i:], "{,") && !inClass:
			piece = "{0"
		case piece == "$" && !inClass && p.flags&multiline == 0 && strings.HasSuffix(subject, "\n"):
			return "", false // Python's also matches before a last newline
		case !ascii && strings.ContainsAny(piece[1:], "wWdDsSbB"):
			if piece = unicodeClass(piece, inClass); piece == "" {
				return "", false
			}
		}
		translated.WriteString(piece)
	}
	return translated.String(), p.flags&^(ignoreCase|multiline|dotAll|unicodeRe) == 0
}

// unicodeClass spells out an escape that Go takes to mean ASCII only. It returns "" if it cannot.
func unicodeClass(escape string, inClass bool) string {
	members := map[string]string{`\w`: `\pL\pN_`, `\d`: `\p{Nd}`, `\s`: `\s\v\x1c-\x1f\x85\pZ`}[strings.ToLower(escape)]
	switch negated := escape != strings.ToLower(escape); {
	case members == "" || negated && inClass:
		return ""
	case negated:
		return "[^" + members + "]"
	case inClass:
		return members
	}
	return "[" + members + "]"
}

// find returns the first matches, or all of them if limit is 0.
func (p pattern) find(s *jinja.State, before, after, subject string, limit int) (matches []*match, ok bool) {
	source, ok := p.translate(subject)
	flags := ""
	for i, flag := range [...]int{ignoreCase, multiline, dotAll} {
		if p.flags&flag != 0 {
			flags += "ims"[i : i+1]
		}
	}
	s.Spend(len(source) + (len(source)+1)*len(subject)/16)
	compiled, err := regexp.Compile(before + "(?" + flags + ":" + source + ")" + after)
	if !ok || err != nil {
		return nil, false
	}
	if limit == 0 {
		limit = -1
	}
	for _, bounds := range compiled.FindAllStringSubmatchIndex(subject, limit) {
		s.Spend(len(bounds))
		matches = append(matches, &match{subject, bounds, compiled})
	}
	return matches, true
}

// skipsEmpty reports whether Python might also have found an empty match just after one of these, as Go never does.
func skipsEmpty(matches []*match) bool {
	return len(matches) > 0 && matches[0].compiled.MatchString("")
}

func (p pattern) findAll(s *jinja.State, args jinja.Args) jinja.Value {
	matches, ok := p.find(s, "", "", s.Text(s.Need(args, 0, "string")), 0)
	if !ok || skipsEmpty(matches) || len(args.Positional) > 1 {
		return p.unknown()
	}
	found := jinja.NewList()
	for _, m := range matches {
		switch groups := m.groups(jinja.String("")); len(groups) {
		case 0:
			found.Items = append(found.Items, m.group(0, nil))
		case 1:
			found.Items = append(found.Items, groups[0])
		default:
			found.Items = append(found.Items, groups)
		}
	}
	return found
}

func (p pattern) split(s *jinja.State, args jinja.Args) jinja.Value {
	subject := s.Text(s.Need(args, 0, "string"))
	matches, ok := p.find(s, "", "", subject, s.Int(args.Or(1, "maxsplit", jinja.Int(0))))
	if !ok || skipsEmpty(matches) {
		return p.unknown()
	}
	var parts []jinja.Value
	done := 0
	for _, m := range matches {
		parts = append(append(parts, jinja.String(subject[done:m.bounds[0]])), m.groups(jinja.None{})...)
		done = m.bounds[1]
	}
	return jinja.NewList(append(parts, jinja.String(subject[done:]))...)
}

func (p pattern) substitute(s *jinja.State, args jinja.Args) jinja.Value {
	replacement, subject := s.Need(args, 0, "repl"), s.Text(s.Need(args, 1, "string"))
	matches, ok := p.find(s, "", "", subject, s.Int(args.Or(2, "count", jinja.Int(0))))
	if !ok || skipsEmpty(matches) && replacement != jinja.String("") {
		return p.unknown()
	}
	var pieces []jinja.Value
	done := 0
	for _, m := range matches {
		pieces = append(pieces, jinja.String(subject[done:m.bounds[0]]))
		if template, ok := replacement.(jinja.String); ok {
			pieces = append(pieces, m.expand(s, string(template)))
		} else {
			pieces = append(pieces, s.Call(replacement, jinja.Positional(m)))
		}
		done = m.bounds[1]
	}
	return s.Concat(append(pieces, jinja.String(subject[done:]))...)
}

func escape(s *jinja.State, args jinja.Args) jinja.Value {
	var escaped strings.Builder
	for _, r := range s.Text(s.Need(args, 0, "pattern")) {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	s.Spend(escaped.Len())
	return jinja.String(escaped.String())
}
