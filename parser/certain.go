package parser

import "strings"

// confirm looks for proof that the warehouse too refuses SQL that could not be lowered. Without proof it returns err.
func (d *Dialect) confirm(sql string, err *Error) *Error {
	var tokens []token
	if err.Certain || catch(func() { tokens = d.lex(sql, nil) }) != nil {
		return err
	}
	if startsCTE(tokens) {
		// Jinja's `-}}` can pull the WITH up into a comment.
		return &Error{Offset: int(tokens[0].pos), Message: "WITH is missing before the CTE " + tokens[0].text, Certain: true}
	}
	for i := range len(tokens) - 1 {
		if i > 0 && tokens[i-1].isAny("as", ".", ":") && tokens[i].kind == wordToken {
			continue // Here any keyword is a name.
		}
		if message := d.impossibleStart(tokens[i:]); message != "" {
			return &Error{Offset: int(tokens[i].pos), Message: message, Certain: true}
		}
	}
	if open := unendedCase(tokens); open != nil && !d.syntax.has(softKeywords) {
		return &Error{Offset: int(open.pos), Message: "this CASE has no END", Certain: true}
	}
	if d.syntax.has(native) && withinGrammar(tokens) {
		clean := strings.ReplaceAll(sql, string(byteOrderMark), "   ")
		if _, refusal := parsePostgres(clean); refusal != nil && strings.HasPrefix(refusal.Message, "syntax error") {
			refusal.Certain = true
			return refusal
		}
	}
	return err
}

// impossibleStart describes why the first of at least two tokens never follow each other, or returns "".
func (d *Dialect) impossibleStart(tokens []token) string {
	a, b := &tokens[0], &tokens[1]
	switch {
	case a.is(",") && b.is(","), a.is("(") && b.is(","):
		return "a value is missing beside this comma"
	case a.is(",") && b.is("from") && d.syntax.has(strictCommas):
		return "a comma stands before FROM"
	case b.kind == endToken && a.isAny("=", "<>", "!=", "<", "<=", "||", "::"):
		return "the query ends in an operator"
	case a.isAny("where", "having", "and", "or", "when", "then") && endsValue(tokens[1:]) && !d.syntax.has(softKeywords):
		return "nothing follows this " + upperASCII(a.text)
	case a.is(")") && startsCTE(tokens[1:]):
		return "a comma is missing before the CTE " + b.text
	}
	return ""
}

// startsCTE reports whether some tokens start as `name as (select` does.
func startsCTE(tokens []token) bool {
	return len(tokens) > 3 && tokens[0].isName() && tokens[1].is("as") && tokens[2].is("(") && tokens[3].isAny("select", "with")
}

// endsValue reports whether some tokens start with what can only follow a value.
func endsValue(tokens []token) bool {
	t := &tokens[0]
	return t.kind == endToken || t.isAny(")", ";", "and", "or", "union") || t.isAny("group", "order") && tokens[1].is("by")
}

// unendedCase returns a CASE WHEN that no END closes, or nil.
func unendedCase(tokens []token) *token {
	var open []*token
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.is("case") && tokens[i+1].is("when") && i > 0 && !tokens[i-1].isAny(".", ":"):
			open = append(open, t)
		case t.is("end") && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return nil
	}
	return open[0]
}

// withinGrammar reports whether pg_query's verdict on some tokens is that of every PostgreSQL. They must be too few to
// overflow its stack, and free of the words that later versions gave a syntax to.
func withinGrammar(tokens []token) bool {
	links := 0
	for i := range tokens {
		t := &tokens[i]
		if t.kind == wordToken && (strings.HasPrefix(t.text, "json") && !strings.HasPrefix(t.text, "jsonb") && tokens[i+1].is("(") ||
			t.isAny("local", "graph_table", "system_user", "ignore", "respect") || t.is("by") && tokens[i+1].is("all")) {
			return false
		}
		if t.kind == operatorToken || t.isAny("(", "[", "::", "case", "not", "is", "isnull", "notnull", "at", "collate", "join", "union", "intersect", "except") {
			links++
		}
	}
	return links <= MaxDepth
}
