//go:build unix

package warehouse_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

func source(group, table string) *manifest.Node {
	return &manifest.Node{
		ID: "source.shop." + group + "." + table, Name: group + "." + table, Kind: manifest.Source,
		Relation: manifest.Relation{Schema: "landing", Identifier: "tbl_" + table},
	}
}

func TestDataFiles(t *testing.T) {
	db := warehousetest.New(t, connect.DuckDB)
	options := db.Options
	options.DataDir = filepath.Join(t.TempDir(), "it's [data]")
	writeFiles(t, options.DataDir, map[string]string{
		"orders.csv":             "id,note\n0,any source\n",
		"Shop/Orders.CSV":        "\ufeffid,note\r\n1,\"a, b\"\r\n\r\n",
		"shop.people.csv":        "id;note\n2;semicolons\n",
		"landing/tbl_items.json": `[{"id": 3, "note": "json"}]`,
		"events/day=1/a.jsonl":   `{"id": 4, "note": "part"}`,
		"events/day=2/b.jsonl":   `{"note": "part", "id": 5}`,
		"events/.hidden.csv":     "junk",
		"late.csv":               "id,note\n" + strings.Repeat("6,1\n", 30000) + "7,text\n",
		"twice.csv":              "id\n1\n",
		"twice.json":             `{"id": 1}`,
	})
	db.Exec(t, "copy (select 8 as id, 'parquet' as note) to '"+strings.ReplaceAll(options.DataDir, "'", "''")+"/stock.parquet'")
	s := open(t, db, options)
	for node, want := range map[*manifest.Node][]string{
		source("shop", "orders"): {"1|a, b"}, source("crm", "orders"): {"0|any source"}, source("shop", "people"): {"2|semicolons"},
		source("shop", "items"): {"3|json"}, source("shop", "events"): {"4|part", "5|part"}, source("shop", "late"): {"6|1", "7|text"},
		source("shop", "stock"): {"8|parquet"},
	} {
		place, found, err := s.Source(t.Context(), node)
		if again, _, _ := s.Source(t.Context(), node); err != nil || !found || again != place {
			t.Fatalf("%s: %v, then %v: %v", node.Name, place, again, err)
		}
		s.expect("select distinct id, note from "+s.SQL.Relation(place)+" order by 1", want...)
	}
	if _, found, err := s.Source(t.Context(), source("shop", "absent")); found || err != nil {
		t.Errorf("a source with no file: %v, %v", found, err)
	}
	if _, _, err := s.Source(t.Context(), source("shop", "twice")); err == nil || !strings.Contains(err.Error(), "remove one") {
		t.Errorf("a source with two files: %v", err)
	}
}

func TestExternalLocations(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	writeFiles(t, outside, map[string]string{"private.csv": "id\n9\n"})
	writeFiles(t, root, map[string]string{
		"dbt/dbt_project.yml": "", "data/a.csv": "id\n1\n", "data/2024/b.csv": "id\n2\n", "data/.hidden/c.csv": "id\n3\n",
		"data/notes.txt": "id\n4\n", "other/d.csv": "id\n5\n",
	})
	must(t, os.Symlink(outside, filepath.Join(root, "linked")))
	sums := map[string]string{
		"'../data/a.csv'": "1", "'../data/**/*.csv'": "3", "read_csv('../data/2024/*.csv', delim = ',')": "2",
		"'../data/absent.csv'": "", "'../data/.hidden/c.csv'": "", "read_csv('../data/notes.txt')": "",
		"'../linked/private.csv'": "", "'" + filepath.Join(outside, "private.csv") + "'": "",
	}
	dialect, err := parser.Lookup("duckdb")
	must(t, err)
	s := open(t, nil, connect.Options{
		Dialect: dialect, ProjectDir: filepath.Join(root, "dbt"), RootDir: root, Locations: slices.Collect(maps.Keys(sums)),
	})
	for location, sum := range sums {
		node := source("shop", "orders")
		node.External = location
		if place, _, err := s.Source(t.Context(), node); (err == nil) != (sum != "") {
			t.Errorf("%s: %v", location, err)
		} else if err == nil {
			s.expect("select sum(id) from "+s.SQL.Relation(place), sum)
		}
	}
	if _, err := s.Query(t.Context(), "from "+s.SQL.String(filepath.Join(root, "other/d.csv"))); !errors.Is(err, warehouse.ErrUnavailable) {
		t.Errorf("a file that no source names: %v", err)
	}
}

