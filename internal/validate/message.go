package validate

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// hidden stands in a message for a value.
const hidden = "***"

// explain makes an error fit for a report: one line that is the same in every run, with no secret, and with no row
// value unless those are asked for. known is text that the reader has anyway, such as the SQL.
func (r *run) explain(err error, known string) string {
	message, names := r.withoutScratch(err.Error())
	message = r.redact(message)
	// Further lines quote the SQL or the row.
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	if _, own := errors.AsType[*ownError](err); own || r.ShowValues {
		return message
	}
	if query, ok := errors.AsType[*queryError](err); ok {
		known += query.quotable
	}
	return hideValues(message, known+names)
}

// redact hides the connection's credentials, and the values of the environment variables that templates read.
func (r *run) redact(text string) string {
	// A shorter value could not be told from a message's own words.
	const shortest = 6
	used := r.Environment.Used()
	longestFirst := slices.SortedFunc(maps.Keys(used), func(a, b string) int { return cmp.Or(len(used[b])-len(used[a]), strings.Compare(a, b)) })
	for _, name := range longestFirst {
		if len(used[name]) >= shortest && strings.Contains(strings.ToLower(text), strings.ToLower(used[name])) {
			value := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(used[name], "")))
			text = value.ReplaceAllLiteralString(text, "$"+name)
		}
	}
	return r.w.Redact(text)
}

// withoutScratch calls each table in scratch by its node's name, since its own is new in every run. It lists those too.
func (r *run) withoutScratch(message string) (changed, names string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	places := slices.SortedFunc(maps.Keys(r.places), func(a, b manifest.Relation) int {
		return cmp.Or(len(b.Identifier)-len(a.Identifier), len(b.Schema)-len(a.Schema))
	})
	var qualified, bare []string
	for _, place := range places {
		name := r.places[place]
		if !strings.Contains(message, place.Identifier) && !strings.Contains(message, place.Schema) {
			continue
		}
		names += " " + name
		short := place.Schema + "." + place.Identifier
		qualified = append(qualified, r.w.SQL.Relation(place), name, place.Database+"."+short, name, short, name)
		if !strings.Contains(strings.ToLower(name), strings.ToLower(place.Identifier)) {
			bare = append(bare, place.Identifier, name)
		}
	}
	return strings.NewReplacer(append(qualified, bare...)...).Replace(message), names
}

var (
	// A value can hold quotes itself, so a quoted stretch ends only at a quote that ends a word.
	quotedOrNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\B'.*?(?:'\B|$)|\B".*?(?:"\B|$)|\(SQLSTATE \w+\)|\.(?:sql|yml|yaml|py|csv):\d+:|\w+\([\d, ]+\)|\b\d[\d.:-]*\b`)
	})
	// Trino and BigQuery end a message with the value, unquoted.
	trailingValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(cast to [^:]*|bad \w+ value|invalid [\w ]+|out of range[^:]*|cannot (?:parse|convert)[^:]*): [^"'].*`)
	})
)

// hideValues hides each quoted text and number of a database's message that does not come from the known text.
func hideValues(message, known string) string {
	known = strings.ToLower(strings.NewReplacer(`"`, "", "`", "").Replace(known))
	var out strings.Builder
	for {
		at := quotedOrNumber().FindStringIndex(message)
		if at == nil {
			break
		}
		out.WriteString(message[:at[0]])
		found := message[at[0]:at[1]]
		message = message[at[1]:]
		quote := found[:1]
		switch {
		case quote != "'" && quote != `"` && (strings.HasSuffix(found, ")") || strings.HasPrefix(found, ".")),
			strings.Contains(known, strings.ToLower(strings.Trim(found, `'"`))):
			out.WriteString(found)
		case quote == "'" || quote == `"`:
			out.WriteString(quote + hidden + quote)
			// The value may go on past the quote that seemed to end it.
			message = message[strings.LastIndex(message, quote)+1:]
		default:
			out.WriteString(hidden)
		}
	}
	return trailingValue().ReplaceAllStringFunc(out.String()+message, func(found string) string {
		if strings.HasPrefix(strings.ToLower(found), "invalid input error") {
			return found
		}
		cause, _, _ := strings.Cut(found, ": ")
		return cause + ": " + hidden
	})
}
