package parser

import "strings"

// Type returns one spelling for all the aliases of a type, given a typeName node: int4 for int and integer.
func (d *Dialect) Type(typeName *Node) string {
	var text string
	if names := typeName.List("names"); len(names) > 0 {
		text = names[len(names)-1].Text
	}
	if rest := typeName.List("typmods"); len(rest) > 0 && rest[0].Text != "" {
		text += rest[0].Text[1:]
	}
	return text
}

// TypeText is Type for a type written outside SQL, as in a contract. Text that is no type comes back in lower case.
func (d *Dialect) TypeText(text string) string {
	var spelling string
	err := catch(func() {
		l := lowerer{}
		l.start(d, text)
		spelling = l.typeName()
		l.require(l.token().kind == endToken)
	})
	if err != nil {
		return strings.ToLower(strings.TrimSpace(text))
	}
	return spelling
}

// writeType writes a type as its bare name, with all the rest as one modifier.
func (l *lowerer) writeType(spelling string) {
	i := strings.IndexAny(spelling[1:], "([") + 1
	if i == 0 {
		l.writeName(spelling)
		return
	}
	l.writeName(spelling[:i])
	l.write("(")
	l.writeString(spelling[i:])
	l.write(")")
}

// typeName reads a type and returns its one spelling. It writes nothing.
func (l *lowerer) typeName() string {
	outer := l.enter()
	quoted := l.token().kind == quotedToken
	name := l.typeWord()
	for l.skip(".") {
		name = strings.TrimPrefix(name+"."+l.typeWord(), "pg_catalog.")
		l.grow()
	}
	if l.token().isAny("precision", "varying") {
		name += " " + l.next().text
	}
	if name == "interval" {
		name += l.intervalUnits(true)
	}
	arguments := l.typeArguments(name)
	if l.atTimeZone(0) {
		for !l.skip("zone") {
			name += " " + l.next().text
		}
		name += " zone"
	}
	if !quoted || l.dialect.IgnoresCase {
		name, arguments = l.words.spellType(name, arguments)
	}
	spelling := name + arguments + l.arrayBounds()
	l.leave(outer)
	return spelling
}

func (l *lowerer) typeWord() string {
	name := l.dialect.Key(l.readName())
	if strings.ContainsAny(name, `()[],."`) {
		return string(appendQuoted(nil, name, '"'))
	}
	return name
}

func (l *lowerer) atTimeZone(ahead int) bool {
	if !l.peek(ahead).isAny("with", "without") {
		return false
	}
	if l.peek(ahead + 1).is("local") {
		ahead++
	}
	return l.peek(ahead+1).is("time") && l.peek(ahead+2).is("zone")
}

func (l *lowerer) typeArguments(name string) string {
	fields := name == "struct" || name == "row" || name == "union" || name == "object"
	angled := l.sees("<") && l.syntax.has(angleTypes) && (fields || name == "array" || name == "map" || name == "range")
	if !angled && !l.sees("(") {
		return ""
	}
	var arguments []string
	for l.next(); len(arguments) == 0 || l.skip(",") && !l.sees(")"); {
		arguments = append(arguments, l.typeArgument(fields))
	}
	if !angled {
		l.mustSkip(")")
	} else if t := l.token(); t.kind == operatorToken && len(t.text) > 1 && t.text[0] == '>' {
		t.text, t.pos = t.text[1:], t.pos+1
	} else {
		l.mustSkip(">")
	}
	return "(" + strings.Join(arguments, ",") + ")"
}

func (l *lowerer) typeArgument(field bool) string {
	switch t := l.token(); {
	case t.kind == numberToken:
		return l.next().text
	case t.is("-") && l.peek(1).kind == numberToken:
		return l.next().text + l.next().text
	case t.kind == stringToken:
		return string(appendQuoted(nil, l.next().text, '\''))
	}
	var text string
	// A field's name keeps its case, which shows when the value becomes JSON.
	if next := l.peek(1); field && (next.is(":") || next.isName() && !next.is("precision") && !l.atTimeZone(1)) {
		name := l.source(l.token())
		if t := l.next(); t.kind != wordToken {
			name = t.text
		}
		text = string(appendQuoted(nil, name, '"')) + " "
		l.skip(":")
	}
	text += l.typeName()
	text += l.typeCollation()
	if l.skip("not", "null") {
		text += " not null"
	}
	if l.skip("comment") {
		l.next()
	}
	return text
}

