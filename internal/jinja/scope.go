package jinja

// scope holds the variables of a template, a macro's call or one turn of a loop.
type scope struct {
	// parent is where names are looked up next, and outer is the scope that was current before this one.
	parent, outer *scope
	variables     []variable
	// kept is whether a macro closes over this scope, which then cannot be reused.
	kept bool
}

type variable struct {
	name  string
	value Value
}

func (s *State) push(parent *scope) {
	var next *scope
	if last := len(s.freeScopes) - 1; last >= 0 {
		next, s.freeScopes = s.freeScopes[last], s.freeScopes[:last]
	} else {
		next = &scope{variables: make([]variable, 0, 8)}
	}
	next.parent, next.outer, s.scope = parent, s.scope, next
}

func (s *State) pop() {
	done := s.scope
	if s.scope = done.outer; !done.kept {
		clear(done.variables)
		*done = scope{variables: done.variables[:0]}
		s.freeScopes = append(s.freeScopes, done)
	}
}

// keepScope returns the current scope, for a closure.
func (s *State) keepScope() *scope {
	for c := s.scope; c != nil && !c.kept; c = c.parent {
		c.kept = true
	}
	return s.scope
}

func (s *State) define(name string, v Value) {
	variables := s.scope.variables
	s.Spend(len(variables) / variablesPerStep)
	for i := range variables {
		if variables[i].name == name {
			variables[i].value = v
			return
		}
	}
	s.scope.variables = append(s.scope.variables, variable{name, v})
}

const variablesPerStep = 32

// variable returns the value that a template has given to a name, or nil.
func (s *State) variable(name string) Value {
	for c := s.scope; c != nil; c = c.parent {
		s.left.Steps -= len(c.variables) / variablesPerStep
		for i := range c.variables {
			if c.variables[i].name == name {
				return c.variables[i].value
			}
		}
	}
	return nil
}

func (s *State) resolve(name string) Value {
	if v := s.variable(name); v != nil {
		return v
	}
	if name == "return" {
		return returnFunction{}
	}
	if v := s.Lookup(name); v != nil {
		return v
	}
	if v := global(name); v != nil {
		return v
	}
	return Undefined{name}
}

func (s *State) assign(target *expr, v Value) {
	switch target.kind {
	case exprName:
		s.define(target.name, v)
	case exprAttr:
		ns, ok := s.eval(target.left).(*namespace)
		if !ok {
			s.Fail("cannot assign attribute on non-namespace object")
		}
		ns.attributes.Set(target.name, v)
	default:
		for i, item := range s.unpack(v, len(target.items)) {
			s.assign(target.items[i], item)
		}
	}
}

func (s *State) unpack(v Value, count int) []Value {
	if unknown, ok := v.(*Unknown); ok {
		return s.repeat([]Value{unknown}, count)
	}
	items := s.Items(v)
	if len(items) != count {
		s.Fail("expected %d values to unpack, got %d", count, len(items))
	}
	return items
}

// values returns room for n values. Most lists of arguments are short, so they are cut from a larger block.
func (s *State) values(n int) []Value {
	const block = 128
	if n > block/4 {
		return make([]Value, n)
	}
	if n > len(s.arena) {
		s.arena = make([]Value, block)
	}
	values := s.arena[:n:n]
	s.arena = s.arena[n:]
	return values
}
