package manifest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// memo computes each key's value once, however many goroutines ask. The zero value is ready.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	entry, found := m.entries.Load(key)
	if !found {
		entry, _ = m.entries.LoadOrStore(key, new(lazy[V]))
	}
	return entry.(*lazy[V]).get(compute)
}

// lazy is a value that is computed when first asked for.
type lazy[V any] struct {
	once  sync.Once
	value V
}

func (l *lazy[V]) get(compute func() V) V {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// inParallel calls work for each item, on every core.
func inParallel[T any](items []T, work func(T)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		group.Go(func() {
			for i := next.Add(1); i <= int64(len(items)); i = next.Add(1) {
				work(items[i-1])
			}
		})
	}
	group.Wait()
}

// digester gathers the parts of a Digest. No two sequences of parts give the same bytes.
type digester []byte

func newDigester() digester { return make(digester, 0, 1024) }

func (d digester) text(parts ...string) digester {
	d = binary.AppendUvarint(d, uint64(len(parts)))
	for _, part := range parts {
		d = append(binary.AppendUvarint(d, uint64(len(part))), part...)
	}
	return d
}

func (d digester) digest(parts ...Digest) digester {
	for _, part := range parts {
		d = append(d, part[:]...)
	}
	return d
}

func (d digester) yaml(nodes ...*yamldoc.Node) digester {
	for _, node := range nodes {
		d = node.AppendCanonical(d)
	}
	return d
}

// fold replaces the parts so far by their digest, in place, so that a loop over many does not grow the buffer.
func (d digester) fold() digester { return d[:0].digest(d.sum()) }

func (d digester) sum() Digest { return sha256.Sum256(d) }

// digestOf hashes a text piece by piece, which saves a copy of it.
func digestOf(text string) (sum Digest) {
	hash := sha256.New()
	for piece := make([]byte, 1024); text != ""; {
		length := copy(piece, text)
		hash.Write(piece[:length])
		text = text[length:]
	}
	hash.Sum(sum[:0])
	return sum
}

func (d Digest) hex() string { return hex.EncodeToString(d[:]) }

// digests stand for some code as it is written, and without what cannot change its meaning.
type digests struct{ exact, logic Digest }

func combine(parts ...digests) digests {
	exact, logic := newDigester(), newDigester()
	for _, part := range parts {
		exact, logic = exact.digest(part.exact), logic.digest(part.logic)
	}
	return digests{exact.sum(), logic.sum()}
}

// both is the digests of something that has no comments.
func both(sum Digest) digests { return digests{sum, sum} }

func mentionsAny(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
}

func addNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
