package manifest

import (
	"cmp"
	"slices"
	"strings"
)

func builtinMaterializations() []string {
	return []string{"view", "table", "incremental", "ephemeral", "materialized_view", "dynamic_table", "streaming_table",
		"external", "table_function", "snapshot", "seed", "test"}
}

func isBuiltinMaterialization(name string) bool {
	return slices.Contains(builtinMaterializations(), name)
}

// customBuilder finds the project's own code for building a node: a materialization or a strategy.
func (p *Project) customBuilder(key builderKey) *unit {
	owners := p.packages
	if isBuiltinMaterialization(key.materialized) {
		owners = owners[:1] // Only the root project can replace one of dbt's.
	}
	for _, prefix := range p.loader.adapter.Prefixes {
		for _, owner := range owners {
			if found := owner.macros["materialization_"+key.materialized+"_"+prefix]; found != nil {
				return found
			}
		}
	}
	name := "get_incremental_" + key.strategy + "_sql"
	if key.kind == Snapshot {
		name = "snapshot_" + key.strategy + "_strategy"
	}
	for _, owner := range p.packages {
		if found := owner.macros[name]; found != nil {
			return found
		}
	}
	return nil
}

// builderOverrides lists the project's replacements for the macros that dbt's materializations call.
func (p *Project) builderOverrides(kind Kind, materialized string) []*unit {
	parts := []string{"create_table_as", "create_view_as", "get_select_subquery"}
	switch {
	case materialized == "ephemeral":
		return nil
	case materialized == "view":
		parts = []string{"create_view_as", "create_or_replace_view"}
	case kind == Seed:
		parts = []string{"csv_table", "load_csv_rows", "get_seed_column_quoted_csv"}
	case kind == Snapshot:
		parts = append(parts, "snapshot_")
	case kind != Model:
		return nil
	case materialized == "incremental":
		parts = append(parts, "merge_sql", "get_incremental_", "get_insert_into_sql", "get_merge_update_columns", "process_schema_changes")
	}
	var found []*unit
	for _, searched := range p.searchOrder(builtinPackage) {
		if p.byName[searched] == nil {
			continue
		}
		for name, macro := range p.byName[searched].macros {
			prefix, bare, dispatched := strings.Cut(name, "__")
			if !dispatched {
				bare = name
			}
			matches := func(part string) bool {
				return strings.HasSuffix(bare, part) || strings.HasPrefix(strings.TrimPrefix(bare, "build_"), part) || bare == "get_"+part+"_sql"
			}
			if (!dispatched || slices.Contains(p.loader.adapter.Prefixes, prefix)) && slices.ContainsFunc(parts, matches) {
				found = append(found, macro)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *unit) int { return strings.Compare(a.name, b.name) })
	return found
}

// addMacros takes the macros, generic tests and materializations of a file.
func (pkg *dbtPackage) addMacros(file *file) {
	list := file.topBlocks()
	if list.fault != nil {
		pkg.project.leaveUnread(file, list.fault)
	}
	for _, each := range list.blocks {
		name := each.Name
		switch each.Kind {
		case "macro":
		case "test":
			name = "test_" + name
		case "materialization":
			name = "materialization_" + name + "_" + cmp.Or(each.Adapter, "default")
		default:
			continue
		}
		macro := &unit{name: name, code: each.code, owner: pkg}
		if first := pkg.macros[name]; first != nil {
			macro.repeats = first.code
		}
		pkg.macros[name] = macro
	}
}

type builderKey struct {
	pkg                    *dbtPackage
	kind                   Kind
	materialized, strategy string
	custom                 bool
}

// builders gives the reach of the project's own materialization for the node, and of its overrides of the macros that
// dbt's materializations call. Either may be nil.
func (d *definition) builders(settings *layer) [2]*reach {
	p := d.pkg.project
	key := builderKey{pkg: d.pkg, kind: d.Kind, materialized: materialization(d.Kind, settings)}
	if key.strategy = text(settings.get("incremental_strategy")); d.Kind == Snapshot {
		key.strategy = text(settings.get("strategy"))
	}
	overrides := p.builders.get(key, func() *reach {
		if units := p.builderOverrides(d.Kind, key.materialized); units != nil {
			return d.pkg.reaches.join(&reach{}, units)
		}
		return nil
	})
	key.custom = true
	custom := p.builders.get(key, func() *reach {
		if found := p.customBuilder(key); found != nil {
			return d.pkg.reaches.of(found)
		}
		if d.Kind == Model && !isBuiltinMaterialization(key.materialized) && len(p.missing) > 0 {
			return &reach{digests: both(newDigester().text(key.materialized, versionOf("", p.missing)).sum())}
		}
		return nil
	})
	return [2]*reach{custom, overrides}
}

// completeConfig adds to a shared config what depends on the revision's macros.
func (d *definition) completeConfig(shared *Config, settings *layer) *Config {
	builders := d.builders(settings)
	runTypes := d.runTypes(shared, settings)
	if builders == [2]*reach{} && len(d.found.hooks) == 0 && runTypes == "" {
		return shared
	}
	config := *shared
	if runTypes != "" {
		config.derive(RunTypes, runTypes)
	}
	if builders[0] != nil {
		config.CustomMaterialization = builders[0].logic.hex()
	}
	if builders[1] != nil {
		config.derive(BuildMacros, builders[1].logic.hex())
	}
	config.Hooks = slices.Clone(config.Hooks)
	for i, hook := range config.Hooks {
		if !hook.Exact {
			config.Hooks[i] = d.inexactHook(hook)
		}
	}
	return &config
}
