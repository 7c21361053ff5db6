package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// The limits on the branches of one template: those that are tried, and those that may differ in the end.
const (
	maxPaths    = 256
	maxVariants = 64
)

const tooManyBranches = "it has too many branches that depend on the run"

// discovery is what dbt's parse pass finds for a node, on every path. Revisions share it.
type discovery struct {
	outcomes *branch.Tree[*outcome]
	enabled  *branch.Tree[bool]
	// needs are the references of the default run, and mayNeed those of other runs.
	needs, mayNeed []reference
	// patterns are references with a part that the run fills in, and spelled the tables that are named without one.
	patterns []reference
	spelled  []Relation
	// doubt says why some references or config may not have been found.
	doubt *Note
	// cutShort is set when a path was not followed to its end.
	cutShort bool
	// blind is set when an unknown value chose a branch or named a node.
	blind bool

	// config is the default run's, with every alternative in its Values. sums stands for those.
	config *Config
	sums   digests
	// hooks are the templates of the hooks of every path.
	hooks []string
	place place
}

// outcome is the result of the parse pass on one path.
type outcome struct {
	settings *layer
	enabled  bool
	failure  *Note
}

func sameOutcome(a, b *outcome) bool {
	return a.enabled == b.enabled && sameNote(a.failure, b.failure) && (a.settings == b.settings || a.settings.digest() == b.settings.digest())
}

func sameNote(a, b *Note) bool { return a == b || a != nil && b != nil && *a == *b }

// discover finds the node's references, config and place.
func (d *definition) discover() {
	d.reach = d.findReach()
	key := newDigester().text(string(d.Kind)).digest(d.below.digest(), d.above.digest())
	quiet := d.Kind == Source || d.test != nil && d.reach.traits&(computes|configures) == 0 && d.test.literal(d.pkg)
	if !quiet {
		root := d.pkg.project.root
		key = key.text(d.ID, d.File, strconv.Itoa(d.Line)).digest(d.reach.exact, d.content, d.pkg.namingReach().exact, root.namingReach().exact).
			yaml(root.file.Get("quoting"))
		if (d.reach.traits|d.pkg.namingReach().traits)&readsDocs != 0 {
			key = key.digest(d.Docs)
		}
	}
	d.found = d.pkg.project.loader.discoveries.get(key.sum(), func() *discovery { return d.parse(quiet) })
	d.needs, d.mayNeed = d.found.needs, d.found.mayNeed
	if quiet && d.test != nil {
		d.needs = addNew([]reference{d.test.subject}, d.reach.references...)
	}

	d.state = disabled
	for _, on := range d.found.enabled.Leaves {
		if on {
			d.state = dormant
		}
	}
	if d.found.enabled.Default() {
		d.state = enabled
	}
	if d.Kind == Source {
		d.quoting = withQuoting(d.pkg.project.loader.adapter.Quoting, d.below.with(d.above).get("quoting"))
	} else {
		d.Relation, d.Place, d.spelledPlace = d.found.place.relation, d.found.place.text, d.found.place.spelled
	}
	d.Place += d.caseMarks()
	d.discoverBeside()
}

func (d *definition) findReach() *reach {
	switch {
	case d.test != nil:
		return d.test.reach(d.pkg)
	case d.code != nil:
		return d.pkg.reaches.ofCode(d.code)
	}
	return &nothing
}

