package manifest

import (
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// The parse pass runs for every node of a project, so it makes no text unless the text could name a table.

// parsePass runs a node's template for its refs and config, and lists the tables that it reads without a ref.
func (s *session) parsePass() ([]Relation, error) {
	d := s.node
	parsed := d.code.parse()
	if parsed.err == nil && d.test == nil && d.reach.traits&(spellsTable|readsConfig) == 0 {
		return nil, parsed.template.Skim(s.env(), d.pkg.reaches.matters)
	}
	output, err := s.render(d.code)
	if err != nil {
		return nil, err
	}
	return d.otherTables(output.Text), nil
}

// matters reports whether some use of a name can lead to a ref, a source or a setting.
func (r *reaches) matters(name, attribute string) bool {
	return r.mattering.get([2]string{name, attribute}, func() bool {
		u := &uses{}
		mention := jinja.Mention{Path: []string{name}, Called: true}
		if attribute != "" {
			mention.Path = append(mention.Path, attribute)
		}
		if r.follow(u, mention); u.traits&readsAllVars != 0 {
			u.use(r.allVars)
		}
		total := r.join(&u.reach, u.units)
		return total.traits&(refers|configures|reachesAll) != 0 || len(total.absent) > 0
	})
}

// maySpellTable reports whether a template could print a qualified name in a FROM clause, other than by a ref.
func maySpellTable(template string) bool {
	for i := 0; i+len("from") <= len(template); i++ {
		if first := template[i] | 0x20; first != 'f' && first != 'j' {
			continue
		}
		word, rest := template[i:i+len("from")], template[i+len("from"):]
		isKeyword := isAnyWord(word, "from", "join") && (rest == "" || !isWordByte(rest[0]))
		// The n of \nfrom may be an escape.
		if isKeyword && (i == 0 || !isWordByte(template[i-1]) || i > 1 && template[i-2] == '\\') && !startsWithPlainTable(rest) {
			return true
		}
	}
	for item := range afterCommasInFrom(template) {
		if !startsWithPlainTable(item) {
			return true
		}
	}
	return false
}

// startsWithPlainTable reports whether a template starts with a subquery, a bare name, a ref, a source or `this`, and
// nothing can lengthen that.
func startsWithPlainTable(template string) bool {
	const spaces = " \t\n"
	template = strings.TrimLeft(template, spaces)
	rest := strings.TrimLeftFunc(template, func(r rune) bool { return r < 0x80 && isWordByte(byte(r)) })
	if tag, isTag := strings.CutPrefix(template, "{{"); isTag {
		tag, rest, _ = strings.Cut(tag, "}}")
		function, arguments, _ := strings.Cut(strings.Trim(tag, spaces), "(")
		isCall := (function == "ref" || function == "source") && strings.IndexByte(arguments, ')') == len(arguments)-1
		if !isCall && function != "this" {
			return false
		}
	} else if rest == template {
		return strings.HasPrefix(template, "(")
	}
	next := strings.TrimLeft(rest, spaces)
	trimmed := len(next) > 2 && next[0] == '{' && next[2] == '-'
	return rest == "" || strings.IndexByte(spaces+"(),;", rest[0]) >= 0 && !trimmed
}
