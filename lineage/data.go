package lineage

import (
	"errors"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// source gives the relation of a source table. Unless the catalog or its twin lists its columns, any name may come from it.
func (in *inputs) source() *relation { return in.withRowSettings(in.sourceTable()) }

func (in *inputs) sourceTable() *relation {
	table := derive("source", digestTexts(in.node.Place))
	rel := openRelation(table, origin{})
	rel.rows.from = stepOver(origin{}, "table", table.sum)
	if in.node.Twin != "" {
		return in.twinned(table, rel.columns[0])
	}
	if in.node.Catalog == nil {
		return rel
	}
	field := rel.columns[0].vague.field
	rel.columns = make([]column, len(in.node.Catalog))
	for i, listed := range in.node.Catalog {
		name := in.dialect.Ident(listed.Name, true)
		c := field(in.names.key(name))
		c.name, c.sqlType = name, typeNamed(in.dialect.TypeText(listed.Type))
		rel.columns[i] = c
	}
	return rel
}

// twinned gives the relation of a source that one of the project's own nodes builds. dbt does not order the two, so
// it may hold an earlier build.
func (in *inputs) twinned(table value, unknown column) *relation {
	node, twin := in.project.Node(in.node.Twin), in.parent(in.node.Twin).exported
	rel := &relation{rows: twin.rows.then("twin", table), columns: sealColumns(twin.all(), func(string) bool { return false })}
	if own := in.node.Relation; node.Dormant || plainName(node.Relation.Schema) != plainName(own.Schema) {
		// Only some runs build it. In the others it is a table like any other.
		for i, c := range rel.columns {
			rel.columns[i] = varying(c, number(i))
		}
		rel.columns = append(rel.columns, unknown)
	}
	return rel
}

func (in *inputs) seed() *relation {
	seed, err := in.project.Seed(in.node)
	if err != nil {
		in.result.Unknown, _ = errors.AsType[*manifest.Note](err)
		if !errors.Is(err, errors.ErrUnsupported) {
			in.breach(*in.result.Unknown)
		}
		return in.opaque(digestTexts(string(in.node.Digest[:])))
	}
	count := digest("seed", number(len(seed.Rows)))
	rel := &relation{rows: rows{core: count, from: stepOver(origin{}, "number of rows", count)}}
	var cells []byte
	for i, listed := range seed.Columns {
		c := column{name: in.dialect.Ident(listed.Name, listed.Quoted), pos: -1}
		c.sqlType = in.seedType(listed)
		cells = appendText(append(cells[:0], 0), listed.Type)
		for _, row := range seed.Rows {
			if row[i].Null {
				cells = append(cells, 0)
			} else {
				cells = appendText(append(cells, 1), row[i].Text)
			}
		}
		c.sum = digest("cells", hashBytes(cells))
		if family := TypeFamily(c.sqlType.String()); (family == "text" || family == "integer" && !listed.Declared) && len(rel.rows.keys) < maxKeys && uniqueCells(seed.Rows, i) {
			rel.rows.keys = append(rel.rows.keys, []value{c.value})
		}
		rel.columns = append(rel.columns, c)
	}
	return in.withRowSettings(rel)
}

func (in *inputs) seedType(c manifest.SeedColumn) sqlType {
	switch {
	case c.Declared:
		return typeNamed(in.dialect.TypeText(c.Type))
	case c.Type == "integer":
		return typeNamed(someInteger)
	case c.Type == "text":
		return typeNamed(someText)
	}
	return sqlType{}
}

// uniqueCells reports whether no two rows of a seed share a value, even under a collation that ignores case and padding.
// The data is in the repository, so this is a proof, unlike a test.
func uniqueCells(rows [][]manifest.Cell, place int) bool {
	seen := map[string]bool{}
	for _, row := range rows {
		key := strings.ToLower(strings.TrimSpace(row[place].Text))
		if seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}
