package manifest

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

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

var targetFields = []string{"name", "type", "profile_name", "schema", "database"}

// basic resolves the names that every template has.
func (s *session) basic(name string) jinja.Value {
	switch name {
	case "var":
		return &callableObject{object{name, s.varAttr}, s.readVar}
	case "env_var":
		return &jinja.Func{Name: name, Fn: s.readEnvVar}
	case "target":
		return &record{targetFields, s.targetField}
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
