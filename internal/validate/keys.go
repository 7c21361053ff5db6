package validate

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// keys lists what either side says tells a node's rows apart, the likeliest first.
func (r *run) keys(s *subject) []compare.Key {
	keys := declaredKeys(copyOf{r.head, s.Head})
	if s.Base != nil {
		for _, key := range declaredKeys(copyOf{r.base, s.Base}) {
			keys = append(keys, compare.Key{Columns: s.atHead(key.Columns), From: key.From})
		}
	}
	// Under a key whose own values changed, every row would be removed and added.
	suspects := s.suspects()
	steady := func(key compare.Key) int {
		if overlap(key.Columns, suspects) {
			return 1
		}
		return 0
	}
	keys = slices.DeleteFunc(keys, func(key compare.Key) bool { return key.From == compare.Grain && steady(key) > 0 })
	slices.SortStableFunc(keys, func(a, b compare.Key) int { return steady(a) - steady(b) })
	return append(r.Models[s.Name].keys(), keys...)
}

func (m ModelSettings) keys() []compare.Key {
	if len(m.Key) == 0 {
		return nil
	}
	return []compare.Key{{Columns: m.Key, From: "settings"}}
}

func declaredKeys(c copyOf) []compare.Key {
	var keys []compare.Key
	add := func(columns []string, from string) {
		if len(columns) > 0 {
			keys = append(keys, compare.Key{Columns: columns, From: from})
		}
	}
	add(c.node.Config.UniqueKey, "unique_key")
	add(constrained(c.node, "primary_key"), "unique_key")
	for _, test := range c.side.project.Tests {
		if test.Check.Subject == c.node.ID {
			add(test.Check.Key, "test")
		}
	}
	for _, grain := range c.side.graph.Grain(c.node.ID) {
		add(grain, compare.Grain)
	}
	return keys
}

// constrained names the columns that have a constraint of the given type.
func constrained(node *manifest.Node, constraint string) []string {
	var columns []string
	for _, column := range node.Columns {
		if slices.Contains(column.Constraints, constraint) {
			columns = append(columns, column.Name)
		}
	}
	return columns
}
