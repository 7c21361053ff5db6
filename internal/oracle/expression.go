package oracle

import (
	"slices"
	"strconv"
	"strings"
)

func ofKind(scope []*expr, kinds ...kind) []*expr {
	return only(scope, func(e *expr) bool { return slices.Contains(kinds, e.kind) })
}

// peer picks another column of the same kind if there is one, and else a literal.
func (g *generator) peer(scope []*expr, e *expr) *expr {
	others := only(scope, func(other *expr) bool { return other.kind == e.kind && other.field != e.field })
	if len(others) > 0 {
		return pick(g, others)
	}
	return g.literal(e)
}

func (g *generator) literal(e *expr) *expr { return call(e.domain, pick(g, e.samples)) }

// variation gives an expression over a column that is of the column's kind.
func (g *generator) variation(scope []*expr, e *expr) *expr {
	var forms []string
	switch e.kind {
	case number:
		forms = []string{"$1 + 1", "$1 * 2", "$1 + $2", "$1 - $2", "$1 * $2", "greatest($1, $2)", "abs($1 - 10)"}
		if e.field != nil {
			forms = append(forms, "{{ scaled('$1') }}")
		}
	case text:
		forms = []string{"upper($1)", "lower($1)", "left($1, 1)", "$1 || '-' || $2", "concat($1, $2)"}
	case date:
		forms = []string{"$1 + 7", "cast(date_trunc('month', $1) as date)", "least($1, $2)"}
	case truth:
		forms = []string{"(not $1)", "($1 and $2)", "($1 or $2)"}
	case identifier:
		forms = []string{"$1 + 1"}
	}
	form := pick(g, append(forms, "coalesce($1, $3)", "nullif($1, $3)", "case when $4 then $1 else $3 end"))
	return formOver(e.domain, form, e, g.peer(scope, e), g.literal(e), g.condition(scope))
}

// value gives a computed column of any kind.
func (g *generator) value(scope []*expr) *expr {
	e := pick(g, scope)
	switch roll := g.IntN(10); {
	case roll == 0:
		return g.condition(scope)
	case roll == 1:
		return call(words("high", "low"), "case when $1 then 'high' else 'low' end", g.condition(scope))
	case roll == 2:
		return call(words("x"), "md5(concat_ws('|', $1, $2))", e, pick(g, scope))
	case e.kind == identifier:
		return call(numbers(), "$1 % 7", e)
	case e.kind == date && roll < 6:
		return formOver(numbers(), pick(g, []string{"extract(day from $1)", "date_diff('day', $2, $1)"}), e, g.peer(scope, e))
	}
	return g.variation(scope, e)
}

// condition gives a test that most rows pass.
func (g *generator) condition(scope []*expr) *expr {
	if g.chance(12) {
		return call(flags(), "($1 or $2)", g.condition(scope), g.condition(scope))
	}
	e := pick(g, scope)
	forms := []string{"$1 is not null"}
	switch e.kind {
	case number:
		forms = append(forms, "$1 > $2", "$1 >= $2", "$1 <> $2", "$1 between $2 and 25", "$1 > {{ var('floor') }}")
	case text:
		forms = append(forms, "$1 <> $2", "$1 not in ($2, $3)", "$1 is distinct from $2")
	case date, identifier:
		forms = append(forms, "$1 >= $2", "$1 > $2")
	case truth:
		forms = append(forms, "$1 is not false", "coalesce($1, true)")
	}
	return formOver(flags(), pick(g, forms), e, g.literal(e), g.literal(e))
}

func (g *generator) aggregate(scope []*expr) *expr {
	e := pick(g, scope)
	counts := domain{kind: number, samples: []string{"0", "1", "2"}}
	switch roll := g.IntN(10); {
	case roll == 0:
		return call(counts, "count(*)")
	case roll == 1:
		return call(counts, "count(*) filter (where $1)", g.condition(scope))
	case e.kind == number:
		forms := []string{"sum($1)", "sum($1)", "max($1)", "cast(avg($1) as decimal(18, 2))", "sum(case when $2 then $1 else 0 end)"}
		return formOver(e.domain, pick(g, forms), e, g.condition(scope))
	case e.kind == identifier || roll == 2:
		return call(counts, pick(g, []string{"count($1)", "count(distinct $1)"}), e)
	case e.kind == text && roll < 5:
		return call(e.domain, "string_agg($1, ',' order by $1)", e)
	}
	return call(e.domain, pick(g, []string{"min($1)", "max($1)"}), e)
}

// category picks a column to group or partition by.
func (g *generator) category(scope []*expr) *expr {
	if few := ofKind(scope, identifier, text, truth); len(few) > 0 {
		return pick(g, few)
	}
	return pick(g, scope)
}

// ordering sorts an input's rows by one column, and then by its key so that no tie can show.
func (g *generator) ordering(in *input) *expr {
	args := append([]*expr{pick(g, in.all())}, in.refs(in.relation.key)...)
	return call(domain{}, pick(g, []string{"$1, $*", "$1 desc, $*"}), args...)
}

func (g *generator) rowNumber(in *input, partition *expr) *expr {
	return call(numbers(), "row_number() over (partition by $1 order by $2)", partition, g.ordering(in))
}

func (g *generator) window(in *input) *expr {
	scope := in.all()
	partition, e := g.category(scope), pick(g, scope)
	switch roll := g.IntN(5); {
	case roll == 0:
		return g.rowNumber(in, partition)
	case roll == 1:
		return call(e.domain, "lag($1) over (partition by $2 order by $3)", e, partition, g.ordering(in))
	case roll == 2:
		return call(numbers(), "dense_rank() over (order by $1)", e)
	case e.kind == number:
		return call(e.domain, "sum($1) over (partition by $2 order by $3)", e, partition, pick(g, scope))
	}
	return call(numbers(), "count($1) over (partition by $2)", e, partition)
}

// formOver is call for a form that may leave some of the arguments out. It drops those and numbers the rest afresh.
func formOver(d domain, form string, args ...*expr) *expr {
	e := call(d, form)
	for i, arg := range args {
		if placeholder := "$" + strconv.Itoa(i+1); strings.Contains(form, placeholder) {
			e.args = append(e.args, arg)
			e.form = strings.ReplaceAll(e.form, placeholder, "$"+strconv.Itoa(len(e.args)))
		}
	}
	return e
}
