package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// traits say what some code may do, on any path.
type traits uint16

const (
	refers     traits = 1 << iota // calls ref or source
	computes                      // and not only with literal arguments
	configures                    // calls config
	readsConfig
	readsDocs // or the node's path
	readsGraph
	findsRelations
	isCustom   // holds a macro that is not dbt's own
	reachesAll // picks a macro by a computed name
	readsAllVars
	spellsTable // may print a table's name without ref or source
)

// reach is all that a template can use, found without running it. It errs toward more.
type reach struct {
	digests
	traits traits
	// references are the refs and sources with literal arguments.
	references []reference
	// implied are those of the project's functions that it calls, which dbt does not count as its own.
	implied []reference
	// absent are the names used as packages that are not installed.
	absent []string
	// stale are the packages whose installed copy may not be the version that this revision asks for.
	stale []*dbtPackage
}

// nothing is the reach of a node with no template.
var nothing reach

// add joins everything but the digests.
func (r *reach) add(other *reach) {
	r.traits |= other.traits
	r.references = addNew(r.references, other.references...)
	r.implied = addNew(r.implied, other.implied...)
	r.absent = addNew(r.absent, other.absent...)
	r.stale = addNew(r.stale, other.stale...)
}

func addNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// uses is what one template mentions itself.
type uses struct {
	reach
	units []*unit
}

func (u *uses) use(found *unit) {
	if found != nil {
		u.units = addNew(u.units, found)
	}
}

// reaches works out reaches for the nodes of one package, since a name's meaning depends on the node's package.
type reaches struct {
	pkg       *dbtPackage
	direct    memo[*unit, *uses]
	closures  memo[*unit, *reach]
	snippets  memo[*code, *reach]
	writers   memo[string, bool]
	mattering memo[[2]string, bool]
	// allMacros and allVars stand for whatever a computed name can find.
	allMacros, allVars *unit
}

func newReaches(pkg *dbtPackage) *reaches {
	return &reaches{pkg: pkg, allMacros: &unit{name: "all macros"}, allVars: &unit{name: "all vars"}}
}

// ofCode gives the reach of a node's template, itself included.
func (r *reaches) ofCode(c *code) *reach {
	own := r.scan(&unit{code: c})
	return r.join(&own.reach, own.units)
}

// ofSnippet is ofCode for a text that many nodes share, such as a hook.
func (r *reaches) ofSnippet(text string) *reach {
	c := r.pkg.project.loader.snippet(text)
	return r.snippets.get(c, func() *reach { return r.ofCode(c) })
}

// join adds to a reach all that some units reach.
func (r *reaches) join(total *reach, units []*unit) *reach {
	if len(units) == 0 {
		return total
	}
	parts := append(make([]digests, 0, len(units)+1), total.digests)
	for _, each := range units {
		closure := r.of(each)
		total.add(closure)
		parts = append(parts, closure.digests)
	}
	total.digests = combine(parts...)
	return total
}

// of gives the reach of a macro or var, itself included.
func (r *reaches) of(start *unit) *reach {
	return r.closures.get(start, func() *reach {
		total := &reach{}
		var parts []digests
		for _, each := range r.closure(start) {
			own := r.usesOf(each)
			total.add(&own.reach)
			parts = append(parts, own.digests)
		}
		total.digests = combine(parts...)
		return total
	})
}

// closure lists a unit and all that it can reach.
func (r *reaches) closure(start *unit) []*unit {
	units, seen := []*unit{start}, map[*unit]bool{start: true}
	for i := 0; i < len(units); i++ {
		for _, next := range r.usesOf(units[i]).units {
			if !seen[next] {
				seen[next], units = true, append(units, next)
			}
		}
	}
	return units
}

func (r *reaches) usesOf(of *unit) *uses { return r.direct.get(of, func() *uses { return r.scan(of) }) }

// scan finds what a unit mentions itself.
func (r *reaches) scan(of *unit) *uses {
	u, p := &uses{}, r.pkg.project
	switch of {
	case r.allMacros:
		for _, pkg := range p.packages {
			u.units = append(u.units, sortedUnits(pkg.macros)...)
		}
		for _, each := range p.missing {
			u.absent = append(u.absent, each.name)
		}
	case r.allVars:
		u.units = sortedUnits(r.pkg.vars)
	}
	if of.code != nil {
		u.digests = of.code.digests()
		for _, mention := range of.code.facts().mentions {
			r.follow(u, mention)
		}
		u.units = append(u.units, p.functionsIn(of.code.text)...)
		u.traits |= of.code.facts().traits
	} else {
		u.implied = p.functionReads[of.name]
	}
	if of.name == "ref" || of.name == "source" {
		// An override passes on its caller's arguments, and may return any name.
		u.traits = u.traits&^computes | spellsTable
	}
	if of.setting != nil && maySpellTable(string(of.setting.AppendCanonical(nil))) {
		u.traits |= spellsTable
	}
	if u.traits&reachesAll != 0 {
		u.use(r.allMacros)
		u.traits |= refers | computes | configures | readsConfig | readsAllVars
	}
	if u.traits&readsAllVars != 0 {
		u.use(r.allVars)
	}
	if len(u.absent) > 0 {
		u.units = append(u.units, p.strayImplementations()...)
	} else if of.name == "" {
		return u
	}
	label := newDigester().text(of.name, of.value).yaml(of.setting)
	if of.owner != nil {
		u.traits |= isCustom
		label = label.text(of.owner.name, of.owner.version)
		if of.owner.stale {
			u.stale = append(u.stale, of.owner)
		}
	}
	for _, name := range u.absent {
		label = label.text(versionOf(name, p.missing))
	}
	u.digests = combine(u.digests, both(label.sum()))
	return u
}

func sortedUnits(byName map[string]*unit) []*unit {
	var units []*unit
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		units = append(units, byName[name])
	}
	return units
}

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
