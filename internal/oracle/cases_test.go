package oracle

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/lineage"
)

var casesFlag = flag.String("cases", "testdata/*.txtar", "the examples for TestCases to judge")

// readCase reads what Example.String writes. The project file and the source shop.t are given unless it has its own.
func readCase(archive *txtar.Archive) (base, head Files) {
	base = Files{
		"dbt_project.yml":    "name: shop\n",
		"models/sources.yml": "sources: [{name: shop, tables: [{name: t}]}]\n",
		sourcePath("t"): "select * from (values (1, 1, 10, 'a'), (2, 1, 30, 'B'), (3, 2, 20, 'b'), (3, 2, 20, 'b'), " +
			"(4, null, 5, null), (5, 3, null, '01'), (6, null, 7, '1')) t(id, k, v, s)\n",
	}
	edited := Files{}
	for _, file := range archive.Files {
		if path, ok := strings.CutPrefix(file.Name, "head/"); ok {
			edited[path] = string(file.Data)
		} else {
			base[path] = string(file.Data)
		}
	}
	head = maps.Clone(base)
	maps.Copy(head, edited)
	maps.DeleteFunc(head, func(_, content string) bool { return content == "" })
	return base, head
}

// TestCases judges edits that a careless analysis gets wrong. Execution gives the answers, so the files hold none.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob(*casesFlag)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases match %s: %v", *casesFlag, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			base, head := readCase(archive)
			oracle := Oracle{Dir: "."}
			if _, failures, err := oracle.Built(t.Context(), base); err != nil || len(failures) > 0 {
				t.Fatalf("base does not build: %v %q", err, failures)
			}
			verdict, err := oracle.Judge(t.Context(), base, head)
			if err != nil {
				t.Fatal(err)
			}
			for _, finding := range only(verdict.Findings, func(f Finding) bool { return f.Kind != Needless }) {
				t.Error(finding)
			}
		})
	}
}

const smallChange = `
-- models/a.sql --
select
  id,
  s,
  v
from {{ source('shop', 't') }}
-- head/models/a.sql --
select
  id,
  s,
  v + 1 as v
from {{ source('shop', 't') }}
-- models/reads_v.sql --
select id, v from {{ ref('a') }}
-- models/reads_id.sql --
select id from {{ ref('a') }}
`

func TestOracleNoticesAWrongPlan(t *testing.T) {
	base, head := readCase(txtar.Parse([]byte(smallChange)))
	for _, c := range []struct {
		kind  FindingKind
		node  string
		spoil func(*classify.Plan)
	}{
		{MissedModel, "reads_v", func(p *classify.Plan) { p.Validate = p.Validate[:1] }},
		{MissedColumn, "a", func(p *classify.Plan) { p.Validate[0].Columns = []string{"id"} }},
		{FalseError, "a", func(p *classify.Plan) { p.Errors = []lineage.Problem{{Name: "a", File: "models/a.sql"}} }},
		{Needless, "reads_id", func(p *classify.Plan) { p.Validate = append(p.Validate, classify.Kept{Entry: p.Pruned[0]}) }},
	} {
		verdict, err := Oracle{Dir: ".", spoil: c.spoil}.Judge(t.Context(), base, head)
		if err != nil {
			t.Fatal(err)
		}
		if found := verdict.Findings; len(found) != 1 || found[0].Kind != c.kind || found[0].Node != c.node {
			t.Errorf("want the %s %s, got %v", c.kind, c.node, found)
		}
	}
}

func TestShrinkKeepsOnlyWhatTheFaultNeeds(t *testing.T) {
	base, head := readCase(txtar.Parse([]byte(smallChange)))
	oracle := Oracle{Dir: ".", spoil: func(p *classify.Plan) { p.Validate = nil }}
	shrunk := oracle.Shrink(t.Context(), Example{Finding: Finding{Kind: MissedModel, Node: "reads_v"}, Base: base, Edit: Edit{Head: head}})
	if slices.Contains(shrunk.paths(), "models/reads_id.sql") || strings.Contains(shrunk.Head["models/a.sql"], "s,") {
		t.Errorf("not shrunk:\n%s", shrunk)
	}
	base, head = readCase(txtar.Parse([]byte(shrunk.String())))
	verdict, err := oracle.Judge(t.Context(), base, head)
	if err != nil || !slices.Contains(verdict.Findings, shrunk.Finding) {
		t.Errorf("the printed example does not show the fault: %v %v\n%s", verdict, err, shrunk)
	}
}
