package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func environmentOf(values map[string]string) *Environment {
	return NewEnvironment(func(name string) (string, bool) {
		value, found := values[name]
		return value, found
	})
}

// oneRow answers every query with the number 41.
type oneRow struct{}

func (oneRow) Columns(string) ([]Column, error) { return []Column{{"n", "integer", true}}, nil }

func (oneRow) Query(string) ([]Column, [][]Cell, error) {
	return []Column{{"n", "integer", true}}, [][]Cell{{{Text: "41"}}}, nil
}

func TestCompile(t *testing.T) {
	p := load(t, files{
		"models/a.sql":     "{{ config(schema=env_var('TEAM', 'x')) }} select '{{ env_var('REGION', 'eu') }}', '{{ target.name }}'",
		"models/e1.sql":    "{{ config(materialized='ephemeral') }} select 1 from {{ ref('a') }}",
		"models/e2.sql":    "{{ config(materialized='ephemeral') }} select 2 from {{ ref('e1') }}",
		"models/b.sql":     "/* c */ with recursive c as (select 3 from {{ ref('e2') }}, {{ ref('e1') }}) select 4",
		"models/inc.sql":   "{{ config(materialized='incremental') }} select {{ var('n', 1) }} {% if is_incremental() %} from {{ this }} {% endif %}",
		"models/query.sql": "select {{ run_query('select 41').columns[0].values()[0] + 1 if execute }}",
		"models/needs.sql": "select '{{ env_var('ABSENT') }}'",
		"models/bad.sql":   "select 1\nfrom {{ ref('nothing') }}",
		"models/u.yml":     "unit_tests: [{name: u, model: inc, overrides: {macros: {is_incremental: true}, vars: {n: 5}}}]",
	})
	scratch := func(node *Node) (Relation, bool) { return Relation{Schema: "tmp", Identifier: node.Name}, true }
	live := Run{Target: &Target{Name: "prod", Database: "dw", Schema: "live"}, Environment: environmentOf(map[string]string{"REGION": "us", "TEAM": "ops"})}
	for _, test := range []struct {
		model string
		run   Run
		want  string
	}{
		{"a", Run{}, "select 'eu', 'dev'"},
		{"a", live, "select 'us', 'prod'"},
		{"e1", live, `select 1 from "dw"."live_ops"."a"`},
		{"b", Run{}, `/* c */ with recursive __dbt__cte__e1 as ( select 1 from "db"."dev_x"."a" ), __dbt__cte__e2 as ( select 2 from __dbt__cte__e1 ), ` +
			"c as (select 3 from __dbt__cte__e2, __dbt__cte__e1) select 4"},
		{"e2", Run{Relation: scratch}, `select 2 from "tmp"."e1"`},
		{"inc", Run{}, "select 1"},
		{"inc", Run{Incremental: true, Relation: scratch}, `select 1 from "tmp"."inc"`},
		{"inc", Run{Unit: p.UnitTests[0]}, `select 5 from "db"."dev"."inc"`},
		{"query", Run{Warehouse: oneRow{}}, "select 42"},
		{"query", Run{}, "limit: models/query.sql:1: it runs a query while it compiles"},
		{"needs", live, "limit: models/needs.sql:1: the environment variable ABSENT is not set"},
		{"bad", Run{}, "fault: models/bad.sql:2: ref('nothing') names a node that does not exist"},
	} {
		got, err := p.Compile(p.Node("model.shop."+test.model), test.run)
		if errors.Is(err, errors.ErrUnsupported) {
			got = "limit: " + err.Error()
		} else if err != nil {
			got = "fault: " + err.Error()
		}
		if squeeze(got) != test.want {
			t.Errorf("%s: got %s\nwant %s", test.model, squeeze(got), test.want)
		}
	}
	if used := live.Environment.Used(); len(used) != 2 || strings.Contains(describe(p), "'us'") {
		t.Errorf("the run used %v, which no rendering may hold", used)
	}
}

