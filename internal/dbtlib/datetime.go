package dbtlib

import (
	"time"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

type momentKind string

const (
	dateKind     momentKind = "date"
	timeKind     momentKind = "time"
	datetimeKind momentKind = "datetime"
)

// moment is Python's date, time or datetime. One without a zone is kept in UTC.
type moment struct {
	kind momentKind
	at   time.Time
	zone *zone
}

// fields are the parts of a datetime, in the order that its constructor takes them.
type fields [7]int

func fieldNames() [7]string {
	return [...]string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
}

// span is the range of fields that a kind has.
func (k momentKind) span() (from, to int) {
	switch k {
	case dateKind:
		return 0, 3
	case timeKind:
		return 3, 7
	}
	return 0, 7
}

func (m moment) fields() fields {
	return fields{m.at.Year(), int(m.at.Month()), m.at.Day(), m.at.Hour(), m.at.Minute(), m.at.Second(), m.at.Nanosecond() / 1000}
}

func (f fields) in(location *time.Location) time.Time {
	return time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, location)
}

// as keeps what a kind has of m.
func (m moment) as(kind momentKind) moment {
	f, all := fields{1900, 1, 1}, m.fields()
	from, to := kind.span()
	copy(f[from:to], all[from:to])
	return moment{kind: kind, at: f.in(time.UTC)}
}

func (a *Adapter) datetimeModule(name string) jinja.Value {
	switch kind := momentKind(name); kind {
	case dateKind, timeKind, datetimeKind:
		return &class{
			object{name, func(method string) jinja.Value { return a.momentClassAttr(kind, method) }},
			func(s *jinja.State, args jinja.Args) jinja.Value {
				if kind != timeKind {
					s.Need(args, 2, "day")
				}
				return moment{}.as(kind).replace(s, args)
			},
		}
	case "timedelta":
		return pure(name, newDuration)
	}
	return nil
}

func (a *Adapter) momentClassAttr(kind momentKind, method string) jinja.Value {
	name := string(kind) + "." + method
	switch method {
	case "now", "today", "utcnow":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			now := moment{kind: datetimeKind, at: a.Now.UTC()}
			if zone := args.Get(0, "tz"); !isNone(zone) {
				now.zone = utc()
				return s.Call(s.Attr(jinja.NewTypedSymbol("datetime.now(utc)", now), "astimezone"), jinja.Positional(zone))
			}
			return jinja.NewTypedSymbol(name+"()", now.as(kind))
		})
	case "strptime":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return parseMoment(s.Text(s.Need(args, 0, "date_string")), s.Text(s.Need(args, 1, "format")))
		})
	case "fromisoformat":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return parseISO(kind, s.Text(s.Need(args, 0, "date_string")))
		})
	case "utcfromtimestamp":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return moment{kind: kind, at: time.Unix(0, 0).UTC()}.add(s, duration(s.Float(s.Need(args, 0, "t"))*microsPerSecond))
		})
	case "combine":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			day, clock := asMoment(s, s.Need(args, 0, "date")).fields(), asMoment(s, s.Need(args, 1, "time"))
			f := clock.fields()
			copy(f[:3], day[:3])
			return moment{datetimeKind, f.in(clock.at.Location()), clock.zone}
		})
	}
	return nil
}

func asMoment(s *jinja.State, v jinja.Value) moment {
	m, ok := v.(moment)
	if !ok {
		s.Fail("expected a date or a time, got %s", v.TypeName())
	}
	return m
}

// replace is the method, and with m at its zero the constructor.
func (m moment) replace(s *jinja.State, args jinja.Args) jinja.Value {
	f := m.fields()
	from, to := m.kind.span()
	for i := from; i < to; i++ {
		f[i] = s.Int(args.Or(i-from, fieldNames()[i], jinja.Int(f[i])))
	}
	location := m.at.Location()
	if given := args.Get(to-from, "tzinfo"); given != nil {
		if m.zone, location = nil, time.UTC; !isNone(given) {
			m.zone = asZone(s, given)
			location = m.zone.firstOffset()
		}
	}
	if m.at = f.in(location); m.fields() != f {
		s.Fail("a part of the %s is out of range", m.kind)
	}
	return m.checked(s)
}

