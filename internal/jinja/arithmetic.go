package jinja

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// maxIntegerBits is a little above what Python agrees to print.
const maxIntegerBits = 16_384

// Operate is `left op right`, for an arithmetic operator.
func (s *State) Operate(op string, left, right Value) Value {
	if a, ok := left.(Int); ok {
		if b, ok := right.(Int); ok {
			return s.intArithmetic(op, a, b)
		}
	}
	if op == "+" && isText(left) && isText(right) {
		return s.Concat(left, right)
	}
	if format, ok := left.(String); ok && op == "%" {
		return s.percentFormat(string(format), right)
	}
	if found := openness(left).with(openness(right)); found.any() {
		// Adding to text can only give text.
		if op == "+" && (isText(left) || isText(right)) && isText(Default(left)) && isText(Default(right)) {
			return s.Concat(left, right)
		}
		return s.deriveInfix(found, defined, left, op, right, func(a, b Value) Value { return s.Operate(op, a, b) })
	}
	if isNumber(left) && isNumber(right) {
		return s.arithmetic(op, left, right)
	}
	if result := s.sequenceArithmetic(op, left, right); result != nil {
		return result
	}
	if result := s.hostOperation(op, left, right); result != nil {
		return result
	}
	s.needDefined(left, right)
	s.Fail("unsupported operand type(s) for %s: '%s' and '%s'", op, left.TypeName(), right.TypeName())
	return nil
}

func (s *State) needDefined(values ...Value) {
	for _, v := range values {
		if u, ok := v.(Undefined); ok {
			s.failUndefined(u)
		}
	}
}

// hostOperation returns nil if neither operand defines op.
func (s *State) hostOperation(op string, left, right Value) Value {
	for _, v := range [...]Value{left, right} {
		if operand, ok := v.(Operand); ok {
			if result := s.must(operand.Operate(s, op, left, right)); result != nil {
				return result
			}
		}
	}
	return nil
}

func (s *State) sequenceArithmetic(op string, left, right Value) Value {
	if _, ok := asInt(left); ok && op == "*" {
		left, right = right, left
	}
	count, counted := asInt(right)
	times, repeated := int(min(max(count, 0), math.MaxInt32)), counted && op == "*"
	switch a := left.(type) {
	case String:
		if repeated {
			s.spendBytes(len(a) * times)
			return String(strings.Repeat(string(a), times))
		}
	case *List:
		if b, ok := right.(*List); ok && op == "+" {
			return &List{s.spent(slices.Concat(a.Items, b.Items))}
		} else if repeated {
			return &List{s.repeat(a.Items, times)}
		}
	case Tuple:
		if b, ok := right.(Tuple); ok && op == "+" {
			return Tuple(s.spent(slices.Concat(a, b)))
		} else if repeated {
			return Tuple(s.repeat(a, times))
		}
	case *Set, *view:
		if op == "-" && (isSetLike(left) && isSetLike(right) || isKeys(left)) {
			return setDifference(s, s.NewSet(s.Items(left)), Positional(right))
		}
	}
	return nil
}

func (s *State) repeat(items []Value, times int) []Value {
	s.Spend(len(items) * times)
	if len(items) == 0 {
		return nil
	}
	return slices.Repeat(items, times)
}

func (s *State) sign(op string, v Value) Value {
	if found := openness(v); found.any() {
		return s.derive(found, defined,
			func() string { return "(" + op + s.spell(v) + ")" },
			func() Value { return s.sign(op, s.defaults(v)) })
	}
	if _, ok := v.(Operand); !ok && !isNumber(v) {
		s.needDefined(v)
		s.Fail("bad operand type for unary %s: '%s'", op, v.TypeName())
	}
	if op == "-" {
		return s.Operate("*", v, Int(-1))
	}
	return s.Operate("*", v, Int(1))
}

