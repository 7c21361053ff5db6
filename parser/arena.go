package parser

import "sync"

// Arena holds the nodes of some trees, so that their memory can serve again. The zero value is ready to use.
type Arena struct {
	blocks []*block
	// free is the rest of the last block.
	free []Node
}

type block [128]Node

var spareBlocks = sync.Pool{New: func() any { return new(block) }}

// Release ends the life of the arena's trees. Strings taken from them stay valid.
func (a *Arena) Release() {
	for _, b := range a.blocks {
		clear(b[:])
		spareBlocks.Put(b)
	}
	*a = Arena{}
}

// keep copies nodes into the arena.
func (a *Arena) keep(nodes []Node) []Node {
	count := len(nodes)
	if count > len(block{})/2 {
		return append(make([]Node, 0, count), nodes...)
	}
	if count > len(a.free) {
		b := spareBlocks.Get().(*block)
		a.blocks, a.free = append(a.blocks, b), b[:]
	}
	kept := a.free[:count:count]
	a.free = a.free[count:]
	copy(kept, nodes)
	return kept
}
