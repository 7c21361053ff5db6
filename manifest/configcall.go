package manifest

import (
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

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
