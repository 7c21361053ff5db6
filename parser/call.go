package parser

import "strings"

// functionName reads a function's name, in lower case wherever case does not count.
func (l *lowerer) functionName() []string {
	parts := make([]string, 0, 1)
	for more := true; more; more = l.skip(".") {
		name := l.readName()
		if l.dialect.IgnoresCase {
			name = lowerASCII(name)
		}
		if l.syntax.has(tablePaths) {
			parts = append(parts, strings.Split(name, ".")...)
		} else {
			parts = append(parts, name)
		}
	}
	if len(parts) == 1 {
		return parts
	}
	// A family of built-ins, such as BigQuery's net.host, is not a schema.
	if dotted := strings.Join(parts, "."); l.dialect.Func(dotted) != UnknownFunc {
		return []string{dotted}
	}
	return parts
}

// qualifiedCall reads a call whose name may have a schema, BigQuery's SAFE, or a column that it is a method of.
func (l *lowerer) qualifiedCall() {
	start, first := l.mark(), l.at
	if l.syntax.has(tablePaths) && l.skip("safe", ".") {
		l.call(l.functionName(), stretch{})
		l.wrap(start, Try+"(")
		return
	}
	name := l.functionName()
	last := len(name) - 1
	if last == 0 || !l.syntax.has(methodCalls) || name[0] == "pg_catalog" {
		l.call(name, stretch{})
		return
	}
	arguments := l.at
	l.at = first
	receiver := l.aside(func() {
		for l.name(); l.at < arguments-2; l.name() {
			l.mustKeep(".")
		}
	})
	l.at = arguments
	if l.dialect.Func(name[last]) != UnknownFunc && name[last-1] != "main" {
		l.call(name[last:], receiver)
		return
	}
	// Only the catalog can tell a macro in a schema from a macro called on a column.
	l.call(name, l.aside(func() {
		l.write(Maybe + "(")
		l.paste(receiver)
		l.write(")")
	}))
}

// call is the state of reading one call's arguments.
type call struct {
	name string
	// place counts the arguments read, and count is how many the brackets hold.
	place, count int
	// readsFile is whether it is one of DuckDB's readers, where name = e is an option and a lone name is a string.
	readsFile bool
	// written is whether an argument was written, so that the next needs a comma.
	written bool
	// order is the ORDER BY inside the brackets, which PostgreSQL wants last.
	order stretch
}

func (l *lowerer) separate(c *call) {
	if c.written {
		l.write(",")
	}
	c.written = true
}

func (l *lowerer) callWord(c *call, text string) {
	l.separate(c)
	l.writeWord(text)
}

// call reads the brackets of a call and the clauses after them. A method's receiver becomes the first argument.
func (l *lowerer) call(name []string, receiver stretch) {
	var c call
	if len(name) == 1 {
		c.name = name[0]
		c.readsFile = l.words.keywords[c.name]&readerCall != 0
	}
	if l.specialCall(c.name, receiver) {
		return
	}
	l.callName(name, &c)
	open := l.token()
	if l.opensQuery(0) && !l.peek(1).is("(") {
		l.write("(")
		if !receiver.empty() {
			l.paste(receiver)
			l.write(",")
		}
		l.subquery()
		l.write(")")
		return
	}
	c.count = l.argumentCount()
	l.mustKeep("(")
	if l.skip("distinct") {
		// PostgreSQL refuses DISTINCT together with WITHIN GROUP.
		if l.tokens[open.match+1].is("within") {
			l.callWord(&c, "distinct")
		} else {
			l.write("distinct")
		}
	} else if !l.peek(1).isAny(",", ")") {
		l.skip("all")
	}
	if !receiver.empty() {
		l.separate(&c)
		l.paste(receiver)
		c.place++
	}
	if c.name == "count" && !c.written && l.peek(-1).is("(") && (l.seesAll("*", ")") || l.sees(")") && l.syntax.has(emptyCount)) {
		l.skip("*")
		l.write("*")
	} else {
		l.arguments(&c)
	}
	l.mustSkip(")")
	l.nullTreatment(&c)
	if !c.order.empty() && !c.written {
		l.callWord(&c, "order by")
	}
	l.paste(c.order)
	l.write(")")
	l.callClauses()
}

