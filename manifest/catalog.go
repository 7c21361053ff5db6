package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

// readCatalog reads the columns of each source from dbt's catalog.json, by ID.
func readCatalog(content []byte) (map[string][]Column, error) {
	if content == nil {
		return nil, nil
	}
	type column struct {
		Name, Type string
		Index      int
	}
	var catalog struct {
		Sources map[string]struct{ Columns map[string]column }
		// Macros tells a manifest.json, whose column lists are only the documented ones.
		Macros json.RawMessage
	}
	if err := json.Unmarshal([]byte(decode("", content).text), &catalog); err != nil || catalog.Sources == nil || catalog.Macros != nil {
		return nil, errors.New("--catalog is not dbt's catalog.json; `dbt docs generate` writes target/catalog.json")
	}
	columns := make(map[string][]Column, len(catalog.Sources))
	for id, source := range catalog.Sources {
		for _, each := range slices.SortedFunc(maps.Values(source.Columns), func(a, b column) int {
			return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name))
		}) {
			columns[id] = append(columns[id], Column{each.Name, each.Type, true})
		}
	}
	return columns, nil
}
