package parser

// shape says which clauses a query has of those that PostgreSQL merges into the query around it.
type shape struct{ with, tail bool }

// maxRedundantBrackets keeps opensQuery, which looks through them at each level, from taking quadratic time.
const maxRedundantBrackets = 200

// opensQuery reports whether the token so far ahead is a bracket that holds a query.
func (l *lowerer) opensQuery(ahead int) bool {
	if !l.peek(ahead).is("(") {
		return false
	}
	for ahead++; l.peek(ahead).is("("); ahead++ {
		if !l.afterBracket(ahead).isAny(")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch") {
			return false
		}
		if ahead > maxRedundantBrackets {
			l.unsupported("such a long run of brackets")
		}
	}
	first, second := l.peek(ahead), l.peek(ahead+1)
	if first.kind != wordToken {
		return false
	}
	switch first.text {
	case "select", "with":
		return true
	case "values":
		return second.is("(") || second.kind != punctuationToken && !second.isAny("is", "in", "as", "=")
	case "table":
		return second.isName() && !second.isAny("is", "in", "as")
	case "from":
		return l.syntax.has(fromFirst)
	}
	return l.syntax.has(pivotStatements) && isPivotStatement(first)
}

func (l *lowerer) subquery() shape {
	l.mustKeep("(")
	s := l.query()
	l.mustKeep(")")
	return s
}

func (l *lowerer) query() shape {
	outer := l.enter()
	var own, inner shape
	if own.with = l.keep("with"); own.with {
		l.keep("recursive")
		l.commonTables()
	}
	start := l.mark()
	var top stretch
	switch {
	case l.sees("("):
		inner = l.subquery()
	case l.startsPipeline():
		l.pipeline(start)
	default:
		top = l.simpleQuery(true)
	}
	if l.atSetOperation() {
		l.limitArm(start, top)
		l.setOperations()
		inner, top = shape{}, stretch{}
	}
	tail := l.aside(l.queryTail)
	own.tail = !tail.empty() || !top.empty()
	// Only in PostgreSQL does (SELECT .. LIMIT 1) ORDER BY x sort first.
	if own.with && inner.with || own.tail && inner.tail && !l.syntax.has(native) {
		l.prefix(start, "select * from")
		l.write(inlineTable)
		inner = shape{}
	}
	l.paste(tail)
	l.paste(top)
	if l.syntax.has(pipes) && l.sees("|>") {
		l.pipeline(start)
		own.tail, inner = false, shape{}
	}
	l.leave(outer)
	return shape{own.with || inner.with, own.tail || inner.tail}
}

func (l *lowerer) commonTables() {
	for {
		l.name()
		if l.sees("(") && !l.opensQuery(0) {
			l.enclose("(", l.name)
		}
		if l.seesAll("using", "key") {
			l.unsupported("USING KEY")
		}
		l.require(l.skip("as") || !l.syntax.has(native))
		l.write("as")
		_ = l.keep("materialized") || l.keep("not", "materialized")
		l.subquery()
		l.searchAndCycle()
		if !l.skip(",") || l.syntax.has(trailingCommas) && l.sees("select") {
			return
		}
		l.write(",")
	}
}

func (l *lowerer) searchAndCycle() {
	if l.keep("search", "depth", "first", "by") || l.keep("search", "breadth", "first", "by") {
		l.list(l.name)
		l.mustKeep("set")
		l.name()
	}
	if l.keep("cycle") {
		l.list(l.name)
		l.mustKeep("set")
		l.name()
		if l.keep("to") {
			l.primary()
			l.mustKeep("default")
			l.primary()
		}
		l.mustKeep("using")
		l.name()
	}
}

func (l *lowerer) atSetOperation() bool {
	switch l.keyword() {
	case "union", "intersect", "except":
		return true
	case "minus":
		return l.syntax.has(minus)
	case "full", "outer":
		return l.peek(1).is("union") || l.peek(1).is("outer") && l.peek(2).is("union")
	}
	return false
}

