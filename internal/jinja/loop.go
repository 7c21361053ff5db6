package jinja

import (
	"slices"
	"strconv"
)

// loop is the `loop` variable. It reads its source no further than it must, since a loop's condition can depend on
// what its body has done, and a body can lengthen the list that it loops over.
type loop struct {
	statement *stmt
	template  *Template
	scope     *scope
	source    *List
	// read counts the items taken from source, and accepted holds those that met the condition.
	read         int
	accepted     []Value
	index, depth int
	lastChanged  Value
}

func (*loop) TypeName() string { return "LoopContext" }

func (s *State) runLoop(st *stmt, source Value, depth int) flow {
	list, ok := source.(*List)
	if !ok {
		parts := 0
		if st.target.kind == exprTuple {
			parts = len(st.target.items)
		}
		list = &List{s.loopItems(source, parts)}
	}
	l := &loop{statement: st, template: s.template, scope: s.scope, source: list, depth: depth}
	if st.recursive || st.condition != nil {
		s.keepScope()
	}
	completed := false
	for ; l.item(s, l.index) != nil; l.index++ {
		s.Spend(1)
		s.push(l.scope)
		s.pos = st.pos
		s.assign(st.target, l.item(s, l.index))
		s.define("loop", l)
		f := s.run(st.body)
		s.pop()
		if f == flowReturn {
			return f
		} else if f == flowBreak {
			break
		}
		// Jinja runs the else block unless some turn reached the end of the body.
		completed = completed || f == flowNext
	}
	if completed || st.otherwise == nil {
		return flowNext
	}
	s.push(l.scope)
	f := s.run(st.otherwise)
	s.pop()
	return f
}

// loopItems is Items, but a symbol's first item stays a symbol, and stands for any that another run may give.
// A symbol whose default is empty would hide the loop's body, with the columns and relations that it names, so a run
// that fills the symbol gets one turn, over a stand-in. A symbol with no default gets a first turn and a last.
// parts is the number of names that each item is unpacked into, or 0.
func (s *State) loopItems(source Value, parts int) []Value {
	items := s.Items(source)
	symbol, ok := source.(*Symbol)
	item := func(index string, value Value, madeUp bool) Value {
		name := symbol.operandName() + index
		if parts == 0 {
			return &Symbol{name: name, value: value}
		}
		unpacked := slices.Repeat(Tuple{value}, parts)
		if !madeUp {
			unpacked = slices.Clone(s.Items(value))
		}
		for i, part := range unpacked {
			unpacked[i] = &Symbol{name: name + "[" + strconv.Itoa(i) + "]", value: part}
		}
		return unpacked
	}
	switch {
	case ok && symbol.standIn:
		return []Value{item("[0]", String("item"), true), item("[1]", String("item2"), true)}
	case ok && len(items) > 0 && !s.openWithin(items[0]).any():
		return slices.Concat([]Value{item("[0]", items[0], false)}, items[1:])
	case !ok || len(items) > 0 || !s.symbolTruth(symbol):
		return items
	case symbol.TypeName() == "range":
		return []Value{item("[0]", Int(0), true)}
	}
	return []Value{item("[0]", String("item"), true)}
}

// item returns the loop's item at an index, or nil.
func (l *loop) item(s *State, index int) Value {
	items := l.source.Items
	if l.statement.condition != nil {
		for ; len(l.accepted) <= index && l.read < len(l.source.Items); l.read++ {
			s.Spend(1)
			candidate := l.source.Items[l.read]
			s.push(l.scope)
			s.assign(l.statement.target, candidate)
			if s.test(l.statement.condition) {
				l.accepted = append(l.accepted, candidate)
			}
			s.pop()
		}
		items = l.accepted
	}
	if index < 0 || index >= len(items) {
		return nil
	}
	return items[index]
}

func (l *loop) length(s *State) int {
	if l.statement.condition == nil {
		return len(l.source.Items)
	}
	l.item(s, len(l.source.Items))
	return len(l.accepted)
}

// Attr implements Object.
func (l *loop) Attr(s *State, name string) (Value, error) {
	switch name {
	case "last":
		return Bool(l.item(s, l.index+1) == nil), nil
	case "first":
		return Bool(l.index == 0), nil
	case "index":
		return Int(l.index + 1), nil
	case "index0":
		return Int(l.index), nil
	case "revindex":
		return Int(l.length(s) - l.index), nil
	case "revindex0":
		return Int(l.length(s) - l.index - 1), nil
	case "length":
		return Int(l.length(s)), nil
	case "depth":
		return Int(l.depth + 1), nil
	case "depth0":
		return Int(l.depth), nil
	case "previtem":
		return l.item(s, l.index-1), nil
	case "nextitem":
		return l.item(s, l.index+1), nil
	case "cycle":
		return &Func{Name: name, Fn: l.cycle}, nil
	case "changed":
		return &Func{Name: name, Fn: l.changed}, nil
	}
	return nil, nil
}

func (l *loop) cycle(_ *State, args Args) (Value, error) {
	if len(args.Positional) == 0 {
		return nil, Errorf("no items for cycling given")
	}
	return args.Positional[l.index%len(args.Positional)], nil
}

func (l *loop) changed(s *State, args Args) (Value, error) {
	previous := l.lastChanged
	l.lastChanged = Tuple(args.Positional)
	return Bool(previous == nil || !s.Equal(previous, l.lastChanged)), nil
}

// Call implements Callable, for a recursive loop.
func (l *loop) Call(s *State, args Args) (Value, error) {
	if !l.statement.recursive {
		return nil, Errorf("the loop must have the 'recursive' marker to be called recursively")
	}
	caller := s.enter(l.template, l.scope)
	start := s.beginCapture()
	if s.runLoop(l.statement, s.Need(args, 0, "iterable"), l.depth+1) == flowReturn {
		panic(returning{})
	}
	s.leave(caller)
	return s.endCapture(start), nil
}
