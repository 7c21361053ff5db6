package jinja

import (
	"slices"
	"strings"
)

// Mention is a use of a name that the template does not bind itself.
type Mention struct {
	// Path is the name with its attributes and constant subscripts: ["dbt_utils", "star"].
	Path []string
	// Called is whether Path is called. Args then holds the literal arguments, and nil for each other one.
	Called bool
	Args   Args
	// Spread is whether the call also has *args or **kwargs.
	Spread bool
	Line   int
}

// Mentions lists them in order. A name that is bound on only some paths counts as unbound.
func (t *Template) Mentions() []Mention {
	w := mentionWalker{source: t.source, bound: map[string]int{capturedName: 1}, line: t.firstLine}
	w.block(t.body, nil)
	return w.found
}

type mentionWalker struct {
	source string
	found  []Mention
	// bound counts the bindings of each name that are in force, and names lists them as they were made.
	bound map[string]int
	names []string
	// line is that of the position reached.
	line    int
	reached int32
}

func (w *mentionWalker) bind(names ...string) {
	for _, name := range names {
		w.bound[name]++
	}
	w.names = append(w.names, names...)
}

func (w *mentionWalker) bindTarget(target *expr) {
	switch target.kind {
	case exprName:
		w.bind(target.name)
	case exprAttr:
		w.expression(target.left)
	default:
		for _, item := range target.items {
			w.bindTarget(item)
		}
	}
}

// block walks a body whose bindings, and those that begin makes, end with it.
func (w *mentionWalker) block(body []*stmt, begin func()) {
	outer := len(w.names)
	if begin != nil {
		begin()
	}
	for _, st := range body {
		w.statement(st)
	}
	for _, name := range w.names[outer:] {
		w.bound[name]--
	}
	w.names = w.names[:outer]
}

func (w *mentionWalker) statement(st *stmt) {
	w.expression(st.value)
	switch st.kind {
	case stmtFor, stmtWith:
		w.block(st.body, func() {
			w.bindTarget(st.target)
			w.expression(st.condition)
			if st.kind == stmtFor {
				w.bind("loop")
			}
		})
		w.block(st.otherwise, nil)
	case stmtMacro, stmtCall:
		f := st.function
		if st.kind == stmtMacro {
			w.bind(f.name)
		}
		w.block(f.body, func() {
			for _, fallback := range f.defaults {
				w.expression(fallback)
			}
			w.bind(f.parameters...)
			w.bind("varargs", "kwargs", "caller")
		})
	default:
		if w.block(st.body, nil); st.target != nil {
			w.bindTarget(st.target)
		}
	}
}

func (w *mentionWalker) expression(e *expr) {
	if e == nil {
		return
	}
	head := e
	if e.kind == exprCall {
		head = e.left
	}
	if root, path := pathOf(head); root == nil {
		w.expression(e.left)
		w.expression(e.right)
	} else if w.bound[root.name] == 0 {
		w.add(e, path, root.pos)
	}
	for _, item := range e.items {
		w.expression(item)
	}
}

// pathOf returns the name that e starts from, or nil if e is more than a path.
func pathOf(e *expr) (root *expr, path []string) {
	switch {
	case e.kind == exprName:
		return e, []string{e.name}
	case e.kind == exprAttr:
		root, path = pathOf(e.left)
		return root, append(path, e.name)
	case e.kind == exprItem && e.right.kind == exprConstant:
		if key, ok := e.right.value.(String); ok {
			root, path = pathOf(e.left)
			return root, append(path, string(key))
		}
	}
	return nil, nil
}

func (w *mentionWalker) add(e *expr, path []string, pos int32) {
	from := min(w.reached, pos)
	w.line += strings.Count(w.source[from:pos], "\n") - strings.Count(w.source[from:w.reached], "\n")
	w.reached = pos
	m := Mention{Path: slices.Clip(path), Called: e.kind == exprCall, Line: w.line}
	for _, item := range e.items {
		switch item.kind {
		case exprSpread:
			m.Spread = true
		case exprKeyword:
			m.Args.add(item.name, w.literal(item.left))
		default:
			m.Args.Positional = append(m.Args.Positional, w.literal(item))
		}
	}
	w.found = append(w.found, m)
}

func (w *mentionWalker) literal(e *expr) Value {
	if e.kind == exprConstant {
		return e.value
	}
	if !isLiteral(e, false) {
		return nil
	}
	v, _ := Run(nil, func(s *State) (Value, error) { return s.eval(e), nil }) // nil for {[]: 1}
	return v
}
