package lineage

import (
	"github.com/sqlimpact/sqlimpact/parser"
)

// condition is WHERE, ON or the like, split at its ANDs.
type condition struct {
	terms []value
	// fixed are the values that it holds to a constant.
	fixed []value
	// leftMatched and rightMatched are the values of one input of a join that it equates with the other input's.
	leftMatched, rightMatched []value
}

// condition evaluates a condition. The tables are the right input, if it is a join's.
func (r *resolver) condition(n *parser.Node, s *scope, right tables) (c condition) {
	for _, term := range terms(n, "AND_EXPR", nil) {
		operator, a, b := binaryParts(term)
		if term.Is("A_Expr") && term.Str("kind") == "AEXPR_NOT_DISTINCT" {
			operator, a, b = notDistinct, term.Get("lexpr"), term.Get("rexpr")
		}
		if operator == "" || s.rollup != nil {
			if v := r.expr(term, s); v.sum != constantValue("btrue").sum {
				c.terms = append(c.terms, v)
			}
			continue
		}
		x, y := r.operand(a, s, right), r.operand(b, s, right)
		switch {
		case operator == "=" && r.isOne(a) && r.isOne(b):
		case x.is(rowNumber) && (operator == "<=" && r.isOne(b) || operator == "<" && y.sum == constantValue("i2").sum):
			c.equate("=", x, operand{value: constantValue("i1")})
		case operator == "=" || operator == notDistinct:
			c.equate(operator, x, y)
		default:
			c.terms = append(c.terms, operate(operator, x.value, y.value))
		}
	}
	return c
}

const notDistinct = "is not distinct from"

// operand is one side of a comparison, with the inputs of the join that it reads.
type operand struct {
	value
	readsLeft, readsRight bool
}

func (r *resolver) operand(n *parser.Node, s *scope, right tables) operand {
	all, onRight := s.reads(), right.reads()
	v := r.expr(n, s)
	all, onRight = s.reads()-all, right.reads()-onRight
	return operand{value: v, readsLeft: all > onRight, readsRight: onRight > 0}
}

func (c *condition) equate(operator string, x, y operand) {
	switch {
	case x.is(rowNumber) && x.sum == soleRowNumber().sum && y.sum == constantValue("i1").sum:
	case operator == notDistinct:
		c.terms = append(c.terms, apply(operator, commutes, x.value, y.value))
	default:
		c.terms = append(c.terms, operate(operator, x.value, y.value))
	}
	c.match(x, y)
	c.match(y, x)
}

// match notes that, for one value of other, only one value of own passes.
func (c *condition) match(own, other operand) {
	switch {
	case other.is(random) || own.sqlType.mayMerge(other.sqlType):
	case other.is(constant):
		c.fixed = append(c.fixed, own.value)
	case own.readsRight && !own.readsLeft && !other.readsRight:
		c.rightMatched = append(c.rightMatched, own.value)
	case own.readsLeft && !own.readsRight && !other.readsLeft:
		c.leftMatched = append(c.leftMatched, own.value)
	}
}
