package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Shape gives the sizes of a generated project.
type Shape struct {
	Models int
	// Columns is how many each staging model has. Most models pass them all on.
	Columns int
	// CTEs is how many steps a model takes between its imports and its final select.
	CTEs int
	// Edits is how many models the branch Scattered edits.
	Edits int
	// History is how many commits main has gained since the branches left it.
	History int
}

// Typical is the shape of a real project with so many models.
func Typical(models int) Shape { return Shape{Models: models, Columns: 30, CTEs: 2, Edits: 2} }

// A project is a root model and a number of domains. Each domain is a folder of staging models, which all read the
// root, and of models that read earlier ones of their own domain or, now and then, of the one before.
const (
	domainSize    = 25
	stagingModels = 6
)

const projectFile = `name: bench
profile: bench
vars:
  methods: [card, cash, coupon, transfer]
  start_date: '2020-01-01'
models:
  bench:
    +materialized: view
`

const profilesFile = `bench:
  target: dev
  outputs:
    dev: {type: postgres, host: 127.0.0.1, port: 5432, user: bench, password: '', dbname: bench, schema: analytics}
`

const macrosFile = `{% macro cents_to_units(column, scale=2) -%}
  {{ return(adapter.dispatch('cents_to_units')(column, scale)) }}
{%- endmacro %}

{% macro default__cents_to_units(column, scale) -%}
  round(cast({{ column }} as numeric) / 100, {{ scale }})
{%- endmacro %}

{% macro surrogate_key(columns) -%}
  {%- set parts = [] -%}
  {%- for column in columns -%}
    {%- do parts.append("coalesce(cast(" ~ column ~ " as " ~ dbt.type_string() ~ "), '')") -%}
  {%- endfor -%}
  {{ dbt.hash(dbt.concat(parts)) }}
{%- endmacro %}

{% macro generate_schema_name(custom_schema_name, node) -%}
  {{ target.schema if custom_schema_name is none else custom_schema_name | trim }}
{%- endmacro %}
`

const rootPath = "models/accounts.sql"

const rootModel = `select
    id as account_id,
    lower(region) as region,
    plan
from {{ source('crm', 'accounts') }}
where not is_deleted
`

const rootSource = `sources:
  - name: crm
    tables:
      - name: accounts
`

func modelName(i int) string {
	if i%domainSize < stagingModels {
		return fmt.Sprintf("stg_%d", i)
	}
	return fmt.Sprintf("fct_%d", i)
}

func modelPath(i int) string {
	return fmt.Sprintf("models/domain_%d/%s.sql", i/domainSize, modelName(i))
}

// write hands over each file of the project.
func (s Shape) write(file func(path, content string)) {
	file("dbt_project.yml", projectFile)
	file("profiles.yml", profilesFile)
	file("macros/macros.sql", macrosFile)
	file(rootPath, rootModel)
	file("models/sources.yml", rootSource)
	others := s.Models - 1
	for first := 0; first < others; first += domainSize {
		last := min(first+domainSize, others)
		for i := first; i < last; i++ {
			file(modelPath(i), s.model(i))
		}
		file(fmt.Sprintf("models/domain_%d/schema.yml", first/domainSize), schemaFile(first, last))
	}
}

