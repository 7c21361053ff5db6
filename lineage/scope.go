package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// scope is what the names in an expression can mean.
type scope struct {
	tables tables
	// outer is the scope of the query around a subquery, and level counts those.
	outer *scope
	level int

	// rows are those at the step being evaluated, and ungrouped those that aggregates take.
	rows      rows
	ungrouped sum
	// repeated is the ungrouped rows themselves, if they come from left joins that make no difference to the groups.
	repeated *rows
	// list is the select list, for its aliases. It is nil in FROM.
	list   *selectList
	clause clause
	// rollup is set once ROLLUP, CUBE or GROUPING SETS may have made keys NULL.
	rollup *rollup
	// windows is the WINDOW clause.
	windows []parser.Node
}

type clause uint8

const (
	inFrom clause = iota
	inWhere
	inGroup
	inHaving
	inSelect
	inOrder
)

func newScope(ts tables, outer *scope) *scope {
	s := &scope{tables: ts, outer: outer}
	if outer != nil {
		s.level = outer.level + 1
	}
	return s
}

// reads counts the look-ups that found something in this scope.
func (s *scope) reads() int {
	if s.list == nil {
		return s.tables.reads()
	}
	return s.tables.reads() + s.list.aliasReads
}

// allReads adds those of the scopes around. The scope may be nil.
func (s *scope) allReads() (total int) {
	for ; s != nil; s = s.outer {
		total += s.reads()
	}
	return total
}

// lend gives one of the scope's columns to an expression in the scope from.
func (s *scope) lend(c column, from *scope) column {
	if s.rollup != nil {
		c = c.through(s.rollup.side)
	}
	if s == from {
		return c
	}
	return c.mapped(func(c column) column {
		// To a subquery, an outer value is a parameter: the same in each of its rows.
		c.value = derive("outer", number(s.level), c.value).typed(c.sqlType)
		c.traits |= constant
		return c
	})
}

// columnRef resolves a name such as c, t.c, schema.t.c or c.field.
func (r *resolver) columnRef(n *parser.Node, s *scope) column {
	fields := n.List("fields")
	if fields[len(fields)-1].Is("A_Star") {
		return bundle(r.star(n, s, nil), true)
	}
	path := make([]string, 0, 4)
	for i := range fields {
		path = append(path, fields[i].Text)
	}
	c, found := r.path(path, n.Pos, s)
	if name := path[len(path)-1]; !found && r.dialect.PseudoColumn(strings.ToLower(name)) {
		// Such as rowid: it belongs to a table's row, whatever the columns hold.
		c.value = derive("pseudo-column", digestTexts(slices.Clone(path)...), value{sum: s.rows.core})
	} else if !found {
		r.missing(slices.Clone(path), n.Pos, s)
	}
	if c.is(noSuchField) {
		r.fail(n.Pos, "%s does not exist: the struct has no field %s", strings.Join(path, "."), c.name)
	}
	if c.varies() {
		r.absence(c, n.Pos)
	}
	if len(r.variant.Symbols) > 0 && found && s.outer == nil {
		return r.namedByTheRun(c, int(n.Pos), s)
	}
	return c
}

// path looks for a name from the innermost scope outward. A column that a scope only may have does not end the search.
func (r *resolver) path(path []string, pos int32, from *scope) (result column, found bool) {
	for i, parameter := range slices.Backward(r.parameters) {
		if r.names.same(parameter, path[0]) {
			return pick(column{value: value{sum: digest("parameter", number(i)), traits: constant}}, path[1:]), true
		}
	}
	for s := from; s != nil; s = s.outer {
		faults := r.faults
		c, here, sure := r.pathIn(path, pos, s)
		if found {
			// If the name is ambiguous out here, an inner table has it.
			r.faults = faults
		}
		if !here {
			continue
		}
		if c = s.lend(c, from); found {
			c = either(result, c)
		}
		if result, found = c, true; sure {
			return result, true
		}
	}
	if r.dialect.AliasInFrom && from.clause == inFrom && len(path) == 1 && r.isLaterAlias(path[0], from) {
		r.doubt(pos, "%s is read in FROM, and may be the alias in the select list", path[0])
	}
	return result, found
}

