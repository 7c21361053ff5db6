package parser

// suffixed reads a value with its subscripts, fields, paths and casts.
func (l *lowerer) suffixed() {
	start, first := l.mark(), l.at
	l.primary()
	// open is whether PostgreSQL takes a subscript or field after what is written, without brackets around it.
	open := false
	enclose := func() {
		if !open {
			l.wrap(start, "(")
			open = true
		}
	}
	for l.token().kind == punctuationToken {
		switch {
		case l.skip("::"):
			l.write("as")
			l.writeType(l.typeName())
			l.wrap(start, "cast(")
			open = false
		case l.sees("["):
			enclose()
			l.subscript()
		case l.skip(".", "*"):
			enclose()
			l.write(".*")
			l.star(start, first)
			open = false
		case l.syntax.has(chainedCalls) && l.sees(".") && l.peek(2).is("("):
			l.next()
			l.call([]string{lowerASCII(l.readName())}, l.cut(start))
			l.grow()
			open = false
		case l.syntax.has(variantPaths) && l.token().isAny(":", "."):
			l.next()
			enclose()
			l.write("[")
			l.pathKey()
			l.write("]")
		case l.skip("."):
			enclose()
			l.write(".")
			l.name()
		case l.syntax.has(jsonPaths) && l.skip(":"):
			l.jsonPath()
			l.wrap(start, operator+"(':',")
			open = false
		default:
			return
		}
		l.grow()
	}
	if l.syntax.has(sparkOperators) && l.skip("?", "::") {
		l.write("as")
		l.writeType(l.typeName())
		l.wrap(start, Try+"(cast(")
		l.write(")")
	}
}

// pathKey reads a key of a document. Its case counts, quoted or not.
func (l *lowerer) pathKey() {
	l.require(l.token().isName())
	if t := l.next(); t.kind == quotedToken {
		l.writeString(t.text)
	} else {
		l.writeString(l.source(t))
	}
}

// jsonPath reads what follows the colon in Databricks's doc:a.b[0], which is all constant.
func (l *lowerer) jsonPath() {
	first := l.token()
	for more := true; more; more = l.skip(".") || l.sees("[") {
		if l.sees("[") {
			l.at = int(l.token().match) + 1
		} else {
			l.readName()
		}
	}
	l.write(",")
	l.writeString(l.sql[first.pos:l.peek(-1).end])
}

func (l *lowerer) subscript() {
	l.mustKeep("[")
	start := l.mark()
	bound := func() {
		if l.skip("-", ":") {
			// DuckDB's way to leave out the end before a step.
			l.at--
		} else if !l.token().isAny(":", "]") {
			l.expression()
		}
	}
	bound()
	if l.skip(":") {
		to := l.aside(bound)
		if l.skip(":") {
			from := l.cut(start)
			l.write(operator + "('slice'")
			for _, part := range [...]stretch{from, to, l.aside(bound)} {
				l.write("," + List + "(")
				l.paste(part)
				l.write(")")
			}
			l.write(")")
		} else {
			l.write(":")
			l.paste(to)
		}
	}
	l.mustKeep("]")
}

func (l *lowerer) primary() {
	switch t := l.token(); t.kind {
	case numberToken:
		l.write(l.next().text)
	case stringToken, verbatimToken:
		l.constant()
	case positionToken:
		l.write("$" + l.next().text)
	case quotedToken:
		l.columnOrCall()
	case wordToken:
		if !l.keywordValue() {
			l.columnOrCall()
		}
	default:
		l.bracketOrStar()
	}
}

func (l *lowerer) bracketOrStar() {
	start, first := l.mark(), l.at
	switch {
	case l.opensQuery(0):
		l.subquery()
	case l.sees("(") && l.syntax.has(namedTuples) && l.argumentCount() > 1:
		l.enclose(Struct+"(", l.namedValue)
	case l.sees("("):
		single := l.argumentCount() == 1 && l.tokens[l.token().match-1].is(",")
		if l.enclose("(", l.namedValue); single {
			l.prefix(start, "row")
		}
	case l.sees("[") && l.syntax.has(bracketLists):
		l.array()
	case l.sees("{") && l.syntax.has(structLiterals):
		l.braces(Struct+"(", l.structField)
	case l.sees("{") && l.syntax.has(variantPaths):
		l.braces("object_construct(", l.entry)
	case l.syntax.has(columnsCalls) && l.skip("*", "columns"):
		l.at--
		l.primary()
		l.wrap(start, Unpack+"(")
	case l.skip("*"):
		l.star(start, first)
	default:
		l.unexpected()
	}
}

