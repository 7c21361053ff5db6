package dbtlib

import (
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Relation is dbt's Relation. It must not change once a template has it.
type Relation struct {
	// Each part is a jinja.String, a *jinja.Symbol or jinja.None.
	Database, Schema, Identifier jinja.Value
	// Type is table, view, cte or the like, or empty.
	Type             string
	Quoting, Include Policy
	// Node is the host's: the ID of the node that this names. A copy keeps it unless a part changes.
	Node string
	// OnPart, if set, maps a template's reads of "database", "schema" and "identifier". Printing does not use it.
	// A copy keeps it unless a part changes.
	OnPart func(part string, value jinja.Value) jinja.Value

	adapter *Adapter
}

// NewRelation returns a relation with the adapter's policies.
func (a *Adapter) NewRelation(database, schema, identifier jinja.Value) *Relation {
	return &Relation{
		Database: orNone(database), Schema: orNone(schema), Identifier: orNone(identifier),
		Quoting: a.Quoting, Include: Policy{true, true, true}, adapter: a,
	}
}

func orNone(v jinja.Value) jinja.Value {
	if v == nil {
		return jinja.None{}
	}
	return v
}

// part is one of the three parts of a name, with its settings.
type part struct {
	name             string
	value            *jinja.Value
	quoted, included *bool
}

func (r *Relation) parts() [3]part {
	return [...]part{
		{"database", &r.Database, &r.Quoting.Database, &r.Include.Database},
		{"schema", &r.Schema, &r.Quoting.Schema, &r.Include.Schema},
		{"identifier", &r.Identifier, &r.Quoting.Identifier, &r.Include.Identifier},
	}
}

// TypeName implements jinja.Value.
func (r *Relation) TypeName() string { return r.adapter.class + "Relation" }

// spell hands the name to two writers, in order: one for the punctuation and one for the parts.
func (r *Relation) spell(punctuation func(string), value func(jinja.Value)) {
	separator := ""
	for _, p := range r.parts() {
		if !*p.included || isNone(*p.value) {
			continue
		}
		quote := ""
		if *p.quoted {
			quote = r.adapter.quote
		}
		punctuation(separator)
		punctuation(quote)
		value(*p.value)
		punctuation(quote)
		separator = "."
	}
}

// String is the name as SQL, in the default run.
func (r *Relation) String() string {
	text := make([]byte, 0, 96)
	r.spell(func(mark string) { text = append(text, mark...) }, func(v jinja.Value) {
		plain, ok := jinja.Default(v).(jinja.String)
		if !ok {
			plain = jinja.UnknownText
		}
		text = append(text, plain...)
	})
	return string(text)
}

// Print implements jinja.Printer.
func (r *Relation) Print(s *jinja.State) (jinja.Value, error) {
	plain := true
	r.spell(func(string) {}, func(v jinja.Value) {
		_, isString := v.(jinja.String)
		plain = plain && isString
	})
	if plain {
		return jinja.String(r.String()), nil
	}
	var pieces []jinja.Value
	r.spell(func(mark string) { pieces = append(pieces, jinja.String(mark)) }, func(v jinja.Value) { pieces = append(pieces, v) })
	return s.Concat(pieces...), nil
}

// Repr implements jinja.Representer.
func (r *Relation) Repr(s *jinja.State) (jinja.Value, error) {
	return s.Concat(jinja.String("<"+r.TypeName()+" "), r, jinja.String(">")), nil
}

// Key implements jinja.Keyed.
func (r *Relation) Key() string {
	key := append(make([]byte, 0, 160), r.Type...)
	for _, p := range r.parts() {
		key = strconv.AppendBool(strconv.AppendBool(append(key, 0), *p.quoted), *p.included)
		if text, ok := (*p.value).(jinja.String); ok {
			key = append(append(key, '\''), text...)
		} else {
			key = append(key, jinja.Repr(*p.value)...)
		}
	}
	return string(key)
}

// Truth implements jinja.Tester.
func (*Relation) Truth() bool { return true }

// Dict implements jinja.Mapping. Packages tell a relation by its being a mapping with this metadata.
func (r *Relation) Dict(*jinja.State) (*jinja.Dict, error) {
	path, quoting, include := jinja.NewDict(), jinja.NewDict(), jinja.NewDict()
	for _, p := range r.parts() {
		path.Set(p.name, r.read(p))
		quoting.Set(p.name, jinja.Bool(*p.quoted))
		include.Set(p.name, jinja.Bool(*p.included))
	}
	return jinja.NewDict().Set("path", path).Set("type", r.kind()).Set("quote_character", jinja.String(r.adapter.quote)).
		Set("include_policy", include).Set("quote_policy", quoting).Set("dbt_created", jinja.Bool(false)).
		Set("limit", jinja.None{}).Set("event_time_filter", jinja.None{}).
		Set("metadata", jinja.NewDict().Set("type", jinja.String(r.TypeName()))), nil
}

func (r *Relation) read(p part) jinja.Value {
	if r.OnPart != nil {
		return r.OnPart(p.name, *p.value)
	}
	return *p.value
}

func (r *Relation) kind() jinja.Value {
	if r.Type == "" {
		return jinja.None{}
	}
	return jinja.String(r.Type)
}

// Attr implements jinja.Object.
func (r *Relation) Attr(s *jinja.State, name string) (jinja.Value, error) {
	isBigQuery := r.adapter.Name == "bigquery"
	switch {
	case name == "database", name == "project" && isBigQuery:
		return r.read(r.parts()[0]), nil
	case name == "schema", name == "dataset" && isBigQuery:
		return r.read(r.parts()[1]), nil
	case name == "identifier", name == "name", name == "table":
		return r.read(r.parts()[2]), nil
	case hasWord("is_table is_view is_cte is_materialized_view is_dynamic_table is_streaming_table is_function", name):
		return jinja.Bool(r.Type == name[len("is_"):]), nil
	case name == "get":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return s.Filter("default", s.Item(r, s.Need(args, 0, "key")), jinja.Positional(orNone(args.Get(1, "default"))))
		}), nil
	}
	if run := r.method(name); run != nil {
		return function(name, run), nil
	}
	return relationClass{r.adapter}.Attr(s, name)
}

