package manifest_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sqlimpact/sqlimpact/manifest"
)

func Example() {
	repository := fstest.MapFS{
		"dbt_project.yml":   {Data: []byte("name: shop")},
		"seeds/raw.csv":     {Data: []byte("id\n1\n")},
		"models/orders.sql": {Data: []byte("select id from {{ ref('raw') }}{% if target.name != 'prod' %} limit 9{% endif %}")},
	}
	loader, err := manifest.NewLoader(manifest.Options{Adapter: "postgres"})
	if err != nil {
		log.Fatal(err)
	}
	project, err := loader.Load(repository, ".")
	if err != nil {
		log.Fatal(err)
	}

	orders := project.Node("model.shop.orders")
	fmt.Println(orders.Parents)
	for _, variant := range project.Render(orders, nil).Variants {
		fmt.Println(variant.Conditions, variant.SQL)
	}
	// Output:
	// [seed.shop.raw]
	// [{target.name == 'prod' false}] select id from "db"."dev"."raw" limit 9
	// [{target.name == 'prod' true}] select id from "db"."dev"."raw"
}
