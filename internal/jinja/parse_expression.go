package jinja

import "strings"

// The functions from expression to primary go from the loosest binding to the tightest.

func (p *parser) node(e expr) *expr {
	rise := func(child *expr) {
		if child != nil {
			e.height = max(e.height, child.height+1)
		}
	}
	rise(e.left)
	rise(e.right)
	for _, item := range e.items {
		rise(item)
	}
	if e.height > maxHeight {
		p.tooDeep()
	}
	return &e
}

func (p *parser) constant(t token, v Value) *expr {
	return p.node(expr{kind: exprConstant, pos: t.pos, value: v})
}

// list parses items between commas, up to and including closer. The empty closer is the end of the tag.
func (p *parser) list(closer string, item func() *expr) []*expr {
	height := len(p.exprStack)
	for !p.at(closer) {
		e := item()
		if p.exprStack = append(p.exprStack, e); !p.accept(",") && !p.at(closer) {
			p.expected("','")
		}
	}
	p.take()
	return pop(&p.exprStack, height)
}

// tuple parses one item, or several without brackets.
func (p *parser) tuple(item func() *expr) *expr {
	first := item()
	if !p.at(",") {
		return first
	}
	items := []*expr{first}
	for p.accept(",") && p.peek().kind != tokenEnd && !p.at(")") && !p.at("in") {
		items = append(items, item())
	}
	return p.node(expr{kind: exprTuple, pos: first.pos, items: items})
}

func (p *parser) expression() *expr {
	p.descend()
	e := p.or()
	for p.accept("if") {
		choice := expr{kind: exprCondition, pos: e.pos, left: e, items: []*expr{p.or()}}
		if p.accept("else") {
			choice.right = p.expression()
		}
		e = p.node(choice)
	}
	p.nesting--
	return e
}

func (p *parser) or() *expr {
	e := p.and()
	for p.at("or") {
		e = p.node(expr{kind: exprOr, pos: p.take().pos, left: e, right: p.and()})
	}
	return e
}

func (p *parser) and() *expr {
	e := p.not()
	for p.at("and") {
		e = p.node(expr{kind: exprAnd, pos: p.take().pos, left: e, right: p.not()})
	}
	return e
}

func (p *parser) not() *expr {
	if !p.at("not") {
		return p.comparison()
	}
	p.descend()
	e := p.node(expr{kind: exprNot, pos: p.take().pos, left: p.not()})
	p.nesting--
	return e
}

func (p *parser) comparison() *expr {
	first := p.binary(sumLevel)
	var links []*expr
	for op := p.comparator(); op != ""; op = p.comparator() {
		links = append(links, p.node(expr{kind: exprCompare, pos: p.peek().pos, name: op, left: p.binary(sumLevel)}))
	}
	if links == nil {
		return first
	}
	return p.node(expr{kind: exprCompare, pos: first.pos, left: first, items: links})
}

// comparator takes a comparison's operator, or returns "".
func (p *parser) comparator() string {
	switch p.peek().text {
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return p.take().text
	case "not":
		if p.followedBy("in") {
			p.next += 2
			return "not in"
		}
	}
	return ""
}

const (
	sumLevel = iota + 1
	concatLevel
	productLevel
	powerLevel
)

func operatorLevel(t token) int {
	if t.kind != tokenOperator {
		return 0
	}
	switch t.text {
	case "+", "-":
		return sumLevel
	case "~":
		return concatLevel
	case "*", "/", "//", "%":
		return productLevel
	case "**":
		return powerLevel
	}
	return 0
}

// binary parses operators of at least a level. In Jinja all of them group to the left, even **.
func (p *parser) binary(lowest int) *expr {
	e := p.filters(p.unary())
	for {
		switch level := operatorLevel(p.peek()); {
		case level < lowest:
			return e
		case level == concatLevel:
			items := []*expr{e}
			for p.accept("~") {
				items = append(items, p.binary(productLevel))
			}
			e = p.node(expr{kind: exprConcat, pos: e.pos, items: items})
		default:
			t := p.take()
			e = p.node(expr{kind: exprBinary, pos: t.pos, name: t.text, left: e, right: p.binary(level + 1)})
		}
	}
}

