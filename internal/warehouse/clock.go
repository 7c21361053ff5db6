package warehouse

import (
	"slices"
	"strings"
	"time"
)

// pinClock replaces each reading of the clock with one instant, so that base and head do not differ by when they ran.
func (s *SQL) pinClock(query written, now time.Time) []edit {
	instant := fill(s.instant, s.String(now.UTC().Format("2006-01-02 15:04:05-07:00")))
	var edits []edit
	// inSelectList has an entry for each open bracket.
	inSelectList := []bool{false}
	for i := 0; i < len(query.words); i++ {
		word, depth := query.at(i), len(inSelectList)-1
		switch word {
		case "(", "[", "{":
			inSelectList = append(inSelectList, false)
		case ")", "]", "}":
			inSelectList = inSelectList[:max(depth, 1)]
		case "select", "from", "where", "group", "order":
			inSelectList[depth] = word == "select"
		}
		template, last := s.clockCall(query, i)
		if template == "" {
			continue
		}
		value := fill(template, instant)
		// A call that is a whole item of a select list names its column.
		if inSelectList[depth] && slices.Contains([]string{"select", "distinct", ","}, query.at(i-1)) &&
			slices.Contains([]string{"", ",", ")", "from", "union"}, query.at(last+1)) {
			value += " as " + s.Name(s.Fold(word))
		}
		edits = append(edits, edit{query.words[i].Start, query.words[last].End, value})
		i = last
	}
	return edits
}

// clockCall returns the template of the clock function that starts at a word, if one does, and the call's last word.
func (s *SQL) clockCall(query written, i int) (template string, last int) {
	template, isKeyword := s.clock[query.at(i)]
	if !isKeyword {
		template = s.clock[query.at(i)+"("]
	}
	if template == "" || query.at(i-1) == "." || query.at(i-1) == "as" || query.at(i+1) == "." {
		return "", i
	}
	switch {
	case query.at(i+1) != "(" && isKeyword:
		return template, i
	case query.at(i+1) == "(" && query.at(i+2) == ")":
		return template, i + 2
	case query.at(i+1) == "(" && query.at(i+3) == ")" && strings.Trim(query.at(i+2), "0123456789") == "":
		// The argument is a precision, and the instant is a whole second.
		return template, i + 3
	}
	return "", i
}