func TestLockDown(t *testing.T) {
	db := warehousetest.New(t, connect.DuckDB)
	db.Exec(t, "create sequence ids", "create macro twice(x) as 2 * x")
	project, outside := db.Options.ProjectDir, t.TempDir()
	writeFiles(t, outside, map[string]string{"private.csv": "id\n9\n"})
	writeFiles(t, project, map[string]string{
		"exports/a.csv": "id\n1\n", "b.csv": "id\n2\n", ".env": "A=1", ".git/config": "[core]", "profiles.yml": "shop:",
	})
	must(t, os.Symlink(filepath.Join(outside, "private.csv"), filepath.Join(project, "exports", "link.csv")))
	must(t, os.Symlink(outside, filepath.Join(project, "linked")))
	before, err := os.ReadFile(db.DSN)
	must(t, err)

	s := open(t, db, db.Options)
	s.expect("select twice(id) from 'exports/a.csv' union all select id + 1 from read_csv('./b.csv') order by 1", "2", "3")
	for _, path := range []string{
		".env", ".git/config", "profiles.yml", "exports/../.env", "exports/link.csv", "linked/private.csv",
		filepath.Join(project, ".env"), filepath.Join(project, "exports/link.csv"), filepath.Join(outside, "private.csv"),
	} {
		if rows, err := s.Query(t.Context(), "select content from read_text("+s.SQL.String(path)+")"); !errors.Is(err, warehouse.ErrUnavailable) {
			t.Errorf("%s: %v, %v", path, rows, err)
		}
	}
	for query, cause := range map[string]string{
		"select nextval('ids') as a":                              "read-only",
		"from query('copy (select 1) to ''exports/out.csv''')":    "single SELECT",
		"from enable_profiling(save_location = 'exports/p.json')": "locked",
		"from sqlite_scan('exports/a.db', 't')":                   "--engine dbt",
	} {
		if err := s.CreateTable(t.Context(), s.Place("model"), query); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", query, err)
		}
	}
	must(t, s.Close())
	if after, err := os.ReadFile(db.DSN); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the database file changed: %v", err)
	}
}

func TestDuckDBProfile(t *testing.T) {
	db, other := warehousetest.New(t, connect.DuckDB), warehousetest.New(t, connect.DuckDB)
	other.Exec(t, "create table rates as select 7 as rate")
	s := open(t, db, db.With(t, map[string]any{
		"path": "not_yet.duckdb", "attach.0.path": other.DSN, "attach.0.alias": "bank", "attach.1.path": "md:remote",
		"settings.TimeZone": "Asia/Tokyo", "settings.s3_region": "none", "settings.log_query_path": filepath.Join(db.Options.ProjectDir, "log"),
	}))
	s.expect("select rate, current_database(), current_setting('TimeZone'), list_transform([1], x -> x + 1), 7 / 2 from bank.rates",
		fmt.Sprintf("7|%s|Asia/Tokyo|[2]|3.5", db.Name))
	s.expect("from "+s.table("wide", "pivot bank.rates on rate using count(*)"), "1")
	equal(t, "a missing database", s.families("nowhere.main.rates"))
	must(t, s.Close())
	files, err := filepath.Glob(filepath.Join(db.Options.ProjectDir, "*"))
	must(t, err)
	equal(t, "the project's files", files, db.DSN)
}

func TestPostgresProjectOnDuckDB(t *testing.T) {
	dialect, err := parser.Lookup("postgres")
	must(t, err)
	s := open(t, nil, connect.Options{Dialect: dialect, ProjectDir: t.TempDir(), Target: manifest.Target{Database: "main"}})
	s.expect("select n / 2 from "+s.table("n", "select * from (values (7), (null)) as v (n)")+" order by n desc", "NULL", "3")
	for query, lacking := range map[string]bool{
		"select to_tsvector('a')": true, "select 'a'::tsvector": true, "select round('a'::date, 1)": true, "select nothing": false,
	} {
		if _, err := s.Query(t.Context(), query); err == nil || errors.Is(err, errors.ErrUnsupported) != lacking {
			t.Errorf("%s: %v", query, err)
		}
	}
}
