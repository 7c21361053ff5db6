package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Config is a node's config after dbt's precedence: project file, YAML, config().
type Config struct {
	Materialized string
	// Values holds every key that is set, as comparable text that spells out run-dependent alternatives.
	// Aliases such as post-hook and post_hook share one key.
	Values map[string]string

	UniqueKey []string
	// EventTime is event_time, or a source's loaded_at_field.
	EventTime string
	// Layout lists the columns and expressions that partition_by, cluster_by, sort, dist and indexes name, by key.
	Layout map[string][]string

	// Hooks are the pre and post hooks and the sql_header. They are rendered in a Variant's Config and in a seed's;
	// elsewhere only those without Jinja are Exact.
	Hooks []Hook
	// Contract is whether a contract is enforced.
	Contract bool
	// CustomMaterialization stands for the code of a materialization that the project or a package defines.
	CustomMaterialization string

	IncrementalStrategy string
	OnSchemaChange      string // ignore when unset or invalid
	// Predicates are incremental_predicates and the like.
	Predicates          []string
	MergeUpdateColumns  []string
	MergeExcludeColumns []string
	// NeverFullRefresh is full_refresh: false.
	NeverFullRefresh bool

	SnapshotStrategy string
	UpdatedAt        string
	CheckColumns     []string
	CheckAll         bool
	HardDeletes      string // ignore, invalidate or new_record
	ValidToCurrent   string
	// MetaColumns maps dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to and dbt_is_deleted to their names.
	MetaColumns map[string]string

	Severity, Where, WarnIf, ErrorIf, FailCalc string
	Limit                                      int
	StoreFailures                              bool
}

// Hook is SQL that runs beside a node's query.
type Hook struct {
	// Key is pre_hook, post_hook or sql_header.
	Key string
	// SQL is the rendered text. When Exact is false it is the template, and a digest of what that can reach.
	SQL   string
	Exact bool
	// When spells the run-dependent branches and values behind SQL. A hook with branches is listed once for each.
	When string
}

// Inert reports whether a config key can change neither the rows nor the values of a node, nor whether it builds.
func Inert(key string) bool {
	switch key {
	case "tags", "meta", "docs", "persist_docs", "grants", "group", "access", "labels", "description":
		return true
	}
	return false
}

// The keys of Config.Values that no user writes. Each stands for something beside the query that bears on the table.
const (
	// BuildMacros is the project's overrides of the macros that dbt builds the node with.
	BuildMacros = "build_macros"
	// OtherWriters is the run hooks, and the hooks of other nodes, that write to the node's table or to one that it names.
	OtherWriters = "other_writers"
	// RunTypes is what only some runs make of the columns, through a contract or a seed's config.
	RunTypes = "run_types"
	// ExternalColumns is the columns that an external source table is created with.
	ExternalColumns = "external_columns"
)

// Derived reports whether a key of Config.Values is one that no user writes.
func Derived(key string) bool {
	return key == BuildMacros || key == OtherWriters || key == RunTypes || key == ExternalColumns
}

// IsInput reports whether a Symbol's name, or one of Config.Values, holds a var or an environment variable that the run sets.
func IsInput(spelled string) bool { return strings.Contains(spelled, "var(") }

// MayBeIncremental reports whether the node is incremental in some run. One whose materialization is the run's to
// name counts only if it has a key to merge by.
func (c *Config) MayBeIncremental() bool {
	spelled := c.Values["materialized"]
	return c.Materialized == "incremental" || strings.Contains(spelled, "'incremental'") || IsInput(spelled) && c.UniqueKey != nil
}

// MayBeMicrobatch reports whether some run builds the node in batches.
func (c *Config) MayBeMicrobatch() bool {
	return strings.Contains(c.Values["incremental_strategy"], "microbatch")
}

func materialization(kind Kind, settings *layer) string {
	if kind == Model {
		return cmp.Or(text(settings.get("materialized")), "view")
	}
	if kind == Source {
		return ""
	}
	return cmp.Or(text(settings.get("materialized")), string(kind))
}

