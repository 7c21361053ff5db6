package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// stored accounts for how the materialization turns a query's result into a table, under each variant's config.
func (in *inputs) stored(rel *relation, variants []*manifest.Variant) *relation {
	var done []sum
	for _, config := range in.configs(variants) {
		if !stateful(in.node, config) && in.this == nil {
			continue
		}
		settings, _ := in.digestConfig(config, func(key string) bool { return !physical(key) })
		settings = digest("stored", settings, digestTexts(in.node.Place, config.Materialized, config.CustomMaterialization))
		if key := digest("done", settings, digestTexts(config.UniqueKey...), digestTexts(config.Predicates...)); !slices.Contains(done, key) {
			done, rel = append(done, key), dependingOn(rel, in.storageStep(config), settings, in.decidingColumns(rel, config)...)
		}
	}
	if rel = in.withRowSettings(rel); len(done) == 0 {
		return rel
	}

	merging := slices.Concat(in.node.Config.MergeUpdateColumns, in.node.Config.MergeExcludeColumns)
	result := &relation{rows: rel.rows, columns: sealColumns(rel.all(), func(name string) bool {
		return slices.ContainsFunc(merging, func(listed string) bool { return plainName(listed) == plainName(name) })
	})}
	if config := in.node.Config; in.node.Kind == manifest.Snapshot {
		for _, role := range []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted"} {
			name, renamed := config.MetaColumns[role]
			if !renamed {
				name = role
			}
			if role != "dbt_is_deleted" || config.HardDeletes == "new_record" {
				result.columns = append(result.columns, column{name: in.dialect.Ident(name, false), value: derive(role, rel.rows.core), pos: -1})
			}
		}
	}
	if in.node.Config.CustomMaterialization != "" && !result.open() {
		result.columns = append(result.columns, opaqueRest(derive("materialization", rel.rows.core), origin{}))
	}
	return result
}

// sealColumns marks values that something other than the query has a say in, such as an earlier run or a hook. No
// expression moves across them, and two columns that the query fills alike no longer count as equal.
func sealColumns(columns []column, goesByName func(name string) bool) []column {
	namesakes := map[sum]int{}
	for i, c := range columns {
		label := digest("sealed", number(namesakes[c.sum]))
		if namesakes[c.sum]++; goesByName(c.name) {
			label = digest("sealed", label, digestTexts(c.name))
		}
		columns[i] = c.through(side{label: label, mode: sealed})
	}
	return columns
}

func (in *inputs) storageStep(config *manifest.Config) string {
	switch {
	case in.node.Kind == manifest.Snapshot:
		return "snapshot"
	case config.CustomMaterialization != "":
		return "custom materialization"
	}
	return "incremental merge"
}

// decidingColumns lists the columns whose values decide which stored rows a run keeps, replaces or adds.
func (in *inputs) decidingColumns(rel *relation, config *manifest.Config) []column {
	if config.CustomMaterialization != "" || config.CheckAll || keyedByTheRun(config) {
		return []column{bundle(rel.all(), true)}
	}
	settings := slices.Concat(config.UniqueKey, config.CheckColumns, config.Predicates, config.Layout["partition_by"], []string{config.UpdatedAt})
	if config.MayBeMicrobatch() {
		settings = append(settings, config.EventTime)
	}
	deciding := append(in.named(rel, settings), in.find(rel, in.namedBySettings(config))...)
	slices.SortFunc(deciding, func(a, b column) int { return strings.Compare(a.name, b.name) })
	deciding = slices.CompactFunc(deciding, func(a, b column) bool { return a.sum == b.sum })

	if in.this != nil {
		// What the SQL reads from its own table is what it stored there before.
		var read []string
		note := func(l *leaf, index int32, _ string) {
			if l.node == "" && index != leafRows {
				read = append(read, l.name(index))
			}
		}
		combine(rel.rows.from, bundle(rel.all(), false).from).walk(note, nil)
		slices.Sort(read)
		if read = slices.Compact(read); slices.Contains(read, Rest) {
			return []column{bundle(rel.all(), true)}
		}
		deciding = append(deciding, in.find(rel, read)...)
	}
	if config.MayBeMicrobatch() {
		// dbt filters each parent by its event time.
		for _, id := range in.node.Parents {
			if parent := in.project.Node(id); parent != nil && parent.Config != nil && parent.Config.Values["event_time"] != "" && in.parent(id) != nil {
				deciding = append(deciding, in.named(in.parent(id).exported, append(wordsOf(parent.Config.Values["event_time"]), parent.Config.EventTime))...)
			}
		}
	}
	return deciding
}

