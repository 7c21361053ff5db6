package jinja

import "slices"

// Skim runs the template for the calls that it makes to the host, and not for its text. It passes over each statement
// that can do nothing but print, so it also asks none of the Questions and meets none of the errors in one.
//
// matters says whether the use of a name of the Env, with its attribute if it has one, can lead to such a call.
// Any error is an *Error.
func (t *Template) Skim(env *Env, matters func(name, attribute string) bool) error {
	return run(env, t, func(s *State) {
		s.matters = matters
		s.runTemplate(t)
	})
}

// skimming reports whether no one will read what is printed now.
func (s *State) skimming() bool { return s.matters != nil && s.captures == s.unread }

// evalUnread evaluates an expression whose value no one will read, so that a macro which it calls is skimmed too.
func (s *State) evalUnread(e *expr) Value {
	if e.kind != exprCall {
		return s.eval(e)
	}
	callee, args := s.eval(e.left), s.arguments(e.items)
	s.pos = e.pos
	if !isA[*Macro](callee) && !isA[*closure](callee) {
		return s.Call(callee, args)
	}
	s.unread++
	result := s.Call(callee, args)
	s.unread--
	return result
}

// onlyPrints reports whether a statement is sure to leave the variables, the flow and the host as they are.
func (s *State) onlyPrints(st *stmt) bool {
	s.Spend(1)
	switch st.kind {
	case stmtText:
		return true
	case stmtPrint, stmtIf, stmtBranch:
		return s.harmless(st.value, false) && s.allOnlyPrint(st.body)
	case stmtFor:
		return !st.recursive && s.harmlessItems(st.value) && s.harmless(st.condition, false) &&
			s.allOnlyPrint(st.body) && s.allOnlyPrint(st.otherwise)
	}
	return false
}

func (s *State) allOnlyPrint(body []*stmt) bool {
	return !slices.ContainsFunc(body, func(st *stmt) bool { return !s.onlyPrints(st) })
}

// harmless reports whether an expression has no effect. One that is handed to a call must also hold nothing that the
// call could change or run.
func (s *State) harmless(e *expr, handed bool) bool {
	s.Spend(1)
	switch {
	case e == nil:
		return true
	case e.kind == exprName:
		return s.harmlessName(e.name, "", handed)
	case e.kind == exprAttr && e.left.kind == exprName:
		return s.harmlessName(e.left.name, e.name, handed)
	}
	handed = handed || e.kind == exprCall
	return s.harmless(e.left, handed) && s.harmless(e.right, handed) &&
		!slices.ContainsFunc(e.items, func(item *expr) bool { return !s.harmless(item, handed) })
}

func (s *State) harmlessName(name, attribute string, handed bool) bool {
	switch v := s.variable(name); {
	case v == nil:
		return name != "return" && !s.matters(name, attribute)
	case handed:
		return isFixed(v)
	default:
		return !isA[*generator](v) // Reading one uses it up.
	}
}

// harmlessItems is harmless for what a loop runs over, whose body may hand each item to a call.
func (s *State) harmlessItems(e *expr) bool {
	if e.kind == exprName {
		if list, ok := s.variable(e.name).(*List); ok {
			s.Spend(len(list.Items))
			return !slices.ContainsFunc(list.Items, func(item Value) bool { return !isFixed(item) })
		}
	}
	return s.harmless(e, true)
}

// isFixed reports whether a value can be neither changed nor called.
func isFixed(v Value) bool {
	if symbol, ok := v.(*Symbol); ok {
		v = symbol.value
	}
	return isScalar(v)
}
