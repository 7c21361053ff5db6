package yamldoc

import (
	"slices"
	"strings"
	"unicode"
)

// quick reads the YAML that people usually write, many times faster than the library, which would otherwise take most
// of a run. It gives up on anything else, errors included, and the library then has the last word. FuzzQuick holds
// the two to the same answers.
type quick struct {
	text string
	pos  int
	// line is that of pos, and starts at lineStart.
	line, lineStart int
	depth           int
	anchors         map[string]anchor
	total           size

	// Nodes are cut from slab. The members of the open collections wait in keys and items.
	slab  []Node
	keys  []string
	items []*Node
}

// giveUp is what quick unwinds with.
type giveUp struct{}

const maxQuickDepth = 100

func parseQuickly(text string) (root *Node, ok bool) {
	if holdsOdd(text) {
		return nil, false
	}
	defer func() {
		if thrown := recover(); thrown != nil && thrown != (giveUp{}) {
			panic(thrown)
		}
	}()
	q := &quick{text: text, line: 1}
	if q.skip(); q.column() == 0 && strings.HasPrefix(q.text[q.pos:], "---\n") {
		q.pos += len("---")
		q.skip()
	}
	q.require(!strings.Contains(q.text[max(q.pos-1, 0):], "\n---") && !strings.Contains(q.text, "\n...") &&
		!strings.HasPrefix(q.text[q.pos:], "---") && !strings.HasPrefix(q.text, "...") && q.peek() != 0)
	root = q.block(-1)
	q.skip()
	return root, q.peek() == 0
}

// holdsOdd is strings.ContainsFunc with isOdd, without a call for each character.
func holdsOdd(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && isOdd(r) {
			return true
		}
	}
	return false
}

// isOdd tells the characters that YAML forbids, or takes for line breaks.
func isOdd(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= unicode.ReplacementChar && r <= 0xffff
}

func (q *quick) require(condition bool) {
	if !condition {
		panic(giveUp{})
	}
}

func (q *quick) at(i int) byte {
	if i < len(q.text) {
		return q.text[i]
	}
	return 0
}

func (q *quick) peek() byte  { return q.at(q.pos) }
func (q *quick) column() int { return q.pos - q.lineStart }

func isBlank(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == 0 }

func (q *quick) skipSpaces() {
	for q.peek() == ' ' {
		q.pos++
	}
}

// newline steps over the line break at pos.
func (q *quick) newline() {
	q.pos++
	q.line, q.lineStart = q.line+1, q.pos
}

func (q *quick) lineEnd() int {
	if i := strings.IndexByte(q.text[q.pos:], '\n'); i >= 0 {
		return q.pos + i
	}
	return len(q.text)
}

// skip passes spaces, comments and line breaks.
func (q *quick) skip() {
	for {
		switch q.skipSpaces(); q.peek() {
		case '#':
			q.require(q.column() == 0 || q.text[q.pos-1] == ' ')
			q.pos = q.lineEnd()
		case '\n':
			q.newline()
		default:
			q.require(q.peek() != '\t')
			return
		}
	}
}

// skipLine passes the rest of a line, which must hold no more than a comment, and reports whether anything follows.
func (q *quick) skipLine() bool {
	if strings.TrimLeft(q.text[q.lineStart:q.pos], " ") != "" {
		line := q.line
		q.skip()
		q.require(q.line > line || q.peek() == 0)
	}
	q.skip()
	return q.peek() != 0
}

func (q *quick) node(kind Kind, text string, line int) *Node {
	if len(q.slab) == 0 {
		q.slab = make([]Node, min(4+(len(q.text)-q.pos)/32, 256))
	}
	node := &q.slab[0]
	q.slab = q.slab[1:]
	node.Kind, node.Text, node.Line, node.Templated = kind, text, line, HasJinja(text)
	q.total.values++
	q.total.bytes += len(text)
	return node
}

func (q *quick) atEntry() bool { return q.peek() == '-' && isBlank(q.at(q.pos+1)) }

// block reads the value that starts at pos, where a collection may. indent is that of the collection around it.
func (q *quick) block(indent int) *Node {
	if q.atEntry() {
		return q.list()
	}
	before := q.mark()
	if _, isKey := q.key(); isKey {
		q.reset(before)
		return q.mapping()
	}
	return q.inline(indent)
}

type mark struct{ pos, line, lineStart int }

func (q *quick) mark() mark    { return mark{q.pos, q.line, q.lineStart} }
func (q *quick) reset(to mark) { q.pos, q.line, q.lineStart = to.pos, to.line, to.lineStart }

// value reads what follows a key or a dash in the column indent, and reports whether it is an alias.
func (q *quick) value(indent int, ofKey bool) (node *Node, isAlias bool) {
	line, before, name := q.line, q.total, ""
	if q.skipSpaces(); q.peek() == '&' {
		name = q.name()
		q.require(isBlank(q.peek()))
		q.setAnchor(name, anchor{})
	}
	switch q.skip(); {
	case q.peek() == 0 || q.line > line && q.column() <= indent && (!ofKey || q.column() < indent || !q.atEntry()):
		node = q.node(Null, "", line)
	case q.peek() == '*':
		q.require(name == "")
		return q.alias(), true
	case q.line > line || !ofKey && name == "":
		node = q.block(indent)
	default:
		node = q.inline(indent)
	}
	if name != "" {
		node.Line = line
		q.setAnchor(name, anchor{node, size{q.total.values - before.values, q.total.bytes - before.bytes}})
	}
	return node, false
}

