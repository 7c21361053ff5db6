package manifest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// adapterAttr gives the attributes of `adapter`.
func (s *session) adapterAttr(_ *jinja.State, name string) (jinja.Value, error) {
	var method function
	switch name {
	case "dispatch":
		method = s.dispatch
	case "get_relation":
		method = s.getRelation
	case "get_columns_in_relation":
		method = s.getColumns
	case "execute":
		method = s.execute
	default:
		if value := s.pkg.project.loader.adapter.Attr(name); value != nil {
			return value, nil
		}
		method = func(state *jinja.State, _ jinja.Args) (jinja.Value, error) {
			if s.phase == parsing {
				return jinja.Undefined{Name: name}, nil
			}
			return s.ask(state, "it calls adapter."+name+", which needs the warehouse"), nil
		}
	}
	return &jinja.Func{Name: name, Fn: method}, nil
}

// ask stands for an answer of the warehouse. The question may have effects, so it counts even if the answer is unused.
func (s *session) ask(state *jinja.State, reason string) *jinja.Unknown {
	s.fallBack(state, reason)
	return &jinja.Unknown{Reason: reason}
}

func (s *session) dispatch(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	name := state.Str(state.Need(args, 0, "macro_name"))
	found, missing := s.pkg.dispatch(name, text(args.Get(1, "macro_namespace")))
	switch {
	case missing != "":
		return missingPackage(missing), nil
	case found == nil:
		// dbt's own adapters have many macros that we do not.
		return nil, jinja.Unsupportedf("adapter.dispatch finds no macro for %q", name)
	}
	return s.utility(found), nil
}

// nodeAt finds the node whose place this is, among those that the template was handed.
func (s *session) nodeAt(relation *dbtlib.Relation) *definition {
	id := relation.Node
	for _, table := range s.tables {
		if id == "" && table.Relation.is(placeOf(relation)) {
			id = table.Node
		}
	}
	if id == "" {
		return nil
	}
	return s.pkg.project.byID[id].definition
}

// getRelation is adapter.get_relation. Whether a table exists belongs to the run.
func (s *session) getRelation(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	if s.phase == parsing {
		if sought := (Relation{text(args.Get(0, "database")), text(args.Get(1, "schema")), text(args.Get(2, "identifier"))}); sought.Identifier != "" {
			s.sought = addNew(s.sought, sought)
		}
		return nil, nil
	}
	p := s.pkg.project
	relation := p.relation(nil, Relation{})
	relation.Database, relation.Schema, relation.Identifier = args.Or(0, "database", jinja.None{}),
		args.Or(1, "schema", jinja.None{}), state.Need(args, 2, "identifier")
	parts := jinja.Tuple{relation.Database, relation.Schema, relation.Identifier}
	for _, part := range parts {
		if unknown, ok := part.(*jinja.Unknown); ok {
			return unknown, nil
		}
	}
	relation = s.inThisRun(relation)
	subject, d := spell(parts), s.nodeAt(relation)
	relation.Type = "table"
	if d != nil {
		relation = s.relation(d, placeOf(relation))
		if relation.Type, subject = "table", d.ID; d.Config.Materialized == "view" {
			relation.Type = "view"
		}
		if d.ID == s.node.ID {
			subject = "this"
		}
	}
	exists, err := s.exists(relation, d, subject)
	if !exists {
		return nil, err
	}
	return relation, nil
}

func (s *session) exists(relation *dbtlib.Relation, d *definition, subject string) (bool, error) {
	if s.compilation == nil {
		exists := s.path.Decide(jinja.Question{Text: "exists(" + subject + ")"})
		if !exists && subject != "this" {
			s.assumedAbsent = text(relation.Identifier)
		}
		return exists, nil
	}
	run := s.compilation.run
	switch {
	case subject == "this":
		return run.Incremental, nil
	case run.Warehouse != nil:
		columns, err := run.Warehouse.Columns(relation.String())
		return len(columns) > 0, err
	}
	return d != nil && (run.Columns != nil || run.Relation != nil), nil
}

