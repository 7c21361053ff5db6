package jinja

// flow is how a statement ends.
type flow uint8

const (
	flowNext flow = iota
	flowBreak
	flowContinue
	flowReturn
)

func (s *State) run(body []*stmt) flow {
	s.Spend(len(body))
	for _, st := range body {
		if s.pos = st.pos; s.skimming() && s.onlyPrints(st) {
			continue
		}
		if f := s.execute(st); f != flowNext {
			return f
		}
	}
	return flowNext
}

func (s *State) execute(st *stmt) flow {
	switch st.kind {
	case stmtText:
		s.emitText(st)
	case stmtPrint, stmtDo:
		return s.expressionStatement(st)
	case stmtSet:
		s.assign(st.target, s.eval(st.value))
	case stmtCapture:
		return s.captureBlock(st)
	case stmtIf:
		for _, branch := range st.body {
			if branch.value == nil || s.test(branch.value) {
				return s.run(branch.body)
			}
		}
	case stmtFor:
		return s.runLoop(st, s.eval(st.value), 0)
	case stmtBreak:
		return flowBreak
	case stmtContinue:
		return flowContinue
	case stmtMacro:
		s.define(st.function.name, &closure{st.function, s.template, s.keepScope()})
	case stmtCall:
		callee, args := s.eval(st.value.left), s.arguments(st.value.items)
		args.add("caller", &closure{st.function, s.template, s.keepScope()})
		s.pos = st.pos
		s.emit(st, s.Call(callee, args))
	case stmtWith:
		values := s.eval(st.value)
		s.push(s.scope)
		s.assign(st.target, values)
		f := s.run(st.body)
		s.pop()
		return f
	case stmtLoad:
		s.Fail("dbt cannot include, import or extend a template")
	}
	return flowNext
}

func (s *State) expressionStatement(st *stmt) flow {
	e := st.value
	// Nearly every `return` is a whole statement, and needs no panic to unwind.
	if e.kind == exprCall && e.left.kind == exprName && e.left.name == "return" && s.resolve("return") == (returnFunction{}) {
		if s.skimming() && len(e.items) == 1 && e.items[0].kind == exprCall {
			s.returned = s.evalUnread(e.items[0])
		} else {
			s.returned = s.Need(s.arguments(e.items), 0, "data")
		}
		return flowReturn
	}
	switch {
	case st.kind == stmtDo:
		s.eval(e)
	case s.skimming():
		s.emit(st, s.evalUnread(e))
	case s.native != nil && s.captures == 0:
		s.emitNative(e)
	default:
		s.emit(st, s.eval(e))
	}
	return flowNext
}

func (s *State) captureBlock(st *stmt) flow {
	s.push(s.scope)
	start := s.beginCapture()
	f := s.run(st.body)
	v := s.endCapture(start)
	if f == flowNext {
		s.define(capturedName, v)
		v = s.eval(st.value)
	}
	s.pop()
	switch {
	case f != flowNext:
	case st.target == nil:
		s.emit(st, v)
	default:
		s.assign(st.target, v)
	}
	return f
}
