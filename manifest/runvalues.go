package manifest

import "github.com/sqlimpact/sqlimpact/internal/jinja"

// These are the parts of the context that a run settles: target, flags and is_incremental. vars.go has the others.

// symbol gives a value that belongs to the run, whose type is fixed. A concrete run has just the value.
func (s *session) symbol(name string, byDefault jinja.Value) jinja.Value {
	if s.concrete() {
		return byDefault
	}
	return jinja.NewTypedSymbol(name, byDefault)
}

func (s *session) concrete() bool { return s.compilation != nil || s.pkg.project.loader.concrete }

func isSymbol(value jinja.Value) bool {
	_, ok := value.(*jinja.Symbol)
	return ok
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