// named lists the columns of a relation that some pieces of SQL may name.
func (in *inputs) named(rel *relation, pieces []string) []column {
	var names []string
	for _, piece := range pieces {
		statements, err := in.dialect.Statements(piece)
		if err != nil {
			return []column{bundle(rel.all(), true)}
		}
		for _, word := range slices.Concat(statements...) {
			names = append(names, in.nameOf(word))
		}
	}
	return in.find(rel, names)
}

// nameOf returns the column that a word may name. A keyword or a string can be one too, in a setting.
func (in *inputs) nameOf(word parser.Word) string {
	if word.IsName {
		return word.Text
	}
	return in.dialect.Ident(plainName(word.Text), false)
}

func (in *inputs) find(rel *relation, names []string) (columns []column) {
	t := &table{relation: rel}
	for _, name := range names {
		var m match
		if t.find(name, in.names, &m); m.found() {
			columns = append(columns, m.best())
		}
	}
	return columns
}

// contracted gives the columns that an enforced contract declares, in its order and cast to its types.
func (in *inputs) contracted(rel *relation) *relation {
	if !in.node.Config.Contract || len(in.node.Columns) == 0 {
		return rel
	}
	result := &relation{rows: rel.rows}
	t := &table{relation: rel}
	var declared []string
	for _, listed := range in.node.Columns {
		name := in.dialect.Ident(listed.Name, listed.Quoted)
		declared = append(declared, name)
		var m match
		if t.find(name, in.names, &m); !m.found() {
			in.breach(manifest.Note{File: listed.File, Line: listed.Line, Message: "the contract declares column " + name + ", which the model does not give"})
			return in.opaque(digest("breach", in.logic()))
		}
		c := m.best()
		if target := in.dialect.TypeText(listed.Type); c.sqlType.String() != target {
			c.value = cast(c.value, target)
		}
		c.name, c.vague = name, nil
		result.columns = append(result.columns, c)
	}
	keys := make(map[string]bool, len(declared))
	for _, name := range declared {
		keys[in.names.key(name)] = true
	}
	for _, c := range rel.all() {
		switch {
		case c.isRest():
			// Which unknown columns there are decides whether the contract holds.
			result = dependingOn(result, "contract", digestTexts(c.vague.except...))
		case keys[in.names.key(c.name)]:
		case c.vague != nil:
			result = dependingOn(result, "contract", digestTexts(c.name))
		default:
			note := manifest.Note{Message: "column " + c.name + " is not in the model's enforced contract"}
			if c.pos >= 0 {
				note.Line = in.result.variant.Line(int(c.pos))
			}
			in.breach(note)
			return in.opaque(digest("breach", in.logic()))
		}
	}
	if in.node.Config.Materialized == "view" && !rel.open() {
		// dbt only checks a view against its contract, and leaves the query's order.
		places := map[string]int{}
		for i := range rel.columns {
			places[in.names.key(rel.columns[i].name)] = i
		}
		slices.SortStableFunc(result.columns, func(a, b column) int { return places[in.names.key(a.name)] - places[in.names.key(b.name)] })
	}
	return result
}

func (in *inputs) breach(note manifest.Note) {
	in.result.failures = append(in.result.failures, failure{Note: note})
	in.result.Unknown = &note
}
