package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// layer is config from one level of dbt's precedence, or from several merged. It never changes. nil is empty.
type layer struct {
	values *jinja.Dict
	// lower and higher are set in a merge, whose digest follows from theirs.
	lower, higher *layer
	sum           lazy[Digest]
}

func (l *layer) get(key string) jinja.Value {
	if l == nil {
		return nil
	}
	return l.values.Get(key)
}

// keys lists the keys that are set, sorted.
func (l *layer) keys() []string {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(sortedKeys(l.values), func(key string) bool { return unset(l.values.Get(key)) })
}

func (l *layer) digest() Digest {
	if l == nil {
		return Digest{}
	}
	return l.sum.get(func() Digest {
		if l.lower != nil {
			return newDigester().digest(l.lower.digest(), l.higher.digest()).sum()
		}
		return newDigester().text(jinja.Repr(l.values)).sum()
	})
}

// with gives the config that results when a level of higher precedence follows.
func (l *layer) with(higher *layer) *layer {
	if l == nil || higher == nil {
		return cmp.Or(l, higher)
	}
	merged := l.values.Clone()
	for key, value := range higher.values.All() {
		merged.Store(key, mergeSetting(text(key), merged.Load(key), value))
	}
	return &layer{values: merged, lower: l, higher: higher}
}

// mergeSetting combines two levels' values of a key. Most keys just take the higher.
func mergeSetting(key string, lower, higher jinja.Value) jinja.Value {
	switch key {
	case "tags", "pre_hook", "post_hook", "packages":
		return jinja.NewList(slices.Concat(items(lower), items(higher))...)
	case "meta", "quoting", "column_types", "docs", "contract", "grants":
		first, ok1 := lower.(*jinja.Dict)
		second, ok2 := higher.(*jinja.Dict)
		if !ok1 || !ok2 {
			return higher
		}
		merged := first.Clone()
		for name, value := range second.All() {
			if privilege, adds := strings.CutPrefix(text(name), "+"); adds && key == "grants" {
				name, value = jinja.String(privilege), jinja.NewList(slices.Concat(items(merged.Get(privilege)), items(value))...)
			}
			merged.Store(name, value)
		}
		return merged
	}
	return higher
}

// withSetting adds a key to a layer that is still being made, under its one name.
func (l *layer) withSetting(key string, value jinja.Value) *layer {
	switch key {
	case "pre-hook", "post-hook":
		key = strings.Replace(key, "-", "_", 1)
	case "project", "catalog", "dbname":
		key = "database"
	case "dataset":
		key = "schema"
	case "target_project", "target_catalog":
		key = "target_database"
	case "target_dataset":
		key = "target_schema"
	}
	if l == nil {
		l = &layer{values: jinja.NewDict()}
	}
	l.values.Set(key, mergeSetting(key, l.values.Get(key), value))
	return l
}

// withYAML is withSetting for a key of a YAML file. Hooks are left for the run to render.
func (l *layer) withYAML(pkg *dbtPackage, key string, value *yamldoc.Node) *layer {
	if strings.HasSuffix(key, "hook") || key == "loaded_at_query" {
		return l.withSetting(key, convert(value, nil))
	}
	return l.withSetting(key, pkg.setting(value))
}

// layerOf reads the `config` of a YAML entry, after the keys that may also stand beside it.
func (pkg *dbtPackage) layerOf(entry *yamldoc.Node, beside ...string) *layer {
	var read *layer
	for _, key := range beside {
		if value := entry.Get(key); value != nil {
			read = read.withYAML(pkg, key, value)
		}
	}
	for key, value := range entry.Get("config").Pairs {
		read = read.withYAML(pkg, key, value)
	}
	return read
}

// configTree is a section of dbt_project.yml, such as `models`, with each level merged over those above it.
type configTree struct {
	merged   *layer
	children map[string]*configTree
}

func (pkg *dbtPackage) readConfigTree(node *yamldoc.Node, above *layer) *configTree {
	var own *layer
	for key, value := range node.Pairs {
		if name, marked := strings.CutPrefix(key, "+"); marked || !value.Is(yamldoc.Map) {
			own = own.withYAML(pkg, strings.TrimSpace(name), value)
		}
	}
	level := &configTree{merged: above.with(own), children: map[string]*configTree{}}
	for key, value := range node.Pairs {
		if !strings.HasPrefix(key, "+") && value.Is(yamldoc.Map) {
			level.children[key] = pkg.readConfigTree(value, level.merged)
		}
	}
	return level
}

// projectConfig gives what the package's dbt_project.yml sets for a node.
func (pkg *dbtPackage) projectConfig(kind Kind, fqn []string) *layer {
	level := pkg.configs.get(kind, func() *configTree {
		// dbt_project.yml sees the vars of the command line, and not its own.
		bare := &dbtPackage{project: pkg.project}
		return bare.readConfigTree(cmp.Or(pkg.file.Get("data_"+string(kind)+"s"), pkg.file.Get(string(kind)+"s")), nil)
	})
	for _, part := range fqn {
		child := level.children[part]
		if child == nil {
			break
		}
		level = child
	}
	return level.merged
}

// configure gathers the config that lies below and above a node's config() calls.
func (d *definition) configure(own *layer) {
	d.below = d.pkg.projectConfig(d.Kind, d.fqn).with(own)
	if root := d.pkg.project.root; d.pkg != root {
		d.above = root.projectConfig(d.Kind, d.fqn)
	}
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
