package manifest

import (
	"fmt"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// overridden wraps a project's own ref or source macro.
func (s *session) overridden(name string, macro jinja.Value) jinja.Value {
	return &jinja.Func{Name: name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
		if s.overriding {
			return state.Call(macro, args), nil
		}
		s.overriding = true
		defer func() { s.overriding = false }()
		if s.collecting {
			return s.collectAllPaths(state, macro, args), nil
		}
		before := len(s.references)
		result := state.Call(macro, args)
		if relation, ok := result.(*dbtlib.Relation); ok && len(s.references) == before+1 {
			return s.adopt(relation, s.pkg.resolve(s.references[before]))
		}
		return result, nil
	}}
}

// collectAllPaths runs an override down each of its own branches. What it returns while parsing is a stand-in, so
// those need not multiply the branches of the whole template.
func (s *session) collectAllPaths(state *jinja.State, macro jinja.Value, args jinja.Args) jinja.Value {
	outer := s.path
	defer func() { s.path = outer }()
	results, complete := branch.Explore(maxPaths, func(path *branch.Path) jinja.Value {
		if s.path = path; path.Usual() {
			return state.Call(macro, args)
		}
		result, _ := jinja.Call(&s.environment, macro, args) // The failure shows again when executing.
		return result
	})
	if !complete {
		s.fallBack(state, tooManyBranches)
	}
	return results.Default()
}

// adopt ties the relation that an override returns to the node that it was made from. Analysis goes on with the
// node's own relation, and notes what the override changed.
func (s *session) adopt(relation *dbtlib.Relation, d *definition) (jinja.Value, error) {
	if d == nil || relation.Type == "cte" {
		return relation, nil
	}
	if s.compilation != nil {
		if _, moved := s.compilation.place(d); moved {
			return s.hand(d)
		}
		adopted := *relation
		adopted.Node = d.ID
		return &adopted, nil
	}
	note := func(part, usual string, value jinja.Value, included bool) {
		if !included {
			value = s.targetField(part) // The connection supplies what the name leaves out.
		}
		if text(value) != usual || included && isSymbol(value) {
			s.consumed = addNew(s.consumed, fmt.Sprintf("an override sets the %s of a %s to %s", part, d.Kind, spell(value)))
		}
	}
	note("database", d.Relation.Database, relation.Database, relation.Include.Database)
	note("schema", d.Relation.Schema, relation.Schema, relation.Include.Schema)
	note("identifier", d.Relation.Identifier, relation.Identifier, relation.Include.Identifier)
	return s.hand(d)
}
