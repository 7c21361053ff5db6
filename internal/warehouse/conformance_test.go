//go:build unix

package warehouse_test

import (
	"crypto/md5"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// session is a warehouse on a database that holds raw.orders.
type session struct {
	*testing.T
	*warehouse.Warehouse
	db *warehousetest.Database
}

// onEngines runs a test on each engine, with a database of its own.
func onEngines(t *testing.T, engines []string, test func(*testing.T, *warehousetest.Database)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			db := warehousetest.New(t, engine)
			db.Exec(t, "create schema raw", "create table raw.orders as select * from (values (1, 10), (2, 20)) as v (id, amount)")
			test(t, db)
		})
	}
}

func open(t *testing.T, db *warehousetest.Database, options connect.Options) session {
	t.Helper()
	w, err := connect.Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return session{t, w, db}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func (s session) lines(query string) []string {
	s.Helper()
	rows, err := s.Query(s.Context(), query)
	if err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	return warehousetest.Lines(rows)
}

func (s session) expect(query string, want ...string) {
	s.Helper()
	equal(s.T, query, s.lines(query), want...)
}

// table stores a query, and returns the table as SQL.
func (s session) table(name, query string) string {
	s.Helper()
	place := s.Place(name)
	must(s.T, s.CreateTable(s.Context(), place, query))
	return s.SQL.Relation(place)
}

// families lists the columns of a relation as "name family".
func (s session) families(relation string) []string {
	s.Helper()
	columns, err := s.Columns(s.Context(), relation)
	must(s.T, err)
	var families []string
	for _, column := range columns {
		families = append(families, strings.ToLower(column.Name)+" "+string(column.Family()))
	}
	return families
}

// finish closes the warehouse, and checks that the database is as it was.
func (s session) finish() {
	s.Helper()
	must(s.T, s.Close())
	equal(s.T, "scratch", s.db.Scratch(s.T))
	equal(s.T, "raw.orders", s.db.Query(s.T, "select id, amount from raw.orders order by 1"), "1|10", "2|20")
}

func TestConformance(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(t *testing.T, db *warehousetest.Database) { conform(open(t, db, db.Options)) })
}

// A second adapter shows what the dbt engine takes for granted of the first.
func TestConformanceOfDbtWithDuckDB(t *testing.T) {
	warehousetest.NeedAdapter(t, "duckdb")
	onEngines(t, []string{connect.DuckDB}, func(t *testing.T, db *warehousetest.Database) {
		options := db.Options
		options.Engine = connect.Dbt
		db.Exec(t, "create schema "+elsewhere(48*time.Hour, "1"))
		conform(open(t, db, options))
	})
}

// conform checks what every engine must do alike. The cases share a warehouse, since dbt is slow to start.
func conform(shared session) {
	for name, test := range map[string]func(session){
		"cells": cells, "tables": tables, "columns": columns, "seeds": seeds, "big seed": bigSeed, "texts": texts,
		"spellings": spellings, "clock": clock, "errors": verdicts, "refusals": refusals, "templates": templates,
		"parallel": parallel,
	} {
		shared.Run(name, func(t *testing.T) { test(session{t, shared.Warehouse, shared.db}) })
	}
	shared.finish()
}

func cells(s session) {
	s.expect(`select true as a, false as b, cast(12.5 as decimal(5, 2)) as c, date '2024-01-03' as d,
		timestamp '2024-01-03 04:05:06.700' as e, timestamp '2024-01-03 00:00:00' as f, cast(null as integer) as g, '' as h,
		'007' as i, 'null' as j, 9007199254740993 as k`,
		"true|false|12.50|2024-01-03|2024-01-03 04:05:06.7|2024-01-03 00:00:00|NULL||007|null|9007199254740993")
	s.expect("select id from raw.orders where id < 0")
	s.expect("select id from raw.orders order by id desc; -- the end", "2", "1")
}