// filters parses the filters, tests and calls that follow e.
func (p *parser) filters(e *expr) *expr {
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.at("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) filter(operand *expr) *expr {
	e := expr{kind: exprFilter, pos: p.peek().pos, left: operand, name: p.dottedName()}
	if p.at("(") {
		e.items = p.arguments()
	}
	return p.node(e)
}

func (p *parser) dottedName() string {
	name := p.name().text
	if !p.at(".") {
		return name
	}
	parts := []string{name}
	for p.accept(".") {
		parts = append(parts, p.name().text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) test(operand *expr) *expr {
	negated := p.accept("not")
	e := expr{kind: exprTest, pos: p.peek().pos, left: operand, name: p.dottedName()}
	switch t := p.peek(); {
	case t.text == "(":
		e.items = p.arguments()
	case t.text == "is":
		p.failAt(int(t.pos), "tests cannot be chained with 'is'")
	case t.text == "else" || t.text == "or" || t.text == "and":
	case t.kind != tokenEnd && t.kind != tokenOperator || t.text == "[" || t.text == "{":
		e.items = []*expr{p.postfix(p.primary())}
	}
	if negated {
		return p.node(expr{kind: exprNot, pos: e.pos, left: p.node(e)})
	}
	return p.node(e)
}

func (p *parser) unary() *expr {
	if !p.at("-") && !p.at("+") {
		return p.postfix(p.primary())
	}
	p.descend()
	t := p.take()
	e := p.node(expr{kind: exprSign, pos: t.pos, name: t.text, left: p.unary()})
	p.nesting--
	return e
}

func (p *parser) postfix(e *expr) *expr {
	for {
		switch t := p.peek(); {
		case p.accept("."):
			if index := p.peek(); index.kind == tokenInteger {
				e = p.node(expr{kind: exprItem, pos: t.pos, left: e, right: p.constant(index, p.number(p.take()))})
			} else {
				e = p.node(expr{kind: exprAttr, pos: t.pos, left: e, name: p.name().text})
			}
		case p.accept("["):
			e = p.subscript(e, t)
			p.expect("]")
		case t.text == "(":
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) subscript(operand *expr, bracket token) *expr {
	bound := func() *expr {
		if p.at(":") || p.at("]") {
			return nil
		}
		return p.tuple(p.expression)
	}
	first := bound()
	if !p.at(":") {
		if first == nil {
			first = p.node(expr{kind: exprTuple})
		}
		return p.node(expr{kind: exprItem, pos: bracket.pos, left: operand, right: first})
	}
	bounds := []*expr{first, nil, nil}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		bounds[i] = bound()
	}
	return p.node(expr{kind: exprSlice, pos: bracket.pos, left: operand, items: bounds})
}

func (p *parser) call(callee *expr) *expr {
	return p.node(expr{kind: exprCall, pos: p.peek().pos, left: callee, items: p.arguments()})
}

func (p *parser) arguments() []*expr {
	p.expect("(")
	keywords := false
	return p.list(")", func() *expr {
		t := p.peek()
		switch {
		case p.accept("*"), p.accept("**"):
			keywords = true
			return p.node(expr{kind: exprSpread, pos: t.pos, name: t.text, left: p.expression()})
		case t.kind == tokenName && p.followedBy("="):
			keywords = true
			p.next += 2
			return p.node(expr{kind: exprKeyword, pos: t.pos, name: t.text, left: p.expression()})
		case keywords:
			p.failAt(int(t.pos), "a positional argument follows a keyword argument")
		}
		return p.expression()
	})
}

func (p *parser) primary() *expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		return p.word(p.take())
	case t.kind == tokenString:
		text := p.unquote(p.take())
		if p.peek().kind != tokenString {
			return p.constant(t, String(text))
		}
		parts := []string{text}
		for p.peek().kind == tokenString {
			parts = append(parts, p.unquote(p.take()))
		}
		return p.constant(t, String(strings.Join(parts, "")))
	case t.kind == tokenInteger || t.kind == tokenFloat:
		return p.constant(t, p.number(p.take()))
	case p.accept("("):
		if p.accept(")") {
			return p.node(expr{kind: exprTuple, pos: t.pos})
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		return p.node(expr{kind: exprList, pos: t.pos, items: p.list("]", p.expression)})
	case p.accept("{"):
		return p.node(expr{kind: exprDict, pos: t.pos, items: p.list("}", func() *expr {
			key := p.expression()
			p.exprStack = append(p.exprStack, key)
			p.expect(":")
			return p.expression()
		})})
	}
	p.expected("an expression")
	return nil
}

func (p *parser) word(t token) *expr {
	e := expr{kind: exprConstant, pos: t.pos, name: t.text}
	switch t.text {
	case "true", "True":
		e.value = Bool(true)
	case "false", "False":
		e.value = Bool(false)
	case "none", "None":
		e.value = None{}
	case "varargs", "kwargs", "caller":
		p.noteSpecial(t.text)
		fallthrough
	default:
		e.kind = exprName
	}
	return p.node(e)
}
