package seed

import "strings"

// reader splits records as Python does. encoding/csv would drop blank lines, which dbt loads as rows, and would run
// on past a stray quote, as in "a"b, into the next rows.
type reader struct {
	text      string
	delimiter string
	line      int
}

// next appends the cells of the next record. A blank line has none.
func (r *reader) next(record []string) []string {
	if r.text != "" && r.text[0] != '\n' {
		for more := true; more; r.text, more = strings.CutPrefix(r.text, r.delimiter) {
			record = append(record, r.quoted()+r.plain())
		}
	}
	r.text = strings.TrimPrefix(r.text, "\n")
	r.line++
	return record
}

// quoted reads the quoted part that a cell starts with, if any. The end of the file closes it.
func (r *reader) quoted() string {
	if !strings.HasPrefix(r.text, `"`) {
		return ""
	}
	var cell strings.Builder
	for {
		var part string
		part, r.text, _ = strings.Cut(r.text[1:], `"`)
		cell.WriteString(part)
		r.line += strings.Count(part, "\n")
		if !strings.HasPrefix(r.text, `"`) {
			return cell.String()
		}
		cell.WriteByte('"')
	}
}

func (r *reader) plain() string {
	end := 0
	for end < len(r.text) && r.text[end] != '\n' && !strings.HasPrefix(r.text[end:], r.delimiter) {
		end++
	}
	cell := r.text[:end]
	r.text = r.text[end:]
	return cell
}
