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