// parse runs the parse pass. A quiet node has no template that could bear on the result.
func (d *definition) parse(quiet bool) *discovery {
	found := &discovery{}
	outcomes, complete := branch.Explore(maxPaths, func(path *branch.Path) *outcome {
		s := d.newSession(parsing, path, d.below.with(d.above))
		result := &outcome{}
		if d.code != nil && !quiet {
			if spelled, err := s.parsePass(); err == nil {
				found.spelled = addNew(found.spelled, append(spelled, s.sought...)...)
			} else {
				result.failure = d.errorNote(err)
				found.cutShort = found.cutShort || path.Usual() || !certain(err)
				abandonIfSpent(path, err)
			}
		}
		for _, target := range s.references {
			if target.isPattern() {
				found.patterns = addNew(found.patterns, target)
			}
		}
		s.references = slices.DeleteFunc(s.references, reference.isPattern)
		result.settings = d.below.with(s.called).with(d.above)
		result.enabled = isEnabled(result.settings.get("enabled"), path)
		if found.blind = found.blind || s.blind; found.doubt == nil && s.opaque != nil {
			found.doubt = onPath(s.opaque, path)
		}
		if result.enabled && path.Usual() {
			found.needs = addNew(found.needs, s.references...)
		} else if result.enabled {
			found.mayNeed = addNew(found.mayNeed, s.references...)
		}
		return result
	})
	found.outcomes = outcomes.Reduce(sameOutcome)
	found.enabled = branch.Map(found.outcomes, func(o *outcome) bool { return o.enabled }, func(a, b bool) bool { return a == b })
	if !complete {
		found.doubt, found.cutShort = cmp.Or(outcomes.Default().failure, &Note{d.File, d.Line, tooManyBranches}), true
	}
	found.readConfig(d.Kind)
	if d.Kind != Source && d.Kind != Test {
		found.place = d.findPlace(found.outcomes)
	}
	if d.code != nil && !quiet {
		d.findLateReferences(found)
	}
	return found
}

// abandonIfSpent keeps a template that ran out of budget from doing so again on every other path.
func abandonIfSpent(path *branch.Path, err error) {
	if failure, ok := errors.AsType[*jinja.Error](err); ok && failure.Kind == jinja.OverBudget {
		path.Abandon()
	}
}

func isEnabled(value jinja.Value, path *branch.Path) bool {
	switch value.(type) {
	case nil, *jinja.Unknown:
		return true
	case *jinja.Symbol:
		if _, isText := jinja.Default(value).(jinja.String); isText {
			return path.Decide(jinja.Question{Text: spell(value), Default: isTrue(value)})
		}
		// The engine spells the question, so that it is the same one wherever a template asks it.
		answer, err := jinja.Run(&jinja.Env{Decide: path.Decide}, func(s *jinja.State) (jinja.Value, error) {
			return jinja.Bool(s.Truth(value)), nil
		})
		return err != nil || isTrue(answer)
	}
	return isTrue(value)
}

// findLateReferences looks for refs that the parse pass does not reach, such as one under is_incremental(). dbt may
// refuse them, but the author means them to count.
func (d *definition) findLateReferences(found *discovery) {
	unseen := slices.ContainsFunc(d.code.parse().mentions, func(mention jinja.Mention) bool {
		if mention.Path[0] != "ref" && mention.Path[0] != "source" {
			return false
		}
		target, ok := literalReference(mention.Path[0], mention)
		return ok && !slices.Contains(found.needs, target) && !slices.Contains(found.mayNeed, target)
	})
	if !unseen || found.cutShort {
		return
	}
	branch.Explore(maxPaths, func(path *branch.Path) bool {
		if result := found.outcomes.Follow(path); result.enabled {
			s := d.newSession(executing, path, result.settings)
			s.collecting = true
			_, err := s.render(d.code)
			abandonIfSpent(path, err)
			found.mayNeed = addNew(found.mayNeed, s.references...)
		}
		return true
	})
}

// readConfig spells each key's value with its alternatives.
func (found *discovery) readConfig(kind Kind) {
	found.config = newConfig(kind, found.outcomes.Default().settings)
	configs := branch.Map(found.outcomes, func(o *outcome) *Config {
		if o == found.outcomes.Default() {
			return found.config
		}
		return newConfig(kind, o.settings)
	}, func(a, b *Config) bool { return maps.Equal(a.Values, b.Values) })
	values := map[string]string{}
	for _, config := range configs.Leaves {
		for key := range config.Values {
			if values[key] == "" {
				values[key] = configs.Spell(func(c *Config) string { return cmp.Or(c.Values[key], "None") })
			}
		}
		for _, hook := range config.Hooks {
			if !hook.Exact {
				found.hooks = addNew(found.hooks, hook.SQL)
			}
		}
	}
	found.config.Values = values
	exact, logic := newDigester(), newDigester()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if exact = exact.text(key, values[key]); !Inert(key) && !plainlyBuilt(key, values[key]) {
			logic = logic.text(key, values[key])
		}
	}
	found.sums = digests{exact.sum(), logic.sum()}
}

// plainlyBuilt reports whether a setting makes a node a view or a table, which hold the same.
func plainlyBuilt(key, value string) bool {
	return key == "materialized" && (value == "'view'" || value == "'table'")
}
