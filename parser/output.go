package parser

import "strings"

// output is the lowered SQL as a linked list of pieces, so that wrapping or moving any stretch takes constant time.
type output struct {
	// pieces[0] is an empty piece that heads the list.
	pieces []piece
	tail   mark
}

type piece struct {
	text string
	// pos is the offset in the user's SQL that the piece stands for.
	pos  int32
	next mark
	// quote is the character to quote the text with, or zero.
	quote byte
}

// mark is the place after a piece.
type mark int32

// stretch is output that was cut, to be pasted elsewhere. The zero value is empty.
type stretch struct{ first, last mark }

func (s stretch) empty() bool { return s.first == 0 }

func (o *output) reset() {
	o.pieces, o.tail = append(o.pieces[:0], piece{}), 0
}

func (o *output) mark() mark { return o.tail }

func (o *output) insert(at mark, p piece) {
	added := mark(len(o.pieces))
	p.next, o.pieces[at].next = o.pieces[at].next, added
	o.pieces = append(o.pieces, p)
	if at == o.tail {
		o.tail = added
	}
}

// prefix puts text before all that was written since a mark.
func (o *output) prefix(at mark, text string) {
	o.insert(at, piece{text: text, pos: o.pieces[o.pieces[at].next].pos})
}

// cut removes all that was written since a mark.
func (o *output) cut(at mark) stretch {
	s := stretch{o.pieces[at].next, o.tail}
	o.pieces[at].next, o.tail = 0, at
	return s
}

func (o *output) paste(s stretch) {
	if !s.empty() {
		o.pieces[o.tail].next, o.tail = s.first, s.last
	}
}

// repeat writes a copy of a stretch.
func (o *output) repeat(s stretch) {
	for at := s.first; at != 0; at = o.pieces[at].next {
		o.insert(o.tail, o.pieces[at])
	}
}

// render appends the SQL to text, and for each of its bytes an offset in the user's SQL to origins.
func (o *output) render(text []byte, origins []int32) ([]byte, []int32) {
	for at := o.pieces[0].next; at != 0; at = o.pieces[at].next {
		p := &o.pieces[at]
		text = append(text, ' ')
		if p.quote == 0 {
			text = append(text, p.text...)
		} else {
			text = appendQuoted(text, p.text, p.quote)
		}
		for len(origins) < len(text) {
			origins = append(origins, p.pos)
		}
	}
	return text, origins
}

func appendQuoted(to []byte, text string, quote byte) []byte {
	to = append(to, quote)
	for i := strings.IndexByte(text, quote); i >= 0; i = strings.IndexByte(text, quote) {
		to, text = append(append(to, text[:i+1]...), quote), text[i+1:]
	}
	return append(append(to, text...), quote)
}
