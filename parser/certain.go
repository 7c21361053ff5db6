package parser

import "strings"

// confirm looks for proof that the warehouse too refuses SQL that could not be lowered. Without proof it returns err.
func (d *Dialect) confirm(sql string, err *Error) *Error {
	var tokens []token
	if err.Certain || catch(func() { tokens = d.lex(sql, nil) }) != nil {
		return err
	}
	for i := 1; i < len(tokens); i++ {
		if message := d.impossiblePair(&tokens[i-1], &tokens[i]); message != "" {
			return &Error{Offset: int(tokens[i-1].pos), Message: message, Certain: true}
		}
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

// impossiblePair describes two tokens that never follow each other, or returns "".
func (d *Dialect) impossiblePair(a, b *token) string {
	switch {
	case a.is(",") && b.is(","), a.is("(") && b.is(","):
		return "a value is missing beside this comma"
	case a.is(",") && b.is("from") && d.syntax.has(strictCommas):
		return "a comma stands before FROM"
	case b.kind == endToken && a.isAny("=", "<>", "!=", "<", "<=", "||", "::"):
		return "the query ends in an operator"
	}
	return ""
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
