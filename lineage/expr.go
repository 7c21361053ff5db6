package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// expr gives the value of an expression, and pushes the origins of what it reads on r.reads.
func (r *resolver) expr(n *parser.Node, s *scope) value {
	v := r.evaluate(n, s)
	if s.rollup != nil && holds(s.rollup.keys, v) {
		v = s.rollup.side.wrap(v)
	}
	return v
}

func (r *resolver) evaluate(n *parser.Node, s *scope) value {
	if n == nil {
		return constantValue()
	}
	switch n.Kind {
	case "ColumnRef":
		return r.read(r.columnRef(n, s))
	case "A_Const":
		return r.constant(n)
	case "A_Expr":
		return r.operation(n, s)
	case "BoolExpr":
		return r.logic(n, s)
	case "CaseExpr":
		return r.choice(n, s)
	case "TypeCast":
		target := r.dialect.Type(n.Get("typeName"))
		return cast(r.expr(n.Get("arg"), s), target)
	case "FuncCall":
		return r.call(n, s)
	case "GroupingFunc", "JsonArrayAgg", "JsonObjectAgg":
		return r.aggregate(s, false, func() value { return derive("window", s.rows.sum(), r.generic(n, s)) })
	case "SubLink":
		return r.subquery(n, s)
	case "SortBy":
		return r.sortKey(n, r.expr(n.Get("node"), s))
	case "ParamRef":
		// $1 reads a column by its place.
		return derive("place", digestTexts(n.Str("number")), r.read(bundle(r.expand(s.tables, nil), false)))
	case "XmlExpr":
		return apply("named", 0, r.generic(n, s), implicitNames(n))
	case "SelectStmt":
		return r.read(r.result(r.query(n, s), true))
	}
	return r.generic(n, s)
}

func (r *resolver) exprs(nodes []parser.Node, s *scope) []value {
	values := make([]value, len(nodes))
	for i := range nodes {
		values[i] = r.expr(&nodes[i], s)
	}
	return values
}

func cast(v value, target string) value {
	wanted := typeNamed(target)
	if v.is(converted) && v.sqlType == wanted {
		return v
	}
	return apply("cast", strict, v, constantValue(target)).typed(wanted).with(converted)
}

// choice gives the value of CASE. IF() comes to the same, and so does leaving out ELSE NULL.
func (r *resolver) choice(n *parser.Node, s *scope) value {
	height := len(r.operands)
	push := func(n *parser.Node) {
		v := r.expr(n, s)
		r.operands = append(r.operands, v)
	}
	operator, args := "case", n.List("args")
	if subject := n.Get("arg"); subject != nil {
		operator = "case of"
		push(subject)
	}
	for i := range args {
		if arg := &args[i]; arg.Is("CaseWhen") {
			push(arg.Get("expr"))
			push(arg.Get("result"))
		} else {
			push(arg)
		}
	}
	if otherwise := n.Get("defresult"); otherwise != nil {
		push(otherwise)
	} else if n.Is("CaseExpr") || len(args) == 2 {
		r.operands = append(r.operands, constantValue("n"))
	}
	v := apply(operator, 0, r.operands[height:]...)
	r.operands = r.operands[:height]
	return v
}

// generic hashes every field of a node but those named, so that syntax which nobody thought of errs toward "changed".
func (r *resolver) generic(n *parser.Node, s *scope, skip ...string) value {
	operator, operands := len(r.operator), len(r.operands)
	r.operator = appendText(r.operator, n.Kind)
	r.spell(n, s, skip)
	v := apply(string(r.operator[operator:]), 0, r.operands[operands:]...)
	r.operator, r.operands = r.operator[:operator], r.operands[:operands]
	return v
}

// spell writes a node's scalars and shape on r.operator, and the values of its expressions on r.operands.
func (r *resolver) spell(n *parser.Node, s *scope, skip []string) {
	r.operator = append(appendText(r.operator, n.Text), '(')
	for i := range n.Kids {
		kid := &n.Kids[i]
		if slices.Contains(skip, kid.Field) {
			continue
		}
		r.operator = appendText(append(r.operator, ','), kid.Field)
		if kid.Kind == "" || kid.Kind == "String" {
			r.operator = append(r.operator, '=')
			r.spell(kid, s, nil)
		} else {
			v := r.expr(kid, s)
			r.operator, r.operands = append(r.operator, '?'), append(r.operands, v)
		}
	}
	r.operator = append(r.operator, ')')
}

