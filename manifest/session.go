package manifest

import (
	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// phase is one of the times at which dbt renders templates. Each has its own context.
type phase uint8

const (
	// configuring renders a value of a YAML file. It has no macros and no node.
	configuring phase = iota
	// parsing finds refs and config: execute is false, and ref gives a stand-in.
	parsing
	// executing gives the SQL.
	executing
)

// session is dbt's context for one render, on one path.
type session struct {
	pkg *dbtPackage
	// node is nil outside any node's template.
	node  *definition
	phase phase
	path  *branch.Path
	// settings is the node's config on this path. While parsing, it lacks the config() calls.
	settings *layer
	// absent are the names that stand for packages that are not installed.
	absent  []string
	parents []string
	columns ColumnLookup
	// compilation is nil in analysis.
	compilation *compilation
	// collecting makes ref give a stand-in and note its target, as it does while parsing.
	collecting bool
	// given holds the names that only this template knows.
	given map[string]jinja.Value

	findings
	environment jinja.Env
	results     map[string]jinja.Value
	// overriding is set while a project's own ref or source macro runs.
	overriding bool
	// uniting is set while dbt_utils.union_relations runs.
	uniting bool
}

// findings are what a render did besides writing text.
type findings struct {
	called     *layer
	references []reference
	tables     []Table
	// sought are the tables that adapter.get_relation was asked for while parsing.
	sought []Relation
	// consumed names the symbols that left no trace in the text.
	consumed []string
	// hollow names the vars whose default is empty, so that a loop over one hides its body.
	hollow []string
	// standIns name the vars and environment variables that have no default.
	standIns []string
	// stars are those that openStar has made, by their symbols' names.
	stars map[string]Star
	// unlisted holds the answers of get_columns_in_relation for the parents whose columns are not all known.
	unlisted map[*jinja.Unknown]*definition
	// assumedAbsent names the last other table that the path has taken not to exist.
	assumedAbsent string
	metDisabled   bool
	// statements were sent to the warehouse.
	statements          []string
	opaque, approximate *Note
	askedColumns        bool
	// blind is set when an unknown value chose a branch or named a node.
	blind bool
}

func (pkg *dbtPackage) newSession(node *definition, phase phase, path *branch.Path) *session {
	s := &session{pkg: pkg, node: node, phase: phase, path: path, collecting: phase == parsing}
	if node != nil && node.reach != nil {
		s.absent = node.reach.absent
	}
	return s
}

func (s *session) env() *jinja.Env {
	s.environment = jinja.Env{
		Lookup:     s.lookup,
		Decide:     s.decide,
		Consumed:   func(name string) { s.consumed = addNew(s.consumed, name) },
		MetUnknown: func(state *jinja.State, unknown *jinja.Unknown) { s.fallBack(state, unknown.Reason) },
		Lenient:    s.phase == parsing,
	}
	if s.path != nil {
		s.environment.Spent = s.path.Spend
	}
	return &s.environment
}

// render renders some code in this context.
func (s *session) render(c *code) (*jinja.Output, error) {
	parsed := c.parse()
	if parsed.err != nil {
		return nil, parsed.err
	}
	return parsed.template.Render(s.env())
}

func (s *session) decide(question jinja.Question) bool {
	if question.Unknown != nil {
		s.blind = true
		return question.Default
	}
	return s.path.Decide(question)
}

// here makes a note about the line being rendered.
func (s *session) here(state *jinja.State, message string) *Note {
	if s.node == nil {
		return &Note{Message: message}
	}
	return &Note{s.node.File, max(state.TopLine(), s.node.Line), message}
}

// fallBack records the first reason why the render is not exact.
func (s *session) fallBack(state *jinja.State, reason string) {
	if s.opaque == nil {
		s.opaque = s.here(state, reason)
	}
}

func (d *definition) newSession(phase phase, path *branch.Path, settings *layer) *session {
	s := d.pkg.newSession(d, phase, path)
	s.settings = settings
	if d.test != nil {
		s.given = map[string]jinja.Value{testArguments: &jinja.Func{Name: testArguments, Fn: s.testArguments}}
	}
	return s
}

// errorNote places an error of the node's template.
func (d *definition) errorNote(err error) *Note {
	note := errorNote(err, d.File)
	if d.code == nil || d.code.file == "" {
		note.Line = d.Line
	}
	return note
}
