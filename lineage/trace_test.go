package lineage_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sqlimpact/sqlimpact/internal/fixture"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

func load(tb testing.TB, dialectName string, files fixture.Files) (*manifest.Project, *lineage.Graph) {
	dialect, err := parser.Lookup(dialectName)
	if err != nil {
		tb.Fatal(err)
	}
	projects, err := fixture.Load(dialectName, fixture.Shop(files))
	if err != nil {
		tb.Fatal(err)
	}
	return projects[0], lineage.New(projects[0], lineage.Options{Dialect: dialect})
}

// draw writes a line for each column, and one for the rows if any column decides them.
func draw(model lineage.ModelTrace) string {
	var text strings.Builder
	line := func(name string, edges []lineage.Edge) {
		text.WriteString(name + " <-")
		for _, e := range edges {
			fmt.Fprintf(&text, " %s.%s", e.Node, e.Column)
		}
		text.WriteString("\n")
	}
	for _, c := range model.Columns {
		line(c.Name, c.From)
	}
	if len(model.RowsFrom) > 0 {
		line("(rows)", model.RowsFrom)
	}
	return text.String()
}

// TestEdges runs testdata/lineage.txtar. Each section is named for a dialect, and holds a query, then its edges.
func TestEdges(t *testing.T) {
	archive, err := txtar.ParseFile("../testdata/lineage.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range archive.Files {
		t.Run(section.Name, func(t *testing.T) {
			sql, want, _ := strings.Cut(string(section.Data), "\n\n")
			project, graph := load(t, strings.Fields(section.Name)[0], fixture.Files{"m": sql})
			trace, err := graph.Trace(project.Node("model.shop.m"), "", lineage.Downstream)
			if err != nil || len(trace.Unknowns) > 0 {
				t.Fatal(err, trace.Unknowns)
			}
			if got := draw(trace.Models[0]); got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
		})
	}
}

func TestTraceFollowsOneColumn(t *testing.T) {
	project, graph := load(t, "postgres", fixture.Files{
		"everything": "select * from @raw.orders",
		"again":      "select * from @everything",
		"priced":     "select id, amount * 2 as price from @again",
		"dear":       "select id from @priced where price > 5",
		"ids":        "select id from @priced",
	})
	for _, c := range []struct {
		node, column string
		direction    lineage.Direction
		want         string
	}{
		{"priced", "PRICE", lineage.Upstream, "everything\namount <- raw.orders.amount\nagain\namount <- everything.amount\npriced\nprice <- again.amount\n"},
		{"everything", "amount", lineage.Downstream, "everything\namount <-\nagain\namount <- everything.amount\npriced\nprice <- again.amount\ndear\n(rows) <- priced.price\n"},
	} {
		trace, err := graph.Trace(project.Node("model.shop."+c.node), c.column, c.direction)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, model := range trace.Models {
			got += model.Name + "\n" + draw(model)
		}
		if got != c.want {
			t.Errorf("%s.%s: got:\n%swant:\n%s", c.node, c.column, got, c.want)
		}
	}

	_, err := graph.Trace(project.Node("model.shop.priced"), "cost", lineage.Both)
	if missing, ok := errors.AsType[*lineage.NoColumnError](err); !ok || !slices.Equal(missing.Known, []string{"id", "price"}) {
		t.Errorf("got %v for a column that is not there", err)
	}
}

func TestGrainAndNoise(t *testing.T) {
	_, graph := load(t, "duckdb", fixture.Files{
		"paid":   "select order_id, method, sum(amount) as paid from @payments group by all",
		"cards":  "select order_id as id, paid, random() as luck from @paid where method = 'card'",
		"some":   "select * from @orders limit 5",
		"copied": "select luck + 1 as more from @cards",
	})
	if got := graph.Grain("model.shop.cards"); !reflect.DeepEqual(got, [][]string{{"id"}}) {
		t.Errorf("the grain of cards is %v", got)
	}
	if got := graph.Grain("model.shop.orders"); got != nil {
		t.Errorf("the grain of orders is %v", got)
	}
	for id, want := range map[string]lineage.Noise{"paid": {}, "some": {Possible: true}, "copied": {Volatile: []string{"more"}}} {
		if got := graph.Noise("model.shop." + id); !reflect.DeepEqual(got, want) {
			t.Errorf("the noise of %s is %+v, want %+v", id, got, want)
		}
	}
}

// TestDoubling checks chains whose expansion would never end.
func TestDoubling(t *testing.T) {
	for name, c := range map[string]struct {
		step  string
		falls bool
	}{
		"values":  {"select a.x + b.x as x from c%[1]d a, c%[1]d b", false},
		"unions":  {"select * from c%[1]d union all by name select * from c%[1]d", false},
		"columns": {"select * from c%[1]d a, c%[1]d b", true},
	} {
		t.Run(name, func(t *testing.T) {
			sql := "with c0 as (select * from @raw.orders)"
			for i := range 200 {
				sql += fmt.Sprintf(", c%d as (%s)", i+1, fmt.Sprintf(c.step, i))
			}
			_, graph := load(t, "duckdb", fixture.Files{"m": sql + " select x from c200"})
			m := graph.Meaning("model.shop.m")
			if x, _ := m.Column("x"); (m.Unknown != nil) != c.falls || len(x.From()) == 0 {
				t.Errorf("unknown: %v, edges: %v", m.Unknown, x.From())
			}
		})
	}
}
