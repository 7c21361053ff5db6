package dbtlib

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

func fromJSON(s *jinja.State, args jinja.Args) jinja.Value {
	text := s.Text(s.Need(args, 0, "string"))
	if s.Spend(len(text)); !json.Valid([]byte(text)) {
		return args.Get(1, "default")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decodeJSON(s, decoder)
}

// decodeJSON reads one value of valid JSON, token by token to keep the order of keys. A closing bracket gives nil.
func decodeJSON(s *jinja.State, decoder *json.Decoder) jinja.Value {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return jinja.String(token)
	case bool:
		return jinja.Bool(token)
	case json.Number:
		if strings.ContainsAny(string(token), ".eE") {
			return s.Filter("float", jinja.String(token), jinja.Args{})
		}
		return s.Filter("int", jinja.String(token), jinja.Args{})
	case json.Delim:
		if token == ']' || token == '}' {
			return nil
		}
		var items []jinja.Value
		for item := decodeJSON(s, decoder); item != nil; item = decodeJSON(s, decoder) {
			items = append(items, item)
		}
		if token == '[' {
			return jinja.NewList(items...)
		}
		dict := jinja.NewDict()
		for i := 0; i < len(items); i += 2 {
			dict.Store(items[i], items[i+1])
		}
		return dict
	}
	return jinja.None{}
}

func fromYAML(s *jinja.State, args jinja.Args) jinja.Value {
	text := s.Text(s.Need(args, 0, "value"))
	s.Spend(len(text))
	node, err := yamldoc.Parse(text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok && fault.OverLimit {
		return &jinja.Unknown{Reason: "in the text given to fromyaml, " + fault.Cause}
	}
	if err != nil {
		return args.Get(1, "default")
	}
	return FromYAML(node, func(*yamldoc.Node) jinja.Value {
		s.Spend(1) // aliases make a short text into many values
		return nil
	})
}

// FromYAML returns a YAML value as a template sees it. special, if set, is asked first about each node; it returns nil
// to leave the node as it is.
func FromYAML(n *yamldoc.Node, special func(*yamldoc.Node) jinja.Value) jinja.Value {
	if n == nil {
		return jinja.None{}
	}
	if special != nil {
		if v := special(n); v != nil {
			return v
		}
	}
	switch n.Kind {
	case yamldoc.Bool:
		return jinja.Bool(n.True())
	case yamldoc.Int:
		return jinja.Int(n.Int())
	case yamldoc.Float:
		return jinja.Float(n.Float())
	case yamldoc.String:
		return jinja.String(n.Text)
	case yamldoc.List:
		items := make([]jinja.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = FromYAML(item, special)
		}
		return jinja.NewList(items...)
	case yamldoc.Map:
		dict := jinja.NewDict()
		for key, item := range n.Pairs {
			dict.Set(key, FromYAML(item, special))
		}
		return dict
	}
	return jinja.None{}
}
