package warehouse

import (
	"slices"
	"strings"
)

// aliasPlaces gives each place in a query the name that it was asked for, as an alias. In an existing schema a table
// cannot have that name itself, and SQL may say `select orders.id from {{ ref('orders') }}`.
func (w *Warehouse) aliasPlaces(query written) []edit {
	// Only a name that the query uses needs an alias. Two places of one name could not both have it.
	used := map[string]bool{}
	for i := range query.words {
		word := strings.Trim(query.at(i), w.SQL.quote)
		if name, isPlace := w.scratch.askedName(word); isPlace && query.at(i+1) == "." {
			word = strings.ToLower(name)
		}
		used[word] = true
	}
	var edits []edit
	// first is where the dotted name that word i ends began.
	for i, first := 0, 0; i < len(query.words); i++ {
		if query.at(i) != "." && query.at(i-1) != "." {
			first = i
		}
		name, isPlace := w.scratch.askedName(strings.Trim(query.at(i), w.SQL.quote))
		if !isPlace || !used[strings.ToLower(name)] {
			continue
		}
		name = w.SQL.Name(w.SQL.Fold(name))
		end := query.words[i].End
		switch {
		case query.at(i+1) == ".":
			edits = append(edits, edit{query.words[first].Start, end, name})
		case slices.Contains([]string{"from", "join", ","}, query.before(first)) && endsTable(query.at(i+1)):
			edits = append(edits, edit{end, end, " as " + name})
		}
	}
	return edits
}

// before returns the word before word i, past opening brackets.
func (w written) before(i int) string {
	for i--; w.at(i) == "("; {
		i--
	}
	return w.at(i)
}

// endsTable reports whether a word that follows a table shows that it has no alias.
func endsTable(word string) bool {
	switch word {
	case "", ",", ")", "where", "group", "having", "qualify", "window", "order", "limit", "offset", "fetch", "union",
		"intersect", "except", "join", "inner", "left", "right", "full", "cross", "natural", "lateral", "on", "using",
		"tablesample":
		return true
	}
	return false
}