// newConfig reads the merged settings of a node. Hooks that hold Jinja are left as they are written.
func newConfig(kind Kind, settings *layer) *Config {
	get := func(key string) string { return text(settings.get(key)) }
	c := &Config{
		Materialized:        materialization(kind, settings),
		Values:              map[string]string{},
		UniqueKey:           texts(settings.get("unique_key")),
		EventTime:           cmp.Or(get("event_time"), get("loaded_at_field")),
		Contract:            isTrue(member(settings.get("contract"), "enforced")),
		IncrementalStrategy: get("incremental_strategy"),
		OnSchemaChange:      "ignore",
		Predicates:          append(texts(settings.get("incremental_predicates")), texts(settings.get("predicates"))...),
		MergeUpdateColumns:  texts(settings.get("merge_update_columns")),
		MergeExcludeColumns: texts(settings.get("merge_exclude_columns")),
		NeverFullRefresh:    get("full_refresh") != "" && !isTrue(settings.get("full_refresh")),
	}
	if mode := get("on_schema_change"); mode == "fail" || mode == "append_new_columns" || mode == "sync_all_columns" {
		c.OnSchemaChange = mode
	}
	if kind != Source {
		c.Values["materialized"] = "'" + c.Materialized + "'"
	}
	for _, key := range settings.keys() {
		if slices.Contains(hookKeys[:], key) {
			continue
		}
		value := settings.get(key)
		if spelled := spell(value); spelled != "[]" && spelled != "{}" && (key != "enabled" || spelled != "True") {
			c.Values[key] = spelled
		}
		c.addLayout(key, value)
	}
	for _, key := range hookKeys {
		for _, hook := range items(settings.get(key)) {
			c.Hooks = append(c.Hooks, newHook(key, hook))
			c.Values[key] += c.Hooks[len(c.Hooks)-1].spell()
		}
	}
	switch kind {
	case Snapshot:
		c.readSnapshot(settings)
	case Test:
		c.readTest(settings)
	}
	return c
}

func (c *Config) addLayout(key string, value jinja.Value) {
	var named []string
	switch key {
	case "partition_by", "partitioned_by", "cluster_by", "clustered_by", "liquid_clustered_by", "zorder", "sort":
		if field := member(value, "field"); field != nil {
			value = field
		}
		named = texts(value)
	case "dist":
		if style := strings.ToLower(text(value)); style != "all" && style != "even" && style != "auto" {
			named = texts(value)
		}
	case "indexes":
		for _, index := range items(jinja.Default(value)) {
			named = append(named, texts(member(index, "columns"))...)
		}
	}
	if len(named) > 0 {
		if c.Layout == nil {
			c.Layout = map[string][]string{}
		}
		c.Layout[key] = named
	}
}

func (c *Config) readSnapshot(settings *layer) {
	c.SnapshotStrategy, c.UpdatedAt = text(settings.get("strategy")), text(settings.get("updated_at"))
	if c.CheckAll = text(settings.get("check_cols")) == "all"; !c.CheckAll {
		c.CheckColumns = texts(settings.get("check_cols"))
	}
	c.HardDeletes = cmp.Or(text(settings.get("hard_deletes")), "ignore")
	if isTrue(settings.get("invalidate_hard_deletes")) {
		c.HardDeletes = "invalidate"
	}
	c.ValidToCurrent = text(settings.get("dbt_valid_to_current"))
	c.MetaColumns = map[string]string{}
	for _, name := range []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted"} {
		c.MetaColumns[name] = cmp.Or(text(member(settings.get("snapshot_meta_column_names"), name)), name)
	}
}

func (c *Config) readTest(settings *layer) {
	c.Severity = strings.ToLower(cmp.Or(text(settings.get("severity")), "error"))
	c.Where = text(settings.get("where"))
	c.WarnIf = cmp.Or(text(settings.get("warn_if")), "!= 0")
	c.ErrorIf = cmp.Or(text(settings.get("error_if")), "!= 0")
	c.FailCalc = cmp.Or(text(settings.get("fail_calc")), "count(*)")
	c.Limit, _ = strconv.Atoi(text(settings.get("limit")))
	c.StoreFailures = isTrue(settings.get("store_failures"))
	if as := text(settings.get("store_failures_as")); as != "" {
		c.StoreFailures = as != "ephemeral"
	}
}

// derive sets a Derived key in a copy of a config, whose Values are still shared.
func (c *Config) derive(key, value string) {
	c.Values = maps.Clone(c.Values)
	c.Values[key] = value
}

// runTypes spells the settings that type the node's columns in another run than the default, or returns "".
func (d *definition) runTypes(config *Config, settings *layer) (spelled string) {
	if d.Kind != Seed {
		if enforced := config.Values["contract"]; !config.Contract && d.patch != nil && (strings.Contains(enforced, "'enforced': True") || isSymbol(entryOf(settings.get("contract"), "enforced"))) {
			return d.patch.contract.hex()
		}
		return ""
	}
	values := []jinja.Value{settings.get("delimiter"), settings.get("quote_columns"), settings.get("column_types")}
	if types, ok := values[2].(*jinja.Dict); ok {
		for column, value := range types.All() {
			if isSymbol(value) {
				spelled += spell(column) + spell(value)
			}
		}
	}
	for _, value := range values {
		if isSymbol(value) {
			spelled += spell(value)
		}
	}
	return spelled
}
