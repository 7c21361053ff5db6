//go:build unix

package compare_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
)

var benchRows = flag.Int("rows", 200_000, "the size of the tables that BenchmarkTables compares, in steps of 1,000")

// benchColumns are the 19 columns beside the key: integers, decimals, floats, texts, dates and a boolean.
func benchColumns(sql *warehouse.SQL) []string {
	columns := []string{"id % 2 = 0"}
	for i := range 3 {
		columns = append(columns,
			fmt.Sprintf("cast(id %% %d as decimal(12, 2))", 100_000+i),
			fmt.Sprintf("cast(id * 7 %% %d as integer)", 1_000_000+i),
			fmt.Sprintf("cast(id as %s) / %d", sql.DoubleType, 3+i),
			fmt.Sprintf("'customer ' || cast(id %% %d as %s)", 50_000+i, sql.TextType),
			fmt.Sprintf("nullif(id %% %d, 0)", 10+i),
			fmt.Sprintf("case when id %% %d = 0 then date '2024-01-01' else date '2024-06-01' end", 3+i),
		)
	}
	return columns
}

// benchTable has -rows rows, in an order of its own. edit may change the first decimal.
func benchTable(b *testing.B, w *warehouse.Warehouse, order, edit string) compare.Table {
	series := "generate_series(0, %d)"
	if w.Engine == connect.Trino {
		series = "unnest(sequence(0, %d))"
	}
	items := benchColumns(w.SQL)
	items[1] = fmt.Sprintf("cast(%s %s as decimal(12, 2))", items[1], edit)
	for i := range items {
		items[i] += fmt.Sprintf(" as c%d", i)
	}
	return store(b, w, fmt.Sprintf("select id, %s from (select cast(high * 1000 + %s as bigint) as id from "+series+" h(high) cross join "+series+" l(low)) ids",
		strings.Join(items, ", "), order, *benchRows/1000-1, 999))
}

// BenchmarkTables sets a whole comparison, from the key's check to the profiles, against one full join that a person
// would write. One column differs in 1% of the rows, and the comparison is not told which.
func BenchmarkTables(b *testing.B) {
	for _, engine := range []string{connect.DuckDB, connect.Postgres, connect.Trino} {
		b.Run(engine, func(b *testing.B) {
			w := open(b, warehousetest.New(b, engine))
			base := benchTable(b, w, "low", "")
			head := benchTable(b, w, "999 - low", "+ case when id % 100 = 0 then 1 else 0 end")
			byHand := "select count(case when b.id is null then 1 end), count(case when h.id is null then 1 end)"
			for _, column := range base.Columns[1:] {
				byHand += fmt.Sprintf(", count(case when b.%s is distinct from h.%[1]s then 1 end)", column.Name)
			}
			byHand += " from " + base.SQL + " b full join " + head.SQL + " h on b.id = h.id"
			// The first read of a new table is slower, and neither should pay for it.
			_, err := w.Query(b.Context(), byHand)
			check(b, err)

			var join, ours cost
			for b.Loop() {
				join.add(b, func() error { _, err := w.Query(b.Context(), byHand); return err })
				var diff compare.Diff
				ours.add(b, func() (err error) {
					diff, err = compare.Tables(b.Context(), w, base, head, compare.Options{Keys: byID, Tolerance: 1e-9})
					return err
				})
				if diff.Rows.Changed != int64(*benchRows/100) || len(diff.Profiles) != 1 {
					b.Fatalf("got %+v", diff)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(join.wall.Seconds()/float64(b.N), "join-s")
			b.ReportMetric(ours.wall.Seconds()/float64(b.N), "compare-s")
			b.ReportMetric(float64(ours.wall)/float64(join.wall), "ratio")
			if engine == connect.DuckDB {
				b.ReportMetric(float64(ours.cpu)/float64(join.cpu), "cpu-ratio")
			}
			b.ReportMetric(peakMegabytes(b), "process-peak-MB")
		})
	}
}

// cost is the time that some work took on the clock, and on the processor in this process.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(b *testing.B, work func() error) {
	start, before := time.Now(), usage(b)
	check(b, work())
	after := usage(b)
	c.wall += time.Since(start)
	c.cpu += time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

func usage(b *testing.B) (used syscall.Rusage) {
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return used
}

// peakMegabytes covers the process's whole life, so it tells about one engine only when that runs alone.
func peakMegabytes(b *testing.B) float64 {
	if runtime.GOOS == "darwin" {
		return float64(usage(b).Maxrss) / (1 << 20)
	}
	return float64(usage(b).Maxrss) / (1 << 10)
}
