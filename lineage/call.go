package lineage

import (
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// function returns the name under which a call is hashed, and what it does to rows. OVER is not looked at.
func (r *resolver) function(n *parser.Node) (string, parser.FuncKind) {
	parts := n.List("funcname")
	last := parts[len(parts)-1].Text
	name := last
	if len(parts) > 1 {
		name = strings.Join(texts(parts), ".")
	}
	kind := r.dialect.Func(name)
	if kind == parser.UnknownFunc && name != last {
		// Extensions such as PostGIS are called through their schema.
		kind = r.dialect.Func(last)
	}
	switch defined, isDefined := r.functions[strings.ToLower(last)]; {
	case n.Bool("agg_star") || n.Bool("agg_distinct") || n.Get("agg_order") != nil || n.Get("agg_filter") != nil:
		kind = parser.Aggregate
	case r.scalars[strings.ToLower(name)] || r.scalars[strings.ToLower(last)]:
		kind = parser.Scalar
	case isDefined && (kind == parser.UnknownFunc || defined.kind == parser.UnknownFunc):
		kind = defined.kind
	}
	return name, kind
}

func (r *resolver) call(n *parser.Node, s *scope) value {
	name, kind := r.function(n)
	if v, isMarker := r.marker(name, n, s); isMarker {
		return v
	}
	if over := n.Get("over"); over != nil {
		r.checkPlace(name, n, s)
		return r.window(name, n, over, s)
	}
	if kind == parser.Aggregate {
		r.checkPlace(name, n, s)
		return r.aggregate(s, ignoresRepeats(name, n), func() value { return r.invocation(name, n, s) }).noisyIf(r.picksAmongTies(name), tied)
	}

	if _, own := r.functions[name]; (name == "if" || name == "iff") && r.dialect.Func(name) == parser.Scalar && !own {
		return r.choice(n, s)
	}
	v := r.invocation(name, n, s)
	switch kind {
	case parser.Volatile:
		if r.occurrences == nil {
			r.occurrences = map[string]int{}
		}
		r.occurrences[name]++
		// Two calls are two values, also when they are in two models.
		occurrence := digest("occurrence", s.rows.sum(), digestTexts(r.node.Name), number(r.occurrences[name]))
		return derive("volatile", occurrence, v).with(random)
	case parser.SetReturning:
		return r.expansion(v, v, s)
	case parser.UnknownFunc:
		r.reachesOutside = true
		return r.unknownCall(name, v, r.dialect.SetsInSelect, s)
	case parser.ScalarOrAggregate:
		return r.unknownCall(name, v, false, s)
	}
	return v
}

func (v value) with(t traits) value {
	v.traits |= t
	return v
}

func (v value) noisyIf(condition bool, t traits) value {
	if condition {
		v.traits |= t
	}
	return v
}

// picksAmongTies reports whether an aggregate or window function can depend on the order in which rows arrive.
func (r *resolver) picksAmongTies(name string) bool {
	switch name {
	case "count", "sum", "min", "max", "avg", "bool_and", "bool_or", "rank", "dense_rank":
		return false
	}
	r.hasTies = true
	return true
}

// invocation hashes a call's name, arguments and options, but for its window.
func (r *resolver) invocation(name string, n *parser.Node, s *scope) value {
	// The function's definition is part of its name.
	if defined, found := r.functions[strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])]; found {
		name += string(defined.sum[:])
	}
	args := n.List("args")
	if name == "count" && len(args) == 1 && args[0].Is("A_Const") && strings.HasPrefix(args[0].Text, "i") && !n.Bool("agg_distinct") {
		args = nil // The same as count(*).
	}

	height := len(r.operands)
	for i := range args {
		v := r.expr(&args[i], s)
		r.operands = append(r.operands, v)
	}
	result := resultType(name, r.operands[height:])
	options := r.options(n, s)
	r.operands = append(r.operands, options)
	v := apply("call "+name, 0, r.operands[height:]...)
	r.operands = r.operands[:height]
	return v.typed(result)
}

// options hashes the fields of a call that are neither its name, its arguments nor its window.
func (r *resolver) options(n *parser.Node, s *scope) value {
	for i := range n.Kids {
		switch n.Kids[i].Field {
		case "funcname", "funcformat", "args", "agg_star", "over":
		default:
			return r.generic(n, s, "funcname", "funcformat", "args", "agg_star", "over")
		}
	}
	return value{traits: constant}
}

