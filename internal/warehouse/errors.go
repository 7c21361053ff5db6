package warehouse

import "errors"

// What an error of a Warehouse can wrap. Any other error is the database's own verdict on the SQL.
var (
	// ErrRefused is SQL that was not sent, because it is not a single query that only reads.
	ErrRefused = errors.New("not a single query")
	// ErrTimeout is a statement that was stopped at the time limit.
	ErrTimeout = errors.New("stopped at the time limit")
	// ErrUnavailable is a failure that says nothing about the SQL, such as a lost connection or scratch that cannot be made.
	ErrUnavailable = errors.New("the warehouse is unavailable")
)