func (q *quick) setAnchor(name string, to anchor) {
	if q.anchors == nil {
		q.anchors = map[string]anchor{}
	}
	// An anchor that was named again inside itself keeps the later meaning.
	if to.node == nil || q.anchors[name].node == nil {
		q.anchors[name] = to
	}
}

// name reads an anchor or an alias.
func (q *quick) name() string {
	q.pos++
	start := q.pos
	for b := q.peek(); b == '_' || b == '-' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'; b = q.peek() {
		q.pos++
	}
	q.require(q.pos > start)
	return q.text[start:q.pos]
}

func (q *quick) alias() *Node {
	target := q.anchors[q.name()]
	q.total.values += target.size.values
	q.total.bytes += target.size.bytes
	q.require(target.node != nil && q.total.values <= MaxValues && q.total.bytes <= MaxBytes)
	return target.node
}

// open starts a collection, and close ends it with the members gathered since.
func (q *quick) open(kind Kind) (node *Node, keys, items int) {
	q.depth++
	q.require(q.depth < maxQuickDepth)
	return q.node(kind, "", q.line), len(q.keys), len(q.items)
}

func (q *quick) close(node *Node, keys, items int, merged []*Node) *Node {
	q.depth--
	node.Keys, node.Items = slices.Clone(q.keys[keys:]), slices.Clone(q.items[items:])
	q.keys, q.items = q.keys[:keys], q.items[:items]
	if node.Kind == Map {
		q.require(merge(node, merged) == nil)
	}
	node.Templated = slices.ContainsFunc(node.Items, func(item *Node) bool { return item.Templated })
	return node
}

func (q *quick) list() *Node {
	node, keys, items := q.open(List)
	indent := q.column()
	for more := true; more && q.column() == indent && q.atEntry(); more = q.skipLine() {
		q.pos++
		item, _ := q.value(indent, false)
		q.items = append(q.items, item)
	}
	q.require(q.peek() == 0 || q.column() <= indent)
	return q.close(node, keys, items, nil)
}

func (q *quick) mapping() *Node {
	node, keys, items := q.open(Map)
	var merged []*Node
	indent := q.column()
	for more := true; more && q.column() == indent; more = q.skipLine() {
		line, plain := q.line, q.peek() == '<'
		key, isKey := q.key()
		q.require(isKey)
		item, isAlias := q.value(indent, true)
		if plain && key == "<<" {
			merged = append(merged, item.List()...)
			continue
		}
		if !isAlias {
			item.Line = line
		}
		q.keys, q.items = append(q.keys, key), append(q.items, item)
	}
	q.require(q.peek() == 0 || q.column() < indent)
	return q.close(node, keys, items, merged)
}

// key reads a key and its colon, or stays where it is.
func (q *quick) key() (key string, found bool) {
	const longest = 1000
	before := q.mark()
	switch b := q.peek(); {
	case b == '"' || b == '\'':
		key = q.quoted()
	case q.startsPlain():
		key = q.plainLine(false)
	default:
		return "", false
	}
	if q.skipSpaces(); q.peek() != ':' || !isBlank(q.at(q.pos+1)) {
		q.reset(before)
		return "", false
	}
	q.require(q.line == before.line && q.pos-before.pos < longest)
	q.pos++
	return key, true
}

// inline reads a scalar, or a collection in brackets.
func (q *quick) inline(indent int) *Node {
	line := q.line
	switch q.peek() {
	case '|', '>':
		return q.node(String, q.blockScalar(indent), line)
	case '[', '{', '"', '\'':
		node, _ := q.flow()
		return node
	}
	text := q.plain(indent)
	return q.node(plainKind(text), text, line)
}

// flow reads a value inside brackets, and reports whether it is an alias.
func (q *quick) flow() (node *Node, isAlias bool) {
	line := q.line
	switch q.peek() {
	case '"', '\'':
		return q.node(String, q.quoted(), line), false
	case '*':
		return q.alias(), true
	case '[':
		return q.flowCollection(List, ']'), false
	case '{':
		return q.flowCollection(Map, '}'), false
	}
	q.require(q.startsPlain())
	text := q.plainLine(true)
	return q.node(plainKind(text), text, line), false
}

func (q *quick) flowCollection(kind Kind, closer byte) *Node {
	node, keys, items := q.open(kind)
	q.pos++
	for q.skip(); q.peek() != closer; q.skip() {
		line := q.line
		item, isAlias := q.flow()
		if kind == Map {
			q.require(!isAlias && item.Kind < List && item.Text != "<<" && len(item.Text) < 100 && q.line == line &&
				q.peek() == ':' && q.at(q.pos+1) == ' ')
			q.keys = append(q.keys, item.Text)
			q.pos++
			q.skip()
			if item, isAlias = q.flow(); !isAlias {
				item.Line = line
			}
		}
		q.items = append(q.items, item)
		if q.skip(); q.peek() != closer {
			q.require(q.peek() == ',')
			q.pos++
		}
	}
	q.pos++
	return q.close(node, keys, items, nil)
}
