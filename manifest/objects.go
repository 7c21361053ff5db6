package manifest

import "github.com/sqlimpact/sqlimpact/internal/jinja"

// object is a value of dbt's context whose attributes are found on demand.
type object struct {
	name string
	attr func(s *jinja.State, name string) (jinja.Value, error)
}

func (o *object) TypeName() string { return o.name }

func (o *object) Attr(s *jinja.State, name string) (jinja.Value, error) { return o.attr(s, name) }

// callableObject is an object that is a function too, as config and var are.
type callableObject struct {
	object
	call function
}

type function = func(s *jinja.State, args jinja.Args) (jinja.Value, error)

func (o *callableObject) Call(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	return o.call(s, args)
}

// record is a dict whose values are found on demand.
type record struct {
	// keys are those that iteration meets. get may know more.
	keys []string
	// get returns nil for a key that the record lacks.
	get func(key string) jinja.Value
}

func (*record) TypeName() string { return "dict" }

func (r *record) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	if name != "get" {
		return r.get(name), nil
	}
	return &jinja.Func{Name: name, Fn: func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
		if value := r.get(s.Str(s.Need(args, 0, "key"))); value != nil {
			return value, nil
		}
		return args.Get(1, "default"), nil
	}}, nil
}

func (*record) Truth() bool { return true }

func (r *record) Contains(s *jinja.State, key jinja.Value) (jinja.Value, error) {
	return jinja.Bool(r.get(s.Str(key)) != nil), nil
}

func (r *record) Dict(*jinja.State) (*jinja.Dict, error) {
	dict := jinja.NewDict()
	for _, key := range r.keys {
		if value := r.get(key); value != nil {
			dict.Set(key, value)
		}
	}
	return dict, nil
}

// texts lists the default run's strings in a value that is one string or several.
func texts(value jinja.Value) []string {
	var all []string
	for _, item := range items(jinja.Default(value)) {
		all = append(all, text(item))
	}
	return all
}

func isFalse(value jinja.Value) bool { return !unset(value) && !isTrue(value) }
