package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/lineage"
)

func TestLineageFormats(t *testing.T) {
	trace := analysed().trace
	through := &lineage.Trace{Models: []lineage.ModelTrace{
		model("orders", "amount=raw_orders.amount", "=raw_orders.status"),
		model("revenue", "total=orders.amount", "=orders.amount"),
		model("forecast", "trend=revenue.total"),
	}}
	column := Lineage{Trace: through, Node: "orders", Column: "amount"}
	golden(t, "lineage.txt", strings.Join([]string{
		Lineage{Trace: trace}.in(t, Text),
		Lineage{Trace: trace, Node: "revenue"}.in(t, Text),
		Lineage{Trace: trace, Node: "forecast", Direction: lineage.Downstream}.in(t, Text),
		column.in(t, Text),
		column.in(t, Mermaid),
		column.in(t, DOT),
	}, "\n----\n"))
}

// Each level of a chain of diamonds doubles the number of paths.
func TestTreeOpensEachModelOnce(t *testing.T) {
	const levels = 100
	trace := &lineage.Trace{}
	for i := 1; i <= levels; i++ {
		trace.Models = append(trace.Models,
			model(fmt.Sprint("left", i), fmt.Sprintf("c=top%d.c", i-1)),
			model(fmt.Sprint("right", i), fmt.Sprintf("c=top%d.c", i-1)),
			model(fmt.Sprint("top", i), fmt.Sprintf("a=left%d.c", i), fmt.Sprintf("b=right%d.c", i)))
	}
	text := Lineage{Trace: trace, Node: "top0", Direction: lineage.Downstream}.in(t, Text)
	if branches := strings.Count(text, "─ "); branches != 4*levels {
		t.Errorf("the tree has %d branches", branches)
	}
	wantAll(t, text, "top1 (see above)", "[200] top100")
}

func TestMermaidStaysWithinItsLimits(t *testing.T) {
	d := newDiagram()
	for i := range 1000 {
		for parent := max(i-5, 0); parent < i; parent++ {
			d.link(vertexKey{node: fmt.Sprint(parent, strings.Repeat("<", 300))}, vertexKey{node: fmt.Sprint(i, strings.Repeat("<", 300))}, "grouping")
		}
	}
	text := d.mermaid(mermaidMaxVertices)
	if edges := strings.Count(text, "-.->"); len(text) > 50_000 || edges != mermaidMaxEdges {
		t.Errorf("%d characters and %d edges", len(text), edges)
	}
	wantAll(t, text, "Not drawn: 850 more nodes, 455 edges between these")
}

func TestPrunedModelsDoNotCrowdTheGraph(t *testing.T) {
	f := large(200)
	for _, k := range f.Plan.Validate[3:] {
		f.Plan.Pruned = append(f.Plan.Pruned, k.Entry)
	}
	f.Plan.Validate, f.Outcome = f.Plan.Validate[:3], nil
	wantAll(t, f.in(t, Markdown), "0002<br>validate", `"Not drawn: 180 pruned models"`)
}

func TestCompiledTextIsSQL(t *testing.T) {
	c := Compiled{
		Models:   []CompiledModel{{Name: "a\ndrop table b", SQL: "\nselect\t'\x1b'\n\n"}, {Name: "c", SQL: "select 2"}},
		Unknowns: []lineage.Problem{{Name: "c", File: "c.sql", Line: 1, Message: "runs a query"}},
	}
	piped := written(t, func(w *strings.Builder) error { return c.Write(w, Text, Style{}) })
	if want := "-- not exact: c.sql:1: c: runs a query\n-- a drop table b\nselect\t'\x1b'\n\n-- c\nselect 2\n"; piped != want {
		t.Errorf("got %q, want %q", piped, want)
	}
	wantAll(t, written(t, func(w *strings.Builder) error { return c.Write(w, Text, Style{Width: 80}) }), "select\t'\\x1b'\n")
}
