package dbtlib

import (
	"math"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// zone is a time zone of pytz.
type zone struct{ location *time.Location }

func utc() *zone { return &zone{time.UTC} }

func pytzModule(name string) jinja.Value {
	switch name {
	case "utc", "UTC":
		return utc()
	case "timezone":
		return pure("pytz.timezone", func(s *jinja.State, args jinja.Args) jinja.Value {
			name := s.Text(s.Need(args, 0, "zone"))
			if strings.EqualFold(name, "utc") {
				return utc()
			}
			s.Spend(1000)
			location, err := time.LoadLocation(name)
			if err != nil || location == time.Local {
				return notComputed("this time zone")
			}
			return &zone{location}
		})
	}
	return nil
}

func asZone(s *jinja.State, v jinja.Value) *zone {
	z, ok := v.(*zone)
	if !ok {
		s.Fail("expected a time zone, got %s", v.TypeName())
	}
	return z
}

// offsetAt is the zone's offset at an instant, to the minute. A datetime of pytz keeps its offset through arithmetic.
func (z *zone) offsetAt(at time.Time) *time.Location {
	name, seconds := at.In(z.location).Zone()
	return time.FixedZone(name, 60*int(math.Round(float64(seconds)/60)))
}

// firstOffset is what `tzinfo=zone` gives in pytz: local mean time, such as -07:53 for Los Angeles.
func (z *zone) firstOffset() *time.Location { return z.offsetAt(time.Time{}) }

// pin returns an instant as the zone's clocks show it.
func (z *zone) pin(at time.Time) moment { return moment{datetimeKind, at.In(z.offsetAt(at)), z} }

func (*zone) TypeName() string { return "tzinfo" }

// Key implements jinja.Keyed.
func (z *zone) Key() string { return z.location.String() }

// Print implements jinja.Printer.
func (z *zone) Print(*jinja.State) (jinja.Value, error) { return jinja.String(z.Key()), nil }

// Attr implements jinja.Object.
func (z *zone) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	switch name {
	case "zone":
		return jinja.String(z.Key()), nil
	case "localize":
		return pure(z.Key()+"."+name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return z.pin(asMoment(s, s.Need(args, 0, "dt")).fields().in(z.location))
		}), nil
	case "normalize":
		return pure(z.Key()+"."+name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return z.pin(asMoment(s, s.Need(args, 0, "dt")).at)
		}), nil
	}
	return notComputed("tzinfo." + name), nil
}