// atRow reports whether a bracket that is all of an item follows, rather than one that starts an expression.
func (l *lowerer) atRow() bool {
	return l.sees("(") && !l.opensQuery(0) && l.afterBracket(0).kind != operatorToken && !l.afterBracket(0).isAny("::", ".", "[")
}

// rowOrValue reads an item where (a, b) is a list, not a struct.
func (l *lowerer) rowOrValue() {
	if l.atRow() && l.argumentCount() > 1 && !l.afterBracket(0).isAny("in", "is", "not") {
		l.enclose("(", l.expression)
	} else {
		l.expression()
	}
}

// constant reads a literal, and the strings that continue it.
func (l *lowerer) constant() {
	start := l.mark()
	for parts := 0; ; parts++ {
		t := l.next()
		if t.kind == verbatimToken {
			l.write(literal + "(")
			l.writeString(t.text)
			l.write(")")
		} else {
			l.writeString(t.text)
		}
		if next := l.token(); next.kind != stringToken && next.kind != verbatimToken {
			if parts > 0 {
				l.wrap(start, operator+"('adjacent',")
			}
			return
		}
		l.write(",")
	}
}

// position reads t.$1, whose value can be that of any column of the table.
func (l *lowerer) position() {
	l.write(operator + "('position'," + Star + "(")
	l.name()
	l.next()
	l.write(".*),")
	l.writeString(l.next().text)
	l.write(")")
}

// keywordValue reads a value that starts with a keyword, if one is next.
func (l *lowerer) keywordValue() bool {
	t, next := l.token(), l.peek(1)
	switch t.text {
	case "null", "true", "false":
		return l.keep(t.text)
	case "case":
		return !next.isAny(",", ".", ")", "as", "from") && l.caseValue()
	case "cast", "try_cast", "safe_cast":
		return next.is("(") && l.cast()
	case "exists":
		if l.opensQuery(1) {
			l.keep("exists")
			l.subquery()
			return true
		}
	case "array", "struct", "map":
		if l.constructor() {
			return true
		}
	case "interval":
		if l.interval() {
			return true
		}
	case "approximate":
		if next.isAny("count", "percentile_disc") && l.peek(2).is("(") {
			l.next()
			l.call([]string{"approximate_" + l.next().text}, stretch{})
			return true
		}
	}
	class := l.words.keywords[t.text]
	switch {
	case l.hierarchyValue():
		return true
	case next.is("("):
		l.require(class&notCalled == 0)
		return false
	case next.is("."):
		return false
	case class&bareCall != 0:
		l.writeName(l.next().text)
		l.write("()")
		return true
	case l.atTypedLiteral() && class&notCalled == 0:
		l.typedLiteral()
		return true
	}
	l.require(class&reservedWord == 0)
	return false
}

func (l *lowerer) caseValue() bool {
	if l.mustKeep("case"); !l.sees("when") {
		l.expression()
	}
	for l.keep("when") {
		l.expression()
		l.mustKeep("then")
		l.expression()
	}
	if l.keep("else") {
		l.expression()
	}
	l.mustKeep("end")
	return true
}

func (l *lowerer) columnOrCall() {
	if l.atFunction() {
		l.qualifiedCall()
		return
	}
	if l.peek(1).is(".") && l.peek(2).kind == positionToken {
		l.position()
		return
	}
	start, first := l.mark(), l.at
	l.column()
	if l.skip(".", "*") {
		l.write(".*")
		l.star(start, first)
	}
}

func (l *lowerer) column() {
	for l.name(); l.sees(".") && l.peek(1).isName(); l.name() {
		l.keep(".")
	}
}
