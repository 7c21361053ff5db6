package manifest

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

//go:embed builtin.sql
var builtinMacros string

// builtinPackage is the namespace of dbt's own macros.
const builtinPackage = "dbt"

// unit is something that a template can reach by name: a macro, a var or a function that the project creates.
type unit struct {
	name string
	// value stands for what code leaves out, such as a var that is a list.
	value string
	// code is nil unless the unit is a template.
	code *code
	// owner is the package of a macro, and nil for one of dbt's.
	owner *dbtPackage
	// repeats is an earlier macro of the same name in the same package.
	repeats *code
	// setting is the YAML of a var.
	setting *yamldoc.Node
}

func varUnit(name, file string, value *yamldoc.Node) *unit {
	u := &unit{name: "var " + name, setting: value}
	if value.Is(yamldoc.String) && value.Templated {
		u.code = &code{file: file, line: value.Line, text: value.Text}
	}
	return u
}

// builtin returns a macro of the dbt namespace, or nil.
func (l *Loader) builtin(name string) *unit {
	switch name {
	case "ref", "source", "config", "var", "this", "target", "execute", "adapter", "dbt":
		return nil // The commonest names need not wait for the lock.
	}
	return l.builtins.get(name, func() *unit {
		for _, own := range l.builtinFile.topBlocks().blocks {
			if own.Name == name {
				return &unit{name: name, code: own.code}
			}
		}
		if macro := l.adapter.Macro(name); macro != nil {
			return &unit{name: name, code: macroCode(macro)}
		}
		return nil
	})
}

// macro resolves a bare name as it is resolved for the package's nodes, in whichever package's macro it stands.
func (pkg *dbtPackage) macro(name string) *unit {
	if found := pkg.macros[name]; found != nil {
		return found
	}
	if found := pkg.project.root.macros[name]; found != nil {
		return found
	}
	return pkg.project.loader.builtin(name)
}

func (p *Project) isNamespace(name string) bool {
	return name == builtinPackage || p.byName[name] != nil
}

// macroIn resolves namespace.name.
func (p *Project) macroIn(namespace, name string) *unit {
	if namespace == builtinPackage {
		return p.loader.builtin(name)
	}
	if pkg := p.byName[namespace]; pkg != nil {
		return pkg.macros[name]
	}
	return nil
}

// searchOrder lists the packages that adapter.dispatch tries for a namespace. An empty name stands for bare names.
func (p *Project) searchOrder(namespace string) []string {
	for _, entry := range p.root.file.Get("dispatch").List() {
		if entry.Get("macro_namespace").String() == namespace {
			return entry.Get("search_order").Strings()
		}
	}
	if p.isNamespace(namespace) || p.isMissing(namespace) {
		return []string{p.Name, namespace}
	}
	return []string{""}
}

func (p *Project) isMissing(name string) bool {
	return slices.ContainsFunc(p.missing, func(r requirement) bool { return r.provides(name) })
}

// dispatch finds the macro that adapter.dispatch does, or names the package that could hold it but is not installed.
func (pkg *dbtPackage) dispatch(name, namespace string) (found *unit, missing string) {
	p := pkg.project
	for _, searched := range p.searchOrder(namespace) {
		if p.isMissing(searched) {
			return nil, searched
		}
		for _, prefix := range p.loader.adapter.Prefixes {
			if searched == "" {
				found = pkg.macro(prefix + "__" + name)
			} else {
				found = p.macroIn(searched, prefix+"__"+name)
			}
			if found != nil {
				return found, ""
			}
		}
	}
	return nil, ""
}

// strayImplementations lists the root's macros, such as default__star, that only a package could dispatch to.
func (p *Project) strayImplementations() []*unit {
	return p.strays.get(func() []*unit {
		return slices.DeleteFunc(sortedUnits(p.root.macros), func(macro *unit) bool {
			prefix, bare, _ := strings.Cut(macro.name, "__")
			return !slices.Contains(p.loader.adapter.Prefixes, prefix) || p.root.macros[bare] != nil
		})
	})
}

// callable gives a macro to a template. A materialization is not one that it can call.
func (u *unit) callable() jinja.Value {
	if u == nil || u.code.macro == nil {
		return nil
	}
	return u.code.macro
}

func builtinMaterializations() []string {
	return []string{"view", "table", "incremental", "ephemeral", "materialized_view", "dynamic_table", "streaming_table",
		"external", "table_function", "snapshot", "seed", "test"}
}

func isBuiltinMaterialization(name string) bool { return slices.Contains(builtinMaterializations(), name) }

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
