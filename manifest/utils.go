package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// A few macros of the commonest packages ask the warehouse for more than their meaning depends on.

// utility gives a package's macro to a template. A project's own version of one of those few is left as it is.
func (s *session) utility(found *unit) jinja.Value {
	macro := found.callable()
	if macro == nil || s.phase != executing || s.columns == nil || found.owner == nil {
		return macro
	}
	// orMacro falls back on the macro itself where instead gives nil.
	orMacro := func(instead func(*jinja.State, jinja.Args) jinja.Value) jinja.Value {
		return &jinja.Func{Name: found.name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			if s.compilation == nil {
				if value := instead(state, args); value != nil {
					return value, nil
				}
			}
			return state.Call(macro, args), nil
		}}
	}
	switch [2]string{found.owner.name, found.name} {
	case [2]string{"dbt_utils", "default__star"}:
		return orMacro(s.openStar)
	case [2]string{"fivetran_utils", "fill_staging_columns"}:
		return orMacro(func(state *jinja.State, args jinja.Args) jinja.Value { return s.fillColumns(state, macro, args) })
	case [2]string{"dbt_utils", "default__union_relations"}:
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
	if !isRelation || !onlyPicks(args) {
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

// unlistedColumns stands for the columns of a relation, which are not all known.
func (s *session) unlistedColumns(relation *dbtlib.Relation) *jinja.Unknown {
	unknown := &jinja.Unknown{Reason: unknownColumns(relation)}
	if d := s.nodeAt(relation); d != nil && slices.Contains(s.parents, d.ID) {
		if s.unlisted == nil {
			s.unlisted = map[*jinja.Unknown]*definition{}
		}
		s.unlisted[unknown] = d
	}
	return unknown
}

var aliased = regexp.MustCompile(`(?is)^\s*(\S.*)\bas\s+(\S+)\s*$`)

// fillColumns stands in for fill_staging_columns over a parent whose columns are not all known. The macro selects each
// wanted column if the parent has it, and NULL if not. Here each gets both, in a CASE that the warehouse decides.
func (s *session) fillColumns(state *jinja.State, macro jinja.Value, args jinja.Args) jinja.Value {
	unknown, _ := args.Get(0, "source_columns").(*jinja.Unknown)
	wanted, isList := args.Get(1, "staging_columns").(*jinja.List)
	parent := s.unlisted[unknown]
	if parent == nil || !isList {
		return nil
	}
	// The name in a string makes the model depend on the whole parent, should it select from another.
	question := jinja.NewTypedSymbol("columns("+parent.ID+")", jinja.String(parent.Relation.Identifier))
	var parts []jinja.Value
	for i, column := range wanted.Items {
		fill := func(present ...jinja.Value) []string {
			item, _ := state.Call(macro, jinja.Positional(jinja.NewList(present...), jinja.NewList(column))).(jinja.String)
			return aliased.FindStringSubmatch(string(item))
		}
		with, without := fill(s.pkg.project.loader.adapter.NewColumn(text(member(column, "name")), "")), fill()
		if with == nil || without == nil || with[2] != without[2] {
			return nil
		}
		if i > 0 {
			parts = append(parts, jinja.String(",\n"))
		}
		parts = append(parts, jinja.String("case when '"), question, jinja.String("' = '' then "+with[1]+" else "+without[1]+" end as "+with[2]))
	}
	s.approximate = cmp.Or(s.approximate, s.here(state, unknown.Reason))
	return state.Concat(append(parts, jinja.String("\n"))...)
}
