package manifest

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
