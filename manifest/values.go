package manifest

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// convert gives a YAML value to templates. Each string that holds Jinja goes through render, unless that is nil.
func convert(node *yamldoc.Node, render func(*yamldoc.Node) jinja.Value) jinja.Value {
	return dbtlib.FromYAML(node, func(part *yamldoc.Node) jinja.Value {
		if render != nil && part.Templated && part.Kind == yamldoc.String {
			return render(part)
		}
		return nil
	})
}

// setting renders a value of a package's YAML. One that differs from run to run becomes a symbol.
func (pkg *dbtPackage) setting(node *yamldoc.Node) jinja.Value {
	return convert(node, func(scalar *yamldoc.Node) jinja.Value {
		parsed := pkg.project.loader.snippet(scalar.Text).parse()
		outcomes, complete := branch.Explore(maxPaths, func(path *branch.Path) jinja.Value {
			if parsed.err == nil {
				s := pkg.newSession(nil, configuring, path)
				if value, err := parsed.template.RenderNative(s.env()); err == nil {
					return value
				}
			}
			return jinja.NewSymbol(scalar.Text+pkg.varsDigest.hex(), jinja.String(scalar.Text))
		})
		outcomes = outcomes.Reduce(sameValue)
		switch {
		case !complete:
			return jinja.NewSymbol(scalar.Text+pkg.varsDigest.hex(), jinja.Default(outcomes.Default()))
		case outcomes.Usual == nil:
			return outcomes.Leaf
		}
		return jinja.NewSymbol(outcomes.Spell(jinja.Repr), jinja.Default(outcomes.Default()))
	})
}

// text renders a scalar of a package's YAML for the default run.
func (pkg *dbtPackage) text(node *yamldoc.Node) string {
	if node == nil || !node.Templated {
		return node.String()
	}
	return text(pkg.setting(node))
}

// text gives a value as the default run prints it, and nothing for None.
func text(value jinja.Value) string {
	if unset(value) {
		return ""
	}
	if plain, ok := value.(jinja.String); ok {
		return string(plain)
	}
	switch value := jinja.Default(value).(type) {
	case jinja.None:
		return ""
	case jinja.String:
		return string(value)
	default:
		return jinja.Repr(value)
	}
}

func unset(value jinja.Value) bool {
	switch value.(type) {
	case nil, jinja.None, jinja.Undefined:
		return true
	}
	return false
}

// isTrue reads a switch of the default run.
func isTrue(value jinja.Value) bool {
	switch text(value) {
	case "", "False", "false", "0", "[]", "{}":
		return false
	}
	return true
}

// items gives the members of a list. Any other value but None counts as a list of one.
func items(value jinja.Value) []jinja.Value {
	switch value := value.(type) {
	case *jinja.List:
		return value.Items
	case jinja.Tuple:
		return value
	}
	if unset(value) {
		return nil
	}
	return []jinja.Value{value}
}

// member gives the default run's value of a key of a dict, or nil.
func member(value jinja.Value, key string) jinja.Value {
	if unset(value) {
		return nil
	}
	if dict, ok := jinja.Default(value).(*jinja.Dict); ok {
		return dict.Get(key)
	}
	return nil
}

func sortedKeys(dict *jinja.Dict) []string {
	keys := make([]string, 0, dict.Len())
	for key := range dict.All() {
		keys = append(keys, text(key))
	}
	slices.Sort(keys)
	return keys
}

func sameValue(a, b jinja.Value) bool { return spell(a) == spell(b) }

// spell gives a value as comparable text.
func spell(value jinja.Value) string {
	if unset(value) {
		return "None"
	}
	if plain, ok := value.(jinja.String); ok && isPlainName(string(plain)) {
		return "'" + string(plain) + "'" // Most values are one word.
	}
	return jinja.Repr(value)
}

// optional gives None for an empty string.
func optional(value string) jinja.Value {
	if value == "" {
		return jinja.None{}
	}
	return jinja.String(value)
}
