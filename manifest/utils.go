package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Two macros of dbt_utils are in most projects, and ask the warehouse for more than their meaning depends on.

// utility gives the macro that adapter.dispatch has found. A project's own version of one is left as it is.
func (s *session) utility(found *unit) jinja.Value {
	macro := found.callable()
	if s.phase != executing || s.columns == nil || found.owner == nil || found.owner.name != "dbt_utils" {
		return macro
	}
	switch found.name {
	case "default__star":
		return &jinja.Func{Name: found.name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			if star := s.openStar(state, args); star != nil {
				return star, nil
			}
			return state.Call(macro, args), nil
		}}
	case "default__union_relations":
		// It inspects types only to cast namesakes to the widest, and the union depends on all of them anyway.
		return &jinja.Func{Name: found.name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			s.uniting = true
			defer func() { s.uniting = false }()
			return state.Call(macro, args), nil
		}}
	}
	return macro
}

// openStar gives a `*` for dbt_utils.star of a parent whose columns are not all known. It returns nil if they are,
// or if the call does more than pick columns.
func (s *session) openStar(state *jinja.State, args jinja.Args) jinja.Value {
	relation, isRelation := args.Get(0, "from").(*dbtlib.Relation)
	alias, except := args.Or(1, "relation_alias", jinja.Bool(false)), args.Get(2, "except")
	if !isRelation || s.compilation != nil || !onlyPicks(args) {
		return nil
	}
	d := s.nodeAt(relation)
	if _, known, _ := s.listColumns(relation); known || d == nil || !slices.Contains(s.parents, d.ID) {
		return nil
	}
	qualifier, isText := alias.(jinja.String)
	if _, isList := except.(*jinja.List); !isList || !isText && alias != jinja.Bool(false) {
		return nil
	}
	star := Star{Node: d.ID}
	for _, item := range items(except) {
		name, isText := item.(jinja.String)
		if !isText {
			return nil
		}
		star.Except = append(star.Except, string(name))
	}
	if qualifier != "" {
		qualifier += "."
	}

	name := starPrefix + strings.Join([]string{d.ID, spell(alias), spell(except)}, ", ") + ")"
	if s.stars == nil {
		s.stars = map[string]Star{}
	}
	s.stars[name] = star
	s.approximate = cmp.Or(s.approximate, s.here(state, unknownColumns(relation)))
	return jinja.NewTypedSymbol(name, qualifier+"*")
}

const starPrefix = "dbt_utils.star("

// onlyPicks reports whether a call of dbt_utils.star leaves its columns their names.
func onlyPicks(args jinja.Args) bool {
	defaults := []string{"''", "''", "True", "False", "{}"} // prefix, suffix, quote_identifiers, unquote_aliases, rename
	rest := args.Positional[min(3, len(args.Positional)):]
	return len(args.Names) == 0 && len(rest) <= len(defaults) &&
		slices.EqualFunc(rest, defaults[:len(rest)], func(given jinja.Value, usual string) bool { return spell(given) == usual })
}

// misusedStar says why a render is not exact if it has done anything with an open star but print it.
func (s *session) misusedStar(spans []jinja.Span) *Note {
	if len(s.stars) == 0 {
		return nil
	}
	names := slices.Clone(s.consumed)
	for _, answer := range s.path.Answers() {
		names = append(names, answer.Text)
	}
	for _, span := range spans {
		if _, printed := s.stars[span.Name]; !printed {
			names = append(names, span.Name)
		}
	}
	if !strings.Contains(strings.Join(names, " "), starPrefix) {
		return nil
	}
	return notef(s.node.File, s.node.Line, "it works on the text of dbt_utils.star, whose columns only the warehouse knows")
}
