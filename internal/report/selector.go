package report

import "strings"

// selectNothing stands in for an empty selector. Unquoted in a shell, an empty one would vanish: dbt would take the next
// flag for the selector, or a script would leave --select out and build everything.
const selectNothing = "tag:sqlimpact_nothing_to_build"

// Selected counts the nodes that the selector picks.
func (r *Report) Selected() int { return len(r.Validate) + len(r.Build) }

func (r *Report) selector() string {
	var selectors []string
	for _, entry := range r.entries()[:r.Selected()] {
		if entry.Head != nil {
			selectors = append(selectors, selectorWord(entry.Head.Selector))
		}
	}
	if len(selectors) == 0 {
		return selectNothing
	}
	return strings.Join(selectors, " ")
}

// selectorWord keeps a node's selector one word, with no meaning of its own to dbt or a shell. dbt has no way to
// escape a character, but its wildcard ? matches any.
func selectorWord(selector string) string {
	const andFile = ",file:"
	word := joinEach(strings.SplitN(selector, andFile, 2), andFile, func(part string) string {
		return strings.Map(func(c rune) rune {
			if isWordRune(c) || c == '.' || c == '-' {
				return c
			}
			return '?'
		}, part)
	})
	// Where a wildcard comes before the first dot, dbt matches from the package's name on. A leading - would be a flag.
	if first, _, _ := strings.Cut(word, "."); strings.Contains(first, "?") || strings.HasPrefix(word, "-") {
		return "*" + word
	}
	return word
}