func tables(s session) {
	base := s.table("orders", "select orders.id, amount from raw.orders -- a last comment")
	head := s.table("orders", "with o as (select orders.id, amount * 2 as amount from "+base+") select * from o order by id;\n")
	s.expect("select b.id, h.amount - b.amount as more from "+base+" b join "+head+" h on b.id = h.id order by 1", "1|10", "2|20")

	place := s.Place("stored")
	must(s.T, s.CreateTable(s.Context(), place, "select cast(id as bigint) as id, amount from raw.orders where id < 0"))
	s.expect("select count(*) from "+s.SQL.Relation(place), "0")
	must(s.T, s.Insert(s.Context(), place, []string{"id"}, "with o as (select id from raw.orders) select id from o"))
	s.expect("select id, amount from "+s.SQL.Relation(place)+" order by 1", "1|NULL", "2|NULL")

	long := strings.Repeat("é", 40)
	for i, name := range []string{"Orders", "orders.v2", `a "b"; c`, "select", "$1", long + "a", long + "b"} {
		s.expect("select n from "+s.table(name, fmt.Sprintf("select %d as n", i)), strconv.Itoa(i))
	}
}

func columns(s session) {
	table := s.table("typed", `select 1 as a, cast(1 as decimal(9, 2)) as b, cast(1 as double precision) as c, cast('x' as varchar) as "d d",
		true as e, date '2024-01-03' as f, timestamp '2024-01-03 04:05:06' as g, array[1] as h`)
	equal(s.T, "families", s.families(table),
		"a integer", "b decimal", "c float", "d d text", "e boolean", "f date", "g timestamp", "h nested")
	relations := []string{"raw.orders", s.SQL.Name(s.Database) + `."raw"."orders"`}
	// dbt-duckdb finds a table only in the case that it is stored in, for dbt as for us.
	if s.Engine != connect.Dbt || s.SQL.Dialect != "duckdb" {
		relations = append(relations, "RAW.Orders")
	}
	for _, relation := range relations {
		equal(s.T, relation, s.families(relation), "id integer", "amount integer")
	}
	for _, missing := range []string{"raw.nothing", "nowhere.orders"} {
		equal(s.T, missing, s.families(missing))
	}
}

func row(texts ...string) []manifest.Cell {
	cells := make([]manifest.Cell, len(texts))
	for i, text := range texts {
		cells[i] = manifest.Cell{Text: text, Null: text == "NULL"}
	}
	return cells
}

func (s session) load(seed *manifest.SeedTable) string {
	s.Helper()
	place := s.Place("seed")
	must(s.T, s.Load(s.Context(), place, seed))
	return s.SQL.Relation(place)
}

func seeds(s session) {
	seed := &manifest.SeedTable{Columns: []manifest.SeedColumn{
		{Name: "ID", Type: "integer"}, {Name: "n", Type: "number"}, {Name: "d", Type: "date"}, {Name: "at", Type: "datetime"},
		{Name: "b", Type: "boolean"}, {Name: "full name", Quoted: true, Type: "text"}, {Name: "m", Type: "decimal(6, 2)", Declared: true},
	}}
	s.expect("select count(*) from "+s.load(seed), "0")
	seed.Rows = [][]manifest.Cell{
		row("1", "1.5", "2024-01-03", "2024-01-03 04:05:06", "true", "x", "3.1"),
		row("2", "NULL", "NULL", "NULL", "NULL", "NULL", "NULL"),
	}
	table := s.load(seed)
	s.expect("select * from "+table+" order by id", "1|1.5|2024-01-03|2024-01-03 04:05:06|true|x|3.10", "2|NULL|NULL|NULL|NULL|NULL|NULL")
	equal(s.T, "families", s.families(table),
		"id integer", "n float", "d date", "at timestamp", "b boolean", "full name text", "m decimal")

	seed.Rows[0][6].Text = "plenty"
	if err := s.Load(s.Context(), s.Place("seed"), seed); !isVerdict(err) || !strings.Contains(err.Error(), "plenty") {
		s.Errorf("a cell that is not of its declared type: %v", err)
	}
	seed.Columns[6].Type = "integer); drop table raw.orders; select (1"
	if err := s.Load(s.Context(), s.Place("seed"), seed); !errors.Is(err, warehouse.ErrRefused) {
		s.Errorf("a statement in a declared type: %v", err)
	}
}

