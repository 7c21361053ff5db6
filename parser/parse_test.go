package parser

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestConstants(t *testing.T) {
	tree := mustParse(t, lookup(t, "postgres"), "select -7, - /* 1 */ (3), 0, -0, 007, -2147483648, 1.50, 'a\"\\\n\x01é\xff', '', true, false, null")
	var got []string
	for _, item := range tree.List("targetList") {
		got = append(got, item.Get("val").Text)
	}
	want := []string{"i-7", "i-3", "i0", "i0", "i7", "f-2147483648", "f1.50", "sa\"\\\n\x01é\xff", "s", "btrue", "bfalse", "n"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPositionsAreTheUsers(t *testing.T) {
	for _, c := range validCases(t) {
		sql := "/* é */\n" + c.texts[0]
		walk(mustParse(t, c.dialect, sql), func(n *Node) {
			var name string
			if n.Is("ColumnRef") {
				name = n.List("fields")[0].Text
			} else if n.Is("RangeVar") && n.Get("schemaname") == nil {
				name = n.Str("relname")
			}
			made := name == "" || strings.HasPrefix(name, Marker) || name == "value" || name == "name"
			if !made && !strings.EqualFold(strings.TrimLeft(sql[n.Pos:], "\"'`")[:1], name[:1]) {
				t.Errorf("%s: %s is placed at %q", c.dialect.Name, name, sql[n.Pos:])
			}
		})
	}
}

func TestErrorOffsets(t *testing.T) {
	for _, c := range []struct{ dialect, before, after string }{
		{"postgres", "select 'éé', a b ", "c from t"},
		{"snowflake", "select 'éé', v:a, f", "(a from t"},
		{"duckdb", "select 'éé', {'a': 1} from t join u ", "group by 1"},
		{"bigquery", "select 'éé' from ", ")"},
		{"trino", "select a", "\u00a0from t"},
		{"duckdb", "select a", "\x00, b"},
	} {
		if err := parseError(t, lookup(t, c.dialect), c.before+c.after); err.Offset != len(c.before) {
			t.Errorf("%s: %q is at %d, want %d", c.before+c.after, err, err.Offset, len(c.before))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, name := range Names() {
		d := lookup(t, name)
		want := dump(mustParse(t, d, "select a from t"))
		for _, sql := range []string{"\uFEFFselect a from t", "select a -- x\r\nfrom\tt\r\n", "\n\nselect \uFEFF a from t;;\n"} {
			if dump(mustParse(t, d, sql)) != want {
				t.Errorf("%s: %q differs from the clean text", name, sql)
			}
		}
		tree, err := d.Parse("select a\u00a0from t")
		if err == nil && dump(tree) != want || err != nil && !strings.Contains(err.Error(), "U+00A0") {
			t.Errorf("%s: a no-break space is neither a space nor named: %v", name, err)
		}
		if err := parseError(t, d, "select a\x00, b from t"); err.Certain || !strings.Contains(err.Message, "NUL") {
			t.Errorf("%s: got %q for a NUL", name, err)
		}
	}
}

func TestLongNames(t *testing.T) {
	stem := strings.Repeat("x", 62) + "é"
	tree := mustParse(t, lookup(t, "duckdb"), "select "+stem+"1, "+stem+"2 as "+stem+"3, '"+longName+"0' from "+stem+"4")
	if got := columns(tree); !slices.Equal(got, []string{stem + "1", stem + "2"}) {
		t.Errorf("got columns %q", got)
	}
	items := tree.List("targetList")
	if items[1].Str("name") != stem+"3" || items[2].Get("val").Text != "s"+longName+"0" || tree.List("fromClause")[0].Str("relname") != stem+"4" {
		t.Errorf("got %s", dump(tree))
	}
}

func TestFlags(t *testing.T) {
	d := lookup(t, "bigquery")
	union := mustParse(t, d, "select a union all by name (select as struct b union all by name select c) union all select d")
	first := union.Get("larg")
	inner := first.Get("rarg")
	if union.Bool(ByName) || !first.Bool(ByName) || !inner.Bool(ByName) || !inner.Get("larg").Bool(AsStruct) || inner.Get("rarg").Bool(AsStruct) {
		t.Errorf("the flags are misplaced: %s", dump(union))
	}
	if len(inner.Get("larg").List("targetList")) != 1 || strings.Contains(dump(union), Marker) {
		t.Errorf("a flag is left over: %s", dump(union))
	}
}

func TestDepth(t *testing.T) {
	chain := func(head, link string) func(int) string {
		return func(n int) string { return head + strings.Repeat(link, n) }
	}
	nest := func(opening, closing string) func(int) string {
		return func(n int) string { return "select " + strings.Repeat(opening, n) + "a" + strings.Repeat(closing, n) }
	}
	shapes := []func(int) string{
		chain("select a", " + a"), chain("select a", "::int"), chain("select a", " is null"), chain("select 1", " union all select 1"),
		chain("select 1 from t", " join t on x"), chain("select a", " at time zone b"),
		nest("f(", ")"), nest("(select ", ")"), nest("not ", ""), nest("- ", ""), nest("(", " + 1)"), nest("array[", "]"),
		nest("case when a then ", " end"), nest("1 from (select ", ") t"),
	}
	for _, d := range []*Dialect{lookup(t, "postgres"), lookup(t, "duckdb")} {
		for _, shape := range shapes {
			mustParse(t, d, shape(200))
			if err := parseError(t, d, shape(100_000)); err.Certain || !strings.Contains(err.Message, "levels deep") {
				t.Errorf("%s: %s: got %q", d.Name, shape(2), err)
			}
		}
		// Each chain is short, but they stand on each other.
		if err := parseError(t, d, nest("(", strings.Repeat(" + a", 1000)+")")(100)); !strings.Contains(err.Message, "levels deep") {
			t.Errorf("%s: got %q", d.Name, err)
		}
		mustParse(t, d, chain("select a", " or a = 1")(20_000))
	}
}

func TestSize(t *testing.T) {
	if err := parseError(t, lookup(t, "postgres"), "select 1"+strings.Repeat(" ", MaxBytes)); !strings.Contains(err.Message, "longer than") {
		t.Errorf("got %q", err)
	}
	doubling := "select " + strings.Repeat("f((select ", 40) + "1" + strings.Repeat(")) as (a, b)", 40)
	if err := parseError(t, lookup(t, "databricks"), doubling); !strings.Contains(err.Message, "aliases") {
		t.Errorf("got %q", err)
	}
}

func TestConcurrentUse(t *testing.T) {
	var want []string
	for _, c := range validCases(t) {
		want = append(want, dump(mustParse(t, c.dialect, c.texts[0])))
	}
	cases := validCases(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			// The trees are read only after all are made, so that shared memory would show.
			var trees []*Node
			for _, c := range cases {
				trees = append(trees, mustParse(t, c.dialect, c.texts[0]))
			}
			for i, tree := range trees {
				if dump(tree) != want[i] {
					t.Errorf("%s gave another tree", cases[i].texts[0])
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkParse(b *testing.B) {
	const model = `
with orders as (
    select * from "shop"."analytics"."stg_orders" where created_at >= '2020-01-01'
),
totals as (
    -- One row an order.
    select order_id, sum(case when method = 'card' then amount else 0 end) as card, sum(amount)::numeric(16, 2) as total
    from "shop"."analytics"."stg_payments"
    group by 1
)
select
    orders.id, orders.customer_id, lower(orders.status) as status, coalesce(totals.total, 0) as total, totals.card,
    row_number() over (partition by orders.customer_id order by orders.created_at desc, orders.id) as position
from orders
left join totals on orders.id = totals.order_id`
	d := lookup(b, "postgres")
	b.SetBytes(int64(len(model)))
	b.ReportAllocs()
	for b.Loop() {
		mustParse(b, d, model)
	}
}

func BenchmarkVocabulary(b *testing.B) {
	for b.Loop() {
		readVocabulary("postgres")
	}
}
