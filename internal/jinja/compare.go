package jinja

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// compare gives a Bool, or for open operands a symbol or an Unknown. Each question has one spelling.
func (s *State) compare(op string, left, right Value) Value {
	switch op {
	case "==":
		return s.equality(left, right)
	case "!=":
		return s.not(s.equality(left, right))
	case "in":
		return s.membership(left, right)
	case "not in":
		return s.not(s.membership(left, right))
	case ">":
		op, left, right = "<", right, left
	case ">=":
		op, left, right = "<=", right, left
	}
	if found := s.openWithin(left).with(s.openWithin(right)); found.any() {
		return s.deriveInfix(found, typed, left, op, right, func(a, b Value) Value { return s.compare(op, a, b) })
	}
	if isSetLike(left) && isSetLike(right) {
		return Bool(s.subset(left, right) && (op == "<=" || s.size(left) < s.size(right)))
	}
	return Bool(s.less(left, right) || op == "<=" && s.Equal(left, right))
}

func (s *State) equality(left, right Value) Value {
	found := openness(left).with(openness(right))
	if !found.any() && (isScalar(left) || isScalar(right) || s.size(left) != s.size(right) && sameType(left, right)) {
		return Bool(s.Equal(left, right))
	}
	if found = s.openWithin(left).with(s.openWithin(right)); !found.any() {
		return Bool(s.Equal(left, right))
	}
	if _, ok := left.(*Symbol); !ok {
		left, right = right, left
	}
	symbol, withConstant := left.(*Symbol)
	if withConstant = withConstant && isScalar(right); withConstant {
		if truth, ok := right.(Bool); ok && symbol.isBool() {
			if truth {
				return symbol
			}
			return s.not(symbol)
		}
		if !symbol.canEqual(right) {
			return Bool(false)
		}
	}
	result := s.deriveInfix(found, typed, left, "==", right, func(a, b Value) Value { return Bool(s.Equal(a, b)) })
	if question, ok := result.(*Symbol); ok && withConstant {
		question.compares = &comparison{symbol.Name(), []Value{right}}
	}
	return result
}

func sameType(a, b Value) bool { return a.TypeName() == b.TypeName() }

func isScalar(v Value) bool {
	switch v.(type) {
	case String, None, Undefined:
		return true
	}
	return isNumber(v)
}

// canEqual reports whether some run could give the symbol the value of a scalar.
func (y *Symbol) canEqual(constant Value) bool {
	if y.known != typed {
		return true
	}
	text, ok := constant.(String)
	if !ok || y.spans == nil {
		return sameType(y.value, constant) || isNumber(y.value) && isNumber(constant)
	}
	for _, piece := range y.pieces() {
		if plain, ok := piece.(String); ok && !strings.Contains(string(text), string(plain)) {
			return false
		}
	}
	return true
}

func (s *State) membership(item, container Value) Value {
	found := s.openWithin(item).with(openness(container))
	if found.unknown != nil {
		return found.unknown
	}
	switch c := container.(type) {
	case *List, Tuple, *view, *generator:
		found = found.with(s.openWithin(c))
	case *Dict:
		if found.any() {
			container = Tuple(c.keys)
		}
	case *Symbol:
		if part, ok := item.(String); ok && c.spans != nil && slices.ContainsFunc(c.pieces(), func(piece Value) bool {
			plain, ok := piece.(String)
			return ok && strings.Contains(string(plain), string(part))
		}) {
			return Bool(true)
		}
	case Object:
		item, found = s.Plain(item), open{}
	}
	if !found.any() {
		return Bool(s.contains(container, item))
	}
	symbol, _ := item.(*Symbol)
	constants, fixed := constantsOf(container)
	if symbol != nil && fixed {
		switch len(constants) {
		case 0:
			return Bool(false)
		case 1:
			return s.equality(symbol, constants[0])
		}
		container = &List{constants}
	}
	result := s.deriveInfix(found, typed, item, "in", container, func(a, b Value) Value { return Bool(s.contains(b, a)) })
	if question, ok := result.(*Symbol); ok && symbol != nil && fixed {
		question.compares = &comparison{symbol.Name(), constants}
	}
	return result
}

// constantsOf returns the items of a list or tuple of scalars, in a canonical order.
func constantsOf(container Value) (constants []Value, ok bool) {
	switch c := container.(type) {
	case *List:
		constants = c.Items
	case Tuple:
		constants = c
	default:
		return nil, false
	}
	if slices.ContainsFunc(constants, func(v Value) bool { return !isScalar(v) }) {
		return nil, false
	}
	return slices.SortedFunc(slices.Values(constants), func(a, b Value) int { return strings.Compare(Repr(a), Repr(b)) }), true
}

