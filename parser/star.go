package parser

// star finishes a star whose first token is tokens[first]. If it has a qualifier, that and the star were written
// since start.
func (l *lowerer) star(start mark, first int) {
	bare, wholeItem := l.mark() == start, first == l.item
	modifiers := l.aside(l.starModifiers)
	if wholeItem && modifiers.empty() && l.infixForm() == noPower && !l.sees("::") {
		if bare {
			l.write("*")
		}
		return
	}
	if bare {
		l.write(Every + ".*")
	}
	l.paste(modifiers)
	l.wrap(start, Star+"(")
}

func (l *lowerer) starModifiers() {
	for l.syntax.has(starModifiers) {
		switch {
		case l.seesAll("except", "(") && !l.opensQuery(1), l.sees("exclude"):
			l.next()
			l.write("," + Except + "(")
			l.oneOrMany(l.column)
			l.write(")")
		case l.skip("replace"):
			l.write(",")
			l.oneOrMany(func() { l.starPair(Replace, l.expression) })
		case l.skip("rename"):
			l.write(",")
			l.oneOrMany(func() { l.starPair(Rename, l.column) })
		case l.token().isAny("like", "ilike", "glob", "similar", "not"):
			l.starPattern()
		default:
			return
		}
	}
}

func (l *lowerer) starPair(marker string, value func()) {
	l.write(marker + "(")
	value()
	l.skip("as")
	l.write(",")
	l.name()
	l.write(")")
}

func (l *lowerer) starPattern() {
	kind := l.next().text
	if kind == "not" {
		kind += " " + l.skipAny("like", "ilike", "glob", "similar")
	}
	if l.skip("to") {
		kind += " to"
	}
	l.require(l.token().kind == stringToken)
	l.write("," + Like + "(")
	l.writeString(kind)
	l.write(",")
	l.writeString(l.next().text)
	l.write(")")
}
