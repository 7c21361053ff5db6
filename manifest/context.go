package manifest

import (
	"cmp"
	"slices"
	"strings"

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

// symbol gives a value that belongs to the run, whose type is fixed. A concrete run has just the value.
func (s *session) symbol(name string, byDefault jinja.Value) jinja.Value {
	if s.concrete() {
		return byDefault
	}
	return jinja.NewTypedSymbol(name, byDefault)
}

func (s *session) concrete() bool { return s.compilation != nil || s.pkg.project.loader.concrete }

// lookup resolves a name. Macros come first, so a project can replace any part of the context.
func (s *session) lookup(name string) jinja.Value {
	if value := s.given[name]; value != nil {
		return value
	}
	p := s.pkg.project
	if s.phase == configuring {
		return s.basic(name)
	}
	if value := s.compilation.override("macros", name); value != nil {
		return constant(name, value)
	}
	if found := s.pkg.macro(name).callable(); found != nil {
		if name == "ref" || name == "source" {
			return s.overridden(name, found)
		}
		return found
	}
	if p.isNamespace(name) {
		return &record{get: func(macro string) jinja.Value {
			if value := s.compilation.override("macros", name+"."+macro); value != nil {
				return constant(macro, value)
			}
			return s.utility(p.macroIn(name, macro))
		}}
	}
	if slices.Contains(s.absent, name) {
		return missingPackage(name)
	}
	return s.builtin(name)
}

func missingPackage(name string) *jinja.Unknown {
	return &jinja.Unknown{Reason: "it uses the package " + name + ", which is not installed"}
}

func constant(name string, value jinja.Value) jinja.Value {
	return &jinja.Func{Name: name, Fn: func(*jinja.State, jinja.Args) (jinja.Value, error) { return value, nil }}
}

// inContext reports whether a name means something in a node's template, macros aside.
func (l *Loader) inContext(name string) bool {
	return slices.Contains([]string{"target", "flags", "this", "adapter", "invocation_args_dict", "schemas", "results",
		"kwargs", "varargs", "loop", "caller", "selected_resources"}, name) || l.adapter.Global(name) != nil
}

// basic resolves the names that every template has.
func (s *session) basic(name string) jinja.Value {
	switch name {
	case "var":
		return &callableObject{object{name, s.varAttr}, s.readVar}
	case "env_var":
		return &jinja.Func{Name: name, Fn: s.readEnvVar}
	case "target":
		return &record{[]string{"name", "type", "profile_name", "schema", "database"}, s.targetField}
	case "flags":
		return &object{"Namespace", s.flag}
	case "project_name":
		return jinja.String(s.pkg.project.Name)
	}
	return s.pkg.project.loader.adapter.Global(name)
}

// builtin resolves the names that a node's template has, whatever macros are called.
func (s *session) builtin(name string) jinja.Value {
	switch name {
	case "ref", "source":
		return &jinja.Func{Name: name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			return s.refer(state, name, args)
		}}
	case "config":
		return &callableObject{object{name, s.configAttr}, s.callConfig}
	case "execute":
		return jinja.Bool(s.phase == executing)
	case "_is_incremental":
		return &jinja.Func{Name: name, Fn: s.isIncremental}
	case "adapter":
		return &object{name, s.adapterAttr}
	case "builtins":
		return &record{get: s.builtin}
	case "context":
		return &record{get: s.lookup}
	case "render":
		return &jinja.Func{Name: name, Fn: s.renderText}
	case "function":
		return &jinja.Func{Name: name, Fn: s.function}
	case "store_result", "load_result":
		return &jinja.Func{Name: name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			return s.result(state, name, args), nil
		}}
	case "graph":
		return s.graph()
	case "invocation_args_dict":
		return s.symbol(name, jinja.NewDict().Set("which", jinja.String(s.command())))
	case "selected_resources", "results", "schemas", "database_schemas", "metric", "dbt_metadata_envs", "try_or_compiler_error",
		"write", "load_agate_table", "compiled_code", "pre_hooks", "post_hooks", "defer_relation", "submit_python_job",
		"store_raw_result", "sql_now", "validation", "context_macro_stack":
		return &jinja.Unknown{Reason: "it reads " + name + ", which only a run of dbt has"}
	}
	if s.node != nil {
		switch name {
		case "this":
			return s.this()
		case "model":
			return s.node.record(func() *layer { return s.settings })
		case "schema", "database":
			return s.node.record(nil).get(name)
		}
	}
	return s.basic(name)
}