func (s *State) contains(container, item Value) bool {
	switch c := container.(type) {
	case String:
		s.Spend(len(c) / bytesPerStep)
		return strings.Contains(string(c), s.Text(item))
	case *Dict:
		return c.find(s.key(item)) >= 0
	case *Set:
		return c.members.find(s.key(item)) >= 0
	case Container:
		return s.Truth(s.must(c.Contains(s, item)))
	case Mapping:
		return s.contains(s.AsDict(c), item)
	}
	return s.indexOf(s.Items(container), item) >= 0
}

func (s *State) indexOf(items []Value, item Value) int {
	return slices.IndexFunc(items, func(other Value) bool { return s.Equal(other, item) })
}

// Equal is Python's == of Plain(a) and Plain(b).
func (s *State) Equal(a, b Value) bool {
	a, b = s.unwrap(a), s.unwrap(b)
	switch x := a.(type) {
	case String:
		if y, ok := b.(String); ok {
			s.Spend(min(len(x), len(y)) / bytesPerStep)
			return x == y
		}
	case Int:
		if y, ok := b.(Int); ok {
			return x == y
		}
	case Undefined:
		_, ok := b.(Undefined)
		return ok
	case Tuple:
		y, ok := b.(Tuple)
		return ok && s.equalItems(x, y)
	case *List:
		y, ok := b.(*List)
		return ok && (x == y || s.equalItems(x.Items, y.Items))
	case Keyed:
		y, ok := b.(Keyed)
		return ok && sameType(x, y) && x.Key() == y.Key()
	case *Dict, Mapping:
		if y := s.AsDict(b); y != nil {
			return s.equalDicts(s.AsDict(a), y)
		}
	case *view:
		if y, ok := b.(*view); ok && x.kind == "range" && y.kind == "range" {
			return s.equalItems(x.items, y.items)
		}
	}
	if isNumber(a) && isNumber(b) {
		return s.compareNumbers(a, b) == 0 && !isNaN(a)
	}
	if isSetLike(a) && isSetLike(b) {
		return s.size(a) == s.size(b) && s.subset(a, b)
	}
	return a == b
}

func isNaN(v Value) bool {
	f, ok := v.(Float)
	return ok && math.IsNaN(float64(f))
}

func (s *State) equalItems(a, b []Value) bool {
	s.Spend(min(len(a), len(b)))
	s.descend()
	equal := slices.EqualFunc(a, b, s.Equal)
	s.ascend()
	return equal
}

func (s *State) equalDicts(a, b *Dict) bool {
	if a == b || a.Len() != b.Len() {
		return a == b
	}
	others := make([]Value, a.Len())
	for i, key := range a.keys {
		if others[i] = b.Load(key); others[i] == nil {
			return false
		}
	}
	return s.equalItems(a.values, others)
}

func (s *State) compareNumbers(a, b Value) int {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok {
			return cmp.Compare(x, y)
		}
	}
	if x, y := asBig(a), asBig(b); x != nil && y != nil {
		return x.Cmp(y)
	}
	return cmp.Compare(s.Float(a), s.Float(b))
}

func (s *State) less(a, b Value) bool {
	s.Spend(1)
	a, b = s.unwrap(a), s.unwrap(b)
	if isNumber(a) && isNumber(b) {
		return s.compareNumbers(a, b) < 0 && !isNaN(a)
	}
	switch x := a.(type) {
	case String:
		if y, ok := b.(String); ok {
			s.Spend(min(len(x), len(y)) / bytesPerStep)
			return x < y
		}
	case *List:
		if y, ok := b.(*List); ok {
			return s.lessItems(x.Items, y.Items)
		}
	case Tuple:
		if y, ok := b.(Tuple); ok {
			return s.lessItems(x, y)
		}
	}
	if result := s.hostOperation("<", a, b); result != nil {
		return s.Truth(result)
	}
	s.needDefined(a, b)
	s.Fail("instances of '%s' and '%s' have no order", a.TypeName(), b.TypeName())
	return false
}

func (s *State) lessItems(a, b []Value) bool {
	s.descend()
	defer s.ascend()
	for i := range min(len(a), len(b)) {
		if s.Spend(1); !s.Equal(a[i], b[i]) {
			return s.less(a[i], b[i])
		}
	}
	return len(a) < len(b)
}
