package parser

import "strconv"

// selectList reads SELECT and FROM, in either order.
func (l *lowerer) selectList() (top stretch) {
	var from stretch
	if l.syntax.has(fromFirst) && l.sees("from") {
		if from = l.aside(l.from); !l.sees("select") {
			l.write("select *")
			l.paste(from)
			return top
		}
	}
	l.mustKeep("select")
	top = l.aside(l.top)
	if l.keep("distinct") {
		if l.keep("on") {
			l.enclose("(", l.expression)
		}
	} else {
		l.skip("all")
	}
	if top.empty() {
		top = l.aside(l.top)
	}
	switch {
	case l.skip("as", "struct"):
		l.write(l.flag(AsStruct) + ",")
		l.list(l.selectItem)
	case l.skip("as", "value"):
		l.selectValue()
	case !l.syntax.has(native) || !l.atListEnd():
		l.list(l.selectItem)
	}
	if l.sees("into") {
		l.unsupported("SELECT INTO")
	}
	if l.paste(from); from.empty() {
		l.from()
	}
	return top
}

// selectValue reads the e of SELECT AS VALUE e. Used as a table, its columns are the fields of e.
func (l *lowerer) selectValue() {
	start := l.mark()
	if l.seesAll("struct", "(") && l.afterBracket(1).isAny("from", ")") {
		l.next()
		l.write(l.flag(AsStruct) + ",")
		l.bracketed(l.selectItem)
		return
	}
	l.expression()
	l.wrap(start, Star+"((")
	l.write(".*)")
}

func (l *lowerer) top() {
	if l.syntax.has(selectTop) && l.sees("top") && l.peek(1).kind == numberToken {
		l.next()
		l.write("limit")
		l.write(l.next().text)
	}
}

func (l *lowerer) selectItem() {
	if l.atPrefixAlias() {
		alias := l.aside(l.label)
		l.next()
		l.expression()
		l.write("as")
		l.paste(alias)
		return
	}
	start, first := l.mark(), l.token()
	l.item = l.at
	l.expression()
	// Any keyword can be a label where the item ends right after it.
	bare := l.token().kind == wordToken && l.peek(1).isAny(",", "from") && !l.atListEnd()
	switch {
	case l.syntax.has(hiveClauses) && l.seesAll("as", "("):
		l.spreadItem(l.cut(start))
	case l.skip("as") || bare || l.atAlias():
		// A reader of such a column would be lowered as a call.
		if name := lowerASCII(l.token().text); l.syntax.has(columnsBeforeCalls) && l.words.keywords[name]&bareCall != 0 && !first.is(name) {
			l.unsupported("a column named " + name)
		}
		l.write("as")
		l.label()
	}
}

// spreadItem reads the names in Spark's explode(m) AS (k, v), and writes an item for each.
func (l *lowerer) spreadItem(call stretch) {
	l.mustSkip("as")
	place := 0
	l.bracketed(func() {
		if len(l.pieces) > MaxBytes/4 {
			l.unsupported("such a long list of aliases")
		}
		l.write(operator + "('column'," + strconv.Itoa(place) + ",")
		l.repeat(call)
		l.write(") as")
		l.name()
		place++
	})
}

func (l *lowerer) atPrefixAlias() bool {
	return l.syntax.has(prefixAliases) && l.peek(1).is(":")
}

// atAlias reports whether an alias follows, with or without AS.
func (l *lowerer) atAlias() bool {
	t := l.token()
	if t.kind != wordToken {
		return t.kind == quotedToken
	}
	return t.text == "as" || l.words.keywords[t.text]&(reservedWord|clauseWord) == 0 && !l.atListEnd()
}

// atListEnd reports whether a closing bracket or the next clause follows.
func (l *lowerer) atListEnd() bool {
	switch l.keyword() {
	case ")", "]", "}", ";", "from", "where", "having", "select", "into":
		return true
	case "group", "order", "sort", "cluster", "distribute", "connect":
		return l.peek(1).is("by")
	case "for":
		return l.syntax.has(pivotStatements)
	case "start":
		return l.peek(1).is("with")
	case "window":
		return l.peek(1).isName() && l.peek(2).is("as")
	case "|>":
		return l.syntax.has(pipes)
	case "qualify":
		return l.syntax.has(qualify)
	case "limit", "offset":
		return l.peek(1).kind == numberToken || l.words.keywords[l.keyword()]&reservedWord != 0
	case "fetch":
		return l.peek(1).isAny("first", "next")
	case "using":
		return l.peek(1).is("sample")
	}
	return l.token().kind == endToken || l.atSetOperation()
}

// selectClauses reads from WHERE on. The clauses that PostgreSQL lacks join its WINDOW clause.
func (l *lowerer) selectClauses(first bool) {
	where := l.aside(func() {
		if l.keep("where") {
			l.expression()
		}
	})
	if l.hierarchy(); where.empty() && l.keep("where") {
		l.expression()
	}
	l.paste(where)
	if l.keep("group", "by") {
		l.groupBy()
	}
	if l.keep("having") {
		l.expression()
	}
	windows := l.aside(l.windowClause)
	filter := l.aside(func() {
		if l.syntax.has(qualify) && l.skip("qualify") {
			l.write(Qualify + " as (partition by (")
			l.expression()
			l.write("))")
		}
	})
	if windows.empty() {
		windows = l.aside(l.windowClause)
	}
	separator := "window"
	for _, clause := range [...]stretch{windows, filter} {
		if !clause.empty() {
			l.write(separator)
			l.paste(clause)
			separator = ","
		}
	}
	// After a later arm of a set operation, SORT BY would belong to the whole.
	for n := 1; l.seesAll("using", "sample") || first && l.atDistribution(); n++ {
		l.write(separator + " " + Step + strconv.Itoa(n) + " as (partition by")
		l.step()
		l.write(")")
		separator = ","
	}
}

func (l *lowerer) atDistribution() bool {
	return l.syntax.has(hiveClauses) && l.token().isAny("sort", "cluster", "distribute") && l.peek(1).is("by")
}

func (l *lowerer) step() {
	if l.skip("using", "sample") {
		l.sample()
		return
	}
	l.writeString(l.next().text + " by")
	l.next()
	l.write(",")
	l.list(func() {
		l.expression()
		for l.token().isAny("asc", "desc", "nulls", "first", "last") {
			l.write(",")
			l.writeWord(l.next().text)
		}
	})
}

func (l *lowerer) groupBy() {
	if l.sees("all") || l.syntax.has(groupByAuto) && l.sees("auto") {
		l.next()
		if l.atListEnd() {
			l.require(!l.syntax.has(native))
			l.write(All + "()")
			return
		}
		if l.peek(-1).is("auto") {
			l.at--
		}
	}
	l.keep("distinct")
	start := l.mark()
	l.list(l.groupItem)
	if l.skip("with", "rollup") || l.skip("with", "cube") {
		l.wrap(start, l.peek(-1).text+"(")
	}
}

func (l *lowerer) groupItem() {
	outer := l.enter()
	switch {
	case l.keep("(", ")"):
	case l.token().isAny("rollup", "cube") && l.peek(1).is("("):
		l.enclose(l.next().text+"(", l.rowOrValue)
	case l.keep("grouping", "sets"):
		l.enclose("(", l.groupItem)
	default:
		l.rowOrValue()
	}
	l.leave(outer)
}
