package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Render gives every rendering of a model, snapshot or test, for analysis. There is always at least one variant.
func (p *Project) Render(node *Node, columns ColumnLookup) *Rendering {
	d := node.definition
	if d.compiled != nil {
		return d.compiled.rendering(d)
	}
	r := renderer{columns: columns, configs: map[*outcome]*Config{}}
	if len(p.unread) > 0 {
		r.Opaque = p.unread[0].why
	}
	if node.Python {
		r.Opaque = &Note{node.File, node.Line, "it is a Python model"}
	}
	variants, complete := branch.Explore(maxPaths, func(path *branch.Path) *Variant {
		variant := r.variant(d, path)
		if r.Opaque != nil {
			path.Abandon()
		}
		return variant
	})
	for answers, variant := range variants.Reduce(sameVariant).Leaves {
		if len(r.Variants) == maxVariants {
			complete = false
			break
		}
		for _, answer := range answers {
			variant.Conditions = append(variant.Conditions, Condition{answer.Text, answer.Yes})
		}
		r.Variants = append(r.Variants, variant)
	}
	if !complete {
		r.Opaque = cmp.Or(r.Opaque, &Note{node.File, node.Line, tooManyBranches})
	}
	return &r.Rendering
}

type renderer struct {
	Rendering
	columns ColumnLookup
	configs map[*outcome]*Config
}

// variant renders a node on one path.
func (r *renderer) variant(node *definition, path *branch.Path) *Variant {
	d := node.active(path)
	if d == nil {
		return &Variant{Disabled: true, Config: node.Config, line: node.Line}
	}
	parsed := d.found.outcomes.Follow(path)
	variant := &Variant{Config: r.config(d, parsed), line: d.Line}
	if d.code == nil || d.Python {
		return variant
	}
	s := d.newSession(executing, path, parsed.settings)
	s.columns, s.parents = r.columns, node.Parents
	output, err := s.render(d.code)
	r.AskedColumns = r.AskedColumns || s.askedColumns
	variant.Tables, variant.Stars, variant.Approximate = s.tables, s.stars, s.approximate
	switch {
	case err == nil:
		r.Opaque = cmp.Or(r.Opaque, onPath(cmp.Or(s.opaque, parsed.failure, s.guessed(), s.misusedStar(output.Spans)), path), d.found.doubt)
		if variant.SQL = output.Text; d.code.file != "" {
			variant.output = output
		}
		for _, span := range output.Spans {
			variant.Symbols = append(variant.Symbols, Symbol{span.Start, span.End, span.Name})
			if variant.Approximate == nil && mentionsAny(span.Name, []string{"run_started_at", "invocation_id", "now(", "today("}) {
				variant.Approximate = &Note{d.File, variant.Line(span.Start), "it prints the clock or the ID of a run, and a fixed value stands in"}
			}
		}
		for _, name := range s.untracked() {
			variant.Symbols = append(variant.Symbols, Symbol{-1, -1, name})
		}
	case s.metDisabled && d.Kind == Test: // dbt disables a test with the node that it reads.
		variant.Disabled = true
	case certain(err) && s.opaque == nil && s.assumedAbsent == "" && !d.pkg.project.partial && len(d.pkg.project.unread) == 0:
		variant.Failure = d.errorNote(err)
	default:
		r.Opaque = cmp.Or(r.Opaque, onPath(cmp.Or(s.opaque, s.guessed(), s.failureNote(err)), path))
	}
	return variant
}

// failureNote says why a render stopped, where dbt might go on.
func (s *session) failureNote(err error) *Note {
	note := s.node.errorNote(err)
	if failure, ok := errors.AsType[*jinja.Error](err); ok && failure.Kind == jinja.Runtime && s.assumedAbsent != "" {
		return notef(note.File, note.Line, "it cannot be compiled until the warehouse has %s", s.assumedAbsent)
	}
	return note
}

// onPath says which run a note is about, unless it is the default one.
func onPath(note *Note, path *branch.Path) *Note {
	if note == nil || path.Usual() {
		return note
	}
	return notef(note.File, note.Line, "in a run where %s, %s", branch.Describe(path.Departures()), note.Message)
}

// guessed says why the default run is not exact if it has looked inside a value that is only a stand-in.
func (s *session) guessed() *Note {
	if !s.path.Usual() {
		return nil
	}
	for _, name := range s.standIns {
		if strings.Contains(strings.Join(s.consumed, " "), name) {
			return notef(s.node.File, s.node.Line, "its shape depends on %s, which has no value; give it one with --vars or a default", name)
		}
	}
	return nil
}

// untracked names what bears on a render but has no place in its text.
func (s *session) untracked() []string {
	names := s.consumed
	for _, name := range s.consumed {
		if mentionsAny(name, s.hollow) {
			names = addNew(names, "the code that only a value of an empty var would run, "+s.node.Logic.hex())
		}
	}
	for _, pkg := range s.node.stalePackages() {
		names = addNew(names, "another version of "+pkg.name+" than is installed, "+pkg.version)
	}
	return names
}

// stalePackages lists the packages that the node uses, and that are installed in another version than it asks for.
func (d *definition) stalePackages() []*dbtPackage {
	return slices.DeleteFunc(addNew(slices.Concat(d.reach.stale, d.beside.stale), d.pkg), func(pkg *dbtPackage) bool { return !pkg.stale })
}

// ChangedPackage names a package that two revisions of a node use in different versions, or returns "".
func ChangedPackage(base, head *Node) string {
	if base.definition.compiled != nil || head.definition.compiled != nil {
		return ""
	}
	for _, pair := range [][2]*definition{{base.definition, head.definition}, {head.definition, base.definition}} {
		for _, pkg := range pair[0].stalePackages() {
			if other := pair[1].pkg.project.byName[pkg.name]; other != nil && other.version != pkg.version {
				return pkg.name
			}
		}
	}
	return ""
}

func sameVariant(a, b *Variant) bool {
	return a.SQL == b.SQL && a.Config == b.Config && a.Disabled == b.Disabled && sameNote(a.Failure, b.Failure) &&
		slices.Equal(a.Symbols, b.Symbols) && slices.Equal(a.Tables, b.Tables)
}

// config gives the config of a path, with its hooks rendered.
func (r *renderer) config(d *definition, parsed *outcome) *Config {
	if d.found.outcomes.Usual == nil && len(d.found.hooks) == 0 {
		return d.Config
	}
	if r.configs[parsed] == nil {
		written := newConfig(d.Kind, parsed.settings)
		config := d.completeConfig(written, parsed.settings)
		config.Hooks = d.renderHooks(written.Hooks, parsed.settings)
		r.configs[parsed] = config
		for _, other := range r.configs {
			if other != config && maps.Equal(other.Values, config.Values) && slices.Equal(other.Hooks, config.Hooks) {
				r.configs[parsed] = other
			}
		}
	}
	return r.configs[parsed]
}