// aggregate evaluates a call over the rows of a group.
func (r *resolver) aggregate(s *scope, ignoresRepeats bool, call func() value) value {
	rollup, own, outer := s.rollup, s.reads(), s.outer.allReads()
	s.rollup = nil
	if s.list != nil {
		s.list.inAggregate++
	}
	v := call()
	if s.list != nil {
		s.list.inAggregate--
	}
	s.rollup = rollup
	if s.reads() == own && s.outer.allReads() != outer {
		r.doubt(-1, "an aggregate in a subquery reads only the outer query's columns")
	}
	input := s.ungrouped
	if ignoresRepeats && s.repeated != nil {
		input = s.repeated.unrepeated(v).sum()
	}
	return derive("aggregate", input, v).typed(v.sqlType)
}

// ignoresRepeats reports whether an aggregate gives the same, however often a row comes.
func ignoresRepeats(name string, n *parser.Node) bool {
	// Trino's max(e, n) lists the n largest.
	return len(n.List("args")) == 1 && (name == "min" || name == "max" || name == "count" && n.Bool("agg_distinct"))
}

// expansion notes a call in the select list that can change the number of rows, as far as the cause does.
func (r *resolver) expansion(call, cause value, s *scope) value {
	if s.list != nil && s.clause >= inSelect {
		s.list.expansions = append(s.list.expansions, cause)
		s.list.expanded = append(s.list.expanded, r.reads[s.list.height:]...)
	}
	return derive("expansion", s.rows.sum(), call)
}

// unknownCall treats a function as whatever it could be where it stands: scalar, aggregate or set-returning.
func (r *resolver) unknownCall(name string, call value, mayReturnSet bool, s *scope) value {
	list := s.list
	call.traits &^= constant // It may be volatile too.
	switch {
	case list == nil || s.clause < inHaving || list.inAggregate > 0:
		return call
	case mayReturnSet && s.clause >= inSelect:
		return r.expansion(call, call, s)
	case list.aggregated:
		return derive("aggregate", s.ungrouped, call)
	case list.plain:
		// A column stands outside every call, so the query has no aggregate.
		return call
	}
	return r.expansion(call, constantValue(name), s)
}

// marker evaluates the calls that lowering makes up, where their arguments are not plain values.
func (r *resolver) marker(name string, n *parser.Node, s *scope) (v value, isMarker bool) {
	args := n.List("args")
	switch name {
	case parser.Lambda:
		depth := len(r.parameters)
		for i := range len(args) - 1 {
			r.parameters = append(r.parameters, lastName(&args[i]))
		}
		body := r.expr(&args[len(args)-1], s)
		r.parameters = r.parameters[:depth]
		return apply("lambda", 0, body, value{sum: digest("binds", number(depth), number(len(args))), traits: constant}), true
	case parser.As:
		return apply("as", 0, r.expr(&args[0], s), constantValue(label(&args[1]))), true
	case parser.Struct:
		return r.structure(args, s), true
	case "named_struct":
		if r.dialect.Func(name) == parser.Scalar {
			return r.namedStructure(args, s), true
		}
	case parser.Maybe:
		path := texts(args[0].List("fields"))
		c, _ := r.path(path, n.Pos, s)
		return derive("maybe", digestTexts(path[len(path)-1]), r.read(c)), true
	case "query", "query_table":
		r.doubt(n.Pos, "%s() reads tables that are named in a string", name)
	case parser.Star:
		return r.read(bundle(r.starColumns(n, s), true)), true
	case parser.Unpack:
		var spread []value
		for _, c := range r.picked(findColumnsCall(n), s) {
			spread = append(spread, r.withBound(c, s, func() value { return r.expr(&args[0], s) }), constantValue(c.name))
		}
		return derive("unpack", sum{}, spread...), true
	case parser.Columns:
		if s.list != nil && s.list.bound != nil {
			return r.read(s.lend(*s.list.bound, s)), true
		}
		// Outside the select list, the clause is repeated for each column.
		return r.read(bundle(r.picked(n, s), false)), true
	}
	return v, false
}

// label returns the text of a name or constant that names something.
func label(n *parser.Node) string {
	if n.Is("A_Const") {
		return literal(n)
	}
	return lastName(n)
}