func (l *lowerer) setOperations() {
	for l.atSetOperation() {
		padded := l.skip("full", "outer") || l.skip("full") || l.skip("outer")
		if l.skip("minus") {
			l.write("except")
		} else {
			l.write(l.next().text)
		}
		if !l.keep("all") && !l.skip("distinct") && l.syntax.has(setQuantifiers) && l.peek(-1).is("union") {
			refuse(int(l.peek(-1).pos), "UNION needs ALL or DISTINCT")
		}
		byName := l.skip("by", "name") || l.skip("strict", "corresponding") || padded && l.skip("corresponding")
		l.require(byName && !l.syntax.has(native) || !byName && !padded)
		start := l.mark()
		if l.sees("(") {
			l.subquery()
		} else {
			l.limitArm(start, l.simpleQuery(false))
		}
		if byName {
			flags := l.flag(ByName)
			if padded {
				flags += "," + l.flag("padded")
			}
			l.wrap(start, "select "+flags+" from (")
			l.grow()
			if l.sees("intersect") {
				l.unsupported("INTERSECT after BY NAME")
			}
		}
		l.grow()
	}
}

// limitArm gives one arm of a set operation the LIMIT that its TOP became.
func (l *lowerer) limitArm(start mark, top stretch) {
	if !top.empty() {
		l.paste(top)
		l.wrap(start, "(")
	}
}

// simpleQuery reads a query with no set operator or ORDER BY, and returns its TOP as a LIMIT.
func (l *lowerer) simpleQuery(first bool) (top stretch) {
	switch {
	case l.sees("values"):
		start := l.mark()
		l.values()
		if l.atAlias() {
			l.wrap(start, "select * from (")
			l.tableAlias()
		}
	case l.skip("table"):
		l.write("select * from")
		l.tableName()
	case l.syntax.has(pivotStatements) && isPivotStatement(l.token()):
		l.pivotStatement()
	default:
		outer := l.connects
		l.connects = l.connectsAhead()
		top = l.selectList()
		l.selectClauses(first)
		l.connects = outer
	}
	return top
}

func (l *lowerer) values() {
	l.mustKeep("values")
	l.list(func() {
		if l.seesAll("row", "(") && !l.syntax.has(native) {
			l.next()
		}
		if l.atRow() {
			l.enclose("(", l.namedValue)
			return
		}
		l.write("(")
		l.expression()
		l.write(")")
	})
}

// queryTail reads the clauses that follow the last arm of a query.
func (l *lowerer) queryTail() {
	if l.keep("order", "by") {
		if !l.syntax.has(native) && l.skip("all") {
			l.write(All + "()")
			l.direction()
		} else {
			l.list(l.sortItem)
		}
	}
	for {
		switch {
		case l.keep("limit"):
			l.limit()
		case l.keep("offset"):
			l.expression()
			l.skipAny("row", "rows")
		case l.skip("fetch"):
			l.fetch()
		case l.keep("for", "update"), l.keep("for", "share"), l.keep("for", "no", "key", "update"), l.keep("for", "key", "share"):
			if l.keep("of") {
				l.list(l.name)
			}
			_ = l.keep("nowait") || l.keep("skip", "locked")
		case l.skip("with", "no", "schema", "binding"):
		default:
			return
		}
	}
}

func (l *lowerer) limit() {
	if l.keep("all") {
		return
	}
	start := l.mark()
	l.expression()
	if l.skipAny("%", "percent") != "" {
		l.wrap(start, operator+"('percent',")
	}
}

func (l *lowerer) fetch() {
	l.skipAny("first", "next")
	l.write("fetch first (")
	if l.token().isAny("row", "rows") {
		l.write("1")
	} else {
		l.expression()
	}
	l.write(") rows")
	l.skipAny("row", "rows")
	if !l.keep("with", "ties") {
		l.skip("only")
		l.write("only")
	}
}

func (l *lowerer) sortItem() {
	l.expression()
	l.direction()
}

func (l *lowerer) direction() {
	if l.sees("using") && l.peek(1).kind == operatorToken {
		l.keep("using", l.peek(1).text)
	} else if !l.skip("asc") {
		l.keep("desc")
	}
	_ = l.keep("nulls", "first") || l.keep("nulls", "last")
}