func (l *lowerer) callName(name []string, c *call) {
	pos := l.tokens[max(l.at-1, 0)].pos
	count := l.argumentCount()
	switch {
	case (c.name == "coalesce" || c.name == "greatest" || c.name == "least" || c.name == "grouping") && count > 0,
		c.name == "nullif" && count == 2,
		c.name == "row":
		// These have nodes of their own.
		l.write(c.name)
	case c.name == "trim":
		side := l.peek(1)
		switch {
		case side.is("leading"):
			l.writeName("ltrim")
		case side.is("trailing"):
			l.writeName("rtrim")
		case l.dialect.NamesCalls:
			l.writeName("btrim")
		default:
			l.writeName("trim")
		}
	case l.syntax.has(columnsCalls) && c.name == "columns":
		l.write(Columns)
	case l.syntax.has(columnsCalls) && c.name == "unpack":
		l.write(Unpack)
	default:
		l.writePath(name, pos)
	}
}

// argumentCount counts the items in the bracket at the cursor.
func (l *lowerer) argumentCount() int {
	end, count := int(l.token().match), 0
	for i := l.at + 1; i < end; i++ {
		t := &l.tokens[i]
		if i == l.at+1 || t.is(",") && i+1 < end {
			count++
		}
		if t.opens() {
			i = int(t.match)
		}
	}
	return count
}

// specialCall reads a call whose arguments are not a list of values, if name is such a function's.
func (l *lowerer) specialCall(name string, receiver stretch) bool {
	switch {
	case name == "extract" && !l.peek(2).is(",") && receiver.empty():
		l.write(`"extract"(`)
		l.mustSkip("(")
		l.datePart()
		l.mustSkip("from")
		l.write(",")
		l.expression()
		l.mustKeep(")")
	case name == "convert" && l.syntax.has(convertCasts):
		l.mustSkip("(")
		declared := l.typeName()
		l.mustSkip(",")
		l.write("cast(")
		l.expression()
		l.write("as")
		l.writeType(declared)
		l.mustKeep(")")
	case l.words.keywords[name]&structCall != 0:
		start := l.mark()
		if l.paste(receiver); !l.skip("(", ")") {
			if !receiver.empty() {
				l.write(",")
			}
			l.bracketed(l.structArgument)
		}
		if l.wrap(start, Struct+"("); name != "struct" && name != "struct_pack" {
			l.wrap(start, `"`+name+`"(`)
		}
	default:
		return false
	}
	return true
}

func (l *lowerer) structArgument() {
	if l.peek(1).isAny(":=", "=>") {
		l.structField()
		return
	}
	start := l.mark()
	l.expression()
	if l.atAlias() {
		l.skip("as")
		l.write(",")
		l.label()
		l.wrap(start, As+"(")
	}
}

// datePart reads DAY, 'day' or WEEK(MONDAY), as a string.
func (l *lowerer) datePart() {
	l.require(l.token().isName() || l.token().kind == stringToken)
	part := lowerASCII(l.next().text)
	if l.sees("(") && l.peek(2).is(")") {
		part += "(" + l.peek(1).text + ")"
		l.at += 3
	}
	l.writeString(part)
}

func (l *lowerer) arguments(c *call) {
	if c.name == "trim" && l.skipAny("both", "leading", "trailing") != "" {
		l.skip("from")
	} else if c.name == "trim" {
		l.skip("from")
	}
	for ; !l.sees(")"); c.place++ {
		if !l.seesAll("order", "by") {
			l.separate(c)
			l.argument(c)
		}
		l.argumentClauses(c)
		if !l.skip(",") {
			return
		}
		l.require(!l.sees(")") || l.syntax.has(trailingCommas))
	}
}

func (l *lowerer) argument(c *call) {
	start := l.mark()
	t, next := l.token(), l.peek(1)
	switch {
	case l.keywordArgument(c), l.lambda(c):
	case c.readsFile && t.isName() && next.isAny(",", ")") && !t.isAny("null", "true", "false"):
		l.writeString(l.readName())
	case t.isName() && (next.isAny("=>", ":=") || c.readsFile && next.is("=")):
		l.writeName(l.dialect.Key(l.readName()))
		l.next()
		l.write("=>")
		l.argumentValue()
	case c.name == "position" && c.count == 1:
		l.operators(otherPower)
	case c.name == "xmlelement" && c.place == 0 && l.skip("name"):
		l.writeString(l.readName())
	case t.is("variadic") && l.syntax.has(native):
		l.keep("variadic")
		l.expression()
	default:
		if t.is("key") && strings.HasPrefix(c.name, "json_object") && (next.kind == stringToken || l.peek(2).is("value")) {
			l.next()
		}
		l.argumentValue()
		l.valueName(start)
	}
}

func (l *lowerer) argumentValue() {
	switch start := l.mark(); {
	case l.atTableArgument():
		l.tableArgument()
	case l.sees("select") && !l.syntax.has(native):
		l.query()
		l.wrap(start, "(")
	default:
		l.expression()
	}
}

