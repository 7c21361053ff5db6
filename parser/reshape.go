package parser

import "strings"

// The constructs in this file make rows in ways that no join or grouping describes. Each becomes a call in FROM that
// reads all that the construct can read.

// wholeTable turns the table written since a mark into one value that holds its rows, columns and their names.
func (l *lowerer) wholeTable(start mark) {
	l.wrap(start, "array(select "+Struct+"("+Star+"("+Every+".*)) from")
	l.grow()
}

// atTableArgument reports whether a table function's argument is a table or a model rather than a value.
func (l *lowerer) atTableArgument() bool {
	return l.token().isAny("table", "model") && !l.syntax.has(native) &&
		(l.peek(1).is("(") || l.peek(1).isName() && l.peek(2).isAny(".", ",", ")", "-"))
}

// tableArgument reads TABLE (query), TABLE (name), TABLE name or MODEL name.
func (l *lowerer) tableArgument() {
	start := l.mark()
	switch {
	case l.skip("model"):
		l.tableName()
		l.wholeTable(start)
		l.wrap(start, operator+"('model',")
		return
	case l.opensQuery(1):
		l.next()
		l.subquery()
	case l.skip("table", "("):
		l.tableName()
		l.mustSkip(")")
	default:
		l.next()
		l.tableName()
	}
	l.wholeTable(start)
}

// matchRecognize reads the clause after the table written since a mark. Its words stand for it, which is enough as long
// as it reads nothing but that table and built-in functions.
func (l *lowerer) matchRecognize(start mark) {
	l.wholeTable(start)
	l.mustSkip("match_recognize")
	l.require(l.sees("("))
	var text strings.Builder
	pattern := 0
	for end := int(l.token().match); l.at <= end; l.next() {
		t := l.token()
		if l.seesAll("pattern", "(") {
			pattern = int(l.peek(1).match)
		}
		if t.is("select") || l.at > pattern && t.isName() && l.peek(1).is("(") && !l.isPlainCall() {
			l.unsupported("MATCH_RECOGNIZE with a subquery or an unknown function")
		}
		if t.kind == wordToken && !l.peek(-1).isAny(":", ".") {
			text.WriteString(t.text + " ")
		} else {
			text.WriteString(l.source(t) + " ")
		}
	}
	l.write(",")
	l.writeString(text.String())
	l.wrap(start, Rows+"(")
}

// jsonTable reads JSON_TABLE(e, ...). Its words stand for all but e, as long as no other value is among them.
func (l *lowerer) jsonTable() {
	l.next()
	end := int(l.next().match)
	l.write(Rows + "(")
	l.expression()
	var text strings.Builder
	for l.at < end {
		if l.token().isAny("passing", "default") {
			l.unsupported("JSON_TABLE with PASSING or DEFAULT")
		}
		text.WriteString(l.source(l.next()) + " ")
	}
	l.write(",")
	l.writeString(text.String())
	l.mustKeep(")")
}

// isPlainCall reports whether the word before a bracket is a keyword or a function of its arguments alone.
func (l *lowerer) isPlainCall() bool {
	t := l.token()
	kind := l.dialect.Func(t.text)
	return !l.peek(-1).is(".") && (kind == Scalar || kind == Aggregate || l.words.keywords[t.text] != 0 ||
		t.isAny("first", "last", "prev", "next", "classifier", "match_number", "match_sequence_number", "try_cast"))
}

// connectsAhead reports whether the SELECT at the cursor has a CONNECT BY clause.
func (l *lowerer) connectsAhead() bool {
	for i := l.at + 1; l.syntax.has(connectBy) && i < len(l.tokens); i++ {
		switch t := &l.tokens[i]; {
		case t.opens():
			i = int(t.match)
		case t.isAny(")", "select"):
			return false
		case t.is("connect") && l.tokens[i+1].is("by"):
			return true
		}
	}
	return false
}

// hierarchy reads START WITH and CONNECT BY, and writes them as a join that adds rows and no column.
func (l *lowerer) hierarchy() {
	if !l.connects || !l.seesAll("start", "with") && !l.seesAll("connect", "by") {
		return
	}
	l.write("cross join lateral (select from " + Rows + "('hierarchy'")
	for l.skip("start", "with") || l.skip("connect", "by") {
		l.write(",")
		l.writeWord(l.peek(-2).text)
		l.write(",")
		l.list(l.expression)
	}
	l.write("))")
}

// hierarchyValue reads LEVEL, PRIOR e or CONNECT_BY_ROOT e, if one is next.
func (l *lowerer) hierarchyValue() bool {
	switch name := l.keyword(); {
	case !l.connects || l.peek(1).is("."):
		return false
	case name == "level":
		l.write(operator + "('level'," + Maybe + "(")
		l.name()
		l.write("))")
	case name == "prior" || name == "connect_by_root":
		l.write(operator + "('" + l.next().text + "',")
		l.operators(signPower)
		l.write(")")
	default:
		return false
	}
	return true
}

// unpivotObject reads Redshift's UNPIVOT e AS value AT key, which gives a row for each attribute of an object.
func (l *lowerer) unpivotObject() {
	l.mustSkip("unpivot")
	l.write(Offset + "(" + operator + "('unpivot',")
	l.suffixed()
	l.write("))")
	l.offsetAliases("")
}
