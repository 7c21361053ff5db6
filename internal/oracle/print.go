package oracle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// style is how one model's author writes.
type style struct {
	upper bool
	// bare leaves out a column's qualifier wherever only one input has the name.
	bare bool
	// imports reads each parent through a CTE of its own.
	imports bool
	indent  string
	comment string
}

// template prints a model's file. Each select item and each condition has a line, which the shrinker can drop.
func (r *relation) template() string {
	var b strings.Builder
	if r.materialized != "" {
		fmt.Fprintf(&b, "{{ config(materialized='%s') }}\n", r.materialized)
	}
	b.WriteString(r.style.comment)
	_, locals := r.parts()
	lead := r.style.word("with ")
	for _, local := range locals {
		if local.role == cte {
			fmt.Fprintf(&b, "%s%s %s %s", lead, local.name, r.style.word("as"), r.style.nested(local.query))
			lead = ",\n"
		}
	}
	if lead == ",\n" {
		b.WriteString("\n")
	}
	return b.String() + r.style.query(r.query) + "\n"
}

func (s style) word(keyword string) string {
	if s.upper {
		return strings.ToUpper(keyword)
	}
	return keyword
}

func (s style) nested(q *query) string {
	return "(\n" + s.indent + strings.ReplaceAll(s.query(q), "\n", "\n"+s.indent) + "\n)"
}

func (s style) query(q *query) string {
	lines := []string{s.word("select")}
	if q.distinct {
		lines[0] = s.word("select distinct")
	}
	items := mapped(q.items, func(it *item) string { return s.item(q, it) })
	if q.starsOverUsing() {
		items = slices.Replace(items, 0, 2, "*")
	}
	lines = append(lines, s.indent+strings.Join(items, ",\n"+s.indent))
	for _, in := range q.inputs {
		lines = append(lines, s.input(q, in))
	}
	lines = append(lines, s.conditions(q, "where", q.where)...)
	if q.grouping != ungrouped && len(q.groupBy) > 0 {
		lines = append(lines, s.word("group by ")+s.groupBy(q))
	}
	lines = append(lines, s.conditions(q, "having", q.having)...)
	lines = append(lines, s.conditions(q, "qualify", q.qualify)...)
	if q.orderBy != nil {
		lines = append(lines, s.word("order by ")+s.expr(q, q.orderBy)+s.word(" limit ")+strconv.Itoa(q.limit))
	}
	if q.next != nil {
		lines = append(lines, s.word(q.operator), s.query(q.next))
	}
	return strings.Join(lines, "\n")
}

// starsOverUsing reports whether the first two items are what a lone * means over a join with USING.
func (q *query) starsOverUsing() bool {
	return len(q.inputs) == 2 && q.inputs[1].usesUsing() && len(q.items) > 1 &&
		q.items[0].star == q.inputs[0] && len(q.items[0].exclude) == 0 &&
		q.items[1].star == q.inputs[1] && slices.Equal(q.items[1].exclude, []*field{q.inputs[1].on[0].args[1].field})
}

func (in *input) usesUsing() bool {
	return in.using && len(in.on) == 1 && in.on[0].args[0].field.name() == in.on[0].args[1].field.name()
}

func (s style) item(q *query, it *item) string {
	if it.star == nil {
		if it.field.alias == "" {
			return s.expr(q, it.field.expr)
		}
		return s.expr(q, it.field.expr) + s.word(" as ") + it.field.alias
	}
	if it.spelledOut {
		return strings.Join(mapped(it.star.refs(it.columns()), func(e *expr) string { return s.expr(q, e) }), ",\n"+s.indent)
	}
	excluded := mapped(it.exclude, (*field).name)
	if it.byMacro && it.star.relation.role == model && len(q.inputs) == 1 {
		quoted := mapped(excluded, func(name string) string { return "'" + name + "'" })
		return fmt.Sprintf("{{ columns_of(ref('%s'), [%s]) }}", it.star.relation.name, strings.Join(quoted, ", "))
	}
	star := "*"
	if len(q.inputs) > 1 {
		star = it.star.alias + ".*"
	}
	if len(excluded) > 0 {
		star += s.word(" exclude (") + strings.Join(excluded, ", ") + ")"
	}
	return star
}

func (s style) input(q *query, in *input) string {
	var table string
	switch r := in.relation; r.role {
	case source:
		table = fmt.Sprintf("{{ source('shop', '%s') }}", r.name)
	case seed, model:
		table = fmt.Sprintf("{{ ref('%s') }}", r.name)
	case cte:
		table = r.name
	case subquery:
		table = s.nested(r.query)
	}
	if len(q.inputs) > 1 || in.correlated || in.relation.role == subquery {
		table += s.word(" as ") + in.alias
	}
	switch {
	case in.join == "":
		return s.word("from ") + table
	case in.usesUsing():
		return s.word(in.join) + " " + table + s.word(" using (") + in.on[0].args[0].field.name() + ")"
	}
	return s.word(in.join) + " " + table + " " + strings.Join(s.conditions(q, "on", in.on), "\n")
}

func (s style) conditions(q *query, clause string, conditions []*expr) []string {
	lead := s.word(clause)
	return mapped(conditions, func(e *expr) string {
		line := lead + " " + s.expr(q, e)
		lead = s.indent + s.word("and")
		return line
	})
}

func (s style) groupBy(q *query) string {
	keys := strings.Join(mapped(q.groupBy, func(f *field) string {
		if position := slices.Index(q.columns(), f); q.grouping == byOrdinal && position >= 0 {
			return strconv.Itoa(position + 1)
		}
		return s.expr(q, f.expr)
	}), ", ")
	switch q.grouping {
	case byAll:
		return s.word("all")
	case byRollup:
		return s.word("rollup (") + keys + ")"
	default:
		return keys
	}
}

func (s style) expr(q *query, e *expr) string {
	if e.field != nil {
		name := e.field.name()
		namesakes := func() int { return len(only(q.scope(), func(r *expr) bool { return r.field.name() == name })) }
		if !e.from.correlated && (len(q.inputs) == 1 || s.bare && namesakes() == 1) {
			return name
		}
		return e.from.alias + "." + name
	}
	var pairs []string
	var rest []string
	for i, arg := range e.args {
		if placeholder := "$" + strconv.Itoa(i+1); i < 9 && strings.Contains(e.form, placeholder) {
			pairs = append(pairs, placeholder, s.expr(q, arg))
		} else {
			rest = append(rest, s.expr(q, arg))
		}
	}
	if e.from != nil {
		pairs = append(pairs, "$t", e.from.alias)
	}
	if e.sub != nil {
		pairs = append(pairs, "$q", "("+strings.Join(strings.Fields(s.query(e.sub)), " ")+")")
	}
	return strings.NewReplacer(append(pairs, "$*", strings.Join(rest, ", "))...).Replace(e.form)
}
