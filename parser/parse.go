// Package parser reads the SQL of seven dialects into one tree, by lowering each to PostgreSQL's grammar.
//
// A lexer with a dialect's settings splits the SQL; a recursive descent rewrites it as PostgreSQL, with calls to marker
// functions for what PostgreSQL lacks; pg_query parses that; and its JSON becomes a tree of Nodes. The lowered SQL is
// for analysis only. It keeps every column reference and every difference of meaning, and drops differences of spelling.
package parser

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Limits on a query. Past one, Parse returns an Error that is not Certain.
const (
	// MaxBytes is the length of the SQL.
	MaxBytes = 16 << 20
	// MaxDepth counts one for a link in a chain of operators, joins or unions, and three for a level of nesting. AND
	// and OR do not count. It keeps pg_query within the 512 KB stack of a macOS thread.
	MaxDepth = 2500
)

// Error is SQL that could not be read.
type Error struct {
	// Offset is a byte offset in the SQL.
	Offset  int
	Message string
	// Certain is whether the warehouse is sure to refuse the SQL too, as with an unbalanced bracket.
	Certain bool
}

func (e *Error) Error() string { return e.Message }

// giveUp unwinds to catch, for SQL that the warehouse may accept.
func giveUp(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Message: fmt.Sprintf(format, args...)})
}

// refuse unwinds to catch, for SQL that no version of the warehouse accepts.
func refuse(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Message: fmt.Sprintf(format, args...), Certain: true})
}

func catch(read func()) (failure *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if failure, ok = cause.(*Error); !ok {
				panic(cause)
			}
		}
	}()
	read()
	return nil
}

// workspace is the memory that one Parse hands on to the next.
type workspace struct {
	lowerer lowerer
	reader  reader
	text    []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Parse reads one query and returns its SelectStmt. Anything else, a CTE that writes included, is an *Error.
// It is safe for concurrent use.
func (d *Dialect) Parse(sql string) (*Node, error) { return d.ParseIn(new(Arena), sql) }

// ParseIn is Parse for a tree that lives until its arena is released.
func (d *Dialect) ParseIn(arena *Arena, sql string) (*Node, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	var query *Node
	if err := catch(func() { query = w.parse(d, sql, arena) }); err != nil {
		return nil, d.confirm(sql, err)
	}
	return query, nil
}

func (w *workspace) parse(d *Dialect, sql string, arena *Arena) *Node {
	l, r := &w.lowerer, &w.reader
	l.start(d, sql)
	l.statement()
	w.text, r.origins = l.render(w.text[:0], r.origins[:0])
	r.lowered = string(w.text)
	json, err := parsePostgres(r.lowered)
	if err != nil {
		offset := int(r.origin(min(err.Offset, len(r.origins)-1)))
		if strings.HasPrefix(err.Message, "syntax error") {
			// The words that it quotes are ours, not the user's.
			giveUp(offset, "cannot read the SQL at %.40q", strings.SplitN(sql[offset:], "\n", 2)[0])
		}
		giveUp(offset, "%s", err.Message)
	}
	root := r.read(json, arena)
	query := root.List("stmts")[0].Get("stmt")
	query.Field = ""
	if l.flagged || len(l.longNames) > 0 {
		l.restore(query)
	}
	return query
}

func (l *lowerer) start(d *Dialect, sql string) {
	*l = lowerer{output: l.output, dialect: d, syntax: d.syntax, words: d.words(), sql: sql, item: -1, tokens: l.tokens}
	l.reset()
	l.tokens = d.lex(sql, l.tokens[:0])
	if l.syntax.has(identifierCalls) {
		l.expandIdentifiers()
	}
	matchBrackets(l.tokens)
}

func (l *lowerer) statement() {
	if l.token().kind == endToken {
		giveUp(0, "there is no query")
	}
	l.query()
	l.finish()
}

// finish reads the end of the only statement.
func (l *lowerer) finish() {
	for l.skip(";") {
		if !l.sees(";") && l.token().kind != endToken {
			giveUp(int(l.token().pos), "a second statement follows the query")
		}
	}
	l.require(l.token().kind == endToken)
}

// expandIdentifiers replaces each IDENTIFIER('name') with the name, which would otherwise be a reference that no one sees.
func (l *lowerer) expandIdentifiers() {
	if !slices.ContainsFunc(l.tokens, func(t token) bool { return t.is("identifier") }) {
		return
	}
	var expanded []token
	for ; l.at < len(l.tokens); l.at++ {
		if !l.seesAll("identifier", "(") {
			expanded = append(expanded, *l.token())
			continue
		}
		name := l.peek(2)
		var parts []token
		plain := name.kind == stringToken && l.peek(3).is(")") && int(name.end-name.pos) == len(name.text)+2
		if !plain || catch(func() { parts = l.dialect.lex(name.text, nil) }) != nil {
			l.unsupported("IDENTIFIER of a computed name")
		}
		for _, part := range parts[:len(parts)-1] {
			l.require(part.isName() || part.is("."))
			part.pos, part.end = part.pos+name.pos+1, part.end+name.pos+1
			expanded = append(expanded, part)
		}
		l.at += 3
	}
	l.tokens, l.at = expanded, 0
}
