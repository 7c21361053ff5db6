package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// follow works out what one use of a name can reach.
func (r *reaches) follow(u *uses, mention jinja.Mention) {
	p, path := r.pkg.project, mention.Path
	if len(path) > 1 && (path[0] == "context" && path[1] != "get" || path[0] == "builtins") {
		path = path[1:]
	}
	if len(mention.Path) == 1 || mention.Path[0] != "builtins" {
		u.use(r.pkg.macro(path[0]))
	}
	attribute := ""
	if len(path) > 1 {
		attribute = path[1]
	}
	switch name := path[0]; {
	case name == "ref" || name == "source":
		u.traits |= refers
		if target, ok := literalReference(name, mention); ok {
			u.references = addNew(u.references, target)
		} else {
			u.traits |= computes
		}
	case name == "config" && (attribute == "" || attribute == "set"):
		u.traits |= configures
		if !mention.Called {
			u.traits |= readsConfig
		}
	case name == "config" || name == "model" && attribute == "config":
		u.traits |= configTraits(path, mention)
	case name == "model":
		if !slices.Contains([]string{"name", "alias", "schema", "database", "unique_id", "resource_type", "package_name", "version", "batch"}, attribute) {
			u.traits |= readsConfig | readsDocs
		}
	case name == "graph":
		u.traits |= readsGraph
	case name == "var":
		if written, ok := literal(mention, 0, "var_name"); ok {
			u.use(r.pkg.vars[written])
		} else {
			u.traits |= readsAllVars
		}
	case name == "adapter" && (attribute == "" || attribute == "dispatch"):
		r.followDispatch(u, mention)
	case name == "adapter" && attribute == "get_relation":
		u.traits |= findsRelations
	case name == "context" || name == "render" || name == "builtins":
		u.traits |= reachesAll
	case p.isNamespace(name):
		if attribute == "" || attribute == "get" {
			u.traits |= reachesAll
		}
		u.use(p.macroIn(name, attribute))
	case p.isMissing(name) || len(p.missing) > 0 && len(path) == 2 && mention.Called && !p.loader.inContext(name):
		u.absent = addNew(u.absent, name)
		u.traits |= refers | configures | readsConfig | readsAllVars
	}
}

// configTraits tells a read of one key that is not inert, which every digest covers, from any other read of config.
func configTraits(path []string, mention jinja.Mention) traits {
	key := path[len(path)-1]
	if key == "get" || key == "require" {
		key, _ = literal(mention, 0, "name")
	}
	if key == "" || key == "config" || key == "materialized" || Inert(key) || strings.HasPrefix(key, "meta_") || len(path) > 3 ||
		slices.ContainsFunc(path, Inert) || mention.Called && key == path[len(path)-1] {
		return readsConfig
	}
	return 0
}

func (r *reaches) followDispatch(u *uses, mention jinja.Mention) {
	name, ok := literal(mention, 0, "macro_name")
	if !ok {
		u.traits |= reachesAll
		return
	}
	namespace, ok := literal(mention, 1, "macro_namespace")
	namespaces := []string{namespace}
	if !ok && len(mention.Args.Positional)+len(mention.Args.Names) > 1 || mention.Spread {
		namespaces = append(namespaces, builtinPackage)
		namespaces = append(namespaces, slices.Sorted(maps.Keys(r.pkg.project.byName))...)
	}
	for _, each := range namespaces {
		found, missing := r.pkg.dispatch(name, each)
		u.use(found)
		if missing != "" {
			u.absent = addNew(u.absent, missing)
		}
	}
}

// literal gives an argument of a call, if it is a literal string.
func literal(mention jinja.Mention, position int, name string) (string, bool) {
	value, ok := mention.Args.Get(position, name).(jinja.String)
	return string(value), ok && mention.Called
}

func literalReference(function string, mention jinja.Mention) (reference, bool) {
	if !mention.Called || mention.Spread || slices.Contains(mention.Args.Positional, nil) || slices.Contains(mention.Args.Named, nil) {
		return reference{}, false
	}
	target, err := newReference(function, mention.Args, text)
	return target, err == nil
}
