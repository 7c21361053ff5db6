package parser

import (
	"slices"
	"strings"
	"testing"
)

func TestUnknownDialect(t *testing.T) {
	if _, err := Lookup("oracle"); err == nil || !strings.Contains(err.Error(), "snowflake") {
		t.Errorf("got %v, want a list of the dialects", err)
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("x", 62)
	for _, c := range []struct {
		dialect, written string
		quoted           bool
		tree, key, store string
	}{
		{"postgres", "ÉId", false, "Éid", "Éid", "Éid"},
		{"postgres", "Id", true, "Id", "Id", "Id"},
		{"postgres", long + "é", false, long + "é", long, long},
		{"duckdb", "ÉId", false, "ÉId", "Éid", "ÉId"},
		{"snowflake", "Id", false, "id", "id", "ID"},
		{"snowflake", "ID", true, "id", "id", "ID"},
		{"snowflake", "id", true, "ID", "ID", "id"},
		{"snowflake", "Id", true, "Id", "Id", "Id"},
		{"bigquery", "Id", false, "Id", "id", "Id"},
		{"databricks", "ÉId", true, "ÉId", "éid", "ÉId"},
		{"redshift", "Id", true, "Id", "id", "id"},
		{"trino", "Id", false, "id", "id", "id"},
	} {
		d := lookup(t, c.dialect)
		name := d.Ident(c.written, c.quoted)
		if got, want := []string{name, d.Key(name), d.Stored(name)}, []string{c.tree, c.key, c.store}; !slices.Equal(got, want) {
			t.Errorf("%s: %s: got %q, want %q", c.dialect, c.written, got, want)
		}
	}
}

func TestFunctions(t *testing.T) {
	for dialect, kinds := range map[string]map[FuncKind]string{
		"postgres": {
			Scalar: "lower md5 power jsonb_build_object st_area row_number " + Try, Aggregate: "sum string_agg st_extent mode",
			SetReturning: "unnest regexp_matches st_dump st_subdivide", Volatile: "random nextval", Clock: "now current_date",
			ScalarOrAggregate: "st_union st_collect", UnknownFunc: "iff my_function",
		},
		"duckdb":     {Scalar: "range list_sum", Aggregate: "list arg_max geomean", SetReturning: "unnest generate_subscripts", Volatile: "uuid", Clock: "today"},
		"snowflake":  {Scalar: "iff hash", Aggregate: "listagg hash_agg", SetReturning: "flatten", Volatile: "seq4", Clock: "sysdate"},
		"bigquery":   {Scalar: "net.host st_union", Aggregate: "countif hll_count.merge", Volatile: "rand", Clock: "current_datetime"},
		"databricks": {Scalar: "aggregate", Aggregate: "first collect_set", SetReturning: "explode stack", Volatile: "monotonically_increasing_id"},
		"redshift":   {Scalar: "nvl", Aggregate: "listagg approximate_count", Clock: "getdate"},
		"trino":      {Scalar: "transform sequence", Aggregate: "arbitrary map_agg", Volatile: "shuffle", Clock: "now"},
	} {
		d := lookup(t, dialect)
		for want, names := range kinds {
			for name := range strings.FieldsSeq(names) {
				if got := d.Func(name); got != want {
					t.Errorf("%s: %s is of kind %d, want %d", dialect, name, got, want)
				}
			}
		}
	}
}

func TestColumnsThatNoTableLists(t *testing.T) {
	snowflake, duckdb := lookup(t, "snowflake"), lookup(t, "duckdb")
	if got := strings.Join(snowflake.FuncColumns("flatten"), " "); got != "seq key path index value this" {
		t.Errorf("flatten gives %s", got)
	}
	if !duckdb.PseudoColumn("rowid") || snowflake.PseudoColumn("rowid") {
		t.Error("rowid is DuckDB's alone")
	}
	if got := snowflake.ValuesColumn(0) + " " + duckdb.ValuesColumn(1); got != "column1 col1" {
		t.Errorf("VALUES gives %s", got)
	}
}

func TestTypes(t *testing.T) {
	for _, c := range []struct{ dialect, written, want string }{
		{"postgres", "INTEGER", "int4"},
		{"postgres", "character varying (8)[]", "varchar(8)[]"},
		{"postgres", "geometry(Point, 4326)", "geometry(point,4326)"},
		{"postgres", "interval day to second", "interval day to second"},
		{"duckdb", "decimal", "numeric(18,3)"},
		{"snowflake", "timestamp(3) with local time zone", "timestamp_ltz(3)"},
		{"bigquery", "ARRAY<STRUCT<Id INT, tags ARRAY<STRING>>>", `array(struct("Id" int8,"tags" array(text)))`},
	} {
		d := lookup(t, c.dialect)
		cast := mustParse(t, d, "select cast(a as "+c.written+")").List("targetList")[0].Get("val")
		if inSQL, outside := d.Type(cast.Get("typeName")), d.TypeText(c.written); inSQL != c.want || outside != c.want {
			t.Errorf("%s: %s is %s in SQL and %s outside, want %s", c.dialect, c.written, inSQL, outside, c.want)
		}
	}
	if got := lookup(t, "postgres").TypeText(" Not (A Type "); got != "not (a type" {
		t.Errorf("got %q", got)
	}
}
