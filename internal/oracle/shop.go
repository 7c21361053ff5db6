package oracle

import (
	"fmt"
	"strconv"
	"strings"
)

const projectFile = `name: shop
profile: shop
vars:
  floor: %d
`

const macrosFile = `{%% macro scaled(column) -%%}
cast({{ column }} / %d as decimal(16, 2))
{%%- endmacro %%}

{%% macro columns_of(relation, except) -%%}
{%%- if execute -%%}
{%%- for column in adapter.get_columns_in_relation(relation) if column.name not in except -%%}
{{ column.name }}{{ ', ' if not loop.last }}
{%%- endfor -%%}
{%%- endif -%%}
{%%- endmacro %%}
`

func numbers() domain { return domain{kind: number, samples: []string{"2", "3", "5", "8"}} }
func flags() domain   { return domain{kind: truth, samples: []string{"true", "false"}} }

func dates() domain {
	return domain{kind: date, samples: []string{"date '2024-01-10'", "date '2024-01-20'", "date '2024-02-01'"}}
}

func words(values ...string) domain {
	return domain{kind: text, samples: mapped(values, func(v string) string { return "'" + v + "'" })}
}

func ids(entity string) domain {
	return domain{kind: identifier, entity: entity, samples: []string{"2", "3", "5"}}
}

// population is how many of an entity there are.
func population(entity string) int {
	switch entity {
	case "product":
		return 12
	case "customer":
		return 25
	default:
		return 60
	}
}

// rawTables makes the project's inputs. Their data has NULLs, repeated rows and references to nothing.
func (g *generator) rawTables() []*relation {
	column := func(name string, d domain) *field { return &field{alias: name, domain: d} }
	return []*relation{
		g.rawTable("customer", column("country", words("fr", "de", "US", "jp")), column("tier", words("gold", "Silver", "new")),
			column("signed_up", dates()), column("is_active", flags()), column("points", numbers())),
		g.rawTable("order", column("customer_id", ids("customer")), column("status", words("placed", "Shipped", "returned", "lost")),
			column("amount", numbers()), column("discount", numbers()), column("ordered_on", dates()), column("is_gift", flags())),
		g.rawTable("payment", column("order_id", ids("order")), column("method", words("card", "Cash", "coupon")),
			column("amount", numbers()), column("paid_on", dates())),
		g.rawTable("item", column("order_id", ids("order")), column("product_id", ids("product")),
			column("quantity", numbers()), column("price", numbers())),
		g.rawTable("product", column("category", words("toys", "Food", "tools")), column("cost", numbers()),
			column("is_active", flags())),
		g.rawTable("visit", column("customer_id", ids("customer")), column("product_id", ids("product")),
			column("channel", words("web", "App", "mail")), column("seconds", numbers()), column("seen_on", dates())),
	}
}

func (g *generator) rawTable(entity string, columns ...*field) *relation {
	id := &field{alias: "id", domain: ids(entity)}
	r := &relation{name: "raw_" + entity + "s", role: source, stored: append([]*field{id}, columns...), key: []*field{id}}
	if g.chance(30) {
		r.role = seed
	}
	for i := range population(entity) {
		row := append([]string{strconv.Itoa(i + 1)}, mapped(columns, g.cell)...)
		r.rows = append(r.rows, row)
		if g.chance(8) {
			r.rows = append(r.rows, row)
		}
	}
	return r
}

// cell draws a value as a seed spells it. NULL is empty.
func (g *generator) cell(f *field) string {
	if g.chance(8) {
		return ""
	}
	switch f.kind {
	case identifier:
		return strconv.Itoa(1 + g.IntN(population(f.entity)+2))
	case number:
		return strconv.Itoa(g.IntN(30) - 2)
	case date:
		return fmt.Sprintf("2024-%02d-%02d", 1+g.IntN(4), 1+g.IntN(28))
	default:
		return strings.Trim(pick(g, f.samples), "'")
	}
}

func (r *relation) csv() string {
	lines := mapped(r.rows, func(row []string) string { return strings.Join(row, ",") })
	return strings.Join(mapped(r.stored, (*field).name), ",") + "\n" + strings.Join(lines, "\n") + "\n"
}

// values gives a query for the rows of a source.
func (r *relation) values() string {
	var b strings.Builder
	b.WriteString("select * from (values\n")
	for _, row := range r.rows {
		literals := make([]string, len(row))
		for i, cell := range row {
			switch kind := r.stored[i].kind; {
			case cell == "":
				literals[i] = "null"
			case kind == text:
				literals[i] = "'" + cell + "'"
			case kind == date:
				literals[i] = "date '" + cell + "'"
			default:
				literals[i] = cell
			}
		}
		fmt.Fprintf(&b, "(%s),\n", strings.Join(literals, ", "))
	}
	fmt.Fprintf(&b, ") t(%s)\n", strings.Join(mapped(r.stored, (*field).name), ", "))
	return b.String()
}
