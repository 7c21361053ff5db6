package manifest

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// hand gives a template the relation of a node.
func (s *session) hand(d *definition) (jinja.Value, error) {
	place, moved := d.Relation, false
	if s.compilation != nil {
		place, moved = s.compilation.place(d)
	}
	if s.compilation != nil && !moved {
		if d.External != "" {
			return jinja.String(d.External), nil
		}
		if jinja.HasTags(place.Database + place.Schema + place.Identifier) {
			return nil, jinja.Unsupportedf("the place of %s cannot be worked out; set the vars and environment variables that %s reads", d.Name, d.File)
		}
	}
	relation := s.relation(d, place)
	if d.Config.Materialized == "ephemeral" && !moved && d.ID != s.node.ID {
		place = Relation{Identifier: d.cteName()}
		relation = s.pkg.project.relation(d, place)
		relation.Type, relation.Quoting = "cte", dbtlib.Policy{}
		if err := s.compilation.inline(d); err != nil {
			return nil, err
		}
	}
	s.tables = addNew(s.tables, Table{place, d.ID})
	return relation, nil
}

func placeOf(relation *dbtlib.Relation) Relation {
	return Relation{text(relation.Database), text(relation.Schema), text(relation.Identifier)}
}

func (r Relation) is(other Relation) bool {
	return strings.EqualFold(r.Identifier, other.Identifier) && strings.EqualFold(r.Schema, other.Schema) &&
		strings.EqualFold(r.Database, other.Database)
}

// inThisRun finds a table whose name a template has put together, though the run moves nodes to other places. Packages
// take the schema from source() and the identifier from a var, and select nothing if no such table exists.
func (s *session) inThisRun(relation *dbtlib.Relation) *dbtlib.Relation {
	if s.compilation == nil || s.nodeAt(relation) != nil {
		return relation
	}
	p, asked := s.pkg.project, placeOf(relation)
	// meant are the places that the template would have named, had nothing been moved.
	meant, candidates := []Relation{asked}, slices.Clone(s.node.Parents)
	for _, table := range s.tables {
		own := p.byID[table.Node].Relation
		if candidates = append(candidates, table.Node); table.Relation.Schema == asked.Schema && own.Schema != asked.Schema {
			meant = append(meant, Relation{own.Database, own.Schema, asked.Identifier})
		}
	}
	for _, id := range candidates {
		if d := p.byID[id].definition; slices.ContainsFunc(meant, d.Relation.is) {
			place, _ := s.compilation.place(d)
			return p.relation(d, place)
		}
	}
	if len(meant) > 1 {
		return p.relation(nil, meant[1])
	}
	return relation
}

// relation makes dbt's object for a place, quoted as the node is, or as the project's nodes are if that is nil.
func (p *Project) relation(d *definition, place Relation) *dbtlib.Relation {
	relation := p.loader.adapter.NewRelation(optional(place.Database), optional(place.Schema), optional(place.Identifier))
	relation.Quoting = p.quoting
	if d != nil {
		relation.Node, relation.Quoting = d.ID, d.quoting
	}
	return relation
}

// relation is Project.relation for a template. A part that another run may choose otherwise is read as a symbol.
func (s *session) relation(d *definition, place Relation) *dbtlib.Relation {
	relation := s.pkg.project.relation(d, place)
	if s.concrete() {
		return relation
	}
	if s.approximate == nil && d.placeIsGuessed() {
		s.approximate = notef(s.node.File, s.node.Line, "the place of %s holds a var or an environment variable with no default", d.Name)
	}
	relation.OnPart = func(part string, value jinja.Value) jinja.Value {
		spelled := d.spelledPlace[slices.Index([]string{"database", "schema", "identifier"}, part)]
		if spelled == text(value) || spelled == spell(value) || spelled == "" {
			return value
		}
		return jinja.NewTypedSymbol("place("+spelled+")", value)
	}
	return relation
}

// placeIsGuessed reports whether the node's place holds the name of a variable for want of its value.
func (d *definition) placeIsGuessed() bool {
	for rest, found := d.Place, true; found; {
		if _, rest, found = strings.Cut(rest, "var('"); found && strings.HasPrefix(rest[max(strings.IndexByte(rest, '\''), 0):], "')") {
			return true
		}
	}
	return false
}

// withQuoting applies a `quoting` setting.
func withQuoting(policy dbtlib.Policy, setting jinja.Value) dbtlib.Policy {
	if setting == nil {
		return policy
	}
	for key, choice := range map[string]*bool{"database": &policy.Database, "project": &policy.Database,
		"schema": &policy.Schema, "dataset": &policy.Schema, "identifier": &policy.Identifier} {
		if value := member(setting, key); !unset(value) {
			*choice = isTrue(value)
		}
	}
	return policy
}

// standIn is what this, ref and source give while dbt parses: the node's place before any config applies.
func (s *session) standIn() jinja.Value {
	target := s.pkg.project.loader.options.Target
	place := Relation{target.Database, target.Schema, "this"}
	if s.node != nil {
		place.Identifier = s.node.name
	}
	return s.pkg.project.relation(nil, place)
}

func (s *session) this() jinja.Value {
	if s.collecting || s.node.Kind == Test {
		return s.standIn()
	}
	relation, _ := s.hand(s.node) // What fails here fails again on a ref.
	return relation
}