// getColumns is adapter.get_columns_in_relation.
func (s *session) getColumns(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	if s.phase == parsing {
		return jinja.NewList(), nil
	}
	argument := state.Need(args, 0, "relation")
	relation, ok := argument.(*dbtlib.Relation)
	if !ok {
		return s.ask(state, "it lists the columns of something that is not a relation"), nil
	}
	columns, known, err := s.listColumns(relation)
	if err != nil {
		return nil, err
	}
	if !known {
		return s.unlistedColumns(relation), nil
	}
	list := make([]jinja.Value, len(columns))
	for i, each := range columns {
		column := s.pkg.project.loader.adapter.NewColumn(each.Name, each.Type)
		if list[i] = column; !each.TypeKnown {
			column.OnType = func(state *jinja.State, inspected bool) jinja.Value {
				reason := "it reads the type of " + text(relation.Identifier) + "." + each.Name + ", which only the warehouse knows"
				if inspected && !s.uniting {
					return &jinja.Unknown{Reason: reason}
				}
				if s.approximate == nil {
					s.approximate = s.here(state, reason)
				}
				return nil
			}
		}
	}
	return jinja.NewList(list...), nil
}

func unknownColumns(relation *dbtlib.Relation) string {
	return "it lists the columns of " + text(relation.Identifier) + ", which only the warehouse knows"
}

func (s *session) listColumns(relation *dbtlib.Relation) (columns []Column, known bool, err error) {
	if s.compilation != nil && s.compilation.run.Warehouse != nil && relation.Type != "cte" {
		columns, err = s.compilation.run.Warehouse.Columns(s.inThisRun(relation).String())
		return columns, true, err
	}
	if relation.Type == "cte" || s.compilation != nil && s.columns == nil {
		return nil, true, nil
	}
	d := s.nodeAt(relation)
	switch {
	case d == nil || s.compilation == nil && !slices.Contains(s.parents, d.ID):
		return nil, false, nil
	case d.Catalog != nil && d.Twin == "":
		return d.Catalog, true, nil
	case s.columns == nil:
		s.askedColumns = true
		return nil, false, nil
	}
	s.askedColumns = true
	columns, known = s.columns(d.ID)
	return columns, known, nil
}

// execute is adapter.execute, behind run_query and statement blocks. It gives a response and a table.
func (s *session) execute(state *jinja.State, args jinja.Args) (jinja.Value, error) {
	sql := state.Str(state.Need(args, 0, "sql"))
	s.statements = append(s.statements, sql)
	if s.compilation == nil || s.compilation.run.Warehouse == nil || s.opaque != nil {
		unknown := s.ask(state, "it runs a query while it compiles")
		return jinja.Tuple{unknown, unknown}, nil //nolint:nilerr // An opaque render goes on.
	}
	columns, cells, err := s.compilation.run.Warehouse.Query(sql)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	rows := make([][]jinja.Value, len(cells))
	for i, row := range cells {
		state.Spend(len(row))
		for j, cell := range row {
			rows[i] = append(rows[i], cellValue(cell, columns[j].Type))
		}
	}
	return jinja.Tuple{jinja.String("OK"), dbtlib.NewTable(names, rows)}, nil
}

// cellValue gives a query's cell the type that Python's driver would.
func cellValue(cell Cell, columnType string) jinja.Value {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(columnType), part) })
	}
	if cell.Null {
		return jinja.None{}
	}
	if value, err := strconv.ParseBool(cell.Text); err == nil && has("bool") {
		return jinja.Bool(value)
	}
	if has("int", "num", "dec", "float", "double", "real") {
		if value, err := strconv.ParseInt(cell.Text, 10, 64); err == nil {
			return jinja.Int(value)
		}
		if value, err := strconv.ParseFloat(cell.Text, 64); err == nil {
			return jinja.Float(value)
		}
	}
	return jinja.String(cell.Text)
}

// result is store_result and load_result.
func (s *session) result(state *jinja.State, function string, args jinja.Args) jinja.Value {
	name := state.Str(state.Need(args, 0, "name"))
	if function == "load_result" {
		return s.results[name]
	}
	if s.results == nil {
		s.results = map[string]jinja.Value{}
	}
	table := args.Or(2, "agate_table", dbtlib.NewTable(nil, nil))
	s.results[name] = jinja.NewDict().Set("response", state.Need(args, 1, "response")).Set("table", table).
		Set("data", state.Attr(table, "rows"))
	return jinja.String("")
}