func isNumber(v Value) bool {
	switch v.(type) {
	case Int, Float, Bool, bigInt:
		return true
	}
	return false
}

func asInt(v Value) (Int, bool) {
	if b, ok := v.(Bool); ok {
		return Int(boolToInt(bool(b))), true
	}
	n, ok := v.(Int)
	return n, ok
}

// asBig returns nil for anything but an int.
func asBig(v Value) *big.Int {
	if n, ok := asInt(v); ok {
		return big.NewInt(int64(n))
	}
	n, _ := v.(bigInt)
	return n.Int
}

func fromBig(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return bigInt{n}
}

// Float takes an argument that must be a number.
func (s *State) Float(v Value) float64 {
	switch v := s.unwrap(v).(type) {
	case Float:
		return float64(v)
	case bigInt:
		f, _ := v.Float64()
		return f
	case Int, Bool:
		return float64(s.Int(v))
	}
	s.Fail("must be a number, not %s", v.TypeName())
	return 0
}

// truncate is Python's int of a float.
func (s *State) truncate(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		s.Fail("cannot convert float %s to integer", floatRepr(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return fromBig(n)
}

func (s *State) arithmetic(op string, left, right Value) Value {
	if a, b := asBig(left), asBig(right); a != nil && b != nil {
		return s.bigArithmetic(op, a, b)
	}
	return s.floatArithmetic(op, s.Float(left), s.Float(right))
}

func (s *State) intArithmetic(op string, a, b Int) Value {
	if small := Int(math.MaxInt32); a >= -small && a <= small && b >= -small && b <= small {
		switch {
		case op == "+":
			return a + b
		case op == "-":
			return a - b
		case op == "*":
			return a * b
		case op == "%" && a >= 0 && b > 0:
			return a % b
		}
	}
	return s.arithmetic(op, a, b)
}

func (s *State) bigArithmetic(op string, a, b *big.Int) Value {
	s.Spend((a.BitLen() + b.BitLen()) / bytesPerStep)
	result := new(big.Int)
	switch op {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	case "**":
		if b.Sign() < 0 {
			return s.floatArithmetic(op, s.Float(fromBig(a)), s.Float(fromBig(b)))
		}
		if a.BitLen() > 1 && s.Float(fromBig(b))*float64(a.BitLen()-1) > maxIntegerBits {
			s.overBudget("uses too large a number")
		}
		s.Spend(b.BitLen())
		result.Exp(a, b, nil)
	default:
		return s.bigDivision(op, a, b)
	}
	if result.BitLen() > maxIntegerBits {
		s.overBudget("uses too large a number")
	}
	s.Spend(result.BitLen() / bytesPerStep)
	return fromBig(result)
}

func (s *State) bigDivision(op string, a, b *big.Int) Value {
	if b.Sign() == 0 {
		s.Fail("division by zero")
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(a, b).Float64()
		return Float(math.Copysign(f, float64((2*a.Sign()+1)*b.Sign())))
	}
	quotient, remainder := new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign()*b.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	if op == "%" {
		return fromBig(remainder)
	}
	return fromBig(quotient)
}

func (s *State) floatArithmetic(op string, a, b float64) Value {
	switch {
	case op == "+":
		return Float(a + b)
	case op == "-":
		return Float(a - b)
	case op == "*":
		return Float(a * b)
	case op == "**" && a < 0 && b != math.Trunc(b):
		s.unsupported("complex numbers are not supported")
	case op == "**" && (a != 0 || b >= 0):
		return Float(math.Pow(a, b))
	case op == "**" || b == 0:
		s.Fail("division by zero")
	case op == "/":
		return Float(a / b)
	}
	remainder := math.Mod(a, b)
	if remainder != 0 && (remainder < 0) != (b < 0) {
		remainder += b
	}
	if op == "%" {
		return Float(math.Copysign(remainder, b))
	}
	return Float(math.Copysign(math.Round((a-remainder)/b), a/b))
}
