package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// What an error of a Warehouse can wrap, beside the error of its context, and errors.ErrUnsupported for SQL that a
// stand-in for the project's database lacks. Any other is the database's verdict on the SQL.
var (
	// ErrRefused is SQL that was not sent, because it is not a single query that only reads.
	ErrRefused = errors.New("refused")
	// ErrTimeout is a statement that was stopped at the time limit.
	ErrTimeout = errors.New("stopped at the time limit")
	// ErrUnavailable is a failure that says nothing about the SQL, such as a lost connection or scratch that cannot be made.
	ErrUnavailable = errors.New("the warehouse is unavailable")
)

// Unavailable marks an error as ErrUnavailable. Nil stays nil.
func Unavailable(err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// Unsupported returns an error with the given text that is errors.ErrUnsupported.
func Unsupported(message string) error { return &markedError{message, []error{errors.ErrUnsupported}} }

// Secrets are texts that must not be shown.
type Secrets []string

// Redact masks each secret in a text, also where a URL or a SQL string holds it.
func (s Secrets) Redact(text string) string {
	var forms []string
	for _, secret := range s {
		if strings.TrimSpace(secret) != "" {
			inUserInfo := url.User(secret).String()
			forms = append(forms, secret, inUserInfo, url.QueryEscape(secret), strings.ReplaceAll(secret, "'", "''"))
		}
	}
	// The longest goes first, or a secret that starts with another would keep its tail.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(forms))
	for _, form := range forms {
		pairs = append(pairs, form, "*****")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Hide returns an error with no secret in it. It drops the driver's errors, whose fields can hold credentials.
func (s Secrets) Hide(err error) error {
	if err == nil {
		return nil
	}
	hidden := &markedError{message: s.Redact(err.Error())}
	for _, kind := range []error{ErrRefused, ErrTimeout, ErrUnavailable, errors.ErrUnsupported, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, kind) {
			hidden.kinds = append(hidden.kinds, kind)
		}
	}
	return hidden
}

// markedError is a message, with the kinds of error that it is and nothing else of its cause.
type markedError struct {
	message string
	kinds   []error
}

func (e *markedError) Error() string   { return e.message }
func (e *markedError) Unwrap() []error { return e.kinds }
