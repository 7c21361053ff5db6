package lineage

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// Stateful reports whether a node keeps what earlier runs stored, so that its query alone does not settle its rows.
func Stateful(node *manifest.Node) bool { return node.Config != nil && stateful(node, node.Config) }

func stateful(node *manifest.Node, config *manifest.Config) bool {
	return node.Kind == manifest.Snapshot || config.MayBeIncremental() || config.CustomMaterialization != ""
}

// physical reports whether a config key only says where or how a table is built, or is covered elsewhere.
func physical(key string) bool {
	switch key {
	case "alias", "schema", "database", "target_schema", "target_database", "enabled", "contract", "quoting",
		"cluster_by", "indexes", "sort", "sort_type", "dist", "pre_hook", "post_hook", "sql_header", "unlogged", "backup",
		"snowflake_warehouse", "query_tag", "query_tags", "transient", "copy_grants", "automatic_clustering",
		"databricks_compute", "databricks_tags", "zorder", "kms_key_name", "concurrent_batches":
		return true
	}
	return manifest.Inert(key)
}

// dropsRows reports whether a config key can hide or change the rows of any kind of table.
func dropsRows(key string) bool {
	switch key {
	case "partition_expiration_days", "row_access_policy", "row_filter", "column_masks", "external":
		return true
	}
	return manifest.Derived(key)
}

// digestConfig fingerprints the settings that count. Two spellings of one setting give the same.
func (in *inputs) digestConfig(config *manifest.Config, counts func(key string) bool) (result sum, found bool) {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(config.Values)) {
		value := config.Values[key]
		switch key + " " + value {
		case "on_schema_change 'ignore'", "hard_deletes 'ignore'", "invalidate_hard_deletes False", "lookback 1":
			continue
		case "invalidate_hard_deletes True":
			key, value = "hard_deletes", "'invalidate'"
		}
		// A snapshot hashes its key's columns in order.
		if key == "check_cols" && !config.CheckAll || key == "unique_key" && in.node.Kind != manifest.Snapshot {
			value = asSet(value)
		}
		if counts(key) && (key != "event_time" || config.MayBeMicrobatch()) {
			parts = append(parts, key+" "+value)
		}
	}
	slices.Sort(parts)
	return digestTexts(parts...), len(parts) > 0
}

// asSet spells a name, or a list of names, so that neither brackets nor order show. It leaves any other value as it is.
func asSet(value string) string {
	items := strings.Split(strings.Trim(value, "[]"), ", ")
	for _, item := range items {
		if words := wordsOf(item); len(words) != 1 || item != "'"+words[0]+"'" {
			return value
		}
	}
	slices.Sort(items)
	return strings.Join(items, ", ")
}

func wordsOf(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// withRowSettings accounts for the settings that decide rows though the node keeps no state.
func (in *inputs) withRowSettings(rel *relation) *relation {
	if settings, found := in.digestConfig(in.node.Config, dropsRows); found {
		return dependingOn(rel, rowSettingsStep(in.node.Config), settings, in.named(rel, in.node.Config.Layout["partition_by"])...)
	}
	return rel
}

func rowSettingsStep(config *manifest.Config) string {
	if config.Values[manifest.OtherWriters] != "" {
		return "write by a hook defined elsewhere"
	}
	return "config"
}

// namedBySettings lists the names that the settings of a stored table hold, in any run. Adapters keep adding settings
// that take SQL, such as matched_condition, so every key counts but those known to name no column that decides rows.
func (in *inputs) namedBySettings(config *manifest.Config) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(config.Values)) {
		value := config.Values[key]
		switch key {
		case "materialized", "on_schema_change", "incremental_strategy", "strategy", "merge_update_columns", "merge_exclude_columns",
			"event_time", "batch_size", "begin", "file_format", "hard_deletes", "snapshot_meta_column_names":
			continue
		case "partition_by":
			if !strings.Contains(value, " if ") {
				continue // Layout has its one field.
			}
		}
		if physical(key) || manifest.Derived(key) {
			continue
		}
		for _, word := range wordsOf(strings.NewReplacer(`\n`, " ", `\t`, " ", "target.name", " ").Replace(value)) {
			names = append(names, in.dialect.Ident(word, false), in.dialect.Ident(word, true))
		}
	}
	return names
}

// keyedByTheRun reports whether a var or the environment picks the columns by which stored rows are matched.
func keyedByTheRun(config *manifest.Config) bool {
	return slices.ContainsFunc([]string{"unique_key", "check_cols", "updated_at"}, func(key string) bool { return manifest.IsInput(config.Values[key]) })
}
