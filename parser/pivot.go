package parser

func (l *lowerer) atPivot() bool {
	return l.syntax.has(pivots) &&
		(l.seesAll("pivot", "(") || l.sees("unpivot") && l.peek(1).isAny("(", "include", "exclude"))
}

// pivot reads PIVOT (..) or UNPIVOT (..) after a table.
func (l *lowerer) pivot() {
	if l.skip("pivot") {
		l.pivotClause()
	} else {
		l.mustSkip("unpivot")
		l.unpivotClause()
	}
	if !l.atPivot() && !l.atJoin() {
		l.tableAlias()
	}
}

// pivotParts are the arguments of Pivot.
type pivotParts struct {
	aggregates, keys, values, groups, extras stretch
}

func (l *lowerer) writePivot(p pivotParts) {
	l.write("cross join " + Pivot + "(")
	for i, part := range [...]stretch{p.aggregates, p.keys, p.values, p.groups} {
		if i > 0 {
			l.write(",")
		}
		l.write(List + "(")
		l.paste(part)
		l.write(")")
	}
	l.paste(p.extras)
	l.write(")")
}

// extend adds what a reader writes to the end of a stretch.
func (l *lowerer) extend(s *stretch, read func()) {
	*s = l.aside(func() {
		l.paste(*s)
		read()
	})
}

func (l *lowerer) pivotClause() {
	var p pivotParts
	l.mustSkip("(")
	p.aggregates = l.aside(func() { l.list(l.aliasedValue) })
	l.mustSkip("for")
	for l.pivotKey(&p); !l.token().isAny(")", "group", "default"); {
		l.pivotKey(&p)
	}
	l.pivotGroups(&p)
	if l.skip("default", "on", "null") {
		l.extend(&p.extras, func() {
			l.write(", 'default on null',")
			l.expression()
		})
	}
	l.mustSkip(")")
	l.writePivot(p)
}

// pivotKey reads e [IN (value, ...)]. Several keys give a column for each combination of their values, which are then
// extras: the resolver cannot name such columns.
func (l *lowerer) pivotKey(p *pivotParts) {
	later := !p.keys.empty()
	l.extend(&p.keys, func() {
		if later {
			l.write(",")
		}
		if l.sees("(") && l.afterBracket(0).is("in") {
			l.bracketed(l.expression)
		} else {
			l.operators(otherPower)
		}
	})
	if later {
		l.extend(&p.extras, func() {
			l.write("," + List + "(")
			l.paste(p.values)
			l.write(")")
		})
		p.values = stretch{}
	}
	switch {
	case !l.skip("in"):
	case l.opensQuery(0):
		l.extend(&p.extras, func() {
			l.write(",")
			l.subquery()
		})
	case l.skip("(", "any"):
		l.extend(&p.extras, func() {
			if l.write(", array_agg('any'"); l.keep("order", "by") {
				l.list(l.sortItem)
			}
			l.write(")")
		})
		l.mustSkip(")")
	case later:
		l.extend(&p.extras, func() { l.enclose(","+List+"(", l.pivotValue) })
	default:
		p.values = l.aside(func() { l.bracketed(l.pivotValue) })
	}
}

func (l *lowerer) pivotValue() {
	start := l.mark()
	// DuckDB reads a bare name here as a string.
	if l.syntax.has(pivotStatements) && l.token().isName() && l.peek(1).isAny(",", ")", "as") && !l.token().isAny("null", "true", "false") {
		l.writeString(l.readName())
	} else {
		l.rowOrValue()
	}
	l.pivotAlias(start)
}

func (l *lowerer) aliasedValue() {
	start := l.mark()
	l.expression()
	l.pivotAlias(start)
}

// pivotAlias reads an optional name or constant for what was written since a mark.
func (l *lowerer) pivotAlias(start mark) {
	constant := func() bool { return l.token().kind == stringToken || l.token().kind == numberToken }
	if !l.skip("as") && !l.atAlias() && !constant() {
		return
	}
	if l.write(","); constant() {
		l.primary()
	} else {
		l.name()
	}
	l.wrap(start, As+"(")
}

func (l *lowerer) pivotGroups(p *pivotParts) {
	if l.skip("group", "by") {
		p.groups = l.aside(func() { l.list(l.name) })
	}
}

func (l *lowerer) unpivotClause() {
	withNulls := l.skip("include", "nulls")
	l.skip("exclude", "nulls")
	l.mustSkip("(")
	l.write("cross join " + Unpivot + "(" + List + "(")
	l.oneOrMany(l.name)
	l.mustSkip("for")
	l.write("),")
	l.name()
	l.mustSkip("in")
	l.enclose(","+List+"(", l.unpivotEntry)
	if withNulls {
		l.write(", 'include nulls'")
	}
	l.mustSkip(")")
	l.write(")")
}

func (l *lowerer) unpivotEntry() {
	start := l.mark()
	switch {
	case l.atRow():
		l.enclose(List+"(", l.expression)
	case l.token().isName() && l.peek(1).kind == stringToken:
		l.name()
	default:
		l.expression()
	}
	l.pivotAlias(start)
}

func isPivotStatement(t *token) bool {
	return t.isAny("pivot", "pivot_wider", "unpivot", "pivot_longer")
}

// pivotStatement reads DuckDB's PIVOT t ON .. USING .. and UNPIVOT t ON .. INTO ...
func (l *lowerer) pivotStatement() {
	widens := l.next().isAny("pivot", "pivot_wider")
	l.write("select * from")
	l.table(true)
	l.joins(false)
	if !widens {
		l.unpivotStatement()
		return
	}
	var p pivotParts
	for more := l.skip("on"); more; more = l.skip(",") {
		l.pivotKey(&p)
	}
	p.aggregates = l.aside(func() {
		if l.skip("using") {
			l.list(l.aliasedValue)
		} else {
			l.write("count(*)")
		}
	})
	l.pivotGroups(&p)
	l.writePivot(p)
}

func (l *lowerer) unpivotStatement() {
	l.mustSkip("on")
	entries := l.aside(func() { l.list(l.unpivotEntry) })
	l.write("cross join " + Unpivot + "(" + List + "(")
	if l.skip("into", "name") {
		name := l.aside(l.label)
		l.require(l.skipAny("value", "values") != "")
		if l.sees("(") {
			l.bracketed(l.label)
		} else {
			l.list(l.label)
		}
		l.write("),")
		l.paste(name)
	} else {
		l.write(`"value"), "name"`)
	}
	l.write("," + List + "(")
	l.paste(entries)
	l.write("))")
}
