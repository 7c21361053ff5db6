package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// structure lists the fields of a struct that the SQL spells out, so that a reader of one does not depend on the rest.
type structure struct {
	names  []string
	values []value
}

// structure evaluates the arguments of parser.Struct.
func (r *resolver) structure(args []parser.Node, s *scope) value {
	var fields structure
	for i := range args {
		node, name := unlabelled(&args[i])
		if name == "" {
			name = r.implicitName(node)
		}
		fields.names, fields.values = append(fields.names, name), append(fields.values, r.expr(node, s))
	}
	return fields.value()
}

// namedStructure evaluates Spark's named_struct('name', e, ...).
func (r *resolver) namedStructure(args []parser.Node, s *scope) value {
	all := r.exprs(args, s)
	var fields structure
	for i := 0; i < len(args); i += 2 {
		if i+1 == len(args) || all[i].sum != constantValue(args[i].Text).sum {
			return apply("named struct", 0, all...)
		}
		fields.names, fields.values = append(fields.names, literal(&args[i])), append(fields.values, all[i+1])
	}
	return fields.value()
}

func (fields *structure) value() value {
	v := apply("struct", 0, append(slices.Clone(fields.values), constantValue(fields.names...))...)
	// A star or an expression may give a field of any name.
	if !slices.Contains(fields.names, "") {
		v.fields = fields
	}
	return v
}

// pick follows a path into a struct.
func pick(c column, path []string) column {
	for _, name := range path {
		if !c.is(noSuchField) {
			c.name, c.vague, c.value = name, nil, c.field(name)
		}
	}
	return c
}

func (v value) field(name string) value {
	switch {
	case v.fields != nil:
		// Every warehouse with structs matches their names in any case.
		if i := slices.IndexFunc(v.fields.names, func(own string) bool { return strings.EqualFold(own, name) }); i >= 0 {
			return v.fields.values[i]
		}
		return derive("field", digestTexts(name), v).with(noSuchField)
	case v.wrapped != nil:
		return v.wrapped.side.wrap(v.wrapped.inner.field(name))
	}
	return apply("field", strict, v, constantValue(name))
}
