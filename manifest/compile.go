package manifest

import (
	"errors"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// compilation is the state of one Compile. A nil one is analysis, which overrides nothing.
type compilation struct {
	run Run
	// caller is the project whose nodes run.Relation knows.
	caller *Project
	// ctes are the ephemeral ancestors, parents first.
	ctes    []string
	inlined map[string]bool
}

// limitError is a failure to compile that is ours, and that dbt may not meet.
type limitError struct{ *Note }

func (e limitError) Unwrap() []error { return []error{e.Note, errors.ErrUnsupported} }

// Compile gives the SQL of a model, snapshot or test for one run. A test's has its `where`, but not its limit or
// fail_calc. An error holds a *Note, and wraps errors.ErrUnsupported unless dbt would fail too.
func (p *Project) Compile(node *Node, run Run) (string, error) {
	d, err := p.under(node, run)
	if err != nil {
		return "", err
	}
	c := &compilation{run: run, caller: p, inlined: map[string]bool{}}
	sql, err := c.compile(d)
	return injectCTEs(sql, c.ctes), err
}

// Locate gives the place of a node under a run's Target and Environment. It ignores run.Relation.
func (p *Project) Locate(node *Node, run Run) (Relation, error) {
	d, err := p.under(node, run)
	if err != nil {
		return Relation{}, err
	}
	return d.Relation, nil
}

// runStarted is the clock of every concrete run of this process, so that base and head see the same one.
var runStarted lazy[time.Time]

type runKey struct {
	target      Target
	environment *Environment
}

type loaded struct {
	project *Project
	err     error
}

// under finds a node as a run sees it. A target or an environment can change any config, so each has its own load.
func (p *Project) under(node *Node, run Run) (*definition, error) {
	if run.Target == nil && run.Environment == nil || node.definition.compiled != nil {
		return node.definition, nil
	}
	options := p.loader.options
	if options.Catalog = nil; run.Target != nil {
		options.Target = *run.Target
	}
	other := p.runs.get(runKey{options.Target, run.Environment}, func() loaded {
		loader, err := NewLoader(options)
		if err != nil {
			return loaded{err: err}
		}
		loader.concrete, loader.environment, loader.files, loader.catalog = true, run.Environment, p.loader.files, p.loader.catalog
		loader.adapter.Now = runStarted.get(time.Now).UTC()
		project, err := loader.Load(p.repository, p.dir)
		return loaded{project, err}
	})
	if other.err != nil {
		return nil, other.err
	}
	if found := other.project.byID[node.ID]; found != nil {
		return found.definition, nil
	}
	return nil, limitError{notef(node.File, node.Line, "%s is disabled in this run", node.Name)}
}

func (c *compilation) compile(d *definition) (string, error) {
	switch {
	case d.compiled != nil:
		return d.compiled.compile(d, c)
	case d.Python:
		return "", limitError{notef(d.File, d.Line, "it is a Python model")}
	case d.code == nil:
		return "", limitError{notef(d.File, d.Line, "a %s has no SQL", d.Kind)}
	}
	s := d.newSession(executing, &branch.Path{}, d.found.outcomes.Default().settings)
	s.compilation, s.columns = c, c.run.Columns
	output, err := s.render(d.code)
	switch {
	case s.opaque != nil:
		return "", limitError{s.opaque}
	case err != nil && certain(err):
		return "", d.errorNote(err)
	case err != nil:
		return "", limitError{d.errorNote(err)}
	}
	return output.Text, nil
}

// place gives the run's place for a node, and whether that is another than dbt's.
func (c *compilation) place(d *definition) (Relation, bool) {
	if node := c.caller.byID[d.ID]; node != nil && c.run.Relation != nil {
		if place, moved := c.run.Relation(node); moved {
			return place, true
		}
	}
	return d.Relation, false
}

// inline adds an ephemeral model as a CTE, after those that it reads.
func (c *compilation) inline(d *definition) error {
	if c == nil || c.inlined[d.ID] {
		return nil
	}
	c.inlined[d.ID] = true
	sql, err := c.compile(d)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return jinja.Errorf("%v", err)
	}
	c.ctes = append(c.ctes, d.cteName()+" as (\n"+sql+"\n)")
	return err
}

// injectCTEs puts CTEs before the query's own.
func injectCTEs(sql string, ctes []string) string {
	if len(ctes) == 0 {
		return sql
	}
	list := strings.Join(ctes, ",\n")
	rest, found := cutKeyword(sql, "with")
	if !found {
		return "with " + list + "\n" + sql
	}
	rest, _ = cutKeyword(rest, "recursive")
	return sql[:len(sql)-len(rest)] + " " + list + "," + rest
}

// cutKeyword returns what follows a keyword, if only spaces and comments come before it.
func cutKeyword(sql, keyword string) (string, bool) {
	for rest := sql; ; {
		switch rest = strings.TrimLeft(rest, " \t\n\f"); {
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		case len(rest) > len(keyword) && strings.EqualFold(rest[:len(keyword)], keyword) && !isWordByte(rest[len(keyword)]):
			return rest[len(keyword):], true
		default:
			return sql, false
		}
	}
}

// overrideNode gives what a unit test sets for a macro, var or environment variable, or nil.
func (c *compilation) overrideNode(section, name string) *yamldoc.Node {
	if c == nil || c.run.Unit == nil {
		return nil
	}
	return c.run.Unit.overrides.Get(section).Get(name)
}

func (c *compilation) override(section, name string) jinja.Value {
	if node := c.overrideNode(section, name); node != nil {
		return convert(node, nil)
	}
	return nil
}
