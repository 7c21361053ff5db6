package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// catalogTable is what a catalog.json says about a source.
type catalogTable struct {
	name    string
	columns []Column
}

// columnsOf gives the columns, unless the source has been pointed at another table since the catalog was written.
func (t catalogTable) columnsOf(place Relation) []Column {
	// BigQuery lists the shards of events_* under their common name.
	if t.name != "" && !strings.EqualFold(strings.TrimSuffix(t.name, "*"), strings.Trim(place.Identifier, "\"`*")) {
		return nil
	}
	return t.columns
}

// readCatalog reads the columns of each source from dbt's catalog.json, by ID.
func readCatalog(content []byte) (map[string]catalogTable, error) {
	if content == nil {
		return nil, nil
	}
	type column struct {
		Name, Type string
		Index      int
	}
	var catalog struct {
		Sources map[string]struct {
			Metadata struct{ Name string }
			Columns  map[string]column
		}
		// Macros tells a manifest.json, whose column lists are only the documented ones.
		Macros json.RawMessage
	}
	if err := json.Unmarshal([]byte(decode("", content).text), &catalog); err != nil || catalog.Sources == nil || catalog.Macros != nil {
		return nil, errors.New("--catalog is not dbt's catalog.json; `dbt docs generate` writes target/catalog.json")
	}
	tables := make(map[string]catalogTable, len(catalog.Sources))
	for id, source := range catalog.Sources {
		table := catalogTable{name: source.Metadata.Name}
		for _, each := range slices.SortedFunc(maps.Values(source.Columns), func(a, b column) int {
			return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name))
		}) {
			table.columns = append(table.columns, Column{each.Name, each.Type, true})
		}
		tables[id] = table
	}
	return tables, nil
}
