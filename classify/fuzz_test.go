package classify_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/fixture"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/parser"
)

// FuzzResolve checks that the resolver handles every tree that the parser gives, and that a comment means nothing to it.
func FuzzResolve(f *testing.F) {
	dialects := parser.Names()
	paths, _ := filepath.Glob("../testdata/classify/*.txtar")
	for _, path := range paths {
		for _, c := range readCases(f, path) {
			if sql, found := c.head["a"]; found {
				f.Add(uint8(slices.Index(dialects, c.dialect())), sql)
			}
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		if strings.Contains(sql, "fuzzed") {
			t.Skip("a ref to itself or its child is a cycle, which ends the run")
		}
		shop := func(sql string) fixture.Files {
			return fixture.Shop(fixture.Files{"fuzzed": sql, "fuzzed_child": "select * from @fuzzed"})
		}
		plan := compare(t, dialects[int(dialect)%len(dialects)], shop(sql), shop(sql+"\n/* c */"))
		trace := plan.HeadGraph.TraceNodes(plan.Head.Nodes)
		unknowns := slices.Concat(plan.Unknowns, trace.Unknowns)
		if slices.ContainsFunc(unknowns, func(p lineage.Problem) bool { return strings.Contains(p.Message, "runtime error") }) {
			t.Fatal(unknowns)
		}
		if len(unknowns) == 0 && len(plan.Validate)+len(plan.Errors) > 0 {
			t.Errorf("a comment gives %v and the errors %v", plan.Validate, plan.Errors)
		}
	})
}
