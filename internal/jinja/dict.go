package jinja

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// Dict is a dict, in insertion order. The zero value is empty. Templates change it in place: see Copy.
type Dict struct {
	keys, values []Value
	// index is kept only for dicts too large to scan, or with a key that is not a string.
	index map[Value]int
}

const (
	smallDict          = 4
	largestScannedDict = 16
)

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// TypeName implements Value.
func (*Dict) TypeName() string { return "dict" }

// Len is the number of keys.
func (d *Dict) Len() int { return len(d.keys) }

// Get returns the value of a string key, or nil.
func (d *Dict) Get(key string) Value {
	if d.index != nil {
		if i, ok := d.index[String(key)]; ok {
			return d.values[i]
		}
		return nil
	}
	if i := d.scan(String(key)); i >= 0 {
		return d.values[i]
	}
	return nil
}

// Set stores a value under a string key and returns d.
func (d *Dict) Set(key string, value Value) *Dict {
	d.Store(String(key), value)
	return d
}

// Load returns the value of any key, or nil.
func (d *Dict) Load(key Value) Value {
	if i := d.find(key); i >= 0 {
		return d.values[i]
	}
	return nil
}

// Store stores a value under any key.
func (d *Dict) Store(key, value Value) {
	hashed := hashKey(key)
	if i := d.find(hashed); i >= 0 {
		d.values[i] = value
		return
	}
	if cap(d.keys) == 0 { // Most dicts are small, and then take one allocation.
		room := make([]Value, 2*smallDict)
		d.keys, d.values = room[:0:smallDict], room[smallDict:smallDict]
	}
	d.keys, d.values = append(d.keys, key), append(d.values, value)
	if d.index != nil {
		d.index[hashed] = len(d.keys) - 1
	} else if len(d.keys) > largestScannedDict || !isA[String](key) {
		d.reindex()
	}
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < len(d.keys) && yield(d.keys[i], d.values[i]); i++ {
			continue
		}
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	return &Dict{slices.Clone(d.keys), slices.Clone(d.values), maps.Clone(d.index)}
}

func (d *Dict) find(key Value) int {
	if d.index == nil {
		if text, ok := key.(String); ok {
			return d.scan(text)
		}
		return -1
	}
	if i, ok := d.index[hashKey(key)]; ok {
		return i
	}
	return -1
}

func (d *Dict) scan(key String) int {
	return slices.IndexFunc(d.keys, func(k Value) bool { return k.(String) == key })
}

func (d *Dict) removeAt(i int) {
	// A loop may be reading the old slices.
	d.keys, d.values = slices.Concat(d.keys[:i], d.keys[i+1:]), slices.Concat(d.values[:i], d.values[i+1:])
	if d.index != nil {
		d.reindex()
	}
}

func (d *Dict) reindex() {
	d.index = make(map[Value]int, 2*len(d.keys))
	for i, key := range d.keys {
		d.index[hashKey(key)] = i
	}
}

func (d *Dict) pairs() []Value {
	pairs := make([]Value, len(d.keys))
	cells := make([]Value, 2*len(d.keys))
	for i, key := range d.keys {
		cells[2*i], cells[2*i+1] = key, d.values[i]
		pairs[i] = Tuple(cells[2*i : 2*i+2 : 2*i+2])
	}
	return pairs
}

// compositeKey stands in for a key that Go cannot compare as Python does.
type compositeKey string

func (compositeKey) TypeName() string { return "key" }

// hashKey maps keys that Python finds equal, such as 1, 1.0 and True, to one comparable value.
func hashKey(key Value) Value {
	switch k := key.(type) {
	case String, Int, compositeKey:
		return key
	case Bool:
		return Int(boolToInt(bool(k)))
	case Float:
		if f := float64(k); f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 {
			return Int(f)
		}
	case bigInt:
		return compositeKey(k.String())
	case Undefined:
		return Undefined{}
	case Keyed:
		return compositeKey(k.TypeName() + ":" + k.Key())
	case Tuple:
		var text strings.Builder
		for _, item := range k {
			text.WriteString(Repr(hashKey(item)) + ",")
		}
		return compositeKey("(" + text.String() + ")")
	}
	return key
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Set is a set. Python's order changes from run to run; this one keeps the order of insertion.
type Set struct{ members Dict }

// TypeName implements Value.
func (*Set) TypeName() string { return "set" }