func (s *session) findVar(name string) *unit {
	if value := s.compilation.overrideNode("vars", name); value != nil {
		return varUnit(name, s.compilation.run.Unit.File, value)
	}
	if value := s.pkg.project.loader.vars.Get(name); s.pkg.vars == nil && value != nil {
		return varUnit(name, "--vars", value)
	}
	return s.pkg.vars[name]
}

func (s *session) varAttr(_ *jinja.State, name string) (jinja.Value, error) {
	if name != "has_var" {
		return nil, nil
	}
	return &jinja.Func{Name: name, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
		asked := state.Str(state.Need(args, 0, "var_name"))
		if s.findVar(asked) != nil {
			return jinja.Bool(true), nil
		}
		return s.symbol("var.has_var("+spell(jinja.String(asked))+")", jinja.Bool(false)), nil
	}}, nil
}

// readVar is var(). One that the project does not set belongs to the run.
func (s *session) readVar(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	name, byDefault := state.Str(state.Need(args, 0, "var_name")), args.Get(1, "default")
	found := s.findVar(name)
	switch {
	case found != nil && found.code != nil:
		parsed := found.code.parse()
		if parsed.err != nil {
			return nil, parsed.err
		}
		return state.Render(parsed.template), nil
	case found != nil:
		return convert(found.setting, nil), nil
	case s.concrete() && byDefault != nil:
		return byDefault, nil
	case s.compilation != nil:
		return nil, jinja.Unsupportedf("the var %q has no value; set it in dbt_project.yml or with --vars", name)
	case byDefault != nil && !isPlain(byDefault):
		return byDefault, nil
	}
	required := byDefault == nil
	spelled := s.runValue(state, "var", name, &byDefault)
	if required {
		return jinja.NewStandIn(spelled, byDefault), nil
	}
	if !isTrue(byDefault) {
		s.hollow = addNew(s.hollow, spelled)
	}
	return jinja.NewSymbol(spelled, jinja.Default(byDefault)), nil
}

// isPlain reports whether a value is one that --vars could give, unlike a relation.
func isPlain(value jinja.Value) bool {
	_, isObject := value.(jinja.Object)
	_, isUnknown := value.(*jinja.Unknown)
	return !isObject && !isUnknown
}

// runValue spells a call of var or env_var, and gives one that has no default its own name for a stand-in.
func (s *session) runValue(state *jinja.State, function, name string, byDefault *jinja.Value) string {
	call := function + "(" + spell(jinja.String(name))
	if *byDefault != nil {
		return call + ", " + spell(*byDefault) + ")"
	}
	*byDefault = jinja.String(name)
	s.approximate = cmp.Or(s.approximate, s.here(state, call+") has no default, so its name stands in for its value"))
	s.standIns = addNew(s.standIns, call+")")
	return call + ")"
}

// readEnvVar is env_var(). Only a concrete run reads the environment.
func (s *session) readEnvVar(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	name, byDefault := state.Str(state.Need(args, 0, "var")), args.Get(1, "default")
	if value := s.compilation.override("env_vars", name); value != nil {
		return value, nil
	}
	loader := s.pkg.project.loader
	if loader.environment != nil {
		if strings.HasPrefix(name, "DBT_ENV_SECRET") && !loader.secrets {
			return nil, jinja.Errorf("%s is a secret, which dbt allows only in profiles.yml and packages.yml", name)
		}
		if value, found := loader.environment.get(name); found {
			return jinja.String(value), nil
		}
		if byDefault == nil && s.phase != parsing {
			return nil, jinja.Unsupportedf("the environment variable %s is not set", name)
		}
	}
	spelled := s.runValue(state, "env_var", name, &byDefault)
	if _, isText := jinja.Default(byDefault).(jinja.String); !isText && !s.concrete() {
		return jinja.NewSymbol(spelled, jinja.Default(byDefault)), nil
	}
	return s.symbol(spelled, jinja.Default(byDefault)), nil
}

