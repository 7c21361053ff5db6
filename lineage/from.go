package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// joined is a FROM clause, or a part of one.
type joined struct {
	tables tables
	rows   rows
	// correlated is whether it reads the tables on its left.
	correlated bool
}

func alone(alias string, rel *relation) joined {
	return joined{tables: tables{{alias: alias, relation: rel}}, rows: rel.rows}
}

func elements(alias string, rel *relation) joined {
	result := alone(alias, rel)
	result.tables[0].isElement = rel.columns[0].name == alias
	return result
}

func (r *resolver) fromClause(items []parser.Node, outer *scope) joined {
	if len(items) == 0 {
		return joined{rows: rows{core: digest("one row"), single: true}.withKey()}
	}
	result := r.fromItem(&items[0], nil, outer)
	for i := range items[1:] {
		result = r.after(result, &items[i+1], outer)
	}
	return result
}

// after joins what follows a comma to all that precedes it. Some warehouses let an ON there read past the comma.
func (r *resolver) after(before joined, n *parser.Node, outer *scope) joined {
	if n.Is("JoinExpr") && n.Get("alias") == nil && !reshapes(n.Get("rarg")) {
		if j := r.joinOf(n); (j.kind == "inner" || j.kind == "left") && j.using == nil && !j.natural {
			left := r.after(before, n.Get("larg"), outer)
			r.lenient++ // And others do not, so a name that looks ambiguous may not be.
			defer func() { r.lenient-- }()
			return r.join(j, left, r.lateralItem(n.Get("rarg"), left.tables, nil, outer), outer)
		}
	}
	return r.join(join{kind: "inner", pos: start(n)}, before, r.lateralItem(n, before.tables, nil, outer), outer)
}

// lateralItem evaluates the right input of a join, noting whether it reads the left.
func (r *resolver) lateralItem(n *parser.Node, left, further tables, outer *scope) joined {
	before := left.reads()
	result := r.fromItem(n, slices.Concat(further, left), outer)
	result.correlated = left.reads() != before
	return result
}

// fromItem evaluates one item of FROM. The tables on its left are in reach if it is lateral.
func (r *resolver) fromItem(n *parser.Node, left tables, outer *scope) joined {
	alias := n.Get("alias")
	lateral := outer
	if len(left) > 0 {
		lateral = newScope(left, outer)
	}
	var rel *relation
	var name string
	switch n.Kind {
	case "RangeVar":
		if rel, name = r.tableNamed(n), n.Str("relname"); rel == nil {
			if items := r.pathItems(n, lateral); items != nil {
				return elements(aliasName(alias, name), items)
			}
			rel = r.outsideTable(n)
		}
	case "RangeSubselect":
		if !n.Bool("lateral") && !r.dialect.ImplicitLateral {
			lateral = outer
		}
		rel = r.query(n.Get("subquery"), lateral)
	case "RangeFunction":
		return r.tableFunction(n, lateral)
	case "RangeTableSample":
		sampled := r.fromItem(n.Get("relation"), left, outer)
		s := newScope(sampled.tables, outer)
		return r.sample(sampled, "sample", n.Pos, func() value { return r.generic(n, s, "relation") })
	case "JoinExpr":
		inner := r.fromItem(n.Get("larg"), left, outer)
		if reshapes(n.Get("rarg")) {
			inner = r.reshape(inner, n.Get("rarg"), outer)
		} else {
			inner = r.join(r.joinOf(n), inner, r.lateralItem(n.Get("rarg"), inner.tables, left, outer), outer)
		}
		if alias == nil {
			return inner
		}
		rel = &relation{rows: inner.rows, columns: r.expand(inner.tables, nil)}
	default:
		r.doubt(start(n), "this kind of table is not analysed")
		rel = lost()
	}
	return alone(aliasName(alias, name), r.renamed(rel, alias.List("colnames"), start(n)))
}

func aliasName(alias *parser.Node, otherwise string) string {
	if alias == nil {
		return otherwise
	}
	return alias.Str("aliasname")
}

// sample applies a clause that picks some of a table's rows.
func (r *resolver) sample(input joined, kind string, pos int32, clause func() value) joined {
	height := len(r.reads)
	v := clause()
	from := r.decide(input.rows.from, kind, pos, height, v)
	// Time travel, which comes here too, can give rows that the table no longer has.
	input.rows = input.rows.then("sample", v)
	input.rows.from, r.hasTies = from, true
	return input
}

func writtenName(n *parser.Node) []string {
	return slices.DeleteFunc([]string{n.Str("catalogname"), n.Str("schemaname"), n.Str("relname")}, func(part string) bool { return part == "" })
}

