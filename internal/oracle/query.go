package oracle

import "slices"

// A generated project is a graph of queries in which a reference points at the column it reads and has no name of its
// own. An edit changes the graph, and is followed through in exactly those models that are then printed again.

type kind int

const (
	number kind = iota
	text
	date
	truth
	identifier
)

// domain is what the generator knows of a column's values, so that it writes SQL that binds and keeps some rows.
type domain struct {
	kind kind
	// entity is what an identifier identifies. Joins equate identifiers of one entity.
	entity string
	// samples are literals that the column is likely to hold.
	samples []string
}

// field is a column that a relation stores or a query computes.
type field struct {
	// alias is empty for a plain reference, which takes the name of what it reads.
	alias string
	expr  *expr
	domain
}

func (f *field) name() string {
	if f.alias != "" {
		return f.alias
	}
	return f.expr.field.name()
}

// expr is a reference to a field of an input, or a form in which $1 to $9 stand for args, $* for the other args,
// $q for the subquery and $t for the input's whole row.
type expr struct {
	from  *input
	field *field

	form string
	args []*expr
	sub  *query
	domain
}

func call(d domain, form string, args ...*expr) *expr {
	return &expr{form: form, args: args, domain: d}
}

func (e *expr) walk(visit func(*expr)) {
	visit(e)
	for _, arg := range e.args {
		arg.walk(visit)
	}
}

// dangling reports whether the expression reads a column that is gone.
func (e *expr) dangling() bool {
	if e.field != nil {
		return !slices.Contains(e.from.relation.columns(), e.field)
	}
	return slices.ContainsFunc(e.args, (*expr).dangling)
}

type role int

const (
	source role = iota
	seed
	model
	cte
	subquery
)

type relation struct {
	name string
	role role
	// key is a set of columns that settles the whole row. Ordering by it leaves no ties that could show.
	key []*field

	stored []*field
	rows   [][]string

	query *query

	style        style
	materialized string
	// unused holds CTEs that nothing reads.
	unused []*relation
}

func (r *relation) columns() []*field {
	if r.query == nil {
		return r.stored
	}
	return r.query.columns()
}

// input is a relation in a FROM clause.
type input struct {
	relation *relation
	alias    string
	// join is empty on a query's first input. The first of on equates two references.
	join  string
	on    []*expr
	using bool
	// correlated is whether a subquery reads the input, or it is read in one, so that references need the alias.
	correlated bool
}

func (in *input) ref(f *field) *expr { return &expr{from: in, field: f, domain: f.domain} }

func (in *input) refs(fields []*field) []*expr {
	refs := make([]*expr, len(fields))
	for i, f := range fields {
		refs[i] = in.ref(f)
	}
	return refs
}

func (in *input) all() []*expr { return in.refs(in.relation.columns()) }

// item is an entry of a select list: a field, or a star over an input.
type item struct {
	field *field

	star    *input
	exclude []*field
	// byMacro asks the adapter for the columns, as dbt_utils.star does.
	byMacro bool
	// spelledOut lists the columns by name.
	spelledOut bool
}

func (it *item) columns() []*field {
	if it.star == nil {
		return []*field{it.field}
	}
	return without(it.star.relation.columns(), it.exclude...)
}

type grouping int

const (
	ungrouped grouping = iota
	byExpression
	byOrdinal
	byAll
	byRollup
)

type query struct {
	distinct bool
	items    []*item
	inputs   []*input
	where    []*expr
	grouping grouping
	groupBy  []*field
	having   []*expr
	qualify  []*expr
	// orderBy comes with a limit.
	orderBy *expr
	limit   int
	// operator joins the query to the next arm of a set operation.
	operator string
	next     *query
}

func (q *query) columns() []*field {
	var fields []*field
	for _, it := range q.items {
		fields = append(fields, it.columns()...)
	}
	return fields
}

// scope lists every column of the query's inputs.
func (q *query) scope() []*expr {
	var refs []*expr
	for _, in := range q.inputs {
		refs = append(refs, in.all()...)
	}
	return refs
}

func (q *query) add(alias string, e *expr) *field {
	f := &field{alias: alias, expr: e, domain: e.domain}
	q.items = append(q.items, &item{field: f})
	return f
}

func (q *query) has(name string) bool {
	return slices.ContainsFunc(q.columns(), func(f *field) bool { return f.name() == name })
}

// output finds the column that passes a reference on, or nil.
func (q *query) output(ref *expr) *field {
	for _, it := range q.items {
		if it.star == ref.from && !slices.Contains(it.exclude, ref.field) {
			return ref.field
		}
		if it.star == nil && it.field.expr.from == ref.from && it.field.expr.field == ref.field {
			return it.field
		}
	}
	return nil
}

// expressions lists every expression of the query's own clauses, at any depth.
func (q *query) expressions() []*expr {
	roots := slices.Concat(q.where, q.having, q.qualify)
	for _, it := range q.items {
		if it.star == nil {
			roots = append(roots, it.field.expr)
		}
	}
	for _, in := range q.inputs {
		roots = append(roots, in.on...)
	}
	if q.orderBy != nil {
		roots = append(roots, q.orderBy)
	}
	var all []*expr
	for _, root := range roots {
		root.walk(func(e *expr) { all = append(all, e) })
	}
	return all
}

// parts lists the queries that a model's file holds and the CTEs and subqueries among them, each after those it reads.
func (r *relation) parts() (queries []*query, locals []*relation) {
	var visitQuery func(*query)
	visitLocal := func(local *relation) {
		if local.role >= cte && !slices.Contains(locals, local) {
			visitQuery(local.query)
			locals = append(locals, local)
		}
	}
	visitQuery = func(q *query) {
		for _, in := range q.inputs {
			visitLocal(in.relation)
		}
		for _, e := range q.expressions() {
			if e.sub != nil {
				visitQuery(e.sub)
			}
		}
		queries = append(queries, q)
		if q.next != nil {
			visitQuery(q.next)
		}
	}
	for _, local := range r.unused {
		visitLocal(local)
	}
	visitQuery(r.query)
	return queries, locals
}

func without[T comparable](list []T, unwanted ...T) []T {
	return only(list, func(v T) bool { return !slices.Contains(unwanted, v) })
}

func only[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !wanted(v) })
}

func mapped[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, v := range list {
		converted[i] = convert(v)
	}
	return converted
}
