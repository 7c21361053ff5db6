// Package suggest finds the name that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// Closest returns the first of the candidates nearest to name, or nothing if none is near enough to be a likely slip.
func Closest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	closest, limit := "", min(1+len(typed)/5, 3)
	for _, candidate := range candidates {
		if d := distance(typed, []rune(strings.ToLower(candidate))); d <= limit {
			closest, limit = candidate, d-1
		}
	}
	return closest
}

// Or returns a question that offers the closest candidate, or else the given advice.
func Or(name string, candidates []string, advice string) string {
	if closest := Closest(name, candidates); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return advice
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	before, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		before, previous, row = previous, row, before
		row[0] = i + 1
		for j := range b {
			cost := 1
			if a[i] == b[j] {
				cost = 0
			}
			row[j+1] = min(previous[j]+cost, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
