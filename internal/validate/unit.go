package validate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// runUnitTest runs a model over its fixtures, and compares the columns that the test expects, in any order of rows.
func (r *run) runUnitTest(ctx context.Context, s *side, test *manifest.UnitTest) (verdict, error) {
	model := copyOf{s, s.project.Node(test.Model)}
	inputs := make([]*table, len(test.Given))
	jobs := make([]func() error, len(test.Given))
	for i, fixture := range test.Given {
		jobs[i] = func() (err error) {
			inputs[i], err = r.given(ctx, model, fixture)
			return err
		}
	}
	if err := measure.Together(jobs...); err != nil {
		return verdict{}, err
	}
	given := map[string]*table{model.node.ID: r.reserve(ctx, model.node)}
	for i, fixture := range test.Given {
		given[fixture.Node] = inputs[i]
	}

	query, err := r.compile(ctx, model, manifest.Run{Unit: test}, given)
	if err != nil {
		return verdict{}, err
	}
	actual, err := r.storeAndList(ctx, model.node, query.sql)
	if err != nil {
		return verdict{}, query.explain(err)
	}
	expected, err := r.expected(ctx, model.node, test.Expect, actual)
	if err != nil {
		return verdict{}, err
	}
	diff, err := compare.Tables(ctx, r.w, expected, actual, compare.Options{Tolerance: r.tolerance(), CountsOnly: true})
	if err != nil {
		return verdict{}, err
	}
	if i := slices.IndexFunc(diff.Schema, func(c compare.SchemaChange) bool { return c.Change == compare.Removed }); i >= 0 {
		return verdict{}, missingColumn(test.Expect, diff.Schema[i].Column, model.node)
	}
	rows := diff.Rows
	if rows.Added+rows.Removed == 0 {
		return verdict{status: TestPass}, nil
	}
	message := fmt.Sprintf("expected rows that are missing: %d; rows that are not expected: %d", rows.Removed, rows.Added)
	for _, column := range diff.Columns {
		message += "; " + column.Name + " differs"
	}
	return verdict{status: TestFail, failures: max(rows.Added, rows.Removed), message: message}, nil
}

// given stores a fixture with all the columns and types of the table that it stands for.
func (r *run) given(ctx context.Context, model copyOf, fixture manifest.Fixture) (*table, error) {
	input := copyOf{model.side, model.side.project.Node(fixture.Node)}
	if input.node == nil {
		return nil, wouldFail("%s:%d: the fixture is for a node that does not exist", fixture.File, fixture.Line)
	}
	if fixture.SQL != "" {
		return r.sqlFixture(ctx, input.node, fixture)
	}
	original, err := r.whole(ctx, input)
	if err != nil {
		return nil, err
	}
	like, err := original.columns()
	if err != nil {
		return nil, err
	}
	if len(like.Columns) == 0 {
		return nil, missingSource(sourceTable{input, original})
	}
	return r.rowFixture(ctx, input.node, fixture, like)
}

// expected stores the rows that a test expects, with the types of those that the model gave.
func (r *run) expected(ctx context.Context, model *manifest.Node, fixture manifest.Fixture, actual compare.Table) (compare.Table, error) {
	var t *table
	var err error
	if fixture.SQL != "" {
		t, err = r.sqlFixture(ctx, model, fixture)
	} else {
		if len(fixture.Columns) > 0 {
			actual.Columns = slices.DeleteFunc(slices.Clone(actual.Columns), func(c warehouse.Column) bool { return !containsFold(fixture.Columns, c.Name) })
		}
		t, err = r.rowFixture(ctx, model, fixture, actual)
	}
	if err != nil {
		return compare.Table{}, err
	}
	return t.columns()
}

func (r *run) sqlFixture(ctx context.Context, node *manifest.Node, fixture manifest.Fixture) (*table, error) {
	t, err := r.store(ctx, node, fixture.SQL)
	return t, quoting(err, fixture.SQL)
}

// rowFixture stores rows in a table like another. Columns that the fixture leaves out are null.
func (r *run) rowFixture(ctx context.Context, node *manifest.Node, fixture manifest.Fixture, like compare.Table) (*table, error) {
	position := map[warehouse.Column]int{}
	for i, name := range fixture.Columns {
		column, ok := like.Find(name)
		if !ok {
			return nil, missingColumn(fixture, name, node)
		}
		position[column] = i
	}
	row := func(cells []manifest.Cell) string {
		items := make([]string, len(like.Columns))
		for i, column := range like.Columns {
			cell, typeName := manifest.Cell{Null: true}, column.Type
			if at, ok := position[column]; ok && at < len(cells) {
				cell = cells[at]
			}
			if column.Family() == warehouse.Text {
				// A cast to a narrow text type would cut the value short.
				typeName = r.w.SQL.TextType
			}
			items[i] = r.w.SQL.Value(cell, typeName) + " as " + r.w.SQL.Name(column.Name)
		}
		return "select " + commas(items)
	}
	selects := []string{row(nil) + " from " + measure.OneRow + " where 1 = 0"}
	for _, cells := range fixture.Rows {
		selects = append(selects, row(cells))
	}
	query := strings.Join(selects, "\nunion all ")
	t, err := r.store(ctx, node, query)
	return t, quoting(err, query)
}

func missingColumn(fixture manifest.Fixture, name string, node *manifest.Node) error {
	return wouldFail("%s:%d: the fixture names the column %s, which %s lacks", fixture.File, fixture.Line, name, node.Name)
}
