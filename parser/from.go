package parser

func (l *lowerer) from() {
	if !l.keep("from") {
		return
	}
	outer := l.enter()
	l.tables()
	l.leave(outer)
}

func (l *lowerer) tables() {
	l.table(true)
	l.joins(false)
	for l.skip(",") {
		if l.syntax.has(trailingCommas) && l.atListEnd() {
			return
		}
		if l.syntax.has(commaJoins) {
			l.write("cross join")
		} else {
			l.write(",")
		}
		l.table(false)
		l.grow()
		l.joins(l.syntax.has(commaJoins))
	}
}

// joins reads all that can extend the tables on the left.
func (l *lowerer) joins(afterComma bool) {
	for {
		switch {
		case l.skip("lateral", "view"):
			l.lateralView()
		case l.atPivot():
			l.pivot()
		case l.atJoin():
			if afterComma && l.token().isAny("right", "full") {
				// Only here does it matter whether a comma binds as tightly as CROSS JOIN.
				l.write("cross join " + Step + "('comma')")
				l.grow()
			}
			l.join()
		default:
			return
		}
		l.grow()
	}
}

func (l *lowerer) atJoin() bool {
	for ahead := range 5 {
		t := l.peek(ahead)
		if t.is("join") {
			return true
		}
		if t.kind != wordToken || l.words.keywords[t.text]&joinWord == 0 {
			break
		}
	}
	return false
}

func (l *lowerer) join() {
	natural := l.keep("natural")
	special := l.skipAny("asof", "positional")
	side := l.skipAny("inner", "left", "right", "full", "cross")
	l.skip("outer")
	if filter := l.skipAny("semi", "anti"); filter != "" {
		l.require(special == "")
		if special = filter; side == "right" {
			special = "right " + filter
		}
		side = ""
	}
	l.skip("directed")
	l.mustSkip("join")
	if special == "asof" && l.syntax.has(matchConditions) {
		side = "left"
	}
	if special == "asof" && side == "left" {
		special = "asof left"
	} else if special != "" && side != "" && side != "inner" || special != "" && natural {
		l.unsupported("this kind of join")
	}
	at := l.mark()
	l.table(false)
	if side == "cross" && l.syntax.has(bareJoins) && l.token().isAny("on", "using") {
		side = "inner"
	}
	l.prefix(at, side+" join")
	switch {
	case natural || side == "cross":
	case special != "":
		l.specialCondition(special)
	default:
		l.joinCondition(side)
	}
}

func (l *lowerer) joinCondition(side string) {
	if !l.syntax.has(bareJoins) && l.atJoin() {
		outer := l.enter()
		l.joins(false)
		l.leave(outer)
	}
	switch {
	case l.keep("on"):
		l.expression()
	case l.keep("using"):
		l.enclose("(", l.name)
		if l.keep("as") {
			l.name()
		}
	case !l.syntax.has(bareJoins):
		l.unexpected()
	case side == "left":
		l.write("on " + Join + "('left')")
	case side == "" || side == "inner":
		l.write("on " + Join + "('inner')")
	default:
		l.write("on true")
	}
}

func (l *lowerer) specialCondition(kind string) {
	l.write("on " + Join + "(")
	l.writeString(kind)
	if l.skip("match_condition") {
		l.write(",")
		l.bracketed(l.expression)
	}
	if l.skip("on") {
		l.write(",")
		l.expression()
	} else if l.seesAll("using", "(") {
		l.next()
		l.enclose(","+Using+"(", l.name)
	}
	l.write(")")
}

// lateralView reads [OUTER] f(..) [alias] [AS column, ...].
func (l *lowerer) lateralView() {
	outer := l.skip("outer")
	if outer {
		l.write("left join lateral")
	} else {
		l.write("cross join lateral")
	}
	l.tableFunction()
	if l.atAlias() && !l.sees("as") {
		l.name()
	} else {
		l.write(inlineTable)
	}
	if l.atAlias() {
		l.skip("as")
		l.write("(")
		l.list(l.name)
		l.write(")")
	}
	if outer {
		l.write("on true")
	}
}
