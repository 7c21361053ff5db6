package parser

import (
	"slices"
	"strings"
)

// table reads one item of FROM, with its alias and whatever samples or reshapes it.
func (l *lowerer) table(leftmost bool) {
	outer := l.enter()
	start := l.mark()
	var alias, steps stretch
	if l.atPrefixAlias() {
		alias = l.aside(l.label)
		l.next()
	}
	l.tableSource()
	steps = l.aside(l.tableSteps)
	if l.paste(alias); alias.empty() && !l.atPivot() && !l.atJoin() {
		l.tableAlias()
	}
	end := l.mark()
	l.paste(steps)
	l.tableSteps()
	// In Spark, PIVOT takes all the joins on its left.
	for l.atPivot() && (leftmost || !l.syntax.has(hiveClauses)) {
		l.pivot()
		l.grow()
		l.tableSteps()
	}
	if l.mark() != end {
		l.wrap(start, "(")
	}
	if l.seesAll("match_recognize", "(") {
		l.matchRecognize(start)
		l.tableAlias()
	}
	l.leave(outer)
}

func (l *lowerer) tableSource() {
	start := l.mark()
	lateral := l.skip("lateral")
	switch {
	case l.opensQuery(0):
		l.subquery()
	case l.sees("("):
		l.bracketedTables()
	case l.sees("values") && !l.syntax.has(native) && (l.peek(1).is("(") || l.peek(1).kind == numberToken || l.peek(1).kind == stringToken):
		l.values()
		l.wrap(start, "(")
	case l.skip("table", "("):
		l.tableFunction()
		l.mustSkip(")")
	case l.keep("rows", "from"):
		l.enclose("(", l.tableFunction)
		l.keep("with", "ordinality")
	case l.token().kind == stringToken && l.syntax.has(fileTables):
		l.write(literal + "('file',")
		l.writeString(l.next().text)
		l.write(")")
	case l.dialect.PathsInFrom && l.sees("unpivot") && l.peek(1).isName():
		l.unpivotObject()
	case l.atFunction():
		l.unnestOrFunction()
	default:
		if l.syntax.has(native) {
			l.keep("only")
		}
		l.tableOrPath()
		return
	}
	if lateral {
		l.prefix(start, "lateral")
	}
}

// bracketedTables reads a join in brackets, or a lone table, which PostgreSQL does not take in them.
func (l *lowerer) bracketedTables() {
	start := l.mark()
	l.mustSkip("(")
	l.table(true)
	first := l.mark()
	l.joins(false)
	joined := l.mark() != first
	l.mustSkip(")")
	if joined {
		l.wrap(start, "(")
	}
}

// atFunction reports whether a name, perhaps qualified, and an opening bracket follow.
func (l *lowerer) atFunction() bool {
	ahead := 0
	for l.peek(ahead).isName() && l.peek(ahead+1).is(".") {
		ahead += 2
	}
	return l.peek(ahead).isName() && l.peek(ahead+1).is("(")
}

func (l *lowerer) tableFunction() {
	l.require(l.atFunction())
	switch l.keyword() {
	case "xmltable":
		l.unsupported("XMLTABLE")
	case "json_table":
		l.jsonTable()
	case "cast":
		l.primary()
	default:
		l.call(l.functionName(), stretch{})
	}
}

func (l *lowerer) unnestOrFunction() {
	if !l.seesAll("unnest", "(") || !l.offsetAfter(int(l.peek(1).match)+1-l.at) {
		l.tableFunction()
		l.keep("with", "ordinality")
		return
	}
	l.next()
	l.enclose(Offset+"(", l.expression)
	l.offsetAliases("unnest")
}

// offsetAfter reports whether WITH OFFSET, or Redshift's AT, follows the optional alias so far ahead.
func (l *lowerer) offsetAfter(ahead int) bool {
	if !l.dialect.PathsInFrom {
		return false
	}
	if l.peek(ahead).is("as") {
		ahead++
	}
	if l.peek(ahead).isName() && !l.peek(ahead).is("with") {
		ahead++
		if l.peek(ahead).is("at") && l.peek(ahead+1).isName() && !l.peek(ahead+1).is("time") && !l.syntax.has(backticks) {
			return true
		}
	}
	return l.peek(ahead).is("with") && l.peek(ahead+1).is("offset")
}

func (l *lowerer) offsetAliases(element string) {
	if l.skip("as") || !l.sees("with") {
		element = l.readName()
	}
	l.writeName(element)
	l.write("(")
	l.writeName(element)
	l.write(",")
	l.require(l.skip("at") || l.skip("with", "offset"))
	if l.atAlias() {
		l.skip("as")
		l.name()
	} else {
		l.writeName("offset")
	}
	l.write(")")
}

