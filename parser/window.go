package parser

// callClauses reads WITHIN GROUP, FILTER and OVER.
func (l *lowerer) callClauses() {
	if l.keep("within", "group") {
		l.mustKeep("(", "order", "by")
		l.list(l.sortItem)
		l.mustKeep(")")
	}
	if l.keep("filter", "(") {
		l.skip("where")
		l.write("where")
		l.expression()
		l.mustKeep(")")
	}
	if l.sees("over") && (l.peek(1).is("(") || l.peek(1).isName() && !l.peek(1).is("from")) {
		if l.keep("over"); l.sees("(") {
			l.window()
		} else {
			l.windowName()
		}
	}
}

func (l *lowerer) windowName() { l.writeName(l.dialect.Key(l.readName())) }

// windowClause reads WINDOW, and writes its definitions alone.
func (l *lowerer) windowClause() {
	if !l.skip("window") {
		return
	}
	l.list(func() {
		l.windowName()
		if l.mustKeep("as"); l.sees("(") {
			l.window()
			return
		}
		l.write("(")
		l.windowName()
		l.write(")")
	})
}

func (l *lowerer) window() {
	l.mustKeep("(")
	if l.token().isName() && !l.peek(1).is("by") && !l.token().isAny("rows", "range", "groups") {
		l.windowName()
	}
	spark := l.syntax.has(hiveClauses)
	if l.skip("partition", "by") || spark && l.skip("distribute", "by") {
		l.write("partition by")
		l.list(l.expression)
	}
	if l.skip("order", "by") || spark && l.skip("sort", "by") {
		l.write("order by")
		l.list(l.sortItem)
	}
	if l.keepAny("rows", "range", "groups") {
		l.frame()
	}
	l.mustKeep(")")
}

func (l *lowerer) frame() {
	if l.skip("between") {
		l.write("between")
		l.frameBound()
		l.mustKeep("and")
		l.frameBound()
	} else {
		l.write("between")
		l.frameBound()
		l.write("and current row")
	}
	if l.keep("exclude") {
		l.require(l.keep("current", "row") || l.keepAny("group", "ties") || l.keep("no", "others"))
	}
}

func (l *lowerer) frameBound() {
	if l.keep("current", "row") {
		return
	}
	if !l.keep("unbounded") {
		l.operators(notPower)
	}
	l.require(l.keepAny("preceding", "following"))
}
