package warehouse

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"github.com/sqlimpact/sqlimpact/parser"
)

var dialects = []string{"postgres", "duckdb", "trino", "snowflake", "bigquery", "databricks", "redshift"}

func lookup(t *testing.T, name string) (*SQL, *parser.Dialect) {
	t.Helper()
	sql, err := SQLFor(name)
	dialect, lookupErr := parser.Lookup(name)
	if err := errors.Join(err, lookupErr); err != nil {
		t.Fatal(err)
	}
	return sql, dialect
}

// Whatever a text holds, the dialect's lexer must read its string and its name as one word each.
func TestQuotingKeepsOneWord(t *testing.T) {
	pieces := []string{"'", `"`, "`", `\`, "\n", "\r", "--", "/*", ";", "$$", "a", " ", "é"}
	for _, name := range dialects {
		sql, dialect := lookup(t, name)
		oneWord := func(picks [6]uint8) bool {
			text := "x"
			for _, pick := range picks {
				text += pieces[int(pick)%len(pieces)]
			}
			statements, err := dialect.Statements("select " + sql.String(text) + " as " + sql.Name(clip(text)) + ", " + sql.Name(text))
			return err == nil && len(statements) == 1 && len(statements[0]) == 6
		}
		if err := quick.Check(oneWord, &quick.Config{MaxCount: 500, Rand: rand.New(rand.NewSource(1))}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Four of the dialects have no server in the tests, so their spellings are at least read by their own grammar.
func TestSpellingsParse(t *testing.T) {
	for _, name := range dialects {
		sql, dialect := lookup(t, name)
		values := []string{sql.Hash("a", "b"), sql.Same("a", "b"), sql.Timestamp(time.Now())}
		for _, kind := range []string{"bigint", "float", "boolean", "json", "array", "geography", "binary", "timestamp"} {
			values = append(values, sql.Comparable("a", Column{Type: kind}), sql.Sum("a", Column{Type: kind}))
		}
		for _, template := range sql.clock {
			values = append(values, fill(template, fill(sql.instant, "'2024-01-03 04:05:06+00:00'")))
		}
		for _, value := range values {
			if _, err := dialect.Parse("select " + value + " from t"); err != nil {
				t.Errorf("%s: %s: %v", name, value, err)
			}
		}
	}
}

func TestPinClock(t *testing.T) {
	now := time.Date(2024, 1, 3, 4, 5, 6, 0, time.UTC)
	for _, c := range []struct{ dialect, query, want string }{
		{"postgres", "select NOW( ) a, x from t where d < current_timestamp(3)", "select @ a, x from t where d < @"},
		{"postgres", "select x, now(), f(1, now()) from t group by x, now(), 3", `select x, @ as "now", f(1, @) from t group by x, @, 3`},
		{"postgres", "select current_date - 1", "select cast(@ as date) - 1"},
		{"postgres", `select 'now()', "current_date", t.current_date, now, 1 as current_date /* now() */ from t`, ""},
		{"snowflake", "select current_date()", `select cast(@ as date) as "CURRENT_DATE"`},
		{"bigquery", "select current_date('Asia/Tokyo') d, current_datetime t", "select current_date('Asia/Tokyo') d, datetime(@) t"},
		{"redshift", "select sysdate s", "select cast(@ as timestamp) s"},
	} {
		sql, dialect := lookup(t, c.dialect)
		query, err := sql.guard(dialect, c.query)
		if err != nil {
			t.Fatal(err)
		}
		want := strings.ReplaceAll(cmp.Or(c.want, c.query), "@", fill(sql.instant, "'2024-01-03 04:05:06+00:00'"))
		if got := query.apply(sql.pinClock(query, now)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", c.dialect, got, want)
		}
	}
}

func TestSnowflakeWriters(t *testing.T) {
	sql, dialect := lookup(t, "snowflake")
	for query, refused := range map[string]bool{
		"select raw.ids.nextval":                   true,
		`select raw.ids."NEXTVAL"`:                 true,
		"select * from table(getnextval(ids))":     true,
		"select SYSTEM$ABORT_SESSION(1)":           true,
		"select 'ids.nextval' as a, system from t": false,
	} {
		if _, err := sql.guard(dialect, query); (err != nil) != refused {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		dialect, relation string
		want              []string
	}{
		{"postgres", `"Shop".Raw."a.""b"`, []string{"Shop", "raw", `a."b`}},
		{"snowflake", `shop.raw."orders"`, []string{"SHOP", "RAW", "orders"}},
		{"bigquery", "`my-shop.Raw`.Orders", []string{"my-shop", "Raw", "Orders"}},
		{"databricks", "`a``b`.orders", []string{"a`b", "orders"}},
		{"duckdb", "read_csv('orders.csv')", nil},
	} {
		sql, _ := lookup(t, c.dialect)
		if got := sql.Path(c.relation); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.relation, got, c.want)
		}
	}
}

func TestFamily(t *testing.T) {
	for name, want := range map[string]Family{
		"NUMBER(38,0)": Integer, "NUMBER(38,2)": Decimal, "double precision": Float, "character varying(9)": Text,
		"timestamp(3) with time zone": Timestamp, "integer[]": Nested, "STRUCT<a INT64>": Nested, "row(a integer)": Nested,
		"postgis.geometry(Point,4326)": Geometry, "VARIANT": JSON, "citext": Other, "interval": Other,
	} {
		if got := (Column{Type: name}).Family(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestHide(t *testing.T) {
	err := Secrets{"", "p@", "p@ss 'x'"}.Hide(fmt.Errorf("%w: p@ss 'x', p%%40ss%%20%%27x%%27, p%%40ss+%%27x%%27, p@ss ''x''", ErrTimeout))
	if want := "stopped at the time limit: *****, *****, *****, *****"; err.Error() != want || !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v, want %s", err, want)
	}
}
