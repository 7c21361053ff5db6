package parser

// power is how tightly an operator binds in PostgreSQL.
type power uint8

const (
	noPower power = iota
	orPower
	andPower
	notPower
	isPower
	comparePower
	matchPower // IN, LIKE and BETWEEN
	otherPower
	addPower
	multiplyPower
	raisePower
	zonePower
	collatePower
	signPower
	// concatenation is the form of a || b, which binds with otherPower.
	concatenation
	// atom is the form of an expression with no operator outside its brackets.
	atom
)

func (l *lowerer) expression() { l.operators(orPower) }

// operators reads an expression whose operators bind at least so tightly, and returns its outermost operator's form.
func (l *lowerer) operators(least power) power {
	outer := l.enter()
	start := l.mark()
	left := l.prefixed()
	for {
		form := l.infixForm()
		if form == noPower || binding(form) < least {
			break
		}
		l.settle(start, left, form)
		// PostgreSQL keeps a chain of AND or of OR flat.
		if left = l.infix(start, form); form > andPower {
			l.grow()
		}
	}
	l.leave(outer)
	return left
}

func binding(form power) power {
	if form == concatenation {
		return otherPower
	}
	return form
}

// operand reads the right operand of an operator.
func (l *lowerer) operand(form power) {
	start := l.mark()
	l.settle(start, l.operators(binding(form)+1), form)
}

// settle marks an operand that has no brackets, if the warehouse may group it otherwise than PostgreSQL does. BigQuery
// reads a || b + c as (a || b) + c, so that text must not equal a || (b + c). With the mark it equals neither.
func (l *lowerer) settle(start mark, inner, outer power) {
	if inner == atom || l.syntax.has(native) {
		return
	}
	arithmetic := inner == addPower || inner == multiplyPower || inner == signPower
	var agreed bool
	switch outer {
	case orPower, andPower, notPower:
		agreed = inner != otherPower
	case comparePower, matchPower:
		agreed = arithmetic || inner == concatenation || inner == zonePower
	case isPower, addPower, multiplyPower, signPower:
		agreed = arithmetic || inner == zonePower
	case concatenation:
		agreed = inner == concatenation
	}
	if !agreed {
		l.wrap(start, unbracketed+"(")
		l.grow()
	}
}

func (l *lowerer) prefixed() power {
	t := l.token()
	form := otherPower
	switch {
	case t.is("not"), t.is("!") && l.syntax.has(sparkOperators):
		l.next()
		l.write("not")
		start := l.mark()
		l.settle(start, l.operators(notPower), notPower)
		return notPower
	case t.kind != operatorToken || t.text == "*":
		l.suffixed()
		return atom
	case t.text == "-" || t.text == "+":
		form = signPower
	default:
		l.require(t.text == "~" || l.syntax.has(freeOperators))
	}
	l.write(l.next().text)
	l.operand(form)
	return form
}

// infixForm returns the form of the operator at the cursor, or noPower.
func (l *lowerer) infixForm() power {
	t := l.token()
	if t.kind == operatorToken {
		return l.symbolForm(t.text)
	}
	if t.kind != wordToken {
		return noPower
	}
	switch t.text {
	case "or":
		return orPower
	case "and":
		return andPower
	case "is":
		return isPower
	case "isnull", "notnull":
		if l.syntax.has(freeOperators) {
			return isPower
		}
	case "not":
		if l.peek(1).is("null") && !l.syntax.has(native) {
			return isPower
		}
		if l.atMatch(1) {
			return matchPower
		}
	case "overlaps":
		if l.peek(1).is("(") {
			return matchPower
		}
	case "at":
		if l.peek(1).is("time") {
			return zonePower
		}
	case "collate":
		return collatePower
	case "div":
		if l.syntax.has(sparkOperators) && !l.peek(1).isAny(",", "from") {
			return multiplyPower
		}
	case "operator":
		if l.peek(1).is("(") && l.syntax.has(freeOperators) {
			return otherPower
		}
	}
	if l.atMatch(0) {
		return matchPower
	}
	return noPower
}

func (l *lowerer) symbolForm(symbol string) power {
	switch symbol {
	case "=", "<", ">", "<=", ">=", "<>", "!=":
		return comparePower
	case "==":
		if l.syntax.has(doubleEquals) {
			return comparePower
		}
	case "<=>":
		if l.syntax.has(sparkOperators) {
			return comparePower
		}
	case "+", "-":
		return addPower
	case "%":
		// LIMIT 10%
		if next := l.peek(1); next.kind == endToken || next.isAny(")", ";", "offset") {
			return noPower
		}
		return multiplyPower
	case "*", "/":
		return multiplyPower
	case "^":
		return raisePower
	case "||":
		return concatenation
	case "=>":
		return noPower
	case "|>":
		if !l.syntax.has(freeOperators) {
			return noPower
		}
	}
	return otherPower
}

func (l *lowerer) atMatch(ahead int) bool {
	t := l.peek(ahead)
	if t.kind != wordToken {
		return false
	}
	switch t.text {
	case "in", "between", "like", "ilike":
		return true
	case "similar":
		return l.peek(ahead + 1).is("to")
	case "rlike", "regexp", "glob":
		return l.words.keywords[t.text]&matchWord != 0 && !l.peek(ahead+1).isAny(",", "from")
	}
	return false
}

