package parser

import "strings"

func (l *lowerer) arguments(c *call) {
	if c.name == "trim" && l.skipAny("both", "leading", "trailing") != "" {
		l.skip("from")
	} else if c.name == "trim" {
		l.skip("from")
	}
	for ; !l.sees(")"); c.place++ {
		if !l.seesAll("order", "by") {
			l.separate(c)
			l.argument(c)
		}
		l.argumentClauses(c)
		if !l.skip(",") {
			return
		}
		l.require(!l.sees(")") || l.syntax.has(trailingCommas))
	}
}

func (l *lowerer) argument(c *call) {
	start := l.mark()
	t, next := l.token(), l.peek(1)
	switch {
	case l.keywordArgument(c), l.lambda(c):
	case c.readsFile && t.isName() && next.isAny(",", ")") && !t.isAny("null", "true", "false"):
		l.writeString(l.readName())
	case t.isName() && (next.isAny("=>", ":=") || c.readsFile && next.is("=")):
		l.writeName(l.dialect.Key(l.readName()))
		l.next()
		l.write("=>")
		l.argumentValue()
	case c.name == "position" && c.count == 1:
		l.operators(otherPower)
	case c.name == "xmlelement" && c.place == 0 && l.skip("name"):
		l.writeString(l.readName())
	case t.is("variadic") && l.syntax.has(native):
		l.keep("variadic")
		l.expression()
	default:
		if t.is("key") && strings.HasPrefix(c.name, "json_object") && (next.kind == stringToken || l.peek(2).is("value")) {
			l.next()
		}
		l.argumentValue()
		l.valueName(start)
	}
}

func (l *lowerer) argumentValue() {
	switch start := l.mark(); {
	case l.atTableArgument():
		l.tableArgument()
	case l.sees("select") && !l.syntax.has(native):
		l.query()
		l.wrap(start, "(")
	default:
		l.expression()
	}
}

// keywordArgument reads an argument that is a word rather than a value, such as the DAY of DATEADD(DAY, 1, d).
func (l *lowerer) keywordArgument(c *call) bool {
	t, next := l.token(), l.peek(1)
	alone := next.isAny(",", ")", "from") || t.is("week") && next.is("(")
	if !alone || !t.isName() && t.kind != stringToken {
		return false
	}
	for _, slot := range l.words.slots[c.name] {
		switch {
		case slot.place != c.place || slot.count != 0 && slot.count != c.count:
			continue
		case !slot.orColumn:
			l.datePart()
		case t.kind == wordToken && l.words.keywords[t.text]&timeUnit != 0:
			l.write(operator + "(")
			l.writeString(t.text)
			l.write("," + Maybe + "(")
			l.name()
			l.write("))")
		default:
			continue
		}
		return true
	}
	return false
}

// datePart reads DAY, 'day' or WEEK(MONDAY), as a string.
func (l *lowerer) datePart() {
	l.require(l.token().isName() || l.token().kind == stringToken)
	part := lowerASCII(l.next().text)
	if l.sees("(") && l.peek(2).is(")") {
		part += "(" + l.peek(1).text + ")"
		l.at += 3
	}
	l.writeString(part)
}

// lambda reads x -> e, (x, y) -> e or LAMBDA x, y: e, if one is next.
func (l *lowerer) lambda(c *call) bool {
	if !l.syntax.has(lambdas) {
		return false
	}
	var types []string
	parameter := func() {
		if l.name(); l.syntax.has(typedLambdas) && l.token().isName() {
			types = append(types, l.peek(-1).text, l.typeName())
		}
	}
	start := l.mark()
	switch {
	case l.sees("lambda") && l.peek(1).isName() && l.peek(2).isAny(":", ","):
		l.next()
		l.list(l.name)
		l.mustSkip(":")
	case !l.atArrow() || l.syntax.has(freeOperators) && !l.takesLambda(c):
		return false
	case l.skip("(", ")", "->"):
		l.write(Lambda + "(")
		l.expression()
		l.write(")")
		return true
	default:
		l.oneOrMany(parameter)
		l.mustSkip("->")
	}
	l.write(",")
	l.expression()
	if l.wrap(start, Lambda+"("); types != nil {
		l.write(",")
		l.writeWord(strings.Join(types, " "))
	}
	return true
}

func (l *lowerer) atArrow() bool {
	if l.sees("(") {
		return l.afterBracket(0).is("->")
	}
	typed := l.syntax.has(typedLambdas) && l.peek(1).isName() && l.peek(2).is("->")
	return l.token().isName() && (l.peek(1).is("->") || typed)
}

// takesLambda tells a lambda from the JSON operator, which DuckDB spells alike.
func (l *lowerer) takesLambda(c *call) bool {
	return c.name == "columns" || c.place == 1 && l.words.keywords[c.name]&lambdaCall != 0
}

// argumentClauses reads the keywords that can follow an argument. Each becomes an argument itself.
func (l *lowerer) argumentClauses(c *call) {
	for l.token().kind == wordToken || l.sees(":") {
		switch {
		case l.seesAll("order", "by"):
			l.require(c.order.empty())
			c.order = l.aside(func() {
				l.keep("order", "by")
				l.list(l.sortItem)
			})
		case l.nullTreatment(c):
		case l.skip("having"):
			l.require(l.token().isAny("max", "min"))
			l.callWord(c, "having "+l.next().text)
			l.separate(c)
			l.expression()
		case l.token().isAny("from", "for", "in", "placing", "similar", "escape", "limit", "value", ":", "default", "passing"):
			l.callWord(c, strings.Replace(l.next().text, ":", "value", 1))
			l.separate(c)
			start := l.mark()
			l.expression()
			l.valueName(start)
		case l.skip("returning"):
			l.callWord(c, "returning "+l.typeName())
		case strings.HasPrefix(c.name, "json") || c.name == "listagg":
			// FORMAT JSON, NULL ON ERROR, WITH ARRAY WRAPPER, ON OVERFLOW TRUNCATE '..' and the like.
			if l.callWord(c, l.next().text); l.token().kind == stringToken {
				l.separate(c)
				l.constant()
			}
		default:
			return
		}
	}
}

func (l *lowerer) nullTreatment(c *call) bool {
	found := false
	if l.sees("from") && l.peek(1).isAny("first", "last") && l.peek(2).isAny("over", "ignore", "respect") {
		l.next()
		l.callWord(c, "from "+l.next().text)
		found = true
	}
	if l.token().isAny("ignore", "respect") && l.peek(1).is("nulls") {
		l.callWord(c, l.next().text+" nulls")
		l.next()
		found = true
	}
	return found
}
