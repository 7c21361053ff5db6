// Package parser reads the SQL of seven dialects into one tree, by lowering each to PostgreSQL's grammar.
package parser

import "errors"

// Error is SQL that could not be read.
type Error struct {
	// Offset is a byte offset in the SQL.
	Offset  int
	Message string
	// Certain is whether the warehouse is sure to refuse the SQL too, as with an unbalanced bracket.
	Certain bool
}

func (e *Error) Error() string { return e.Message }

// Parse reads one query and returns its SelectStmt. Anything else, a CTE that writes included, is an *Error.
func (d *Dialect) Parse(sql string) (*Node, error) { return nil, errors.ErrUnsupported }

// Word is a keyword, name, literal or operator.
type Word struct {
	// Text is the tree's form of a keyword or name, and the text as written of anything else.
	Text   string
	IsName bool
}

// Statements splits SQL that need not parse into statements, and those into words, without comments.
func (d *Dialect) Statements(sql string) ([][]Word, error) { return nil, errors.ErrUnsupported }

// OneQuery returns sql without a closing semicolon if it is certain to be a single statement that only reads.
// It works on words, so it accepts queries that Parse cannot read.
func (d *Dialect) OneQuery(sql string) (string, error) { return "", errors.ErrUnsupported }
