package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on what a document expands to through its aliases.
const (
	MaxValues = 2_000_000
	MaxBytes  = 128 << 20
)

// Error is a fault in a document.
type Error struct {
	// Line is 0 when the parser does not say.
	Line  int
	Cause string
	// OverLimit marks a document that may be valid, but expands past the limits.
	OverLimit bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Parse reads a document. An empty one gives nil. The error is an *Error.
func Parse(text string) (*Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, explain(err, text)
	}
	if err := decoder.Decode(&next); err == nil && next.Content[0].Kind != yaml.ScalarNode {
		return nil, &Error{Line: next.Line, Cause: "a second document starts here, and dbt reads only one; remove the --- line"}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, explain(err, text)
	}
	var c converter
	return c.convert(document.Content[0])
}

// explain splits the library's "yaml: line 3: cause", and names the commonest mistakes.
func explain(err error, text string) error {
	fault := &Error{Cause: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(fault.Cause, "line "); ok {
		number, cause, _ := strings.Cut(rest, ": ")
		fault.Line, _ = strconv.Atoi(number)
		fault.Cause = cause
	}
	mend := "check the indentation, quotes and brackets"
	lines := strings.Split(text, "\n")
	for i := max(fault.Line-1, 0); i < min(fault.Line+2, len(lines)); i++ {
		if strings.HasPrefix(strings.TrimLeft(lines[i], " "), "\t") {
			fault.Line, mend = i+1, "indent with spaces, not tabs"
			break
		}
		if strings.Contains(lines[i], "\u00a0") {
			fault.Line, mend = i+1, "replace the no-break spaces with plain ones"
			break
		}
	}
	if fault.OverLimit = strings.Contains(fault.Cause, "exceeded max depth"); fault.OverLimit {
		mend = "nest it less deeply"
	}
	fault.Cause += "; " + mend
	return fault
}

// size is what a value expands to.
type size struct{ values, bytes int }

type anchor struct {
	node *Node // nil while its own content is being read
	size size
}

type converter struct {
	anchors map[*yaml.Node]anchor
	total   size
}

func (c *converter) convert(from *yaml.Node) (*Node, error) {
	if from.Kind == yaml.AliasNode {
		return c.alias(from)
	}
	before := c.total
	c.total.values++
	c.total.bytes += len(from.Value)
	node := &Node{Line: from.Line}
	var err error
	switch from.Kind {
	case yaml.SequenceNode:
		err = c.list(node, from)
	case yaml.MappingNode:
		err = c.mapping(node, from)
	default:
		node.Kind, node.Text, node.Templated = scalarKind(from), from.Value, HasJinja(from.Value)
	}
	for _, item := range node.Items {
		node.Templated = node.Templated || item.Templated
	}
	if from.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]anchor{}
		}
		c.anchors[from] = anchor{node, size{c.total.values - before.values, c.total.bytes - before.bytes}}
	}
	return node, err
}

func (c *converter) alias(from *yaml.Node) (*Node, error) {
	target := c.anchors[from.Alias]
	if target.node == nil {
		return nil, &Error{Line: from.Line, Cause: fmt.Sprintf("the alias *%s is inside its own anchor; move it out", from.Value)}
	}
	c.total.values += target.size.values
	c.total.bytes += target.size.bytes
	if c.total.values > MaxValues || c.total.bytes > MaxBytes {
		cause := fmt.Sprintf("aliases expand to more than %d values or %d MB; nest fewer of them", MaxValues, MaxBytes>>20)
		return nil, &Error{Line: from.Line, Cause: cause, OverLimit: true}
	}
	return target.node, nil
}

func (c *converter) list(node *Node, from *yaml.Node) error {
	node.Kind, node.Items = List, make([]*Node, 0, len(from.Content))
	for _, child := range from.Content {
		item, err := c.convert(child)
		if err != nil {
			return err
		}
		node.Items = append(node.Items, item)
	}
	return nil
}

func (c *converter) mapping(node *Node, from *yaml.Node) error {
	count := len(from.Content) / 2
	node.Kind, node.Keys, node.Items = Map, make([]string, 0, count), make([]*Node, 0, count)
	var merged []*Node
	for i := 0; i < len(from.Content); i += 2 {
		key, err := c.key(from.Content[i])
		if err != nil {
			return err
		}
		value, err := c.convert(from.Content[i+1])
		if err != nil {
			return err
		}
		if from.Content[i].Tag == "!!merge" {
			merged = append(merged, value.List()...)
			continue
		}
		if from.Content[i+1].Kind != yaml.AliasNode {
			value.Line = from.Content[i].Line
		}
		node.Keys, node.Items = append(node.Keys, key), append(node.Items, value)
	}
	return merge(node, merged)
}

func (c *converter) key(from *yaml.Node) (string, error) {
	if from.Kind == yaml.ScalarNode && from.Anchor == "" {
		return from.Value, nil
	}
	key, err := c.convert(from)
	if err == nil && key.Kind >= List {
		err = &Error{Line: from.Line, Cause: "a key is a map or a list; put quotes around a value that starts with {{"}
	}
	return key.String(), err
}

// merge puts the keys of the merged maps before the node's own, and keeps the last value of each key.
func merge(node *Node, merged []*Node) error {
	for _, other := range merged {
		if other.Kind != Map {
			return &Error{Line: other.Line, Cause: "<< takes a map or a list of maps"}
		}
		node.Keys = append(other.Keys[:len(other.Keys):len(other.Keys)], node.Keys...)
		node.Items = append(other.Items[:len(other.Items):len(other.Items)], node.Items...)
	}
	if !mayRepeat(node.Keys) {
		return nil
	}
	keys, items := node.Keys[:0], node.Items[:0]
	if merged != nil {
		keys, items = nil, nil // they may still be an anchor's
	}
	index := map[string]int{}
	for key, item := range node.Pairs {
		if i, seen := index[key]; seen {
			items[i] = item
			continue
		}
		index[key] = len(keys)
		keys, items = append(keys, key), append(items, item)
	}
	node.Keys, node.Items = keys, items
	return nil
}

// mayRepeat spares most maps an index.
func mayRepeat(keys []string) bool {
	const fewKeys = 16
	for i, key := range keys {
		if i == fewKeys || slices.Contains(keys[:i], key) {
			return true
		}
	}
	return false
}

// HasJinja reports whether a text holds the start of a Jinja tag.
func HasJinja(text string) bool {
	for {
		_, rest, found := strings.Cut(text, "{")
		if !found || rest == "" {
			return false
		}
		if rest[0] == '{' || rest[0] == '%' || rest[0] == '#' {
			return true
		}
		text = rest
	}
}
