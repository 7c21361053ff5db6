package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// A star can leave out, replace, rename or filter its columns.

// starEntry is a column of a star, or the expression that REPLACE or RENAME puts in its place.
type starEntry struct {
	column
	node    *parser.Node
	renamed bool
}

func (r *resolver) modifiedStar(n *parser.Node, s *scope) []starEntry {
	args := n.List("args")
	var entries []starEntry
	for _, c := range r.star(&args[0], s, nil) {
		entries = append(entries, starEntry{column: c})
	}
	for i := range args[1:] {
		modifier := &args[i+1]
		switch operands := modifier.List("args"); modifier.Func() {
		case parser.Except:
			for j := range operands {
				entries = r.except(entries, &operands[j], s)
			}
		case parser.Replace:
			entries = r.substitute(entries, &operands[1], starEntry{column: column{name: lastName(&operands[1])}, node: &operands[0]})
		case parser.Rename:
			if name := bareName(&operands[0]); name == "" || s.tables.find(name, r.names).sure > 1 {
				r.doubt(operands[0].Pos, "renaming a column that is qualified, or that several tables have, is not analysed")
			}
			entries = r.substitute(entries, &operands[0], starEntry{column: column{name: lastName(&operands[1])}, node: &operands[0], renamed: true})
		case parser.Like:
			entries = r.matching(entries, likePattern(literal(&operands[0]), literal(&operands[1])), r.generic(modifier, s))
		default:
			r.doubt(modifier.Pos, "this modifier of * is not analysed")
		}
	}
	return entries
}

// except drops a column from a star.
func (r *resolver) except(entries []starEntry, ref *parser.Node, s *scope) []starEntry {
	name, path := lastName(ref), texts(ref.List("fields"))
	named := func(e starEntry) bool { return r.names.same(e.name, name) }
	if len(path) > 1 {
		if s.tables.named(path[len(path)-2], r.names) == nil {
			r.doubt(ref.Pos, "leaving the field %s out of a struct is not analysed", strings.Join(path, "."))
			return entries
		}
		picked := r.columnRef(ref, s)
		if i := slices.IndexFunc(entries, func(e starEntry) bool { return named(e) && e.sum == picked.sum }); i >= 0 {
			return slices.Delete(entries, i, i+1)
		}
		if len(s.tables) > 1 {
			r.doubt(ref.Pos, "leaving %s out of tables whose columns are not known is not analysed", strings.Join(path, "."))
		}
	}
	count := len(entries)
	entries = slices.DeleteFunc(entries, named)
	if open := r.dropFromRests(entries, name); !open && len(entries) == count {
		r.fail(ref.Pos, "column %s, which is left out of *, does not exist", name)
	}
	return entries
}

// dropFromRests takes a name out of the unknown columns, and reports whether there are any.
func (r *resolver) dropFromRests(entries []starEntry, name string) (open bool) {
	for i := range entries {
		if entries[i].isRest() {
			entries[i].column = entries[i].without(r.names.key(name))
		}
		open = open || entries[i].isRest() || entries[i].unnamed()
	}
	return open
}

// substitute puts an entry in the place of one of a star's columns. Modifiers go by the input's names, so two columns
// can swap theirs, and one that is replaced can be renamed too.
func (r *resolver) substitute(entries []starEntry, old *parser.Node, entry starEntry) []starEntry {
	if i := slices.IndexFunc(entries, func(e starEntry) bool { return !e.renamed && r.names.same(e.name, lastName(old)) }); i >= 0 {
		if replaced := entries[i]; replaced.node != nil && entry.renamed {
			entry.node, entry.vague = replaced.node, replaced.vague
		}
		entries[i] = entry
		return entries
	}
	if !r.dropFromRests(entries, lastName(old)) {
		r.fail(old.Pos, "column %s, which a modifier of * names, does not exist", lastName(old))
		return entries
	}
	// It lies somewhere among the unknown columns, so its place is not known either.
	entry.vague = &vagueness{varies: true}
	return append(entries, entry)
}

// likePattern translates LIKE or ILIKE. It returns nil for any other operator.
func likePattern(operator, pattern string) *regexp.Regexp {
	if operator != "like" && operator != "ilike" || strings.Contains(pattern, `\`) {
		return nil
	}
	expression := "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$"
	if operator == "ilike" {
		expression = "(?i)" + expression
	}
	compiled, _ := regexp.Compile(expression)
	return compiled
}

// matching keeps the columns whose names match. With no pattern to try, any of them may stay, as the choice decides.
func (r *resolver) matching(entries []starEntry, pattern *regexp.Regexp, choice value) []starEntry {
	return slices.DeleteFunc(mapEntries(entries, func(c column) column {
		if pattern != nil && !c.isRest() {
			return c
		}
		c = c.mapped(func(c column) column {
			c.value = derive("chosen", digestTexts(c.name), c.value, choice)
			return c
		})
		if !c.isRest() {
			c.vague = &vagueness{varies: true}
		}
		return c
	}), func(e starEntry) bool {
		return pattern != nil && !e.isRest() && !pattern.MatchString(r.dialect.Stored(e.name))
	})
}

func mapEntries(entries []starEntry, change func(column) column) []starEntry {
	for i := range entries {
		entries[i].column = change(entries[i].column)
	}
	return entries
}
