//go:build unix

package warehouse_test

import (
	"strconv"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// BenchmarkRun times what a run costs beside its models: to connect, load a seed of 10,000 rows, and clear it.
func BenchmarkRun(b *testing.B) {
	seed := &manifest.SeedTable{Columns: []manifest.SeedColumn{{Name: "id", Type: "integer"}, {Name: "day", Type: "date"}}}
	for i := range 10_000 {
		seed.Rows = append(seed.Rows, row(strconv.Itoa(i), "2024-01-03"))
	}
	for _, engine := range warehousetest.Engines() {
		b.Run(engine, func(b *testing.B) {
			db := warehousetest.New(b, engine)
			for b.Loop() {
				w, err := connect.Open(b.Context(), db.Options)
				must(b, err)
				must(b, w.Load(b.Context(), w.Place("seed"), seed))
				must(b, w.Close())
			}
		})
	}
}
