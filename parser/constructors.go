package parser

// constructor reads an array, struct or map that is not written as a plain call, if one is next.
func (l *lowerer) constructor() bool {
	start := l.mark()
	switch {
	case l.seesAll("array", "["):
		l.next()
		l.array()
	case l.sees("array") && l.opensQuery(1) && (!l.syntax.has(sparkOperators) || !l.peek(2).is("(")):
		l.keep("array")
		l.subquery()
	case l.skip("map", "{"):
		l.at--
		l.braces(operator+"('map'", func() {
			if l.peek(-1).is("{") {
				l.write(",")
			}
			l.entry()
		})
	case !l.sees("map") && l.peek(1).is("<") && l.syntax.has(typedConstructors):
		declared := l.typeName()
		if l.sees("[") {
			l.array()
		} else {
			l.enclose("row(", l.namedValue)
		}
		l.write("as")
		l.writeType(declared)
		l.wrap(start, "cast(")
	default:
		return false
	}
	return true
}

func (l *lowerer) array() {
	outer := l.enter()
	start := l.mark()
	l.mustSkip("[")
	switch {
	case l.sees("[") && !l.syntax.has(bracketLists):
		l.list(l.array)
	case !l.sees("]"):
		l.list(l.expression)
	}
	if l.skip("for") {
		l.comprehension(l.cut(start))
	} else {
		l.prefix(start, "array[")
		l.write("]")
	}
	l.mustSkip("]")
	l.leave(outer)
}

// comprehension reads the rest of [element FOR x IN list IF condition].
func (l *lowerer) comprehension(element stretch) {
	l.write(operator + "('for'," + Lambda + "(")
	names := l.at
	l.list(l.name)
	l.write(",")
	l.paste(element)
	l.write("),")
	l.mustSkip("in")
	l.expression()
	if l.skip("if") {
		l.write("," + Lambda + "(")
		condition := l.at
		l.at = names
		l.list(l.name)
		l.at = condition
		l.write(",")
		l.expression()
		l.write(")")
	}
	l.write(")")
}

func (l *lowerer) braces(opening string, item func()) {
	l.mustSkip("{")
	if l.write(opening); !l.sees("}") {
		l.list(item)
	}
	l.mustSkip("}")
	l.write(")")
}

func (l *lowerer) structField() {
	name := l.aside(l.label)
	l.require(l.skipAny(":", ":=", "=>") != "")
	l.write(As + "(")
	l.expression()
	l.write(",")
	l.paste(name)
	l.write(")")
}

// entry reads key: value, or a star.
func (l *lowerer) entry() {
	if l.token().kind == stringToken && l.peek(1).is(":") {
		l.constant()
	} else {
		l.expression()
	}
	if l.skip(":") {
		l.write(",")
		l.expression()
	}
}

// namedValue reads an expression with an optional AS name.
func (l *lowerer) namedValue() {
	start := l.mark()
	if l.expression(); !l.syntax.has(native) {
		l.valueName(start)
	}
}

func (l *lowerer) valueName(start mark) {
	if l.skip("as") {
		l.write(",")
		l.label()
		l.wrap(start, As+"(")
	}
}