func (r *resolver) pathIn(path []string, pos int32, s *scope) (c column, found, sure bool) {
	// The table's name can follow those of a database and a schema.
	for i := 0; i+1 < len(path) && i < 3; i++ {
		t := s.tables.named(path[i], r.names)
		if t == nil || i > 0 && r.dialect.StructFields && s.tables.has(path[0], r.names) {
			continue
		}
		var m match
		for _, namesake := range s.tables {
			if r.names.same(namesake.alias, t.alias) && (!r.dialect.UsingTakesColumns || !r.names.among(namesake.merged, path[i+1])) {
				namesake.find(path[i+1], r.names, &m)
			}
		}
		if r.dialect.NamesCalls && m.sure == 0 && takesRow(path[i+1]) {
			r.doubt(pos, "%s may be a call on the whole row; write it as one", strings.Join(path, "."))
		}
		if m.found() {
			c = pick(r.choose(&m, path[i+1], pos), path[i+2:])
			if m.sure == 0 && r.dialect.StructFields && s.tables.has(path[0], r.names) {
				// The table may lack the column, and a struct has the table's name.
				namesake := s.tables.find(path[0], r.names)
				c = either(c, pick(namesake.best(), path[1:]))
			}
			return c, true, true
		}
	}
	if len(path) > 1 && !r.dialect.StructFields {
		return c, false, false
	}
	if t := s.tables.named(path[0], r.names); t != nil && t.isElement && r.dialect.PathsInFrom {
		// In `unnest(items) items`, the name means the element.
		return pick(t.column(0), path[1:]), true, true
	}
	c, found, sure = r.bare(path[0], pos, s)
	// Where FROM takes paths, a table's alias can hide a column.
	if t := s.tables.named(path[0], r.names); t != nil && (!sure || r.dialect.PathsInFrom) && len(path) == 1 && r.dialect.WholeRow {
		row := bundle(r.tableStar(t, nil), true)
		if row.name = path[0]; found {
			row = either(c, row)
		}
		return row, true, true
	}
	return pick(c, path[1:]), found, sure
}

// takesRow reports whether PostgreSQL reads t.name as name(t), where t has no such column.
func takesRow(name string) bool {
	return name == "to_json" || name == "to_jsonb" || name == "row_to_json"
}

// has reports whether one of the tables is sure to have a column.
func (ts tables) has(name string, names naming) bool { return ts.find(name, names).sure > 0 }

// bare resolves an unqualified name to a column of the input or to an alias, as the clause and the dialect have it.
func (r *resolver) bare(name string, pos int32, s *scope) (c column, found, sure bool) {
	m := s.tables.find(name, r.names)
	alias := r.aliasFor(name, s, m.sure > 1)
	if alias != nil {
		// An alias that is defined from its own name, as in lower(a) AS a, shows that the input has the column.
		exists := m.sure > 0 || m.found() && r.mentions(alias.node, name)
		if m.sure <= 1 && exists && r.aliasWins(s.clause) == parser.No {
			return r.choose(&m, name, pos), true, true
		}
		c = r.aliased(alias, s)
		// That the input has a column named as a row number would defeat the query's plain purpose.
		if m.sure > 1 || !m.found() || !exists && c.is(rowNumber) {
			return c, true, true
		}
		return either(m.best(), c), true, true
	}
	if !m.found() {
		return c, false, false
	}
	return r.choose(&m, name, pos), true, m.sure > 0
}

// isLaterAlias reports whether the select list gives a name to something that a part of FROM could compute.
func (r *resolver) isLaterAlias(name string, from *scope) bool {
	outOfReach := func(n *parser.Node) bool {
		path := n.List("fields")
		for s := from; s != nil && len(path) > 1; s = s.outer {
			if s.tables.named(path[len(path)-2].Text, r.names) != nil {
				return false
			}
		}
		return len(path) > 1
	}
	return slices.ContainsFunc(r.targets, func(target parser.Node) bool {
		return r.names.same(target.Str("name"), name) && !r.mentions(&target, name) && !contains(&target, outOfReach)
	})
}

// readsAliases reports whether a clause can read the select list's aliases.
func (r *resolver) readsAliases(c clause) bool {
	switch c {
	case inWhere:
		return r.dialect.AliasInWhere
	case inGroup:
		return !r.dialect.NoAliasInGroup
	case inHaving:
		return r.dialect.AliasInHaving
	case inOrder:
		return !r.dialect.NoAliasInOrder
	default:
		return true
	}
}

// aliasWins says whether an alias hides an input column of the same name.
func (r *resolver) aliasWins(c clause) parser.Verdict {
	switch c {
	case inGroup:
		return r.dialect.GroupPrefersAlias
	case inHaving, inOrder:
		return parser.Unsure
	default:
		return parser.No
	}
}

func (r *resolver) mentions(n *parser.Node, name string) bool {
	return contains(n, func(n *parser.Node) bool { return r.names.same(lastName(n), name) })
}

func (r *resolver) choose(m *match, name string, pos int32) column {
	if m.sure > 1 {
		r.fail(pos, "column %s is ambiguous: more than one input has it", name)
	}
	return m.best()
}
