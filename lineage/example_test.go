package lineage_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

func ExampleGraph_Trace() {
	files := fstest.MapFS{
		"dbt_project.yml":    {Data: []byte("name: shop")},
		"models/orders.sql":  {Data: []byte("select id, price, quantity, status from raw.orders")},
		"models/revenue.sql": {Data: []byte("select sum(price * quantity) as total from {{ ref('orders') }} where status = 'paid'")},
	}
	dialect, err := parser.Lookup("postgres")
	if err != nil {
		log.Fatal(err)
	}
	loader, err := manifest.NewLoader(manifest.Options{Adapter: dialect.Name, Installed: files})
	if err != nil {
		log.Fatal(err)
	}
	project, err := loader.Load(files, ".")
	if err != nil {
		log.Fatal(err)
	}

	graph := lineage.New(project, lineage.Options{Dialect: dialect})
	trace, err := graph.Trace(project.Node("model.shop.revenue"), "", lineage.Downstream)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Models[0].Columns)
	fmt.Println(trace.Models[0].RowsFrom)
	// Output:
	// [{total [{orders price } {orders quantity }]}]
	// [{orders status filter}]
}
