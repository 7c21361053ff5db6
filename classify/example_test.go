package classify_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

func ExampleCompare() {
	dialect, err := parser.Lookup("postgres")
	if err != nil {
		log.Fatal(err)
	}
	loader, err := manifest.NewLoader(manifest.Options{Adapter: dialect.Name, Installed: fstest.MapFS{}})
	if err != nil {
		log.Fatal(err)
	}
	revision := func(orders string) *manifest.Project {
		project, err := loader.Load(fstest.MapFS{
			"dbt_project.yml":   {Data: []byte("name: shop")},
			"models/orders.sql": {Data: []byte(orders)},
			"models/fees.sql":   {Data: []byte("select sum(fee) as total from {{ ref('orders') }}")},
			"models/ids.sql":    {Data: []byte("select id from {{ ref('orders') }}")},
		}, ".")
		if err != nil {
			log.Fatal(err)
		}
		return project
	}

	base, head := revision("select id, fee from raw.orders"), revision("select id, fee * 2 as fee from raw.orders")
	plan := classify.Compare(base, head, lineage.Options{Dialect: dialect})
	fmt.Println(plan.Changes[0].Name, "is", plan.Changes[0].Class)
	for _, kept := range plan.Validate {
		fmt.Printf("validate %s: %s\n", kept.Name, kept.Why)
	}
	for _, pruned := range plan.Pruned {
		fmt.Printf("prune %s: %s\n", pruned.Name, pruned.Why)
	}
	// Output:
	// orders is partial-breaking
	// validate orders: edited: column fee redefined
	// validate fees: orders.fee → fees.total
	// prune ids: does not depend on orders.fee
}
