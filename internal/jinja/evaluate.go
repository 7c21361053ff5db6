package jinja

import "slices"

func (s *State) eval(e *expr) Value {
	// The next Spend notices an overdraft.
	s.left.Steps--
	switch e.kind {
	case exprConstant:
		return e.value
	case exprName:
		s.pos = e.pos
		return s.resolve(e.name)
	case exprList:
		return &List{s.evalAll(e.items)}
	case exprTuple:
		return Tuple(s.evalAll(e.items))
	case exprDict:
		return s.evalDict(e)
	case exprAttr:
		return s.Attr(s.operand(e), e.name)
	case exprItem:
		return s.Item(s.eval(e.left), s.eval(e.right))
	case exprSlice:
		return s.slice(s.eval(e.left), s.evalAll(e.items))
	case exprCall, exprFilter, exprTest:
		return s.evalCall(e)
	case exprNot:
		return s.not(s.operand(e))
	case exprSign:
		return s.sign(e.name, s.operand(e))
	case exprBinary:
		return s.Operate(e.name, s.eval(e.left), s.eval(e.right))
	case exprConcat:
		return s.Concat(s.evalAll(e.items)...)
	case exprCompare:
		return s.evalComparison(e)
	case exprAnd, exprOr:
		return s.evalLogic(e)
	}
	if branch := s.choose(e); branch != nil {
		return s.eval(branch)
	}
	return Undefined{}
}

// operand evaluates e.left, and makes e the place of whatever fails next.
func (s *State) operand(e *expr) Value {
	v := s.eval(e.left)
	s.pos = e.pos
	return v
}

func (s *State) evalAll(items []*expr) []Value {
	values := s.values(len(items))
	for i, item := range items {
		if values[i] = (None{}); item != nil {
			values[i] = s.eval(item)
		}
	}
	return values
}

func (s *State) evalDict(e *expr) Value {
	size := len(e.items) / 2
	dict := &Dict{keys: s.values(size)[:0], values: s.values(size)[:0]}
	for i := 0; i < len(e.items); i += 2 {
		dict.Store(s.key(s.eval(e.items[i])), s.eval(e.items[i+1]))
	}
	return dict
}

// test is Truth of an expression. It asks about each operand of and, or and not just once.
func (s *State) test(e *expr) bool {
	switch e.kind {
	case exprAnd:
		return s.test(e.left) && s.test(e.right)
	case exprOr:
		return s.test(e.left) || s.test(e.right)
	case exprNot:
		return !s.test(e.left)
	}
	return s.Truth(s.eval(e))
}

// choose returns the branch that a conditional expression takes, or nil for a missing else.
func (s *State) choose(e *expr) *expr {
	if s.test(e.items[0]) {
		return e.left
	}
	return e.right
}

func (s *State) evalLogic(e *expr) Value {
	left := s.operand(e)
	truth := s.Truth(left)
	if truth == (e.kind == exprAnd) {
		return s.eval(e.right)
	}
	if symbol, ok := left.(*Symbol); ok && symbol.isBool() {
		return Bool(truth)
	}
	return left
}

func (s *State) evalComparison(e *expr) Value {
	left := s.eval(e.left)
	for i := 0; ; i++ {
		link := e.items[i]
		right := s.operand(link)
		result := s.compare(link.name, left, right)
		if i == len(e.items)-1 {
			return result
		}
		if !s.Truth(result) {
			return Bool(false)
		}
		left = right
	}
}

func (s *State) evalCall(e *expr) Value {
	var self Value
	if e.kind == exprCall && e.left.kind == exprAttr {
		// Calling a built-in method directly saves binding it.
		owner := s.operand(e.left)
		if m := methodOf(owner, e.left.name); m.run != nil {
			args := s.arguments(e.items)
			s.pos = e.pos
			return s.apply(m, ".", e.left.name, owner, args)
		}
		self = s.Attr(owner, e.left.name)
	} else {
		self = s.eval(e.left)
	}
	args := s.arguments(e.items)
	s.pos = e.pos
	switch e.kind {
	case exprFilter:
		return s.Filter(e.name, self, args)
	case exprTest:
		return s.applyTest(e.name, self, args)
	}
	return s.Call(self, args)
}

func (s *State) arguments(items []*expr) Args {
	plain := 0
	for plain < len(items) && items[plain].kind != exprKeyword && items[plain].kind != exprSpread {
		plain++
	}
	args := Args{Positional: s.evalAll(items[:plain])}
	if rest := len(items) - plain; rest > 0 {
		args.Names, args.Named = make([]string, 0, rest), s.values(rest)[:0]
	}
	for _, item := range items[plain:] {
		switch v := s.eval(item.left); {
		case item.kind == exprKeyword:
			s.addKeyword(&args, item.name, v)
		case item.name == "*":
			args.Positional = append(args.Positional, s.Items(v)...)
		default:
			for key, value := range s.spreadable(v).All() {
				s.addKeyword(&args, s.Text(key), value)
			}
		}
	}
	return args
}

func (s *State) spreadable(v Value) *Dict {
	v = s.unwrap(v)
	if _, unknown := v.(*Unknown); unknown {
		return NewDict()
	}
	dict := s.AsDict(v)
	if dict == nil {
		s.Fail("argument after ** must be a mapping, not %s", v.TypeName())
	}
	return dict
}

func (s *State) addKeyword(args *Args, name string, v Value) {
	s.Spend(1 + len(args.Names)/variablesPerStep)
	if slices.Contains(args.Names, name) {
		s.Fail("got multiple values for keyword argument '%s'", name)
	}
	args.add(name, v)
}

func (a *Args) add(name string, v Value) {
	a.Names, a.Named = append(a.Names, name), append(a.Named, v)
}

// Call calls a value.
func (s *State) Call(callee Value, args Args) Value {
	s.Spend(1)
	switch f := callee.(type) {
	case *Func:
		if f.Pure {
			return s.callPure(f, f, args)
		}
	case *Symbol:
		if pure, ok := f.value.(*Func); ok && pure.Pure {
			return s.callPure(f, pure, args)
		}
		return s.Call(s.unwrap(f), args)
	case *Unknown:
		s.meet(f)
		return f
	case Undefined:
		return s.absorb(f)
	}
	f, ok := callee.(Callable)
	if !ok {
		s.Fail("'%s' object is not callable", callee.TypeName())
	}
	return orNone(s.must(f.Call(s, args)))
}

// callPure calls f, which is callee or its default.
func (s *State) callPure(callee Value, f *Func, args Args) Value {
	found := s.openArguments(args, true).with(openness(callee))
	if !found.any() {
		return orNone(s.must(f.Fn(s, args)))
	}
	return s.derive(found, defined, func() string { return s.spell(callee) + s.spellArguments(args) }, func() Value {
		return orNone(s.must(f.Fn(s, s.defaultArguments(args))))
	})
}

func orNone(v Value) Value {
	if v == nil {
		return None{}
	}
	return v
}

// absorb is the result of using an Undefined as an object.
func (s *State) absorb(u Undefined) Value {
	if !s.env.Lenient {
		s.failUndefined(u)
	}
	return u
}

func (s *State) failUndefined(u Undefined) {
	if u.Name == "" {
		s.Fail("the value is undefined")
	}
	s.Fail("'%s' is undefined", u.Name)
}
