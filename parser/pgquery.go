package parser

import (
	"errors"
	"unicode/utf8"

	pgquery "github.com/pganalyze/pg_query_go/v5/parser"
)

// maxNameBytes is the length at which PostgreSQL cuts a name.
const maxNameBytes = 63

// parsePostgres returns the parse tree of sql as JSON, which costs a fifth of what protobuf does. The caller bounds the
// tree's depth: the C code overflows its stack on a deep one, and Go cannot recover from that.
func parsePostgres(sql string) (string, *Error) {
	tree, err := pgquery.ParseToJSON(sql)
	if err == nil {
		return tree, nil
	}
	failure := &Error{Message: err.Error()}
	if cause, ok := errors.AsType[*pgquery.Error](err); ok {
		// The cursor counts characters, from one.
		for n := 1; n < cause.Cursorpos && failure.Offset < len(sql); n++ {
			_, size := utf8.DecodeRuneInString(sql[failure.Offset:])
			failure.Offset += size
		}
	}
	return "", failure
}
