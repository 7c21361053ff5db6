package dbtlib

import (
	"fmt"
	"math"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 86_400
	microsPerDay    = secondsPerDay * microsPerSecond
)

// duration is Python's timedelta, in microseconds.
type duration int64

func newDuration(s *jinja.State, args jinja.Args) jinja.Value {
	names := [...]string{"days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"}
	micros := 0.0
	for i, unit := range [...]float64{microsPerDay, microsPerSecond, 1, 1e3, 60e6, 3600e6, 7 * microsPerDay} {
		micros += unit * s.Float(args.Or(i, names[i], jinja.Int(0)))
	}
	for _, name := range args.Names {
		if !hasWord(strings.Join(names[:], " "), name) {
			s.Fail("'%s' is an invalid keyword argument for timedelta()", name)
		}
	}
	return rounded(micros)
}

func rounded(micros float64) jinja.Value {
	if math.IsNaN(micros) || math.Abs(micros) > math.MaxInt64/4 {
		return notComputed("so long a timedelta")
	}
	return duration(math.RoundToEven(micros))
}

// split returns whole days, and a rest that is not negative.
func (d duration) split() (days, micros int64) {
	micros = (int64(d)%microsPerDay + microsPerDay) % microsPerDay
	return (int64(d) - micros) / microsPerDay, micros
}

func (duration) TypeName() string { return "timedelta" }

// Truth implements jinja.Tester.
func (d duration) Truth() bool { return d != 0 }

// Print implements jinja.Printer.
func (d duration) Print(*jinja.State) (jinja.Value, error) {
	days, micros := d.split()
	seconds := micros / microsPerSecond
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros%microsPerSecond > 0 {
		text += fmt.Sprintf(".%06d", micros%microsPerSecond)
	}
	if days == 1 || days == -1 {
		text = fmt.Sprintf("%d day, %s", days, text)
	} else if days != 0 {
		text = fmt.Sprintf("%d days, %s", days, text)
	}
	return jinja.String(text), nil
}

// Attr implements jinja.Object.
func (d duration) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	switch days, micros := d.split(); name {
	case "days":
		return jinja.Int(days), nil
	case "seconds":
		return jinja.Int(micros / microsPerSecond), nil
	case "microseconds":
		return jinja.Int(micros % microsPerSecond), nil
	case "total_seconds":
		return pure(jinja.Repr(d)+"."+name, func(*jinja.State, jinja.Args) jinja.Value { return jinja.Float(d) / microsPerSecond }), nil
	}
	return nil, nil
}

// Operate implements jinja.Operand.
func (duration) Operate(s *jinja.State, op string, left, right jinja.Value) (jinja.Value, error) {
	if _, ok := left.(duration); !ok && op == "*" {
		left, right = right, left
	}
	a, ok := left.(duration)
	if !ok {
		return nil, nil
	}
	switch b := right.(type) {
	case duration:
		switch op {
		case "<":
			return jinja.Bool(a < b), nil
		case "/", "//":
			return s.Operate(op, jinja.Int(a), jinja.Int(b)), nil
		case "+", "-", "%":
			return rounded(s.Float(s.Operate(op, jinja.Int(a), jinja.Int(b)))), nil
		}
	case jinja.Int, jinja.Float:
		if op == "*" || op == "/" || op == "//" {
			return rounded(s.Float(s.Operate(op, jinja.Int(a), b))), nil
		}
	}
	return nil, nil
}
