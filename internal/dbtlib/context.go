package dbtlib

import (
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Version is the release of dbt whose behaviour this package follows.
const Version = "1.11.7"

// Global returns api, exceptions, modules, tojson, log, run_started_at and the like, or nil.
func (a *Adapter) Global(name string) jinja.Value {
	switch name {
	case "api":
		return jinja.NewDict().Set("Relation", relationClass{a}).Set("Column", columnClass{a})
	case "exceptions":
		return &object{name, exception}
	case "modules":
		return jinja.NewDict().Set("pytz", &object{"pytz", pytzModule}).Set("datetime", &object{"datetime", a.datetimeModule}).
			Set("re", &object{"re", reModule}).Set("itertools", &object{"itertools", itertoolsModule})
	case "validation":
		return notComputed(name)
	case "dbt_version":
		return jinja.String(Version)
	case "run_started_at":
		return jinja.NewTypedSymbol(name, moment{kind: datetimeKind, at: a.Now.UTC(), zone: utc()})
	case "invocation_id":
		return jinja.NewTypedSymbol(name, jinja.String("00000000-0000-4000-8000-000000000000"))
	case "thread_id":
		return jinja.NewTypedSymbol(name, jinja.String("MainThread"))
	case "log", "print", "debug":
		return constant(name, jinja.String(""))
	case notComputedFunction:
		// Such a macro can act on the warehouse, so the call counts even where its result is dropped.
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return s.Plain(notComputed(s.Str(s.Need(args, 0, "what"))))
		})
	}
	return dataFunction(name)
}

func dataFunction(name string) jinja.Value {
	switch name {
	case "tojson":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return s.JSON(s.Need(args, 0, "value"), s.Truth(args.Get(2, "sort_keys")))
		})
	case "fromjson":
		return pure(name, fromJSON)
	case "fromyaml":
		return pure(name, fromYAML)
	case "toyaml":
		return constant(name, notComputed(name))
	case "set", "set_strict":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			build := func() jinja.Value { return s.NewSet(s.Items(s.Need(args, 0, "value"))) }
			return orFallback(s, name, build, args.Get(1, "default"))
		})
	case "zip", "zip_strict":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return orFallback(s, name, func() jinja.Value { return zip(s, args.Positional, nil) }, args.Keyword("default"))
		})
	case "local_md5":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			sum := md5.Sum([]byte(s.Text(s.Need(args, 0, "value"))))
			return jinja.String(hex.EncodeToString(sum[:]))
		})
	case "diff_of_two_dicts":
		return pure(name, diffOfTwoDicts)
	}
	return nil
}

// orFallback gives the fallback where build fails, unless the function is the strict one of its pair.
func orFallback(s *jinja.State, name string, build func() jinja.Value, fallback jinja.Value) jinja.Value {
	if strings.HasSuffix(name, "_strict") {
		return build()
	}
	if v := s.Attempt(build); v != nil {
		return v
	}
	return fallback
}

// diffOfTwoDicts keeps what the first dict of lists has and the second lacks, whatever the letter case.
func diffOfTwoDicts(s *jinja.State, args jinja.Args) jinja.Value {
	lower := func(v jinja.Value) jinja.Value { return s.Filter("lower", v, jinja.Args{}) }
	first, second := s.Need(args, 0, "dict_a"), s.Need(args, 1, "dict_b")
	known, difference := jinja.NewDict(), jinja.NewDict()
	for _, key := range s.Items(second) {
		known.Store(lower(key), s.Item(second, key))
	}
	for _, key := range s.Items(first) {
		others := known.Load(lower(key))
		if others == nil {
			difference.Store(key, s.Item(first, key))
			continue
		}
		extra := slices.DeleteFunc(slices.Clone(s.Items(s.Item(first, key))), func(item jinja.Value) bool {
			return slices.ContainsFunc(s.Items(others), func(other jinja.Value) bool { return s.Equal(lower(item), lower(other)) })
		})
		if len(extra) > 0 {
			difference.Store(key, jinja.NewList(extra...))
		}
	}
	return difference
}

// exception returns a function of `exceptions`. All but the warnings fail.
func exception(name string) jinja.Value {
	if strings.HasPrefix(name, "warn") {
		return constant(name, jinja.String(""))
	}
	return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
		message := name
		if v := args.Get(0, "msg"); v != nil {
			// A symbol in the message has not steered the render.
			message = strings.Join(strings.Fields(s.Str(jinja.Default(s.Concat(v)))), " ")
		}
		s.Fail("%s", message)
		return nil
	})
}