// tableOrPath reads a table's name. Where FROM takes a path to an array, the resolver tells the two apart, unless the
// path has too many parts for a table or is numbered.
func (l *lowerer) tableOrPath() {
	start := l.mark()
	parts := l.tableName()
	switch last := parts[len(parts)-1]; {
	case l.offsetAfter(0):
		l.wrap(start, Offset+"(")
		l.offsetAliases(last)
	case len(parts) > 3 && l.dialect.PathsInFrom:
		l.wrap(start, "unnest(")
		if !l.atAlias() {
			l.writeName(last)
		}
	}
}

func (l *lowerer) tableName() (parts []string) {
	l.require(l.token().kind != wordToken || l.words.keywords[l.token().text]&reservedWord == 0 || l.peek(1).is("."))
	first := l.token()
	for more := true; more; more = l.skip(".") {
		switch {
		case l.syntax.has(tablePaths):
			parts = append(parts, strings.Split(l.pathPart(), ".")...)
		case l.sees(".") && len(parts) == 1:
			// Snowflake's db..t
			parts = append(parts, "public")
		default:
			parts = append(parts, l.readName())
		}
	}
	// A project's name can start with a domain: example.com:project.
	if i := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(part, ":") }); i > 0 && l.syntax.has(tablePaths) {
		parts = slices.Replace(parts, 0, i+1, strings.Join(parts[:i+1], "."))
	}
	// A view of BigQuery's catalog has four parts, which a table's name cannot.
	if n := len(parts); n == 4 && strings.EqualFold(parts[2], "information_schema") {
		parts = []string{parts[0] + "." + parts[1], parts[2], parts[3]}
	}
	l.writePath(parts, first.pos)
	return parts
}

// pathPart reads part of a BigQuery table's name, which can hold dashes and digits without quotes.
func (l *lowerer) pathPart() string {
	if l.token().kind == quotedToken {
		return l.readName()
	}
	l.require(l.token().kind == wordToken || l.token().kind == numberToken || l.sees("*"))
	start := l.next().pos
	for t := l.token(); t.pos == l.peek(-1).end && (t.kind == wordToken || t.kind == numberToken || t.isAny("-", "*")); t = l.token() {
		l.next()
	}
	return l.sql[start:l.peek(-1).end]
}

// writePath writes a qualified name that starts at pos in the user's SQL.
func (l *lowerer) writePath(parts []string, pos int32) {
	for i, part := range parts {
		if i > 0 {
			l.write(".")
		}
		l.require(part != "")
		l.writeName(part)
		l.pieces[l.tail].pos = pos
	}
}

func (l *lowerer) tableAlias() {
	if !l.atAlias() || l.peek(1).is("(") && l.token().isAny("match_condition", "match_recognize") {
		return
	}
	l.skip("as")
	if l.write("as"); !l.sees("(") {
		l.label()
	}
	if l.sees("(") {
		l.enclose("(", func() {
			l.label()
			if l.token().isName() {
				l.writeType(l.typeName())
			}
		})
	}
}

// tableSteps reads samples and time travel.
func (l *lowerer) tableSteps() {
	for {
		start := l.mark()
		switch {
		case l.skip("tablesample"), l.syntax.has(shortSamples) && l.skip("sample"):
			l.sample()
		case l.syntax.has(timeTravel) && l.token().isAny("at", "before", "changes", "end") && l.peek(1).is("(") && l.peek(3).is("=>"):
			l.writeString(l.next().text)
			l.write(",")
			l.bracketed(func() {
				l.writeString(l.next().text)
				l.mustSkip("=>")
				l.write(",")
				l.expression()
			})
		case l.syntax.has(timeTravel) && l.atAsOf():
			l.skip("for")
			l.writeString(l.next().text)
			l.mustSkip("as", "of")
			l.write(",")
			l.expression()
		default:
			return
		}
		l.wrap(start, "cross join "+Step+"(")
		l.grow()
	}
}

func (l *lowerer) atAsOf() bool {
	ahead := 0
	if l.sees("for") {
		ahead++
	}
	return l.peek(ahead).isAny("system_time", "system_version", "version", "timestamp") &&
		l.peek(ahead+1).is("as") && l.peek(ahead+2).is("of")
}

// sample reads the method, size and seed of a sample. They are constants, so their words stand for them.
func (l *lowerer) sample() {
	start := l.at
	if l.token().kind == numberToken {
		l.next()
		l.skipAny("%", "percent", "rows")
	} else if l.token().isName() {
		l.next()
	}
	for l.sees("(") || l.skipAny("repeatable", "seed") != "" {
		l.require(l.sees("("))
		for end := int(l.token().match); l.at <= end; l.next() {
			if l.token().isAny("select", "on") {
				l.unsupported("a sample that depends on data")
			}
		}
	}
	l.require(l.at > start)
	var text strings.Builder
	for _, t := range l.tokens[start:l.at] {
		text.WriteString(t.text + " ")
	}
	l.write("'sample',")
	l.writeString(text.String())
}
