package lineage

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/parser"
)

// window evaluates a call with OVER.
func (r *resolver) window(name string, n, over *parser.Node, s *scope) value {
	call := r.invocation(name, n, s)
	parts := r.windowParts(over, s)
	partition := valueSet(r.exprs(parts.partition, s))
	input := s.rows
	if len(input.keys) > 0 && s.list != nil && slices.ContainsFunc(s.list.items, func(it item) bool { return it.has&hasExpansion != 0 }) {
		input.keys = nil // Spark multiplies the rows before it computes windows.
	}
	order := derive("order", sum{}, r.windowOrder(parts.order, partition, input, s)...)
	if name == "row_number" && input.uniqueOn(partition) {
		return soleRowNumber()
	}
	frame := r.generic(&parser.Node{Kids: parts.frame.Kids}, s, "name", "refname", "partitionClause", "orderClause")
	v := derive("window", s.rows.sum(), call, derive("partition", sum{}, partition...), order, frame).typed(call.sqlType)
	v = v.noisyIf(r.picksAmongTies(name), tied)
	if name == "row_number" {
		v.traits |= rowNumber
		s.rows = s.rows.withKey(append(partition, v)...)
	}
	return v
}

// soleRowNumber is row_number() over partitions of one row.
func soleRowNumber() value {
	return constantValue("sole row").typed(typeNamed(someInteger)).with(rowNumber)
}

// windowOrder evaluates the keys of a window's order, and keeps those that can tell two rows of a partition apart.
func (r *resolver) windowOrder(keys []parser.Node, partition []value, input rows, s *scope) (order []value) {
	settled := slices.Clip(partition)
	for i := range keys {
		// The first key stays whatever it is, since a frame can measure distances in it.
		if v := r.expr(keys[i].Get("node"), s); i == 0 || !holds(settled, v) && !input.uniqueOn(settled) {
			order = append(order, r.sortKey(&keys[i], v))
			settled = append(settled, v)
		}
	}
	return order
}

type windowParts struct {
	partition, order []parser.Node
	frame            *parser.Node
}

// windowParts follows a window through the named ones that it builds on.
func (r *resolver) windowParts(over *parser.Node, s *scope) windowParts {
	parts := windowParts{frame: over}
	base := over.Str("refname")
	if name := over.Str("name"); name != "" {
		base, parts.frame = name, nil
	}
	for range len(s.windows) + 1 {
		if parts.partition == nil {
			parts.partition = over.List("partitionClause")
		}
		if parts.order == nil {
			parts.order = over.List("orderClause")
		}
		if base == "" {
			return parts
		}
		pos := over.Pos
		if over = r.namedWindow(base, s); over == nil {
			r.fail(pos, "window %s is not defined", base)
			break
		}
		// Some warehouses let a window inherit a frame.
		if parts.frame == nil || hasFrame(over) && !hasFrame(parts.frame) {
			parts.frame = over
		}
		base = over.Str("refname")
	}
	return windowParts{frame: &parser.Node{}}
}

func hasFrame(window *parser.Node) bool {
	const defaultFrame = "1058" // RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW, left unsaid.
	return window.Str("frameOptions") != defaultFrame
}

func (r *resolver) namedWindow(name string, s *scope) *parser.Node {
	for i := range s.windows {
		if r.names.same(s.windows[i].Str("name"), name) {
			return &s.windows[i]
		}
	}
	return nil
}