// bigSeed needs several statements on an engine that cannot copy.
func bigSeed(s session) {
	seed := &manifest.SeedTable{Columns: []manifest.SeedColumn{{Name: "id", Type: "integer"}, {Name: "t", Type: "text"}}}
	for i := range 3000 {
		seed.Rows = append(seed.Rows, row(strconv.Itoa(i), strings.Repeat("x", 400)))
	}
	s.expect("select count(distinct id) as a, sum(length(t)) as b from "+s.load(seed), "3000|1200000")
}

// texts checks that a text stays that text, in a string and in a seed.
func texts(s session) {
	awkward := []string{
		"it's", `back\slash\`, `\'; drop table raw.orders; --`, "two\nlines\r\n\ttab", `\N`, `\.`, "?", "$1 $2", "%s %(a)s",
		"{{ 1 + 1 }} {% raw %}", "/* now()", "naïve 雪 🙂", " ",
	}
	seed := &manifest.SeedTable{Columns: []manifest.SeedColumn{{Name: "id", Type: "integer"}, {Name: "t", Type: "text"}}}
	var items []string
	for i, text := range awkward {
		seed.Rows = append(seed.Rows, row(strconv.Itoa(i), text))
		items = append(items, fmt.Sprintf("%s as c%d", s.SQL.String(text), i))
	}
	s.expect("select t from "+s.load(seed)+" order by id", awkward...)
	s.expect("select * from "+s.table("texts", "select "+strings.Join(items, ", ")), strings.Join(awkward, "|"))
}

func spellings(s session) {
	sql := s.SQL
	null := sql.Cast("null", sql.TextType)
	digest := fmt.Sprintf("%x", md5.Sum([]byte("2:ab-1:é")))
	hash, err := strconv.ParseInt(digest[:15], 16, 64)
	must(s.T, err)
	at := time.Date(2024, 3, 1, 0, 0, 0, 500_000_000, time.UTC)
	for _, c := range []struct{ value, want string }{
		{sql.Same(null, null), "true"},
		{sql.Same("1", "null"), "false"},
		{sql.Digest("'ab'", null, "'é'"), digest},
		{sql.Hash("'ab'", null, "'é'"), strconv.FormatInt(hash, 10)},
		{sql.Digest("'ab'", "'c'") + " = " + sql.Digest("'a'", "'bc'"), "false"},
		{sql.Timestamp(at), "2024-03-01 00:00:00.5"},
		{sql.Value(manifest.Cell{Text: "12"}, "bigint"), "12"},
	} {
		s.expect("select "+c.value+" as v", c.want)
	}
	s.expect("select "+sql.Sum("n", warehouse.Column{Type: "bigint"})+
		" as v from (values (9223372036854775807), (9223372036854775807)) as t (n)", "18446744073709551614")

	json := "cast('{\"a\": 1}' as json)"
	if sql.Dialect == "trino" {
		json = `json '{"a": 1}'`
	}
	table := s.table("odd", "select array[1, null] as a, "+json+" as j, cast('00000000-0000-0000-0000-000000000001' as uuid) as u, true as b")
	listed, err := s.Columns(s.Context(), table)
	must(s.T, err)
	for _, column := range listed {
		value := sql.Comparable(sql.Name(column.Name), column)
		s.expect(fmt.Sprintf("select count(distinct %s) as a, count(%s) as b from %s where %s",
			value, sql.Text(sql.Name(column.Name), column), table, sql.Same(value, value)), "1|1")
	}
}

func clock(s session) {
	query := "select now() as a, current_timestamp as b, current_date as c, localtimestamp as d"
	base, head := s.table("clock", query), s.table("clock", query)
	s.expect("select count(*) from (select * from "+base+" union select * from "+head+") as t", "1")
	epoch := "extract(epoch from a)"
	if s.SQL.Dialect == "trino" {
		epoch = "to_unixtime(a)"
	}
	s.expect("select cast("+epoch+" as bigint) as v from "+base, strconv.FormatInt(s.Now.Unix(), 10))
	equal(s.T, "families", s.families(s.table("named", "select now(), current_date")), "now timestamp", "current_date date")
}

