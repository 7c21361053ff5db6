package manifest

import (
	"slices"
	"testing"
)

// The parse pass may skip text, but never a parent, however the template comes by it.
func TestParsePassFindsEveryParent(t *testing.T) {
	project := files{
		projectFile: `
name: shop
vars: {table: dev.parent, clause: from dev.parent, referred: "{{ ref('parent') }}"}`,
		"models/parent.sql": "select 1 as id",
		"macros/all.sql": `
{% macro clause() %}from dev.parent{% endmacro %}
{% macro read(table) %}select * from {{ table }}{% endmacro %}
{% macro referring() %}{{ ref('parent') }}{% endmacro %}
{% macro dispatching() %}{{ return(adapter.dispatch('inner')()) }}{% endmacro %}
{% macro default__inner() %}{{ ref('parent') }}{% endmacro %}
{% macro grow(names) %}{% do names.append('parent') %}{% endmacro %}`,
	}
	for _, template := range []string{
		"select * FROM dev.parent",
		"select * from (select 1) a join\n  dev.parent using (id)",
		"select * from /* a note */ dev.parent",
		`select * from "dev"."parent"`,
		"select * from {{ target.schema }}.parent",
		"select * from {{ this.schema }}.parent",
		"select * from dev{% if true %}.parent{% endif %}",
		"select * from dev\n{{- '.parent' }}",
		"select * from {{ var('table') }}",
		"select * {{ var('clause') }}",
		`select * {{ '\nfrom dev.parent' }}`,
		"select * {{ clause() }}",
		"{{ read('dev.parent') }}",
		"select 1 -- {{ var('referred') }}",
		"select 1 -- {{ shop.referring() }}",
		"select 1 -- {{ context['referring']() }}",
		"select 1 -- {{ dispatching() }}",
		"select 1 -- {{ adapter.dispatch('inner')() }}",
		"select 1 {% if target.name == 'prod' %} -- {{ referring() }}{% endif %}",
		"{% set names = [] %}{{ grow(names) }}select 1 -- {{ ref(names[0]) }}",
	} {
		loaded := load(t, project.with(files{"models/child.sql": template}))
		if got := loaded.Node("model.shop.child").Parents; !slices.Equal(got, []string{"model.shop.parent"}) {
			t.Errorf("%s\nhas the parents %q", template, got)
		}
	}
}