func (l *lowerer) typeCollation() string {
	if l.syntax.has(native) || !l.skip("collate") {
		return ""
	}
	return "(collate " + l.next().text + ")"
}

func (l *lowerer) arrayBounds() string {
	var bounds strings.Builder
	for l.syntax.has(freeOperators) {
		switch {
		case l.skip("[", "]"), !l.peek(1).is("[") && l.skip("array"):
			bounds.WriteString("[]")
		case l.skip("array"):
		case l.sees("[") && l.peek(1).kind == numberToken && l.peek(2).is("]"):
			bounds.WriteString("[" + l.peek(1).text + "]")
			l.at += 3
		default:
			return bounds.String()
		}
	}
	return ""
}

func (l *lowerer) cast() bool {
	start := l.mark()
	tries := !l.next().is("cast")
	l.write("cast")
	l.mustKeep("(")
	l.expression()
	l.mustKeep("as")
	l.writeType(l.typeName() + l.typeCollation())
	l.write(")")
	if l.skip("format") {
		l.write(",")
		l.expression()
		l.wrap(start, operator+"('format',")
	}
	if l.mustSkip(")"); tries {
		l.wrap(start, Try+"(")
	}
	return true
}

func (l *lowerer) atTypedLiteral() bool {
	next := l.peek(1)
	return next.kind == stringToken || next.is("precision") && l.sees("double") || l.atTimeZone(1)
}

// typedLiteral reads DATE '..' and the like. Not all are casts: Trino's JSON '1' is a number, and the cast a string.
func (l *lowerer) typedLiteral() {
	written := l.token().text
	spelling := l.typeName()
	l.require(l.token().kind == stringToken)
	if spelling == "date" || l.syntax.has(freeOperators) && !strings.Contains(spelling, "(") {
		l.write("cast(")
		l.constant()
		l.write("as")
		l.writeType(spelling)
	} else {
		l.write(literal + "(")
		l.writeString(written + " " + spelling)
		l.write(",")
		l.constant()
	}
	l.write(")")
}

// interval reads INTERVAL '1 day', INTERVAL n DAY and the like, unless the word is a column's name.
func (l *lowerer) interval() bool {
	next := l.peek(1)
	switch {
	case next.kind == stringToken, next.kind == numberToken && !l.syntax.has(native):
	case l.syntax.has(native):
		return false
	case next.isAny("-", "+"):
		if !l.syntax.has(intervalExpressions) && !l.isUnit(l.peek(3), false) {
			return false
		}
	case next.is("("):
		if !l.syntax.has(intervalExpressions) && !l.isUnit(l.afterBracket(1), false) {
			return false
		}
	case !l.syntax.has(intervalExpressions) && (!next.isName() || next.is("as") || !l.isUnit(l.peek(2), false)):
		return false
	}
	l.next()
	start := l.mark()
	if next.kind == stringToken && !l.isUnit(l.peek(1), false) && !l.syntax.has(intervalExpressions) {
		l.constant()
		l.write("as")
		l.writeType("interval")
		l.wrap(start, "cast(")
		return true
	}
	for {
		l.intervalAmount()
		l.write(",")
		l.writeString(l.intervalUnits(false))
		// Spark: INTERVAL 1 DAY 2 HOURS
		if kind := l.token().kind; kind != numberToken && kind != stringToken {
			break
		}
		l.write(",")
	}
	l.wrap(start, operator+"('interval',")
	return true
}

func (l *lowerer) intervalAmount() {
	if l.syntax.has(intervalExpressions) {
		l.operators(otherPower)
		return
	}
	l.keepAny("-", "+")
	l.primary()
}

// isUnit reports whether a token is a unit of time. A type takes only the units of standard SQL.
func (l *lowerer) isUnit(t *token, standard bool) bool {
	if standard || l.syntax.has(native) {
		return t.isAny("year", "month", "day", "hour", "minute", "second")
	}
	return t.kind == wordToken && l.words.keywords[t.text]&timeUnit != 0
}

// intervalUnits reads DAY or DAY TO SECOND, and returns it with a space in front and no plural.
func (l *lowerer) intervalUnits(standard bool) string {
	if !l.isUnit(l.token(), standard) {
		return ""
	}
	units := " " + strings.TrimSuffix(l.next().text, "s")
	if l.sees("to") && l.isUnit(l.peek(1), standard) {
		units += " " + l.next().text + " " + l.next().text
	}
	return units
}
