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
		if spelling, ok := l.words.synonyms[name[0]]; ok {
			name[0] = spelling
		}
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
	// In last_value(f(x) IGNORE NULLS) the words are not f's.
	if l.peek(2).isAny("over", "filter") || l.sees("from") || l.syntax.has(hiveClauses) && l.dialect.Func(c.name) == Aggregate {
		l.nullTreatment(&c)
	}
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