// Every model has id, account_id, region, method, amount and created_at, so any can read any other.
func (s Shape) model(i int) string {
	if i%domainSize < stagingModels {
		return s.staging(i)
	}
	random := rand.New(rand.NewPCG(1, uint64(i)))
	first := i - i%domainSize
	parent, other := i-1-random.IntN(stagingModels), first+random.IntN(i-first)
	if first > 0 && random.IntN(10) == 0 {
		other = random.IntN(first)
	}

	var b strings.Builder
	incremental := random.IntN(10) == 0
	if incremental {
		b.WriteString("{{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}\n\n")
	} else if random.IntN(3) == 0 {
		fmt.Fprintf(&b, "{{ config(materialized='table', tags=['domain_%d']) }}\n\n", i/domainSize)
	}
	fmt.Fprintf(&b, "with step_0 as (\n    select * from {{ ref('%s') }}\n", modelName(parent))
	if incremental {
		b.WriteString("    {% if is_incremental() %}\n    where created_at > (select max(created_at) from {{ this }})\n    {% endif %}\n")
	}
	fmt.Fprintf(&b, "),\n\nother as (\n    select * from {{ ref('%s') }}\n)", modelName(other))
	for step := range s.CTEs {
		body := strings.NewReplacer("$from", fmt.Sprint("step_", step), "$new", fmt.Sprintf("m%d_%d", i, step)).Replace(randomStep(random))
		fmt.Fprintf(&b, ",\n\nstep_%d as (\n%s\n)", step+1, body)
	}
	fmt.Fprintf(&b, "\n\nselect * from step_%d\n", s.CTEs)
	return b.String()
}

func randomStep(random *rand.Rand) string {
	steps := []string{
		`    select
        *,
        {{ cents_to_units('amount') }} as $new_units,
        {{ surrogate_key(['id', 'account_id']) }} as $new_key
    from $from`,
		`    -- One row an account on the right, so the grain stays.
    select
        $from.*,
        coalesce(totals.total, 0) as $new_total
    from $from
    left join (select account_id, sum(amount) as total from other group by 1) as totals
        on $from.account_id = totals.account_id`,
		`    select
        *,
        row_number() over (partition by account_id order by created_at desc, id) as $new_position
    from $from
    where created_at >= '{{ var("start_date") }}'`,
		`    select
        a.*,
        case when b.amount > a.amount then 'up' else 'down' end as $new_trend
    from $from as a
    inner join other as b on a.id = b.id`,
		`    select
        id,
        account_id,
        region,
        method,
        {% for method in var('methods') -%}
        sum(case when method = '{{ method }}' then amount else 0 end) as $new_{{ method }},
        {% endfor -%}
        sum(amount) as amount,
        max(created_at) as created_at
    from $from
    group by 1, 2, 3, 4`,
	}
	return steps[random.IntN(len(steps))]
}

func (s Shape) staging(i int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "with source as (\n    select * from {{ source('domain_%d', 'table_%d') }}\n),\n\n", i/domainSize, i)
	b.WriteString("renamed as (\n    select\n        source.id,\n        source.account_id,\n        accounts.region,\n        source.method,\n        source.amount,\n")
	forms := []string{"source.field_%d", "source.field_%d", "nullif(trim(source.field_%d), '')", "cast(source.field_%d as {{ dbt.type_int() }})"}
	for c := 6; c < s.Columns; c++ {
		fmt.Fprintf(&b, "        "+forms[c%len(forms)]+" as attribute_%d,\n", c, c)
	}
	b.WriteString("        cast(source.created as {{ dbt.type_timestamp() }}) as created_at\n    from source\n")
	b.WriteString("    inner join {{ ref('accounts') }} as accounts on source.account_id = accounts.account_id\n)\n\nselect * from renamed\n")
	return b.String()
}

func schemaFile(first, last int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "version: 2\n\nsources:\n  - name: domain_%d\n    tables:\n", first/domainSize)
	for i := first; i < min(last, first+stagingModels); i++ {
		fmt.Fprintf(&b, "      - name: table_%d\n        description: Loaded every hour.\n", i)
	}
	b.WriteString("\nmodels:\n")
	for i := first; i < last; i++ {
		fmt.Fprintf(&b, `  - name: %s
    description: One row for each event of an account, with its amount in cents.
    columns:
      - name: id
        description: The event's key.
        data_tests: [unique, not_null]
      - name: account_id
        description: The account that the event belongs to.
      - name: amount
        description: In cents, before tax.
      - name: created_at
        description: When the event was recorded, in UTC.
`, modelName(i))
	}
	return b.String()
}