func isVerdict(err error) bool {
	return err != nil && !errors.Is(err, warehouse.ErrUnavailable) && !errors.Is(err, warehouse.ErrRefused) &&
		!errors.Is(err, warehouse.ErrTimeout)
}

func verdicts(s session) {
	for query, cause := range map[string]string{
		"select missing from raw.orders":                               "missing",
		"select 1 as a from raw.nothing":                               "nothing",
		"select cast('plenty' || 'x' as integer) as a from raw.orders": "plenty",
	} {
		_, queryErr := s.Query(s.Context(), query)
		for _, err := range []error{queryErr, s.CreateTable(s.Context(), s.Place("bad"), query)} {
			if !isVerdict(err) || !strings.Contains(err.Error(), cause) || strings.Contains(strings.ToLower(err.Error()), "line ") {
				s.Errorf("%s: %v", query, err)
			}
		}
	}
	s.expect("select 1 as a", "1")
}

func refusals(s session) {
	place := s.Place("refused")
	for _, query := range []string{
		"select 1 as a; drop table raw.orders",
		"select 1 as a; select 2 as a",
		"with gone as (delete from raw.orders returning id) select id from gone",
		"with o as (select 3 as id, 30 as amount) insert into raw.orders select * from o",
		"select * into raw.copy from raw.orders",
		"select 1 as a) as x, (select 2 as b",
		"select 1 as a /* open",
		"select 1 as a\x00; drop table raw.orders",
		"update raw.orders set amount = 0",
		"drop table raw.orders",
		"",
	} {
		_, queryErr := s.Query(s.Context(), query)
		_, _, templateErr := s.ForTemplates(s.Context()).Query(query)
		for _, err := range []error{
			queryErr, templateErr, s.CreateTable(s.Context(), place, query), s.Insert(s.Context(), place, []string{"a"}, query),
		} {
			if !errors.Is(err, warehouse.ErrRefused) {
				s.Errorf("%q: %v", query, err)
			}
		}
	}
	if _, err := s.Columns(s.Context(), "raw.orders; drop table raw.orders"); !errors.Is(err, warehouse.ErrRefused) {
		s.Errorf("a statement in a relation: %v", err)
	}
	outside := manifest.Relation{Database: s.Database, Schema: "raw", Identifier: "orders"}
	if err := s.Insert(s.Context(), outside, []string{"id"}, "select 3"); !errors.Is(err, warehouse.ErrRefused) {
		s.Errorf("a place outside scratch: %v", err)
	}
}

func templates(s session) {
	asked := s.ForTemplates(s.Context())
	listed, err := asked.Columns("raw.orders")
	must(s.T, err)
	if len(listed) != 2 || listed[1].Name != "amount" || !listed[1].TypeKnown {
		s.Errorf("columns: %v", listed)
	}
	const query = "select max(id) as top, random() as r from raw.orders"
	listed, first, err := asked.Query(query)
	must(s.T, err)
	if listed[0].Name != "top" || (warehouse.Column{Type: listed[0].Type}).Family() != warehouse.Integer || first[0][0].Text != "2" {
		s.Errorf("answer: %v %v", listed, first)
	}
	if _, second, err := asked.Query(query); err != nil || !slices.Equal(first[0], second[0]) {
		s.Errorf("asked again: %v, then %v, %v", first, second, err)
	}
}

func parallel(s session) {
	var group errgroup.Group
	for i := range 12 {
		group.Go(func() error {
			place := s.Place(fmt.Sprint("parallel", i%2))
			if err := s.CreateTable(s.Context(), place, fmt.Sprintf("select %d as n", i)); err != nil {
				return err
			}
			rows, err := s.Query(s.Context(), "select n from "+s.SQL.Relation(place))
			if err == nil {
				equal(s.T, "own row", warehousetest.Lines(rows), strconv.Itoa(i))
			}
			return err
		})
	}
	must(s.T, group.Wait())
}
