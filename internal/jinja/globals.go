package jinja

import (
	"fmt"
	"math/big"
)

// global returns one of Jinja's own functions, or nil.
func global(name string) Value {
	switch name {
	case "range":
		return &Func{Name: name, Fn: newRange, Pure: true}
	case "dict":
		return dictType{}
	case "namespace":
		return &Func{Name: name, Fn: func(s *State, args Args) (Value, error) { return &namespace{s.update(NewDict(), args)}, nil }}
	case "cycler":
		return &Func{Name: name, Fn: newCycler}
	case "joiner":
		return &Func{Name: name, Fn: newJoiner}
	case "lipsum":
		return &boundMethod{notModelled(name), name, None{}}
	}
	return nil
}

// maxRange is the limit of Jinja's sandbox.
const maxRange = 100_000

func newRange(s *State, args Args) (Value, error) {
	start, stop, step := 0, s.Int(s.Need(args, 0, "stop")), s.Int(args.Or(2, "", Int(1)))
	if len(args.Positional) > 1 {
		start, stop = stop, s.Int(args.Positional[1])
	}
	if step == 0 {
		return nil, Errorf("range() arg 3 must not be zero")
	}
	// This is the ceiling of (stop - start) / step, free of overflow.
	count := new(big.Int).Neg(asBig(s.Operate("//", s.Operate("-", Int(start), Int(stop)), Int(step))))
	if count.Cmp(big.NewInt(maxRange)) > 0 {
		return nil, Errorf("range too big: the sandbox blocks ranges larger than %d", maxRange)
	}
	r := &view{kind: "range", bounds: fmt.Sprintf("%d, %d", start, stop)}
	if step != 1 {
		r.bounds += fmt.Sprintf(", %d", step)
	}
	if count.Sign() > 0 {
		r.items = s.spent(make([]Value, count.Int64()))
	}
	for i := range r.items {
		r.items[i] = Int(start + i*step)
	}
	return r, nil
}

type dictType struct{}

func (dictType) TypeName() string { return "type" }

// Call implements Callable.
func (dictType) Call(s *State, args Args) (Value, error) { return s.update(NewDict(), args), nil }

// Attr implements Object.
func (dictType) Attr(s *State, name string) (Value, error) {
	if name == "fromkeys" {
		return s.attribute(NewDict(), name), nil
	}
	return nil, nil
}

func newCycler(_ *State, args Args) (Value, error) {
	items := args.Positional
	if len(items) == 0 {
		return nil, Errorf("at least one item has to be provided")
	}
	cycler, position := NewDict(), 0
	moveTo := func(next int) Value {
		current := items[position]
		position = next % len(items)
		cycler.Set("current", items[position]).Set("pos", Int(position))
		return current
	}
	moveTo(0)
	cycler.Set("items", Tuple(items))
	cycler.Set("next", &Func{Name: "next", Fn: func(*State, Args) (Value, error) { return moveTo(position + 1), nil }})
	cycler.Set("reset", &Func{Name: "reset", Fn: func(*State, Args) (Value, error) { moveTo(0); return None{}, nil }})
	return &namespace{cycler}, nil
}

func newJoiner(_ *State, args Args) (Value, error) {
	var next Value = String("")
	return &Func{Name: "joiner", Fn: func(*State, Args) (Value, error) {
		current := next
		next = args.Or(0, "sep", String(", "))
		return current, nil
	}}, nil
}