func (s *session) targetField(name string) jinja.Value {
	target := s.pkg.project.loader.options.Target
	switch name {
	case "type":
		return jinja.String(target.Adapter)
	case "profile_name":
		return jinja.String(target.Profile)
	case "name", "target_name":
		return s.symbol("target.name", jinja.String(target.Name))
	case "schema", "dataset":
		return s.symbol("target.schema", jinja.String(target.Schema))
	case "database", "dbname", "project", "catalog":
		return s.symbol("target.database", jinja.String(target.Database))
	case "threads", "port":
		return s.symbol("target."+name, jinja.Int(1))
	case "keys", "values", "items":
		return nil
	}
	return s.symbol("target."+name, jinja.String(name))
}

// command is the dbt command that the render stands for. Packages leave out work that only a build needs.
func (s *session) command() string {
	if s.compilation != nil && s.compilation.run.Relation != nil {
		return "build"
	}
	return "compile"
}

func (s *session) flag(_ *jinja.State, name string) (jinja.Value, error) {
	if name == "WHICH" {
		return s.symbol("flags.WHICH", jinja.String(s.command())), nil
	}
	return s.symbol("flags."+name, jinja.Bool(false)), nil
}

func (s *session) isIncremental(*jinja.State, jinja.Args) (jinja.Value, error) {
	switch {
	case s.phase != executing || s.node == nil || materialization(s.node.Kind, s.settings) != "incremental" &&
		!isSymbol(s.settings.get("materialized")):
		return jinja.Bool(false), nil
	case s.compilation != nil:
		return jinja.Bool(s.compilation.run.Incremental), nil
	}
	return s.symbol("is_incremental()", jinja.Bool(false)), nil
}

func isSymbol(value jinja.Value) bool {
	_, ok := value.(*jinja.Symbol)
	return ok
}

// callConfig is config(), which counts only while parsing.
func (s *session) callConfig(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	if s.phase != parsing {
		return jinja.String(""), nil
	}
	set := func(key string, value jinja.Value) {
		if unknown, ok := value.(*jinja.Unknown); ok {
			s.fallBack(state, unknown.Reason)
		}
		s.called = s.called.withSetting(key, jinja.Copy(value))
	}
	for _, each := range args.Positional {
		dict, ok := each.(*jinja.Dict)
		if !ok {
			return nil, jinja.Unsupportedf("config() is given a %s in place of keywords", each.TypeName())
		}
		for key, value := range dict.All() {
			set(text(key), value)
		}
	}
	for i, key := range args.Names {
		set(key, args.Named[i])
	}
	return jinja.String(""), nil
}

func (s *session) configAttr(_ *jinja.State, method string) (jinja.Value, error) {
	switch method {
	case "persist_relation_docs", "persist_column_docs":
		part := strings.NewReplacer("persist_", "", "column_docs", "columns", "_docs", "").Replace(method)
		return constant(method, jinja.Bool(s.phase == executing && isTrue(member(s.settings.get("persist_docs"), part)))), nil
	case "set":
		return &jinja.Func{Name: method, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			key, value := state.Str(state.Need(args, 0, "name")), state.Need(args, 1, "value")
			return s.callConfig(state, jinja.Args{Names: []string{key}, Named: []jinja.Value{value}})
		}}, nil
	case "get", "require", "meta_get", "meta_require":
		return &jinja.Func{Name: method, Fn: func(state *jinja.State, args jinja.Args) (jinja.Value, error) {
			return s.readConfig(method, state.Str(state.Need(args, 0, "name")), args.Get(1, "default"))
		}}, nil
	case "model":
		return s.builtin("model"), nil
	}
	return nil, nil
}

func (s *session) readConfig(method, key string, byDefault jinja.Value) (jinja.Value, error) {
	if s.phase == parsing || s.node == nil {
		return jinja.String(""), nil
	}
	value := s.node.configField(s.settings, key)
	if strings.HasPrefix(method, "meta_") {
		value = nil
		if meta, ok := s.node.configField(s.settings, "meta").(*jinja.Dict); ok {
			value = meta.Get(key)
		}
	}
	switch {
	case value == nil && strings.HasSuffix(method, "require"):
		return nil, jinja.Errorf("the config %q is required, and is not set", key)
	case unset(value):
		return byDefault, nil
	}
	return value, nil
}

// renderText is render().
func (s *session) renderText(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	source := state.Need(args, 0, "string")
	if !jinja.HasTags(text(source)) {
		return source, nil
	}
	template, err := jinja.Parse("", state.Str(source))
	if err != nil {
		return nil, err
	}
	return state.Render(template), nil
}