// implicitNames stands for the names of the columns that an expression reads, where those become data.
func implicitNames(n *parser.Node) value {
	var names []string
	contains(n, func(n *parser.Node) bool {
		names = append(names, lastName(n))
		return false
	})
	return constantValue(slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}

// constant gives a literal's value. One that a run fills in, such as '{{ run_started_at }}', also takes the symbol's name.
func (r *resolver) constant(n *parser.Node) value {
	v := constantValue(n.Text)
	if strings.HasPrefix(n.Text, "i") {
		v.sqlType = typeNamed(someInteger)
	}
	if len(r.variant.Symbols) == 0 || n.Pos < 0 {
		return v
	}
	first := int(n.Pos)
	end := first + literalLength(n, r.variant.SQL[min(first, len(r.variant.SQL)):])
	for i, symbol := range r.variant.Symbols {
		if symbol.Start >= first && symbol.End <= end {
			v.sum = digest("symbol", v.sum, digestTexts(symbol.Name), number(symbol.Start-first))
			r.symbolsPlaced[i] = true
		}
	}
	return v
}

// binaryParts returns the parts of an expression with a plain operator between two operands.
func binaryParts(n *parser.Node) (operator string, left, right *parser.Node) {
	if name := n.List("name"); n.Is("A_Expr") && n.Str("kind") == "AEXPR_OP" && len(name) == 1 && n.Get("lexpr") != nil {
		return name[0].Text, n.Get("lexpr"), n.Get("rexpr")
	}
	return "", nil, nil
}

func (r *resolver) operation(n *parser.Node, s *scope) value {
	if operator, left, right := binaryParts(n); operator != "" {
		if operator == "+" && !r.dialect.PlusJoins {
			return apply(operator, commutes|strict, r.expr(left, s), r.expr(right, s))
		}
		return operate(operator, r.expr(left, s), r.expr(right, s))
	}
	if list := n.Get("rexpr"); n.Str("kind") == "AEXPR_IN" && list.Is("List") {
		return apply("in", 0, r.generic(n, s, "rexpr"), apply("list", commutes, r.exprs(list.Kids, s)...))
	}
	return r.generic(n, s)
}

func operate(operator string, left, right value) value {
	switch operator {
	case "=", "<>", "*":
		return apply(operator, commutes|strict, left, right)
	case ">":
		return apply("<", strict, right, left)
	case ">=":
		return apply("<=", strict, right, left)
	case "<", "<=", "+", "-", "/", "%":
		return apply(operator, strict, left, right)
	}
	return apply(operator, 0, left, right)
}

func (r *resolver) logic(n *parser.Node, s *scope) value {
	operator := n.Str("boolop")
	if operator == "NOT_EXPR" {
		return r.generic(n, s)
	}
	var values []value
	for _, term := range terms(n, operator, nil) {
		values = append(values, r.expr(term, s))
	}
	return apply(operator, commutes, values...)
}

// terms appends the operands of nested ANDs, or of nested ORs.
func terms(n *parser.Node, operator string, list []*parser.Node) []*parser.Node {
	if n == nil {
		return list
	}
	if !n.Is("BoolExpr") || n.Str("boolop") != operator {
		return append(list, n)
	}
	args := n.List("args")
	for i := range args {
		list = terms(&args[i], operator, list)
	}
	return list
}

// sortKey gives a value with the direction that a SortBy node sorts it in, its defaults spelled out.
func (r *resolver) sortKey(n *parser.Node, v value) value {
	direction, nulls := n.Str("sortby_dir"), n.Str("sortby_nulls")
	if direction == "SORTBY_DEFAULT" {
		direction = "SORTBY_ASC"
	}
	if r.dialect.NullsSortHigh == parser.Yes &&
		(direction == "SORTBY_ASC" && nulls == "SORTBY_NULLS_LAST" || direction == "SORTBY_DESC" && nulls == "SORTBY_NULLS_FIRST") {
		nulls = "SORTBY_NULLS_DEFAULT"
	}
	return apply("sort", 0, v, constantValue(append(texts(n.List("useOp")), direction, nulls)...))
}

// subquery gives the value of EXISTS, IN, ARRAY or a scalar subquery.
func (r *resolver) subquery(n *parser.Node, s *scope) value {
	before := s.reads()
	query := n.Get("subselect")
	rel := r.query(query, s)
	correlated := s.reads() != before
	r.checkWidth(n, rel)

	var result value
	if n.Str("subLinkType") == "EXISTS_SUBLINK" {
		result = r.read(r.result(&relation{rows: rel.rows}, false))
	} else {
		result = r.read(r.result(rel, contains(query, func(n *parser.Node) bool { return n.Bool(parser.AsStruct) })))
	}
	if correlated {
		// The level says which of the outer values inside are bound here.
		result = derive("correlated", number(s.level), result)
	} else if !result.is(random) {
		result.traits |= constant
	}
	return apply("subquery", 0, r.generic(n, s, "subselect"), result)
}

// result returns one column that depends on all of a relation.
func (r *resolver) result(rel *relation, withNames bool) column {
	c := bundle(rel.all(), withNames)
	c.value = derive("result", rel.rows.sum(), c.value)
	c.traits |= rel.rows.traits
	c.from = combine(c.from, rel.rows.from)
	return c
}
