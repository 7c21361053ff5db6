package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// prepare checks that SQL is one query that only reads, and readies it to run. All SQL from outside goes through it.
func (w *Warehouse) prepare(sql string) (string, error) {
	query, err := w.SQL.guard(w.dialect, sql)
	if err != nil {
		return "", w.options.Secrets.Hide(fmt.Errorf("%w: %w", ErrRefused, err))
	}
	edits := w.SQL.pinClock(query, w.Now)
	if w.options.Schema != "" {
		edits = append(edits, w.aliasPlaces(query)...)
	}
	return query.apply(edits), nil
}

func (s *SQL) guard(dialect *parser.Dialect, sql string) (written, error) {
	sql, err := dialect.OneQuery(sql)
	if err != nil {
		return written{}, err
	}
	statements, err := dialect.Statements(sql)
	if err != nil {
		return written{}, err
	}
	query := written{sql, slices.Concat(statements...)}
	for i := range query.words {
		if len(s.writers) > 0 && s.writes(query.at(i)) {
			return written{}, fmt.Errorf("%s can change the database", query.at(i))
		}
	}
	return query, nil
}

func (s *SQL) writes(word string) bool {
	word = strings.Trim(word, s.quote)
	return slices.ContainsFunc(s.writers, func(writer string) bool {
		return word == writer || strings.HasSuffix(writer, "$") && strings.HasPrefix(word, writer)
	})
}

// written is SQL with its words.
type written struct {
	sql   string
	words []parser.Word
}

// at returns a word as it is written, quotes included, in lower case. Past either end it returns "".
func (w written) at(i int) string {
	if i < 0 || i >= len(w.words) {
		return ""
	}
	return strings.ToLower(w.sql[w.words[i].Start:w.words[i].End])
}

// edit puts a text in place of the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// apply returns the SQL after edits that do not overlap.
func (w written) apply(edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var edited strings.Builder
	copied := 0
	for _, edit := range edits {
		edited.WriteString(w.sql[copied:edit.start] + edit.text)
		copied = edit.end
	}
	return edited.String() + w.sql[copied:]
}
