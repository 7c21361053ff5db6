package manifest

import (
	"maps"
	"sync"
)

// Environment hands environment variables to templates and remembers which, so that output can be redacted.
// It is safe for concurrent use.
type Environment struct {
	lookup func(name string) (string, bool)

	mu   sync.Mutex
	used map[string]string
}

// NewEnvironment returns an Environment that reads through lookup, which is usually os.LookupEnv.
func NewEnvironment(lookup func(name string) (string, bool)) *Environment {
	return &Environment{lookup: lookup, used: map[string]string{}}
}

// Used returns the variables handed out so far, by name.
func (e *Environment) Used() map[string]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.used)
}

func (e *Environment) get(name string) (string, bool) {
	value, found := e.lookup(name)
	if found {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.used[name] = value
	}
	return value, found
}
