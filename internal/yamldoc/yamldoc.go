// Package yamldoc reads YAML as dbt's parser does: with YAML 1.1's scalars, merge keys, and the last of two equal
// keys. Every value keeps its line.
package yamldoc

import (
	"slices"
	"strconv"
)

// Kind is the type of a Node.
type Kind uint8

// The kinds. A date is a String.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// Node is a value. It does not change once parsed, and an alias is the anchor's own Node.
// The methods take a nil Node as null, so that look-ups can be chained.
type Node struct {
	Kind Kind
	// Templated is whether a string in the value holds Jinja.
	Templated bool
	// Line is where the value starts or, for the value of a key, where the key does.
	Line int
	// Text is a scalar as written, without quotes.
	Text string
	// Items are a list's values, or a map's in the order of Keys.
	Items []*Node
	Keys  []string
}

// Is reports whether the node is of the given kind.
func (n *Node) Is(kind Kind) bool {
	if n == nil {
		return kind == Null
	}
	return n.Kind == kind
}

// Get returns the value of a key, or nil if it is absent or null.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := slices.Index(n.Keys, key); i >= 0 && n.Items[i].Kind != Null {
		return n.Items[i]
	}
	return nil
}

// Pairs yields a map's keys and values.
func (n *Node) Pairs(yield func(string, *Node) bool) {
	if n == nil {
		return
	}
	for i, key := range n.Keys {
		if !yield(key, n.Items[i]) {
			return
		}
	}
}

// List returns a list's items. Any other value but null counts as a list of one.
func (n *Node) List() []*Node {
	switch {
	case n.Is(Null):
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// String returns a scalar as written, and nothing for any other value.
func (n *Node) String() string {
	if n.Is(Null) {
		return ""
	}
	return n.Text
}

// Strings returns the text of each of List.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, item.String())
	}
	return texts
}

// True reports whether the node is the boolean true.
func (n *Node) True() bool {
	if !n.Is(Bool) {
		return false
	}
	value, _ := parseBool(n.Text)
	return value
}

// Int returns the value of an Int.
func (n *Node) Int() int64 {
	value, _ := parseInt(n.String())
	return value
}

// Float returns the value of a Float.
func (n *Node) Float() float64 {
	value, _ := parseFloat(n.String())
	return value
}

// AppendCanonical appends a text that is equal for two nodes only if their values are, whatever their layout.
func (n *Node) AppendCanonical(text []byte) []byte {
	if n.Is(Null) {
		return append(text, '~')
	}
	text = append(text, 'a'+byte(n.Kind))
	text = appendCounted(text, n.Text)
	for _, key := range n.Keys {
		text = appendCounted(text, key)
	}
	for _, item := range n.Items {
		text = item.AppendCanonical(text)
	}
	return append(text, '.')
}

func appendCounted(text []byte, part string) []byte {
	return append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
}