// keywordArgument reads an argument that is a word rather than a value, such as the DAY of DATEADD(DAY, 1, d).
func (l *lowerer) keywordArgument(c *call) bool {
	t, next := l.token(), l.peek(1)
	alone := next.isAny(",", ")", "from") || t.is("week") && next.is("(")
	if !alone || !t.isName() && t.kind != stringToken {
		return false
	}
	for _, slot := range l.words.slots[c.name] {
		switch {
		case slot.place != c.place || slot.count != 0 && slot.count != c.count:
			continue
		case !slot.orColumn:
			l.datePart()
		case t.kind == wordToken && l.words.keywords[t.text]&timeUnit != 0:
			l.write(operator + "(")
			l.writeString(t.text)
			l.write("," + Maybe + "(")
			l.name()
			l.write("))")
		default:
			continue
		}
		return true
	}
	return false
}

// lambda reads x -> e, (x, y) -> e or LAMBDA x, y: e, if one is next.
func (l *lowerer) lambda(c *call) bool {
	if !l.syntax.has(lambdas) {
		return false
	}
	parameter := func() {
		if l.name(); l.token().isName() {
			l.typeName()
		}
	}
	start, first := l.mark(), l.at
	switch {
	case l.sees("lambda") && l.peek(1).isName() && l.peek(2).isAny(":", ","):
		l.next()
		l.list(l.name)
		l.mustSkip(":")
	case !l.atArrow() || l.syntax.has(freeOperators) && !l.takesLambda(c):
		return false
	case l.skip("(", ")", "->"):
		l.write(Lambda + "(")
		l.expression()
		l.write(")")
		return true
	default:
		l.oneOrMany(parameter)
		l.mustSkip("->")
	}
	types := l.parameterTypes(first)
	l.write(",")
	l.expression()
	if l.wrap(start, Lambda+"("); types != "" {
		l.write(",")
		l.writeWord(types)
	}
	return true
}

// parameterTypes returns the words that declare the types of a lambda's parameters, which start at tokens[first].
func (l *lowerer) parameterTypes(first int) string {
	var types strings.Builder
	if !l.syntax.has(variantPaths) {
		return ""
	}
	for i := first + 1; i < l.at-1; i++ {
		if t := &l.tokens[i]; t.kind == numberToken || t.isName() && !l.tokens[i-1].isAny("(", ",") {
			types.WriteString(t.text + " ")
		}
	}
	return types.String()
}

func (l *lowerer) atArrow() bool {
	if l.sees("(") {
		return l.afterBracket(0).is("->")
	}
	typed := l.syntax.has(variantPaths) && l.peek(1).isName() && l.peek(2).is("->")
	return l.token().isName() && (l.peek(1).is("->") || typed)
}

// takesLambda tells a lambda from the JSON operator, which DuckDB spells alike.
func (l *lowerer) takesLambda(c *call) bool {
	return c.name == "columns" || c.place == 1 && l.words.keywords[c.name]&lambdaCall != 0
}

// argumentClauses reads the keywords that can follow an argument. Each becomes an argument itself.
func (l *lowerer) argumentClauses(c *call) {
	for l.token().kind == wordToken || l.sees(":") {
		switch {
		case l.seesAll("order", "by"):
			l.require(c.order.empty())
			c.order = l.aside(func() {
				l.keep("order", "by")
				l.list(l.sortItem)
			})
		case l.nullTreatment(c):
		case l.skip("having"):
			l.require(l.token().isAny("max", "min"))
			l.callWord(c, "having "+l.next().text)
			l.separate(c)
			l.expression()
		case l.token().isAny("from", "for", "in", "placing", "similar", "escape", "limit", "value", ":", "default", "passing"):
			l.callWord(c, strings.Replace(l.next().text, ":", "value", 1))
			l.separate(c)
			start := l.mark()
			l.expression()
			l.valueName(start)
		case l.skip("returning"):
			l.callWord(c, "returning "+l.typeName())
		case strings.HasPrefix(c.name, "json") || c.name == "listagg":
			// FORMAT JSON, NULL ON ERROR, WITH ARRAY WRAPPER, ON OVERFLOW TRUNCATE '..' and the like.
			if l.callWord(c, l.next().text); l.token().kind == stringToken {
				l.separate(c)
				l.constant()
			}
		default:
			return
		}
	}
}

func (l *lowerer) nullTreatment(c *call) bool {
	found := false
	if l.sees("from") && l.peek(1).isAny("first", "last") && l.peek(2).isAny("over", "ignore", "respect") {
		l.next()
		l.callWord(c, "from "+l.next().text)
		found = true
	}
	if l.token().isAny("ignore", "respect") && l.peek(1).is("nulls") {
		l.callWord(c, l.next().text+" nulls")
		l.next()
		found = true
	}
	return found
}
