package jinja

// This file holds what Jinja calls tests: the words after `is`.

func (s *State) applyTest(name string, v Value, args Args) Value {
	if is := typeTest(name); is != nil {
		return s.testType(name, is, v)
	}
	if op := comparisonTest(name); op != "" {
		return s.compare(op, v, s.Need(args, 0, "other"))
	}
	if run := identityTest(name); run != nil {
		return run(s, v, args)
	}
	run := valueTest(name)
	if run == nil {
		s.Fail("no test named '%s'", name)
	}
	return s.apply(builtin{run, everythingTyped}, " is ", name, v, args)
}

func isA[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

func typeTest(name string) func(Value) bool {
	switch name {
	case "undefined":
		return isA[Undefined]
	case "string":
		return isA[String]
	case "boolean":
		return isA[Bool]
	case "float":
		return isA[Float]
	case "integer":
		return func(v Value) bool { return isA[Int](v) || isA[bigInt](v) }
	case "number":
		return isNumber
	case "mapping":
		return func(v Value) bool { return isA[*Dict](v) || isA[Mapping](v) }
	case "iterable":
		return isIterable
	case "sequence":
		return func(v Value) bool {
			if view, ok := v.(*view); ok {
				return view.kind == "range"
			}
			return isIterable(v) && !isA[*generator](v) && !isA[*Set](v)
		}
	case "callable":
		return func(v Value) bool { return isA[Callable](v) || isA[Undefined](v) }
	case "escaped":
		return func(Value) bool { return false }
	}
	return nil
}

func (s *State) testType(name string, is func(Value) bool, v Value) Value {
	if symbol, ok := v.(*Symbol); ok && (symbol.known == typed || symbol.known == defined && name == "undefined") {
		v = symbol.value
	}
	if found := openness(v); found.any() {
		return s.deriveBuiltin(found, typed, builtin{run: func(_ *State, v Value, _ Args) Value { return Bool(is(v)) }}, " is ", name, v, Args{})
	}
	return Bool(is(v))
}

func comparisonTest(name string) string {
	switch name {
	case "==", "eq", "equalto":
		return "=="
	case "!=", "ne":
		return "!="
	case "<", "lt", "lessthan":
		return "<"
	case "<=", "le":
		return "<="
	case ">", "gt", "greaterthan":
		return ">"
	case ">=", "ge":
		return ">="
	case "in":
		return "in"
	}
	return ""
}

func identityTest(name string) operation {
	switch name {
	case "defined":
		return func(s *State, v Value, _ Args) Value { return s.not(s.testType("undefined", isA[Undefined], v)) }
	case "none":
		return func(s *State, v Value, _ Args) Value { return s.sameAs(v, None{}) }
	case "true":
		return func(s *State, v Value, _ Args) Value { return s.sameAs(v, Bool(true)) }
	case "false":
		return func(s *State, v Value, _ Args) Value { return s.sameAs(v, Bool(false)) }
	case "sameas":
		return func(s *State, v Value, a Args) Value { return s.sameAs(v, s.Need(a, 0, "other")) }
	}
	return nil
}

func (s *State) sameAs(a, b Value) Value {
	found := openness(a).with(openness(b))
	symbol, _ := a.(*Symbol)
	switch {
	case !found.any():
		return Bool(sameType(a, b) && (isScalar(a) || isA[Tuple](a)) && s.Equal(a, b) || !isA[Tuple](a) && a == b)
	case isNone(b), symbol != nil && symbol.isBool() && isA[Bool](b):
		return s.equality(a, b)
	}
	return s.deriveInfix(found, typed, a, "is", b, s.sameAs)
}

func valueTest(name string) operation {
	switch name {
	case "odd":
		return func(s *State, v Value, _ Args) Value { return s.equality(s.Operate("%", v, Int(2)), Int(1)) }
	case "even":
		return func(s *State, v Value, _ Args) Value { return s.equality(s.Operate("%", v, Int(2)), Int(0)) }
	case "divisibleby":
		return func(s *State, v Value, a Args) Value {
			return s.equality(s.Operate("%", v, s.Need(a, 0, "num")), Int(0))
		}
	case "lower", "upper":
		return func(s *State, v Value, a Args) Value { return textClass("is"+name)(s, String(s.Str(v)), a) }
	case "filter":
		return func(s *State, v Value, _ Args) Value { return Bool(filterNamed(s.Str(v)).run != nil) }
	case "test":
		return func(s *State, v Value, _ Args) Value {
			name := s.Str(v)
			return Bool(typeTest(name) != nil || comparisonTest(name) != "" || identityTest(name) != nil || valueTest(name) != nil)
		}
	}
	return nil
}
