package parser

import (
	"reflect"
	"testing"
)

func TestStatements(t *testing.T) {
	got, err := lookup(t, "snowflake").Statements(`GRANT "X"; ; -- a;` + "\n" + `f(';')`)
	want := [][]Word{
		{{"grant", true, 0, 5}, {"x", true, 6, 9}},
		{{"f", true, 19, 20}, {"(", false, 20, 21}, {"';'", false, 21, 24}, {")", false, 24, 25}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := lookup(t, "postgres").Statements("grant 'x"); err == nil {
		t.Error("an open quote passed")
	}
}

func TestOneQueryAccepts(t *testing.T) {
	for _, c := range validCases(t) {
		if _, err := c.dialect.OneQuery(c.texts[0]); err != nil {
			t.Errorf("%s: %s: %v", c.dialect.Name, c.texts[0], err)
		}
	}
	for sql, want := range map[string]string{
		"\uFEFF-- a\nselect ';' ; -- b":                     "-- a\nselect ';'",
		"select 1 -- b":                                     "select 1",
		"select update, t.delete, a as insert from t":       "select update, t.delete, a as insert from t",
		"select insert(a, 1) from t where (merge is null)":  "select insert(a, 1) from t where (merge is null)",
		"select * from xmltable('a' passing b columns c d)": "select * from xmltable('a' passing b columns c d)",
	} {
		if got, err := lookup(t, "postgres").OneQuery(sql); got != want || err != nil {
			t.Errorf("%q: got %q, %v", sql, got, err)
		}
	}
}

func TestOneQueryRefuses(t *testing.T) {
	for dialect, texts := range map[string][]string{
		"postgres": {
			"", "drop table t", "explain analyze select 1", "select 1; drop table t", "select 1) x; drop table t; (select 1",
			"select (1; drop table t)", `select '\'; drop table t; --'`, "select 1 --\r; drop table t", "select 1\x00; drop table t",
			"select 1 into t", "with x as (delete from t returning 1) select 1", "with x as (update t set a = 1 returning 1) select 1",
			"with x as (select 1) insert into t select 1", `with x as (select 1) update only "t" set a = 1`,
			"with x as (select 1) merge into t using x on true when matched then delete",
			"with recursive x as (select 1 a) search depth first by a set key update t set a = 1",
		},
		"duckdb": {
			"with x as (select 1) insert into name default values", "with x as (select 1) insert or replace into name values (1)",
			"with x as (copy t to 'f') select 1", "attach 'f'",
		},
		"snowflake":  {"select 1 ->> drop table t", "with p as procedure () returns int as $$ $$ call p()", `select '\''; drop table t`},
		"bigquery":   {"from t |> create table u", "select 1 # '\n; drop table t -- '"},
		"databricks": {"from t insert overwrite u select 1"},
	} {
		for _, sql := range texts {
			if _, err := lookup(t, dialect).OneQuery(sql); err == nil {
				t.Errorf("%s: %q passed", dialect, sql)
			}
		}
	}
}
