package dbtlib

import (
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// typeSystem is what an adapter's Column knows about types. Each list holds words between spaces, and a type's own
// spaces are written as underscores.
type typeSystem struct {
	strings, integers, floats, numerics string
	// labels holds pairs for translate_type: a name, and the adapter's for it.
	labels []string
	// stringType is the type of text with a size, and stringSize the size of text without one.
	stringType string
	stringSize int
	// unsized are the types of text whose data_type gets no size unless they have one.
	unsized string
	// verbatim is whether data_type is the type as the warehouse gave it, lower whether in lower case.
	verbatim, lower bool
	// numericName replaces the name given to numeric_type, and bareNumeric drops its precision and scale.
	numericName string
	bareNumeric bool
}

func typesOf(adapter string) typeSystem {
	t := typeSystem{
		strings:    "text character_varying character varchar",
		integers:   "smallint integer bigint smallserial serial bigserial int2 int4 int8 serial2 serial4 serial8",
		floats:     "real float4 float double_precision float8 double",
		numerics:   "numeric decimal",
		labels:     []string{"STRING", "TEXT"},
		stringType: "character varying",
		stringSize: 256,
	}
	switch adapter {
	case "postgres":
		t.unsized = "text character_varying"
	case "duckdb":
		t.integers = "tinyint smallint integer bigint hugeint utinyint usmallint uinteger ubigint int1 int2 int4 int8 short int signed long"
	case "snowflake":
		t.integers, t.numerics = "", "int integer bigint smallint tinyint byteint numeric decimal number"
		t.stringSize = 16 << 20
	case "bigquery":
		t.strings, t.integers, t.floats, t.numerics = "string", "int64", "float64", "numeric"
		t.labels = []string{"TEXT", "STRING", "FLOAT", "FLOAT64", "INTEGER", "INT64"}
		t.verbatim, t.bareNumeric = true, true
	case "databricks":
		t.labels, t.verbatim, t.lower, t.numericName = []string{"LONG", "BIGINT"}, true, true, "decimal"
	case "trino":
		t.strings, t.integers, t.numerics = "varchar char", "tinyint smallint integer int bigint", "decimal"
		t.labels = []string{"STRING", "VARCHAR", "FLOAT", "DOUBLE"}
		t.stringType, t.stringSize, t.unsized = "varchar", 1<<31-2, "varchar"
	}
	return t
}

func (t *typeSystem) translate(name string) string {
	for i := 0; i < len(t.labels); i += 2 {
		if strings.EqualFold(name, t.labels[i]) {
			name = t.labels[i+1]
			break
		}
	}
	if t.lower {
		return strings.ToLower(name)
	}
	return name
}

// Column is dbt's Column.
type Column struct {
	// Type includes any size: numeric(10,2).
	Name, Type string
	// OnType, if set, hears each read of the type. Inspected is false for data_type and dtype, and true for
	// is_string() and the like. If it returns a value, the template gets that instead.
	OnType func(s *jinja.State, inspected bool) jinja.Value

	adapter *Adapter
}

// NewColumn returns a column.
func (a *Adapter) NewColumn(name, dataType string) *Column {
	return &Column{Name: name, Type: dataType, adapter: a}
}

// TypeName implements jinja.Value.
func (*Column) TypeName() string { return "Column" }

// Key implements jinja.Keyed.
func (c *Column) Key() string { return strconv.Quote(c.Name) + c.Type }

// Repr implements jinja.Representer.
func (c *Column) Repr(s *jinja.State) (jinja.Value, error) {
	return s.Concat(jinja.String("<Column "+c.Name+" ("), s.Attr(c, "data_type"), jinja.String(")>")), nil
}

// Attr implements jinja.Object.
func (c *Column) Attr(s *jinja.State, name string) (jinja.Value, error) {
	switch name {
	case "name", "column":
		return jinja.String(c.Name), nil
	case "quoted":
		return jinja.String(c.adapter.Quote(c.Name)), nil
	case "data_type", "expanded_data_type":
		return c.typed(s, false, jinja.String(c.dataType())), nil
	case "dtype":
		base, _ := c.split()
		return c.typed(s, false, jinja.String(base)), nil
	case "char_size":
		return c.typed(s, true, c.size(0, 1)), nil
	case "numeric_precision":
		return c.typed(s, true, c.size(0, 2)), nil
	case "numeric_scale":
		return c.typed(s, true, c.size(1, 2)), nil
	case "literal":
		return function(name, c.literal), nil
	case "fields", "mode", "flatten", "can_expand_to", "is_struct", "is_array", "is_object", "is_map", "comment":
		return notComputed("Column." + name), nil
	}
	if answer := c.inspect(name); answer != nil {
		return function(name, func(s *jinja.State, _ jinja.Args) jinja.Value { return c.typed(s, true, answer) }), nil
	}
	return columnClass{c.adapter}.Attr(s, name)
}

// typed passes something that depends on the type through OnType.
func (c *Column) typed(s *jinja.State, inspected bool, v jinja.Value) jinja.Value {
	if c.OnType != nil {
		if instead := c.OnType(s, inspected); instead != nil {
			return instead
		}
	}
	return v
}

func (c *Column) inspect(method string) jinja.Value {
	switch t := &c.adapter.types; method {
	case "is_string":
		return jinja.Bool(c.is(t.strings))
	case "is_integer":
		return jinja.Bool(c.is(t.integers))
	case "is_float":
		return jinja.Bool(c.is(t.floats))
	case "is_numeric":
		return jinja.Bool(c.is(t.numerics))
	case "is_number":
		return jinja.Bool(c.is(t.integers) || c.is(t.floats) || c.is(t.numerics))
	case "string_size":
		return c.stringSize()
	}
	return nil
}

func (c *Column) is(types string) bool {
	base, _ := c.split()
	return hasWord(types, strings.ReplaceAll(strings.ToLower(base), " ", "_"))
}

// split parts numeric(10,2) into its name and its sizes. Any other use of brackets stays in the name.
func (c *Column) split() (base string, sizes []jinja.Value) {
	base, rest, _ := strings.Cut(c.Type, "(")
	if c.adapter.types.verbatim || !strings.HasSuffix(rest, ")") {
		return c.Type, nil
	}
	for size := range strings.SplitSeq(rest[:len(rest)-1], ",") {
		n, err := strconv.Atoi(strings.TrimSpace(size))
		if err != nil {
			return c.Type, nil
		}
		sizes = append(sizes, jinja.Int(n))
	}
	return base, sizes
}

// size returns one of the type's sizes if it has that many, and None otherwise.
func (c *Column) size(index, count int) jinja.Value {
	if _, sizes := c.split(); len(sizes) == count {
		return sizes[index]
	}
	return jinja.None{}
}

func (c *Column) stringSize() jinja.Value {
	if size := c.size(0, 1); !isNone(size) {
		return size
	}
	return jinja.Int(c.adapter.types.stringSize)
}

func (c *Column) dataType() string {
	t := &c.adapter.types
	switch _, sizes := c.split(); {
	case t.lower:
		return t.translate(c.Type)
	case t.verbatim || !c.is(t.strings) || c.is(t.unsized) && sizes == nil:
		return c.Type
	}
	return t.stringType + "(" + jinja.Repr(c.stringSize()) + ")"
}

func (c *Column) literal(s *jinja.State, args jinja.Args) jinja.Value {
	value, dataType := s.Need(args, 0, "value"), s.Attr(c, "data_type")
	if c.adapter.types.verbatim {
		return s.Concat(jinja.String("cast("), value, jinja.String(" as "), dataType, jinja.String(")"))
	}
	return s.Concat(value, jinja.String("::"), dataType)
}

// columnClass is api.Column.
type columnClass struct{ adapter *Adapter }

func (columnClass) TypeName() string { return "type" }

// Call implements jinja.Callable.
func (c columnClass) Call(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	dataType := s.Str(s.Need(args, 1, "dtype"))
	precision, scale := args.Get(3, "numeric_precision"), args.Get(4, "numeric_scale")
	if size := args.Get(2, "char_size"); !isNone(size) {
		dataType += "(" + s.Str(size) + ")"
	} else if !isNone(precision) && !isNone(scale) {
		dataType += "(" + s.Str(precision) + "," + s.Str(scale) + ")"
	}
	return c.adapter.NewColumn(s.Str(s.Need(args, 0, "column")), dataType), nil
}

// Attr implements jinja.Object.
func (c columnClass) Attr(_ *jinja.State, name string) (jinja.Value, error) {
	types := &c.adapter.types
	switch name {
	case "translate_type":
		return pure(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return jinja.String(types.translate(s.Text(s.Need(args, 0, "dtype"))))
		}), nil
	case "create":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return c.adapter.NewColumn(s.Str(s.Need(args, 0, "name")), types.translate(s.Text(s.Need(args, 1, "label_or_dtype"))))
		}), nil
	case "from_description":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return c.adapter.NewColumn(s.Str(s.Need(args, 0, "name")), s.Text(s.Need(args, 1, "raw_data_type")))
		}), nil
	case "string_type":
		return function(name, func(s *jinja.State, args jinja.Args) jinja.Value {
			return s.Concat(jinja.String(types.stringType+"("), s.Need(args, 0, "size"), jinja.String(")"))
		}), nil
	case "numeric_type":
		return function(name, types.numericType), nil
	}
	return nil, nil
}

func (t *typeSystem) numericType(s *jinja.State, args jinja.Args) jinja.Value {
	name, precision, scale := s.Need(args, 0, "dtype"), s.Need(args, 1, "precision"), s.Need(args, 2, "scale")
	if t.numericName != "" {
		name = jinja.String(t.numericName)
	}
	if t.bareNumeric || isNone(precision) || isNone(scale) {
		return name
	}
	return s.Concat(name, jinja.String("("), precision, jinja.String(","), scale, jinja.String(")"))
}
