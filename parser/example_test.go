package parser_test

import (
	"fmt"

	"github.com/sqlimpact/sqlimpact/parser"
)

func Example() {
	snowflake, err := parser.Lookup("snowflake")
	if err != nil {
		panic(err)
	}
	query, err := snowflake.Parse("select DATEADD(day, 7, created_at) due from orders")
	if err != nil {
		panic(err)
	}
	item := query.List("targetList")[0]
	call := item.Get("val")
	fmt.Println(item.Str("name"), "calls", call.Func())
	for _, argument := range call.List("args") {
		fmt.Println(argument.Kind, "at byte", argument.Pos)
	}
	// Output:
	// due calls dateadd
	// A_Const at byte 15
	// A_Const at byte 20
	// ColumnRef at byte 23
}
