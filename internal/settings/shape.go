package settings

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/suggest"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// checkShape finds the first key that a type has no field for, or value of the wrong kind. The decoder would name Go's
// types, and offer no mend. where is the dotted path to the node.
func checkShape(node *yamldoc.Node, t reflect.Type, where string) error {
	if node == nil || node.Is(yamldoc.Null) {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if want, ok := fits(node, t); !ok {
		return faultAt(node, "%s must be %s", cmp.Or(where, "the file"), want)
	}
	for i, item := range node.Items {
		var err error
		switch t.Kind() {
		case reflect.Struct:
			err = checkField(node.Keys[i], item, t, where)
		case reflect.Map:
			err = checkShape(item, t.Elem(), below(where, node.Keys[i]))
		default:
			err = checkShape(item, t.Elem(), "each item of "+where)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fits describes the values of a type, and reports whether the node is one, leaving its items aside.
func fits(node *yamldoc.Node, t reflect.Type) (want string, ok bool) {
	switch t {
	case reflect.TypeFor[Words]():
		return "a name or a list of names", !node.Is(yamldoc.Map)
	case reflect.TypeFor[time.Duration]():
		_, err := time.ParseDuration(node.String())
		return "a length of time, such as 90s or 10m", err == nil
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "made of `key: value` lines", node.Is(yamldoc.Map)
	case reflect.Slice:
		return "a list, such as [a, b]", node.Is(yamldoc.List)
	case reflect.Bool:
		return "true or false", node.Is(yamldoc.Bool)
	case reflect.Int, reflect.Int64:
		return "a whole number", node.Is(yamldoc.Int)
	case reflect.Float64:
		_, err := strconv.ParseFloat(node.String(), 64) // To YAML 1.1, 1e-9 is a string.
		return "a number", err == nil
	default:
		return "a single value", !node.Is(yamldoc.Map) && !node.Is(yamldoc.List)
	}
}

func checkField(key string, value *yamldoc.Node, t reflect.Type, where string) error {
	fields := fieldsOf(t)
	if field, ok := fields[key]; ok {
		return checkShape(value, field, below(where, key))
	}
	keys := slices.Sorted(maps.Keys(fields))
	return faultAt(value, "unknown key %q: %s", below(where, key), suggest.Or(key, keys, "use "+strings.Join(keys, ", ")))
}

// fieldsOf gives the types of a struct's fields by their YAML keys.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			fields[key] = field.Type
		}
	}
	return fields
}

func below(where, key string) string { return strings.TrimPrefix(where+"."+key, ".") }

func faultAt(node *yamldoc.Node, format string, args ...any) error {
	return &yamldoc.Error{Line: node.Line, Cause: fmt.Sprintf(format, args...)}
}
