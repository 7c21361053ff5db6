package dbtlib

import (
	"fmt"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

func (m moment) iso(separator string) string {
	clock := m.at.Format(time.TimeOnly)
	if m.at.Nanosecond() > 0 {
		clock += m.at.Format(".000000")
	}
	if m.zone != nil {
		clock += m.at.Format("-07:00")
	}
	switch m.kind {
	case dateKind:
		return m.at.Format(time.DateOnly)
	case timeKind:
		return clock
	}
	return m.at.Format(time.DateOnly) + separator + clock
}

// layoutOf returns Go's layout for one of C's directives, or "".
func layoutOf(directive byte) string {
	layouts := [...]string{
		"2006", "06", "01", "02", "_2", "15", "03", "04", "05", "PM", "Jan", "January", "Mon", "Monday", "002",
		time.DateOnly, time.TimeOnly, time.TimeOnly, "01/02/06", "01/02/06", "15:04", time.ANSIC,
	}
	if i := strings.IndexByte("YymdeHIMSpbBaAjFTXDxRc", directive); i >= 0 {
		return layouts[i]
	}
	return ""
}

func (m moment) strftime(s *jinja.State, format string) jinja.Value {
	s.Spend(len(format))
	var text strings.Builder
	for {
		plain, rest, found := strings.Cut(format, "%")
		if text.WriteString(plain); !found {
			return jinja.String(text.String())
		}
		rest, unpadded := strings.CutPrefix(rest, "-")
		field, ok := m.directive((rest + " ")[0])
		if !ok {
			return notComputed("this format of a date")
		}
		if unpadded && field != "" {
			field = strings.TrimLeft(field[:len(field)-1], "0 ") + field[len(field)-1:]
		}
		text.WriteString(field)
		format = rest[1:]
	}
}

func (m moment) directive(c byte) (text string, ok bool) {
	isoYear, isoWeek := m.at.ISOWeek()
	weekday := int(m.at.Weekday())
	switch c {
	case '%':
		return "%", true
	case 'f':
		return m.at.Format(".000000")[1:], true
	case 'z', 'Z':
		if m.zone == nil {
			return "", true
		} else if c == 'z' {
			return m.at.Format("-0700"), true
		}
		return m.at.Format("MST"), true
	case 'w':
		return fmt.Sprint(weekday), true
	case 'u':
		return fmt.Sprint((weekday+6)%7 + 1), true
	case 'G':
		return fmt.Sprint(isoYear), true
	case 'V':
		return fmt.Sprintf("%02d", isoWeek), true
	case 'U':
		return fmt.Sprintf("%02d", (m.at.YearDay()+6-weekday)/7), true
	case 'W':
		return fmt.Sprintf("%02d", (m.at.YearDay()+6-(weekday+6)%7)/7), true
	case 's':
		return fmt.Sprint(m.at.Unix()), true
	}
	return m.at.Format(layoutOf(c)), layoutOf(c) != ""
}

// parseMoment is strptime. Python reads more than Go does, so a text that cannot be read is unknown, not wrong.
func parseMoment(text, format string) jinja.Value {
	var layout strings.Builder
	for i := 0; i < len(format); i++ {
		piece := format[i : i+1]
		switch {
		case strings.HasPrefix(format[i:], "%f"):
			i, piece = i+1, "999999"
		case piece == "%" && i+1 < len(format):
			i, piece = i+1, layoutOf(format[i+1])
		case !strings.ContainsAny(piece, " -/:.,T"):
			piece = "" // Go could take it for a field
		}
		if layout.WriteString(piece); piece == "" {
			return notComputed("this format of a date")
		}
	}
	at, err := time.Parse(layout.String(), text)
	if err != nil {
		return notComputed("this date")
	}
	if at.Year() == 0 {
		at = at.AddDate(1900, 0, 0)
	}
	return moment{kind: datetimeKind, at: at}
}

func parseISO(kind momentKind, text string) jinja.Value {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range [...]string{time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04", time.TimeOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return moment{at: at}.as(kind)
		}
	}
	if at, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil && kind == datetimeKind {
		return moment{kind, at, &zone{at.Location()}}
	}
	return notComputed("this date")
}
