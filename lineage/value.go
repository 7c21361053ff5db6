package lineage

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"unique"
)

// sum is a fingerprint: the first half of a SHA-256. Equal sums mean equal meanings; unequal sums prove nothing.
type sum [16]byte

func compareSums(a, b sum) int { return bytes.Compare(a[:], b[:]) }

func hashBytes(data []byte) sum {
	full := sha256.Sum256(data)
	return sum(full[:len(sum{})])
}

// appendText keeps the ends of a text, so that "ab", "c" and "a", "bc" hash apart.
func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// digest fingerprints an operator and its operands, in order.
func digest(operator string, operands ...sum) sum {
	data := appendText(make([]byte, 0, 256), operator)
	for i := range operands {
		data = append(data, operands[i][:]...)
	}
	return hashBytes(data)
}

// digestSet is digest for operands whose order and repetition mean nothing. It sorts them in place.
func digestSet(operator string, operands []sum) sum {
	slices.SortFunc(operands, compareSums)
	return digest(operator, slices.Compact(operands)...)
}

func digestTexts(texts ...string) sum {
	data := make([]byte, 1, 256) // No operator is empty, so the zero sets texts apart from digests.
	for _, text := range texts {
		data = appendText(data, text)
	}
	return hashBytes(data)
}

// number puts a count or a position among the operands of a digest.
func number(n int) (s sum) {
	binary.LittleEndian.PutUint64(s[:], uint64(n))
	return s
}

// traits are what is known of a value beyond its fingerprint.
type traits uint8

const (
	// constant values are the same in every row.
	constant traits = 1 << iota
	// rowNumber values count from one.
	rowNumber
	// guessed values stand for one of several that a name may mean.
	guessed
	// converted values come straight from a cast, so their type is known to the last digit.
	converted
	// noSuchField values are read from a struct that lacks them.
	noSuchField
	// random values differ between two builds.
	random
	// tied values can differ between two builds where rows tie.
	tied

	// noisy traits pass on to whatever is computed from a value.
	noisy = random | tied
)

// value is what a column holds, as a function of its relation's rows: in two relations with the same rows, values
// with the same sum are equal row by row.
type value struct {
	sum sum
	// wrapped is set when the value is another one, seen through a join.
	wrapped *wrapped
	// fields is set when the value is a struct whose fields are known.
	fields  *structure
	sqlType sqlType
	traits  traits
}

func (v value) is(t traits) bool { return v.traits&t != 0 }

func constantValue(texts ...string) value { return value{sum: digestTexts(texts...), traits: constant} }

// derive returns a value that depends on others in a way that no rewriting sees through.
func derive(operator string, step sum, operands ...value) value {
	var result value
	data := append(appendText(make([]byte, 0, 256), operator), step[:]...)
	for i := range operands {
		data = append(data, operands[i].sum[:]...)
		result.traits |= operands[i].traits & noisy
	}
	result.sum = hashBytes(data)
	return result
}

func sums(values []value) []sum {
	result := make([]sum, len(values))
	for i := range values {
		result[i] = values[i].sum
	}
	return result
}

func compareValues(a, b value) int { return compareSums(a.sum, b.sum) }

// valueSet sorts values in place and drops the repeats.
func valueSet(values []value) []value {
	slices.SortFunc(values, compareValues)
	return slices.CompactFunc(values, func(a, b value) bool { return a.sum == b.sum })
}

// side tells the values of one input of a join from those of another, as a self-join needs.
type side struct {
	label sum
	mode  sideMode
}

type sideMode uint8

const (
	// noSide leaves values as they are.
	noSide sideMode = iota
	// kept inputs give a row to every row of the join.
	kept
	// optional inputs give NULLs where nothing matches.
	optional
	// sealed inputs let no expression move across them.
	sealed
)

type wrapped struct {
	inner value
	side  side
	depth uint8
}

// maxWraps bounds how many joins an expression is moved across, which keeps a long chain of models linear.
const maxWraps = 4

func (s side) wrap(v value) value {
	if s.mode == noSide || s.mode == kept && v.is(constant) {
		return v
	}
	result := value{sum: digest("side", s.label, number(int(s.mode)), v.sum), sqlType: v.sqlType, traits: v.traits &^ constant}
	if s.mode == sealed {
		result.traits &^= converted // A stored column keeps the type that it was made with.
	}
	depth := uint8(1)
	if v.wrapped != nil {
		depth += v.wrapped.depth
	}
	if s.mode != sealed && depth <= maxWraps {
		result.wrapped = &wrapped{inner: v, side: s, depth: depth}
	}
	return result
}

func (s side) wrapAll(values []value) []value {
	result := make([]value, len(values))
	for i, v := range values {
		result[i] = s.wrap(v)
	}
	return result
}

// laws are the algebraic facts about an operator that fingerprints use.
type laws uint8

const (
	// commutes means that the order of the operands does not matter.
	commutes laws = 1 << iota
	// strict means that a NULL operand gives NULL.
	strict
)

// apply gives the value of a pure operator. An expression over one input of a join is moved below the join, so that
// it has one fingerprint whether it is written before the join or after. It may reorder and overwrite operands.
func apply(operator string, facts laws, operands ...value) value {
	if shared := sharedSide(operands); shared.mode == kept || shared.mode == optional && facts&strict != 0 {
		for i, operand := range operands {
			if !operand.is(constant) {
				operands[i] = operand.wrapped.inner
			}
		}
		return shared.wrap(apply(operator, facts, operands...))
	}
	if facts&commutes != 0 {
		slices.SortFunc(operands, compareValues)
	}
	result := derive(operator, sum{}, operands...)
	if !slices.ContainsFunc(operands, func(v value) bool { return !v.is(constant) }) {
		result.traits |= constant
	}
	return result
}

// sharedSide returns the side that all operands but the constants come through, if there is one.
func sharedSide(operands []value) side {
	var shared side
	for i := range operands {
		switch operand := &operands[i]; {
		case operand.is(constant):
		case operand.wrapped == nil || shared.mode != noSide && shared != operand.wrapped.side:
			return side{}
		default:
			shared = operand.wrapped.side
		}
	}
	return shared
}

// sqlType is a type as parser.Dialect.Type spells it. The zero value is an unknown type.
type sqlType struct{ name unique.Handle[string] }

func typeNamed(name string) sqlType {
	if name == "" {
		return sqlType{}
	}
	return sqlType{unique.Make(name)}
}

func (t sqlType) known() bool { return t != sqlType{} }

func (t sqlType) String() string {
	if !t.known() {
		return ""
	}
	return t.name.Value()
}

func (v value) typed(t sqlType) value {
	v.sqlType = t
	return v
}
