package jinja

import "slices"

// statement parses the statement that word begins, within the block that opener began.
func (p *parser) statement(word, opener token) stmt {
	switch word.text {
	case "if":
		return p.ifStatement(word)
	case "for":
		return p.forStatement(word)
	case "set":
		return p.setStatement(word)
	case "do":
		return stmt{kind: stmtDo, value: p.tuple(p.expression)}
	case "print":
		return stmt{kind: stmtPrint, value: p.node(expr{kind: exprConcat, items: p.list("", p.expression)})}
	case "break":
		return p.loopControl(word, stmtBreak)
	case "continue":
		return p.loopControl(word, stmtContinue)
	case "macro", "test", "data_test", "materialization", "docs":
		return p.macroStatement(word)
	case "call":
		return p.callStatement(word)
	case "filter":
		return stmt{kind: stmtCapture, value: p.filters(p.filter(p.captured())), body: p.block(word)}
	case "with":
		return p.withStatement(word)
	case "block", "snapshot", "autoescape":
		return p.plainBlock(word)
	case "include", "import", "from", "extends":
		p.next = len(p.tokens) - 1
		return stmt{kind: stmtLoad}
	}
	if opener.text != "" {
		p.failAt(int(word.pos), "unknown tag '%s' in the '%s' block of line %d", word.text, opener.text, p.template.line(opener.pos))
	}
	p.failAt(int(word.pos), "unknown tag '%s'", word.text)
	return stmt{}
}

func (p *parser) ifStatement(word token) stmt {
	height := len(p.stmtStack)
	for closer := "elif"; closer != "endif"; {
		branch := stmt{kind: stmtBranch, pos: p.peek().pos}
		if closer == "else" {
			branch.body, closer = p.body(word, "endif")
		} else {
			branch.value = p.tuple(p.or)
			branch.body, closer = p.body(word, "elif", "else", "endif")
		}
		p.add(branch)
	}
	return stmt{kind: stmtIf, body: pop(&p.stmtStack, height)}
}

func (p *parser) forStatement(word token) stmt {
	s := stmt{kind: stmtFor, target: p.target()}
	p.expect("in")
	s.value = p.tuple(p.or)
	if p.accept("if") {
		s.condition = p.expression()
	}
	s.recursive = p.accept("recursive")
	var closer string
	p.loops++
	s.body, closer = p.body(word, "else", "endfor")
	p.loops--
	if closer == "else" {
		s.otherwise = p.block(word)
	}
	return s
}

func (p *parser) loopControl(word token, kind stmtKind) stmt {
	if p.loops == 0 {
		p.failAt(int(word.pos), "'%s' outside a loop", word.text)
	}
	return stmt{kind: kind}
}

func (p *parser) setStatement(word token) stmt {
	target := p.target()
	if p.accept("=") {
		return stmt{kind: stmtSet, target: target, value: p.tuple(p.expression)}
	}
	return stmt{kind: stmtCapture, target: target, value: p.filters(p.captured()), body: p.block(word)}
}

func (p *parser) captured() *expr {
	return p.node(expr{kind: exprName, pos: p.peek().pos, name: capturedName})
}

// target parses what can be assigned: a name, a namespace's attribute, or a tuple of those.
func (p *parser) target() *expr {
	target := p.tuple(func() *expr {
		e := p.primary()
		if e.kind == exprName && p.accept(".") {
			return p.node(expr{kind: exprAttr, pos: e.pos, left: e, name: p.name().text})
		}
		return e
	})
	if !assignable(target) {
		p.failAt(int(target.pos), "cannot assign to this expression")
	}
	return target
}

func assignable(e *expr) bool {
	if e.kind == exprTuple {
		return !slices.ContainsFunc(e.items, func(item *expr) bool { return !assignable(item) })
	}
	return e.kind == exprName || e.kind == exprAttr
}

func (p *parser) withStatement(word token) stmt {
	var targets []*expr
	values := p.list("", func() *expr {
		targets = append(targets, p.target())
		p.expect("=")
		return p.expression()
	})
	return stmt{
		kind:   stmtWith,
		target: p.node(expr{kind: exprTuple, items: targets}),
		value:  p.node(expr{kind: exprTuple, items: values}),
		body:   p.block(word),
	}
}

// plainBlock parses a block that only gives its body a scope.
func (p *parser) plainBlock(word token) stmt {
	if name := p.name(); word.text == "autoescape" && name.text != "false" && name.text != "False" {
		p.stop(Unsupported, int(word.pos), "autoescape is not supported")
	}
	p.accept("scoped")
	empty := p.node(expr{kind: exprTuple})
	s := stmt{kind: stmtWith, target: empty, value: empty, body: p.block(word)}
	if word.text == "block" && p.peek().kind == tokenName {
		p.take()
	}
	return s
}

func (p *parser) macroStatement(word token) stmt {
	f := &function{name: p.name().text}
	switch word.text {
	case "materialization":
		p.next = len(p.tokens) - 1
	case "docs":
	case "macro":
		p.signature(f)
	default:
		f.name = "test_" + f.name
		p.signature(f)
	}
	p.functionBody(f, word)
	return stmt{kind: stmtMacro, function: f}
}

func (p *parser) callStatement(word token) stmt {
	f := &function{name: "caller"}
	if p.at("(") {
		p.signature(f)
	}
	call := p.expression()
	if call.kind != exprCall {
		p.failAt(int(word.pos), "expected a call")
	}
	p.functionBody(f, word)
	return stmt{kind: stmtCall, value: call, function: f}
}

func (p *parser) signature(f *function) {
	p.expect("(")
	hasDefault := false
	f.defaults = p.list(")", func() *expr {
		name := p.name()
		f.parameters = append(f.parameters, name.text)
		if p.accept(":") { // dbt allows a type here, and ignores it
			p.postfix(p.primary())
		}
		if p.accept("=") {
			hasDefault = true
			return p.expression()
		}
		if hasDefault {
			p.failAt(int(name.pos), "non-default argument follows default argument")
		}
		return nil
	})
}

func (p *parser) functionBody(f *function, word token) {
	loops := p.loops
	p.functions, p.loops = append(p.functions, f), 0
	f.body = p.block(word)
	p.functions, p.loops = p.functions[:len(p.functions)-1], loops
}

// noteSpecial tells the functions around a name that their body uses it.
func (p *parser) noteSpecial(name string) {
	for _, f := range p.functions {
		if !slices.Contains(f.parameters, name) {
			f.takesVarargs = f.takesVarargs || name == "varargs"
			f.takesKwargs = f.takesKwargs || name == "kwargs"
			f.takesCaller = f.takesCaller || name == "caller"
		}
	}
}
