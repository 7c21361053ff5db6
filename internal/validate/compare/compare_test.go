//go:build unix

package compare_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
)

func open(t testing.TB, db *warehousetest.Database) *warehouse.Warehouse {
	t.Helper()
	w, err := connect.Open(t.Context(), db.Options)
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func store(t testing.TB, w *warehouse.Warehouse, query string) compare.Table {
	t.Helper()
	place := w.Place("t")
	check(t, w.CreateTable(t.Context(), place, query))
	columns, err := w.Columns(t.Context(), w.SQL.Relation(place))
	check(t, err)
	return compare.Table{SQL: w.SQL.Relation(place), Columns: columns}
}

var byID = []compare.Key{{Columns: []string{"id"}}}

// row is a key and a value, as SQL.
type row struct{ id, value string }

// TestCountsAgreeWithGo compares random tables with nulls and repeated keys, and counts the same in memory.
func TestCountsAgreeWithGo(t *testing.T) {
	w := open(t, warehousetest.New(t, connect.DuckDB))
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 60 {
		var sides [2][]row
		var tables [2]compare.Table
		for i := range sides {
			query := "select 0 as id, '' as v where false"
			for range random.IntN(4) {
				r := row{pick("1", "2", "3", "4", "5", "6", "null"), pick("'a'", "'a '", "''", "null")}
				sides[i], query = append(sides[i], r), query+" union all select "+r.id+", "+r.value
			}
			tables[i] = store(t, w, query)
		}
		diff, err := compare.Tables(t.Context(), w, tables[0], tables[1], compare.Options{Keys: byID, Show: strings.Clone})
		check(t, err)
		want, keyed := countInMemory(sides[0], sides[1])
		if diff.Rows != want || (len(diff.Key) > 0) != keyed || diff.Differs != (want.Added+want.Removed+want.Changed > 0) {
			t.Errorf("%v: got %+v by key %v, want %+v", sides, diff.Rows, diff.Key, want)
		}
	}
}

func countInMemory(base, head []row) (counts compare.Rows, keyed bool) {
	holds := func(rows []row) bool {
		seen := map[string]bool{"null": true}
		return !slices.ContainsFunc(rows, func(r row) bool {
			defer func() { seen[r.id] = true }()
			return seen[r.id]
		})
	}
	keyed = holds(base) && holds(head)
	counts.Base, counts.Head = int64(len(base)), int64(len(head))
	base = slices.Clone(base)
	for _, h := range head {
		i := slices.IndexFunc(base, func(b row) bool { return b == h || keyed && b.id == h.id })
		if i < 0 {
			counts.Added++
			continue
		}
		if base[i] != h {
			counts.Changed++
		}
		base = slices.Delete(base, i, i+1)
	}
	counts.Removed = int64(len(base))
	return counts, keyed
}

// TestAwkwardValues checks each pair of values with a key and without one.
func TestAwkwardValues(t *testing.T) {
	type pair struct {
		base, head string
		equal      bool
	}
	pairs := []pair{
		{"cast('NaN' as float8)", "cast('NaN' as float8)", true},
		{"cast('NaN' as float8)", "cast(1 as float8)", false},
		{"cast('Infinity' as float8)", "cast(1 as float8)", false},
		{"cast('Infinity' as float8)", "cast('-Infinity' as float8)", false},
		{"cast(0 as float8)", "cast(null as float8)", false},
		{"cast(0 as float8)", "cast(1e-300 as float8)", false},
		{"cast(1 as float8)", "cast(1.00000000000001 as float8)", true},
		{"cast(1 as float8)", "cast(-1 as float8)", false},
		{"9007199254740993", "9007199254740992", false},
		{"1.50", "1.5", true},
		{"1", "1.25", false},
		{"date '2024-01-02'", "timestamp '2024-01-02 00:00:00'", true},
		{"timestamp '2024-01-02 00:00:00.000001'", "timestamp '2024-01-02 00:00:00'", false},
		{`cast('{"a": 1}' as json)`, `cast('{"a":1}' as json)`, true},
		{`cast('{"a": 1}' as json)`, `cast('{"a": 2}' as json)`, false},
		{"array[1, null]", "array[1, null]", true},
		{"array[1, 2]", "array[2, 1]", false},
		{"true", "false", false},
		{"interval '1 day'", "interval '2 days'", false},
		{"cast('a' as bytea)", "cast('b' as bytea)", false},
		{"cast(1e308 as float8)", "cast(-1e308 as float8)", false},
		{"cast(1e-320 as float8)", "cast(2e-320 as float8)", false},
		{"cast(1e-300 as float8)", "cast(1e300 as float8)", false},
		{"array['a, b']", "array['a', 'b']", false},
		{"array['NULL']", "array[cast(null as text)]", false},
		{"cast('null' as json)", "cast(null as json)", false},
		{"cast('12345678901234567890123' as json)", "cast('12345678901234567890124' as json)", false},
		{"cast('infinity' as timestamp)", "timestamp '2024-01-02 00:00:00'", false},
	}
	const widest = "99999999999999999999999999999999999999::decimal(38, 0)"
	for engine, own := range map[string][]pair{
		connect.DuckDB: {
			{"'a' collate nocase", "'A' collate nocase", false},
			{"union_value(a := 1)::union(a int, b int)", "union_value(b := 1)::union(a int, b int)", false},
			{"[1::variant]", "['1'::variant]", false},
			{"1::variant", "'1'::variant", false},
			{"{'a': 1, 'b': map([1], [2])}", "{'a': 1, 'b': map([1], [3])}", false},
			{widest, widest + " - 1", false},
		},
		connect.Postgres: {
			{"'a' collate nocase", "'A' collate nocase", false},
			{"array['a' collate nocase]", "array['A' collate nocase]", false},
			{"box '(0,0),(1,1)'", "box '(1,1),(2,2)'", false},
			{"xml '<a/>'", "xml '<a/>'", true},
			{"numeric 'NaN'", "1.0", false},
		},
	} {
		t.Run(engine, func(t *testing.T) {
			db := warehousetest.New(t, engine)
			if engine == connect.Postgres {
				db.Exec(t, "create collation nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
			}
			w := open(t, db)
			twice := func(value string) compare.Table {
				return store(t, w, `select id, `+value+` as "a ""b" from (values (1), (2)) as v (id)`)
			}
			for _, pair := range slices.Concat(pairs, own) {
				base, head := twice(pair.base), twice(pair.head)
				for _, keys := range [][]compare.Key{byID, nil} {
					diff, err := compare.Tables(t.Context(), w, base, head, compare.Options{Keys: keys, Tolerance: 1e-9, Show: strings.Clone})
					if err != nil || (len(diff.Columns) == 0) != pair.equal {
						t.Errorf("%+v by key %v: %+v, %v", pair, keys, diff.Columns, err)
					}
				}
			}
		})
	}
}

// TestWideTable needs more figures than PostgreSQL allows in one query.
func TestWideTable(t *testing.T) {
	const width = 700
	w := open(t, warehousetest.New(t, connect.Postgres))
	wide := func(value string) compare.Table {
		var query strings.Builder
		for i := range width {
			fmt.Fprintf(&query, ", %s as c%d", value, i)
		}
		return store(t, w, "select 1 as id"+query.String())
	}
	diff, err := compare.Tables(t.Context(), w, wide("1"), wide("2"), compare.Options{Keys: byID, Show: strings.Clone})
	check(t, err)
	if len(diff.Columns) != width || len(diff.Profiles) != width || len(diff.Samples) != 1 {
		t.Errorf("got %d columns, %d profiles and %d samples", len(diff.Columns), len(diff.Profiles), len(diff.Samples))
	}
}
