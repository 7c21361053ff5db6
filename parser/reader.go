package parser

import (
	"strconv"
	"strings"
)

// reader turns pg_query's JSON into Nodes. It keeps a stack of its own.
// It expects compact JSON, and gives up on anything else.
type reader struct {
	json string
	at   int
	// lowered is the SQL that was parsed; origins has the offset in the user's SQL of each of its bytes.
	lowered string
	origins []int32

	// pending holds each open node, followed by its finished children.
	pending []Node
	open    []frame
	// arena is where children go when their parent closes.
	arena *Arena
	// texts holds the names, which outlive the tree. As slices of the JSON, each would keep all of that alive.
	texts strings.Builder
}

type frame struct {
	// node is an index in pending.
	node int32
	list bool
	// wrapped is whether the node stands inside {"Kind": ..}.
	wrapped bool
}

func (r *reader) read(json string, arena *Arena) Node {
	r.json, r.at, r.pending, r.open, r.arena = json, 0, r.pending[:0], r.open[:0], arena
	r.texts.Reset()
	r.texts.Grow(len(r.lowered))
	r.value("")
	for len(r.open) > 0 {
		switch c := r.peek(); {
		case c == ',':
			r.at++
		case c == '}' || c == ']':
			r.close()
		case r.open[len(r.open)-1].list:
			r.value("")
		default:
			r.value(r.key())
		}
	}
	return r.pending[0]
}

// peek returns zero at the end, which nothing expects.
func (r *reader) peek() byte {
	if r.at < len(r.json) {
		return r.json[r.at]
	}
	return 0
}

func (r *reader) malformed() { panic(&Error{Message: "the parse tree is malformed"}) }

func (r *reader) expect(c byte) {
	if r.peek() != c {
		r.malformed()
	}
	r.at++
}

func (r *reader) key() string {
	r.expect('"')
	rest := r.json[r.at:]
	length := strings.IndexByte(rest, '"')
	r.at += length + 1
	if r.expect(':'); length < 0 {
		r.malformed()
	}
	return rest[:length]
}

func (r *reader) skip(text string) bool {
	found := strings.HasPrefix(r.json[r.at:], text)
	if found {
		r.at += len(text)
	}
	return found
}

func (r *reader) value(field string) {
	node := Node{Field: field, Pos: -1}
	switch c := r.peek(); c {
	case '{', '[':
		r.at++
		opened := frame{node: int32(len(r.pending)), list: c == '['}
		if rest := r.json[r.at:]; c == '{' && len(rest) > 1 && rest[0] == '"' && 'A' <= rest[1] && rest[1] <= 'Z' {
			node.Kind, opened.wrapped = r.key(), true
			if r.expect('{'); r.leaf(&node) {
				r.expect('}')
				r.expect('}')
				break
			}
		}
		r.open = append(r.open, opened)
	case '"':
		if node.Text = r.text(); strings.HasSuffix(field, "name") {
			node.Text = r.own(node.Text)
		}
	default:
		if node.Text = r.scalar(); field == "location" {
			r.pending[r.open[len(r.open)-1].node].Pos = r.origin(atoi(node.Text))
			return
		}
	}
	r.pending = append(r.pending, node)
}

// leaf reads the fields of a String or an A_Const into its Text.
func (r *reader) leaf(node *Node) bool {
	switch node.Kind {
	case "String":
		if r.skip(`"sval":`) {
			node.Text = r.own(r.text())
		}
	case "A_Const":
		r.constant(node)
	default:
		return false
	}
	return true
}

func (r *reader) constant(node *Node) {
	kind := r.key()
	var text string
	if kind == "isnull" {
		r.scalar()
	} else {
		if r.expect('{'); r.peek() != '}' {
			if r.key(); r.peek() == '"' {
				text = r.text()
			} else {
				text = r.scalar()
			}
		}
		r.expect('}')
	}
	location := -1
	if r.skip(`,"location":`) {
		location = atoi(r.scalar())
	}
	node.Pos = r.origin(location)
	switch {
	case kind == "isnull":
		node.Text = "n"
	case kind == "ival" && text == "":
		node.Text = "i" + r.lostInteger(location)
	case kind == "boolval" && text == "":
		node.Text = "bfalse"
	case kind == "bsval" || kind == "":
		node.Text = "x" + text
	default:
		node.Text = kind[:1] + text
	}
}

// lostInteger reads an integer from the SQL. The JSON leaves out every one that is not above zero.
func (r *reader) lostInteger(location int) string {
	if location < 0 || location >= len(r.lowered) {
		return "0"
	}
	rest := strings.TrimLeft(r.lowered[location:], "-( ")
	digits := strings.TrimLeft(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))], "0")
	if digits == "" {
		return "0"
	}
	return "-" + digits
}

func (r *reader) origin(location int) int32 {
	if location < 0 || location >= len(r.origins) {
		return -1
	}
	return r.origins[location]
}

// atoi reads a location; anything else is -1.
func atoi(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

func (r *reader) scalar() string {
	start := r.at
	for c := r.peek(); c != ',' && c != '}' && c != ']' && c != 0; c = r.peek() {
		r.at++
	}
	if r.at == start {
		r.malformed()
	}
	return r.json[start:r.at]
}

func (r *reader) text() string {
	r.expect('"')
	rest, escaped := r.json[r.at:], false
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if r.at += i + 1; escaped {
				return r.unescape(rest[:i])
			}
			return rest[:i]
		}
	}
	r.malformed()
	return ""
}

// own copies a text out of the JSON.
func (r *reader) own(text string) string {
	r.texts.WriteString(text)
	return r.texts.String()[r.texts.Len()-len(text):]
}

// unescape keeps bytes that are not UTF-8, which a JSON library would turn all into one character.
func (r *reader) unescape(text string) string {
	value := make([]byte, 0, len(text))
	for {
		plain, _, more := strings.Cut(text, `\`)
		if value = append(value, plain...); !more {
			return string(value)
		}
		char, _, rest, err := strconv.UnquoteChar(text[len(plain):], '"')
		if err != nil {
			r.malformed()
		}
		value, text = append(value, string(char)...), rest
	}
}

func (r *reader) close() {
	closed := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if r.at++; closed.wrapped {
		r.expect('}')
	}
	node, kids := &r.pending[closed.node], r.pending[closed.node+1:]
	switch {
	case len(kids) == 0:
	case node.Kind == "List":
		node.Kids = kids[0].Kids
	case node.Field == "funcname" && len(kids) == 2 && kids[0].Text == "pg_catalog":
		node.Kids = r.arena.keep(kids[1:])
	default:
		node.Kids = r.arena.keep(kids)
	}
	r.pending = r.pending[:closed.node+1]
}