func (r *Relation) method(name string) body {
	switch name {
	case "render", "render_limited", "render_event_time_filtered":
		return func(s *jinja.State, _ jinja.Args) jinja.Value { return s.Concat(r) }
	case "quoted":
		return func(s *jinja.State, args jinja.Args) jinja.Value {
			return r.adapter.quoted(s, s.Need(args, 0, "identifier"))
		}
	case "include":
		return func(s *jinja.State, args jinja.Args) jinja.Value { return r.changed(s, "include_policy", byPart(args)) }
	case "quote":
		return func(s *jinja.State, args jinja.Args) jinja.Value { return r.changed(s, "quote_policy", byPart(args)) }
	case "replace_path":
		return func(s *jinja.State, args jinja.Args) jinja.Value { return r.changed(s, "path", byPart(args)) }
	case "without_identifier":
		return func(s *jinja.State, _ jinja.Args) jinja.Value {
			return r.changed(s, "path", jinja.NewDict().Set("identifier", jinja.None{}))
		}
	case "incorporate", "replace":
		return func(s *jinja.State, args jinja.Args) jinja.Value { return r.incorporate(s, args) }
	case "information_schema", "information_schema_only":
		return r.informationSchema
	case "matches":
		return r.matches
	}
	return nil
}

// byPart gathers the arguments database, schema and identifier.
func byPart(args jinja.Args) *jinja.Dict {
	given := jinja.NewDict()
	for i, name := range [...]string{"database", "schema", "identifier"} {
		if v := args.Get(i, name); v != nil {
			given.Set(name, v)
		}
	}
	return given
}

func (r *Relation) incorporate(s *jinja.State, args jinja.Args) *Relation {
	for i, field := range args.Names {
		r = r.changed(s, field, args.Named[i])
	}
	return r
}

// changed returns a copy with one field set. For the path and the policies, v holds the parts that change.
func (r *Relation) changed(s *jinja.State, field string, v jinja.Value) *Relation {
	next := *r
	if field == "type" {
		if next.Type = ""; !isNone(v) {
			next.Type = s.Str(v)
		}
	}
	given := s.AsDict(v)
	if given == nil {
		return &next
	}
	for _, p := range next.parts() {
		switch value := given.Get(p.name); {
		case value == nil:
		case field == "path":
			if !isNone(value) {
				value = s.Concat(value)
			}
			if *p.value != value {
				*p.value, next.Node, next.OnPart = value, "", nil
			}
		case isNone(value):
		case field == "quote_policy":
			*p.quoted = s.Truth(value)
		case field == "include_policy":
			*p.included = s.Truth(value)
		}
	}
	return &next
}

func (r *Relation) informationSchema(s *jinja.State, args jinja.Args) jinja.Value {
	schema := r.adapter.NewRelation(r.Database, nil, jinja.String("INFORMATION_SCHEMA"))
	schema.Type, schema.Quoting, schema.Quoting.Identifier = "view", r.Quoting, false
	view := args.Get(0, "view_name")
	if r.adapter.Name == "bigquery" && view != jinja.String("SCHEMATA") && view != jinja.String("SCHEMATA_OPTIONS") && !isNone(view) {
		schema.Schema = r.Schema
	}
	if !isNone(view) {
		schema.Identifier = s.Concat(schema.Identifier, jinja.String("."), view)
	}
	return schema
}

func (r *Relation) matches(s *jinja.State, args jinja.Args) jinja.Value {
	wanted := byPart(args)
	for _, p := range r.parts() {
		if v := wanted.Get(p.name); !isNone(v) && !s.Equal(r.read(p), v) {
			return jinja.Bool(false)
		}
	}
	return jinja.Bool(true)
}

// relationClass is api.Relation.
type relationClass struct{ adapter *Adapter }

func (relationClass) TypeName() string { return "type" }

// Attr implements jinja.Object.
func (c relationClass) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	switch name {
	case "create":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return c.adapter.NewRelation(nil, nil, nil).changed(s, "path", byPart(args)).
				changed(s, "type", args.Get(3, "type")).incorporate(s, args)
		}), nil
	case "add_ephemeral_prefix":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return s.Concat(jinja.String("__dbt__cte__"), s.Need(args, 0, "name"))
		}), nil
	case "Table", "View", "CTE", "External", "Function":
		return jinja.String(strings.ToLower(name)), nil
	case "MaterializedView":
		return jinja.String("materialized_view"), nil
	case "create_from", "create_ephemeral_from", "scd_args", "to_dict", "get_default_quote_policy", "get_default_include_policy",
		"relation_max_name_length", "can_be_renamed", "can_be_replaced", "is_hive_metastore", "is_delta", "is_iceberg_format":
		return notComputed("Relation." + name), nil
	}
	return nil, nil
}
