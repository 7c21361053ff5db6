package warehouse

import "sync"

// memo keeps the first success of a call under each key. A failure is not kept, since it may be only that of one
// caller's context. The zero value is ready for concurrent use.
type memo[T any] struct {
	mu      sync.Mutex
	entries map[string]*memoEntry[T]
}

type memoEntry[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (m *memo[T]) get(key string, call func() (T, error)) (_ T, err error) {
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry[T]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &memoEntry[T]{}
	}
	entry := m.entries[key]
	m.mu.Unlock()

	entry.mu.Lock()
	defer entry.mu.Unlock()
	if !entry.done {
		entry.value, err = call()
		entry.done = err == nil
	}
	return entry.value, err
}
