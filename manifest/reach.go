package manifest

import (
	"maps"
	"slices"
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