func TestSeed(t *testing.T) {
	const plain = "id,price,day,note\n7,1200.5,2024-01-03,\n"
	const want = "&{[{id true integer false} {price true number false} {day true date false} {note true text true}] " +
		"[[{7 false} {1200.5 false} {2024-01-03 false} { true}]] 0}"
	for text, want := range map[string]string{
		plain: want,
		"\uFEFF\"id\",\"price\",\"day\",\"note\"\r\n\"007\",\"$1,200.50\",\"2024-1-3\",NULL": want,
		strings.ReplaceAll(plain, "\n", "\r"):                                                want,
		strings.ReplaceAll(plain, ",", ";"):                                                  "seeds/s.csv:1: the cells are separated by ';'",
		"sep=,\n" + plain:                                                                    "seeds/s.csv:1: dbt takes a spreadsheet's sep= line",
		"\xff\xfei\x00d\x00":                                                                 "seeds/s.csv:1: the file is saved as UTF-16",
		"id\ncaf\xe9":                                                                        "seeds/s.csv:1: the file is not UTF-8",
		plain + "1,2,3,4,5":                                                                  "seeds/s.csv:3: the row has 5 cells",
	} {
		p := load(t, files{"seeds/s.csv": text, projectFile: "{name: shop, seeds: {+column_types: {note: text}}}"})
		table, err := p.Seed(p.Nodes[0])
		got := fmt.Sprint(table)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestCatalog(t *testing.T) {
	const catalog = `{"sources": {"source.shop.raw.t": {"columns": {"b": {"name": "b", "type": "int", "index": 1}, "a": {"name": "a", "type": "text", "index": 2}}}}}`
	p := mustLoad(t, newLoader(t, Options{Catalog: []byte(catalog)}), files{
		"models/s.yml": "sources: [{name: raw, tables: [{name: t}]}]",
		"models/m.sql": "{% for c in adapter.get_columns_in_relation(source('raw', 't')) %}{{ c.name }} {{ c.is_string() }} {% endfor %}",
	})
	if r := p.Render(p.Node("model.shop.m"), nil); r.Opaque != nil || r.Variants[0].SQL != "b False a True " {
		t.Errorf("got %q, %v", r.Variants[0].SQL, r.Opaque)
	}
	moved := strings.Replace(catalog, `{"columns"`, `{"metadata": {"name": "former"}, "columns"`, 1)
	p = mustLoad(t, newLoader(t, Options{Catalog: []byte(moved)}), files{"models/s.yml": "sources: [{name: raw, tables: [{name: t}]}]"})
	if columns := p.Node("source.shop.raw.t").Catalog; columns != nil {
		t.Errorf("the source has the columns of another table: %v", columns)
	}
	if _, err := NewLoader(Options{Adapter: "postgres", Catalog: []byte(`{"sources": {}, "macros": {}}`)}); err == nil {
		t.Error("a manifest.json passes for a catalog")
	}
}

func TestProfile(t *testing.T) {
	dir := t.TempDir()
	const profiles = `shop:
  target: "{{ env_var('WHERE', 'local') }}"
  outputs:
    local: {type: duckdb, path: data/shop.duckdb}
    live:
      type: "{{ env_var('KIND') }}"
      port: "{{ env_var('PORT') | as_number }}"
      password: "{{ env_var('DBT_ENV_SECRET_PW') }}"
      dbname: dw
      settings: {on_error: 'no'}
`
	if err := os.WriteFile(filepath.Join(dir, "profiles.yml"), []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadProfile(ProfileSearch{Name: "other", Dir: dir}); !errors.Is(err, ErrNoProfile) {
		t.Errorf("another profile: %v", err)
	}
	profile, err := ReadProfile(ProfileSearch{Name: "shop", Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("KIND", "postgres")
	for name, want := range map[string]Target{"": {"shop", "local", "duckdb", "shop", "main"}, "live": {"shop", "live", "", "dw", ""}} {
		if got, err := profile.Target(name); got != want || err != nil {
			t.Errorf("Target(%q) = %v, %v; want %v", name, got, err, want)
		}
	}

	values := map[string]string{"WHERE": "live", "KIND": "postgres", "PORT": "5432", "DBT_ENV_SECRET_PW": "yes"}
	connection, err := profile.Connection("", environmentOf(values))
	const want = "type: \"postgres\"\nport: 5432\npassword: \"yes\"\ndbname: \"dw\"\nsettings:\n    on_error: \"no\"\n"
	if err != nil || string(connection.YAML) != want || connection.Settings["settings.on_error"] != "no" || connection.Target.Adapter != "postgres" {
		t.Errorf("got %+v, %v", connection, err)
	}
	values["PORT"] = "hunter2"
	if _, err := profile.Connection("", environmentOf(values)); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a bad value gives %v", err)
	}
}

func TestArtifact(t *testing.T) {
	artifact, err := ReadArtifact([]byte(`{
"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop"},
"sources": {"source.shop.raw.t": {"resource_type": "source", "package_name": "shop", "source_name": "raw", "name": "t",
  "database": "dw", "schema": "raw", "identifier": "t", "relation_name": "\"dw\".\"raw\".\"t\""}},
"nodes": {
  "model.shop.e": {"resource_type": "model", "package_name": "shop", "name": "e", "alias": "e", "config": {"materialized": "ephemeral"},
    "compiled_code": "select n from \"dw\".\"raw\".\"t\"", "depends_on": {"nodes": ["source.shop.raw.t"]}},
  "model.shop.m": {"resource_type": "model", "package_name": "shop", "name": "m", "alias": "m", "database": "dw", "schema": "live",
    "relation_name": "\"dw\".\"live\".\"m\"", "config": {"materialized": "table", "unique_key": "n"}, "depends_on": {"nodes": ["model.shop.e"]},
    "compiled_code": "with __dbt__cte__e as (\nselect n from \"dw\".\"raw\".\"t\"\n) select n from __dbt__cte__e",
    "extra_ctes": [{"id": "model.shop.e", "sql": " __dbt__cte__e as (\nselect n from \"dw\".\"raw\".\"t\"\n)"}]},
  "model.shop.parsed": {"resource_type": "model", "package_name": "shop", "name": "parsed", "alias": "parsed"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	p, err := newLoader(t, Options{}).LoadArtifact(artifact, nil, ".")
	if err != nil {
		t.Fatal(err)
	}
	m := p.Node("model.shop.m")
	if variant := p.Render(m, nil).Variants[0]; variant.SQL != "select n from __dbt__cte__e" || variant.Tables[0].Node != "model.shop.e" ||
		variant.Config.UniqueKey[0] != "n" {
		t.Errorf("got %+v", variant)
	}
	sql, err := p.Compile(m, Run{Relation: func(node *Node) (Relation, bool) { return Relation{Identifier: "copy"}, node.Kind == Source }})
	if want := `with __dbt__cte__e as ( select n from "copy" ) select n from __dbt__cte__e`; squeeze(sql) != want || err != nil {
		t.Errorf("got %s, %v", sql, err)
	}
	if p.Render(p.Node("model.shop.parsed"), nil).Opaque == nil {
		t.Error("a node without compiled SQL is not opaque")
	}
	if place, _ := artifact.Relation("model.shop.m"); place != (Relation{"dw", "live", "m"}) {
		t.Errorf("m is at %v", place)
	}
}
