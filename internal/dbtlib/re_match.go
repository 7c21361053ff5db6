package dbtlib

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// match is Python's re.Match.
type match struct {
	subject string
	// bounds holds a start and an end for the match and for each group.
	bounds   []int
	compiled *regexp.Regexp
}

func (*match) TypeName() string { return "Match" }

func (m *match) group(index int, missing jinja.Value) jinja.Value {
	if m.bounds[2*index] < 0 {
		return missing
	}
	return jinja.String(m.subject[m.bounds[2*index]:m.bounds[2*index+1]])
}

func (m *match) groups(missing jinja.Value) jinja.Tuple {
	groups := make(jinja.Tuple, m.compiled.NumSubexp())
	for i := range groups {
		groups[i] = m.group(i+1, missing)
	}
	return groups
}

// index finds a group by its number or its name.
func (m *match) index(s *jinja.State, key jinja.Value) int {
	index, err := strconv.Atoi(s.Str(key))
	if err != nil {
		index = m.compiled.SubexpIndex(s.Str(key))
	}
	if index < 0 || index > m.compiled.NumSubexp() {
		s.Fail("no such group")
	}
	return index
}

// Item implements jinja.Indexer.
func (m *match) Item(s *jinja.State, key jinja.Value) (jinja.Value, error) {
	return m.group(m.index(s, key), jinja.None{}), nil
}

// Attr implements jinja.Object.
func (m *match) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	offset := func(s *jinja.State, args jinja.Args, side int) jinja.Value {
		at := m.bounds[2*m.index(s, args.Or(0, "", jinja.Int(0)))+side]
		if at < 0 {
			return jinja.Int(at)
		}
		return jinja.Int(utf8.RuneCountInString(m.subject[:at]))
	}
	return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
		switch {
		case name == "group" && len(args.Positional) <= 1:
			return s.Item(m, args.Or(0, "", jinja.Int(0)))
		case name == "groups":
			return m.groups(orNone(args.Get(0, "default")))
		case name == "groupdict":
			named := jinja.NewDict()
			for i, groupName := range m.compiled.SubexpNames() {
				if groupName != "" {
					named.Set(groupName, m.group(i, orNone(args.Get(0, "default"))))
				}
			}
			return named
		case name == "start":
			return offset(s, args, 0)
		case name == "end":
			return offset(s, args, 1)
		case name == "span":
			return jinja.Tuple{offset(s, args, 0), offset(s, args, 1)}
		}
		return notComputed("Match." + name)
	}), nil
}

// expand fills in a replacement's references to groups, and its escapes.
func (m *match) expand(s *jinja.State, template string) jinja.Value {
	var pieces []jinja.Value
	for {
		plain, rest, found := strings.Cut(template, `\`)
		if pieces = append(pieces, jinja.String(plain)); !found {
			return s.Concat(pieces...)
		}
		digits := min(2, len(rest)-len(strings.TrimLeft(rest, "0123456789")))
		reference := rest[:digits]
		switch template = rest[digits:]; {
		case rest == "" || rest[0] == '0':
			return notComputed("this replacement")
		case strings.HasPrefix(rest, "g<"):
			reference, template, _ = strings.Cut(rest[len("g<"):], ">")
			fallthrough
		case digits > 0:
			pieces = append(pieces, m.group(m.index(s, jinja.String(reference)), jinja.String("")))
		case strings.ContainsAny(rest[:1], `abfnrtv\`):
			at := strings.Index(`abfnrtv\`, rest[:1])
			pieces, template = append(pieces, jinja.String("\a\b\f\n\r\t\v\\"[at:at+1])), rest[1:]
		default:
			pieces = append(pieces, jinja.String(`\`))
		}
	}
}
