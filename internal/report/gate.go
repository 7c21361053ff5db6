package report

import (
	"fmt"
	"slices"
	"strings"
)

// Level is a kind of finding that can fail the gate.
type Level string

// The levels.
const (
	// LevelError is something that will fail or did fail to build, or a test that newly fails.
	LevelError Level = "error"
	// LevelWarning is harm to stored state, a learned expectation that no longer holds, or a test that newly warns.
	LevelWarning Level = "warning"
	// LevelBreaking is a breaking edit.
	LevelBreaking Level = "breaking"
	// LevelPartialBreaking is a partial-breaking edit. A gate that fails on it fails on a breaking edit too.
	LevelPartialBreaking Level = "partial-breaking"
	// LevelDifferent is a node whose data differs.
	LevelDifferent Level = "different"
	// LevelUnknown is a node on which the analysis fell back.
	LevelUnknown Level = "unknown"
)

const never = "never"

// GateNames lists the words that --fail-on takes.
func GateNames() []string {
	return []string{
		never, string(LevelError), string(LevelWarning), string(LevelBreaking), string(LevelPartialBreaking),
		string(LevelDifferent), string(LevelUnknown),
	}
}

// Gate is the value of --fail-on. The zero value fails on errors alone.
type Gate struct {
	never bool
	also  []Level
}

// ParseGate reads "never", or levels separated by commas. Errors fail every gate but "never".
func ParseGate(text string) (Gate, error) {
	var gate Gate
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
	for _, word := range words {
		switch {
		case !slices.Contains(GateNames(), word):
			return Gate{}, fmt.Errorf("unknown level %q: use %s", word, strings.Join(GateNames(), ", "))
		case word == never && len(words) > 1:
			return Gate{}, fmt.Errorf("%q cannot be combined with another level", never)
		case word == never:
			gate.never = true
		default:
			gate.also = append(gate.also, Level(word))
		}
	}
	return gate, nil
}

func (g Gate) failsOn(level Level) bool {
	if g.never {
		return false
	}
	return level == LevelError || slices.Contains(g.also, level) ||
		level == LevelBreaking && slices.Contains(g.also, LevelPartialBreaking)
}

// String gives the gate as --fail-on takes it.
func (g Gate) String() string {
	switch {
	case g.never:
		return never
	case len(g.also) == 0:
		return string(LevelError)
	}
	return joinEach(g.also, ",", func(level Level) string { return string(level) })
}