// tableNamed returns the CTE or the node that a name means, or nil.
func (r *resolver) tableNamed(n *parser.Node) *relation {
	path := writtenName(n)
	if len(path) == 1 {
		if c := r.findCTE(path[0], n.Pos); c != nil {
			return r.cteRelation(c)
		}
	}
	written := plainName(path...)
	id := ""
	for i, t := range r.variant.Tables {
		full := r.tableName(i)
		if full != written && !strings.HasSuffix(full, "."+written) && !strings.HasSuffix(written, "."+full) || t.Node == id {
			continue
		}
		switch {
		case id == "":
			id = t.Node
		case !r.sameTable(id, t.Node):
			r.doubt(n.Pos, "%s may be either of two nodes", written)
		}
	}
	if id == "" {
		return nil
	}
	return r.relationOf(id)
}

// sameTable reports whether two nodes are sources that name one table.
func (r *resolver) sameTable(a, b string) bool {
	x, y := r.project.Node(a), r.project.Node(b)
	return x != nil && y != nil && x.Kind == manifest.Source && y.Kind == manifest.Source && x.Place == y.Place
}

func (r *resolver) tableName(i int) string {
	if r.tableNames == nil {
		r.tableNames = make([]string, len(r.variant.Tables))
		for i, t := range r.variant.Tables {
			r.tableNames[i] = plainName(t.Relation.Database, t.Relation.Schema, t.Relation.Identifier)
		}
	}
	return r.tableNames[i]
}

// plainName joins the parts of a table's name without quotes or case, since the SQL may spell them either way.
func plainName(parts ...string) string {
	var name strings.Builder
	for _, part := range parts {
		if part != "" && name.Len() > 0 {
			name.WriteByte('.')
		}
		for _, c := range []byte(strings.ToLower(part)) {
			if c != '"' && c != '`' {
				name.WriteByte(c)
			}
		}
	}
	return name.String()
}

// outsideTable is a table that the SQL names without ref() or source(). Like dbt, we take it not to change.
func (r *resolver) outsideTable(n *parser.Node) *relation {
	r.reachesOutside = true
	path := writtenName(n)
	rel := openRelation(derive("table", digestTexts(append(path, n.Str("inh"))...)), origin{})
	rel.rows.from = r.decide(origin{}, "table "+strings.Join(path, "."), n.Pos, len(r.reads))
	return rel
}

// pathItems unnests a column, for `from t, t.items`. It returns nil if the name is not such a path.
func (r *resolver) pathItems(n *parser.Node, lateral *scope) *relation {
	path := writtenName(n)
	if !r.dialect.PathsInFrom || len(path) < 2 {
		return nil
	}
	for s := lateral; s != nil; s = s.outer {
		if s.tables.named(path[0], r.names) == nil && !s.tables.has(path[0], r.names) {
			continue
		}
		inside, height := newScope(nil, lateral), len(r.reads)
		c, found := r.path(path, n.Pos, inside)
		if !found {
			r.missing(path, n.Pos, inside)
		}
		return r.generated(r.read(c), n.Pos, height, []string{aliasName(n.Get("alias"), path[len(path)-1])}, true)
	}
	return nil
}

// tableFunction evaluates a function in FROM.
func (r *resolver) tableFunction(n *parser.Node, lateral *scope) joined {
	alias, functions := n.Get("alias"), n.List("functions")
	call := &functions[0].Kids[0]
	name, kind := "", parser.UnknownFunc
	if call.Is("FuncCall") {
		name, kind = r.function(call)
	}
	if kind == parser.UnknownFunc {
		r.lenient++ // Its arguments may name tables or models.
		defer func() { r.lenient-- }()
	}
	height := len(r.reads)
	v := r.generic(n, newScope(nil, lateral), "alias", "lateral")

	names := texts(alias.List("colnames"))
	for _, definition := range n.List("coldeflist") {
		names = append(names, definition.Str("colname"))
	}
	open := name == parser.Offset && r.dialect.UnnestOpens
	if own := r.dialect.FuncColumns(name); len(own) > len(names) {
		names = append(names, own[len(names):]...)
		open = n.Bool("ordinality")
	} else if len(names) == 0 {
		names, open = []string{aliasName(alias, name)}, true
	} else if kind == parser.UnknownFunc || n.Bool("ordinality") && len(names) == 1 {
		open = true
	}
	return elements(aliasName(alias, name), r.generated(v, start(call), height, names, open))
}

// generated returns the table that a call yields. If it is open, its rows may be structs whose fields are columns too.
func (r *resolver) generated(call value, pos int32, height int, names []string, open bool) *relation {
	from := combine(r.reads[height:]...)
	v := derive("generated", sum{}, call)
	rel := &relation{rows: rows{core: v.sum, traits: v.traits, from: r.decide(origin{}, "function in FROM", pos, height, call)}}
	for i, name := range names {
		rel.columns = append(rel.columns, column{name: name, value: derive("place", number(i), v), from: from, pos: pos})
	}
	if open {
		rel.columns = append(rel.columns, opaqueRest(v, from))
	}
	return rel
}