func (m moment) checked(s *jinja.State) moment {
	if m.at.Year() < 1 || m.at.Year() > 9999 {
		s.Fail("the year is out of range")
	}
	return m
}

func (m moment) TypeName() string { return string(m.kind) }

// Key implements jinja.Keyed.
func (m moment) Key() string {
	if m.zone != nil {
		m.at = m.at.UTC()
	}
	return m.iso("T")
}

// Print implements jinja.Printer.
func (m moment) Print(*jinja.State) (jinja.Value, error) { return jinja.String(m.iso(" ")), nil }

// Repr implements jinja.Representer.
func (m moment) Repr(*jinja.State) (jinja.Value, error) { return jinja.String(m.name()), nil }

func (m moment) name() string {
	f := m.fields()
	from, to := m.kind.span()
	for to > 5 && f[to-1] == 0 {
		to--
	}
	var parts jinja.Tuple
	for _, field := range f[from:to] {
		parts = append(parts, jinja.Int(field))
	}
	name := "datetime." + string(m.kind) + jinja.Repr(parts)
	if m.zone != nil {
		name = name[:len(name)-1] + ", tzinfo=<" + m.zone.Key() + ">)"
	}
	return name
}

// Attr implements jinja.Object.
func (m moment) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	for i, field := range fieldNames() {
		if from, to := m.kind.span(); field == name && i >= from && i < to {
			return jinja.Int(m.fields()[i]), nil
		} else if field == name {
			return nil, nil
		}
	}
	if name == "tzinfo" {
		if m.zone == nil {
			return jinja.None{}, nil
		}
		return m.zone, nil
	}
	return pure(m.name()+"."+name, func(s *jinja.State, args jinja.Args) jinja.Value { return m.call(s, name, args) }), nil
}

func (m moment) call(s *jinja.State, method string, args jinja.Args) jinja.Value {
	weekday := jinja.Int(m.at.Weekday()+6) % 7
	switch method {
	case "strftime":
		return m.strftime(s, s.Text(s.Need(args, 0, "format")))
	case "isoformat":
		if args.Get(1, "timespec") == nil {
			return jinja.String(m.iso(s.Text(args.Or(0, "sep", jinja.String("T")))))
		}
	case "replace":
		return m.replace(s, args)
	case "date", "time":
		return m.as(momentKind(method))
	case "weekday":
		return weekday
	case "isoweekday":
		return weekday + 1
	case "isocalendar":
		year, week := m.at.ISOWeek()
		return jinja.Tuple{jinja.Int(year), jinja.Int(week), weekday + 1}
	case "toordinal":
		return jinja.Int((m.as(dateKind).at.Unix()-time.Time{}.Unix())/secondsPerDay + 1)
	case "timestamp":
		// Without a zone this is the machine's time, which is taken to be UTC.
		return jinja.Float(float64(m.at.UnixMicro()) / microsPerSecond)
	case "astimezone":
		m.zone = asZone(s, args.Or(0, "tz", utc()))
		return m.zone.pin(m.at)
	}
	return notComputed(string(m.kind) + "." + method)
}

func (m moment) add(s *jinja.State, d duration) moment {
	days, micros := d.split()
	if m.at = m.at.AddDate(0, 0, int(days)); m.kind != dateKind {
		m.at = m.at.Add(time.Duration(micros) * time.Microsecond)
	}
	return m.checked(s)
}

// Operate implements jinja.Operand.
func (moment) Operate(s *jinja.State, op string, left, right jinja.Value) (jinja.Value, error) {
	if _, ok := left.(duration); ok && op == "+" {
		left, right = right, left
	}
	a, ok := left.(moment)
	if !ok {
		return nil, nil
	}
	switch b := right.(type) {
	case duration:
		if days, _ := b.split(); a.kind == dateKind {
			b = duration(days * microsPerDay)
		}
		switch op {
		case "+":
			return a.add(s, b), nil
		case "-":
			return a.add(s, -b), nil
		}
	case moment:
		if a.kind != b.kind || (a.zone == nil) != (b.zone == nil) {
			return nil, nil
		}
		switch op {
		case "-":
			return duration(a.at.UnixMicro() - b.at.UnixMicro()), nil
		case "<":
			return jinja.Bool(a.at.Before(b.at)), nil
		}
	}
	return nil, nil
}
