package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// gatherVars settles which vars the package's nodes see: its own, then the root's, then those of --vars.
func (pkg *dbtPackage) gatherVars() {
	pkg.vars = map[string]*unit{}
	sum := newDigester()
	add := func(file string, values *yamldoc.Node) {
		for name, value := range values.Pairs {
			pkg.vars[name] = varUnit(name, file, value)
		}
		sum = sum.yaml(values)
	}
	for _, owner := range slices.Compact([]*dbtPackage{pkg, pkg.project.root}) {
		add(owner.projectFile(), owner.file.Get("vars"))
		add(owner.projectFile(), owner.file.Get("vars").Get(pkg.name))
	}
	add("--vars", pkg.project.loader.vars)
	pkg.varsDigest = sum.sum()
}

func varUnit(name, file string, value *yamldoc.Node) *unit {
	u := &unit{name: "var " + name, setting: value}
	if value.Is(yamldoc.String) && value.Templated {
		u.code = &code{file: file, line: value.Line, text: value.Text}
	}
	return u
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
