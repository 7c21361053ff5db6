package jinja

import (
	"slices"
	"sync"
)

// Mention is a use of a name that the template does not bind itself.
type Mention struct {
	// Path is the name with its attributes and constant subscripts: ["dbt_utils", "star"].
	Path []string
	// Called is whether Path is called. Args then holds the arguments that are constants, and nil for each other one.
	Called bool
	Args   Args
	// Spread is whether the call also has *args or **kwargs.
	Spread bool
}

// Mentions lists them in order. A name that is bound on only some paths counts as unbound.
func (t *Template) Mentions() []Mention {
	w := walkers.Get().(*mentionWalker)
	defer walkers.Put(w)
	w.block(t.body, func() { w.bind(capturedName) })
	return pop(&w.found, 0)
}

var walkers = sync.Pool{New: func() any { return &mentionWalker{bound: map[string]int{}} }}

type mentionWalker struct {
	found []Mention
	// bound counts the bindings of each name that are in force, and names lists them as they were made.
	bound map[string]int
	names []string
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
		w.add(e, path)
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

func (w *mentionWalker) add(e *expr, path []string) {
	m := Mention{Path: slices.Clip(path), Called: e.kind == exprCall}
	for i, item := range e.items {
		if item.kind == exprKeyword && m.Args.Names == nil {
			m.Args.Names, m.Args.Named = make([]string, 0, len(e.items)-i), make([]Value, 0, len(e.items)-i)
		}
		switch item.kind {
		case exprSpread:
			m.Spread = true
		case exprKeyword:
			m.Args.add(item.name, constantOf(item.left))
		default:
			m.Args.Positional = append(m.Args.Positional, constantOf(item))
		}
	}
	w.found = append(w.found, m)
}

func constantOf(e *expr) Value {
	if e.kind != exprConstant {
		return nil
	}
	return e.value
}