// infix reads an operator and what follows it. Its left operand was written since start.
func (l *lowerer) infix(start mark, form power) power {
	switch form {
	case isPower:
		l.test(start)
		return form
	case matchPower:
		l.match(start)
		return form
	case zonePower:
		l.mustKeep("at", "time", "zone")
	case collatePower:
		l.mustKeep("collate")
		for l.label(); l.keep("."); {
			l.name()
		}
		return form
	default:
		if l.skip("div") {
			l.callOperator(start, "div", form)
			return form
		}
		if l.symbol(); l.quantified() {
			return form
		}
	}
	l.operand(form)
	return form
}

func (l *lowerer) symbol() {
	switch t := l.next(); {
	case t.text == "==" && l.syntax.has(doubleEquals):
		l.write("=")
	case t.text == "<=>" && l.syntax.has(sparkOperators):
		l.write("is not distinct from")
	case t.is("operator"):
		l.write("operator")
		for l.mustKeep("("); l.token().isName(); l.mustKeep(".") {
			l.name()
		}
		l.require(l.token().kind == operatorToken)
		l.mustKeep(l.token().text, ")")
	default:
		l.write(t.text)
	}
}

// callOperator finishes an operator that PostgreSQL lacks, as a call.
func (l *lowerer) callOperator(start mark, name string, form power) {
	l.write(",")
	l.operand(form)
	l.wrap(start, operator+"('"+name+"',")
}

func (l *lowerer) atQuantifier() bool {
	return l.token().isAny("any", "some", "all") && l.peek(1).isAny("(", "unnest")
}

// quantified reads ANY or ALL and its array or query, if that is next.
func (l *lowerer) quantified() bool {
	// Where ANY takes no array, any(x) is an aggregate.
	if !l.atQuantifier() || l.peek(1).is("(") && !l.opensQuery(1) && !l.syntax.has(freeOperators) {
		return false
	}
	l.write(l.next().text)
	l.skip("unnest")
	l.queryOrList()
	return true
}

func (l *lowerer) queryOrList() {
	if l.opensQuery(0) {
		l.subquery()
	} else {
		l.enclose("(", l.expression)
	}
}

// test reads IS and its kin.
func (l *lowerer) test(start mark) {
	if l.skip("not", "null") {
		l.write("is not null")
		return
	}
	if l.keepAny("isnull", "notnull") {
		return
	}
	before := l.mark()
	l.mustKeep("is")
	name := "is"
	if l.keep("not") {
		name = "is not"
	}
	switch {
	case l.keepAny("null", "true", "false", "unknown"):
	case l.keep("distinct", "from"):
		l.operand(isPower)
	default:
		l.cut(before)
		words := l.at
		for l.token().isAny("json", "value", "scalar", "array", "object", "with", "without", "unique", "keys",
			"document", "normalized", "nfc", "nfd", "nfkc", "nfkd") {
			name += " " + l.next().text
			l.grow()
		}
		l.require(l.at > words)
		l.wrap(start, operator+"('"+name+"',")
	}
}

// match reads IN, LIKE, BETWEEN and their kin.
func (l *lowerer) match(start mark) {
	not := ""
	if l.skip("not") {
		not = "not "
	}
	switch name := l.next().text; name {
	case "in":
		l.in(start, not)
	case "between":
		l.write(not + name)
		_ = l.keep("symmetric") || l.skip("asymmetric")
		l.operand(matchPower)
		l.mustKeep("and")
		l.operand(matchPower)
	case "overlaps":
		l.write(name)
		l.operand(matchPower)
	case "rlike", "regexp":
		l.callOperator(start, not+"rlike", matchPower)
	case "glob":
		l.callOperator(start, not+name, matchPower)
	case "similar":
		l.next()
		l.pattern(start, not+"similar to")
	default:
		l.pattern(start, not+name)
	}
}

func (l *lowerer) in(start mark, not string) {
	switch {
	case l.skip("(", ")"):
		l.require(!l.syntax.has(native))
		l.wrap(start, operator+"('"+not+"in',")
	case l.sees("("):
		l.write(not + "in")
		l.queryOrList()
	default:
		// BigQuery's IN UNNEST(list), and DuckDB's IN list.
		l.require(l.syntax.has(bracketLists))
		l.skip("unnest")
		l.callOperator(start, not+"in", matchPower)
	}
}

func (l *lowerer) pattern(start mark, name string) {
	if l.atQuantifier() && l.peek(1).is("(") && !l.syntax.has(freeOperators) && !l.opensQuery(1) {
		name += " " + l.next().text
		l.write(",")
		l.bracketed(l.expression)
		if l.skip("escape") {
			l.write(",")
			l.writeWord("escape")
			l.write(",")
			l.operand(matchPower)
		}
		l.wrap(start, operator+"('"+name+"',")
		return
	}
	if l.write(name); l.quantified() {
		return
	}
	if l.operand(matchPower); l.keep("escape") {
		l.operand(matchPower)
	}
}
