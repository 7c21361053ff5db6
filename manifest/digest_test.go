package manifest

import (
	"slices"
	"strings"
	"testing"
)

func digestProject() files {
	return files{
		projectFile:    "{name: shop, vars: {floor: 1, other: 1}, on-run-start: 'create function f(n int) returns int return 1'}",
		"packages.yml": "packages: [{package: acme/kit, version: 1.0.0}, {package: dbt-labs/dbt_utils, version: 1.0.0}]",

		"dbt_packages/kit/dbt_project.yml": "name: kit",
		"dbt_packages/kit/macros/m.sql":    "{% macro one() %}1{% endmacro %}",
		"dbt_packages/kit/models/own.sql":  "select 1",

		"macros/outer.sql": "{% macro outer() %}{{ inner() }}{% endmacro %}{% macro inner() %}{{ adapter.dispatch('inner')() }}{% endmacro %}",
		"macros/inner.sql": "{% macro default__inner() %}{{ var('floor') }}{% endmacro %}",
		"macros/tidy.sql":  "{% macro tidy() %}delete from {{ this }}{% endmacro %}",

		"models/plain.sql":    "select 1 from {{ source('raw', 't') }}",
		"models/nested.sql":   "select {{ outer() }} from {{ ref('plain') }}",
		"models/kit.sql":      "select {{ kit.one() }}",
		"models/utils.sql":    "select {{ dbt_utils.star() }}",
		"models/hooked.sql":   "{{ config(post_hook='{{ tidy() }}') }} select f(1)",
		"models/computed.sql": "select {{ context['ti' ~ 'dy']() }}",
		"models/m_v1.sql":     "select 1",
		"models/m_v2.sql":     "select 2",
		"models/both.sql":     "{{ ref('m') }} {{ ref('m', v=1) }} {{ ref('m', v=2) }}",
		"models/m.yml":        "models: [{name: m, versions: [{v: 1}, {v: 2}]}]",
		"models/sources.yml":  "sources: [{name: raw, tables: [{name: t}]}]",
		"seeds/rates.csv":     "a\n1\n",
	}
}

// TestDigests checks that an edit changes the digests of the nodes that it can reach, and no others.
func TestDigests(t *testing.T) {
	base := digestProject()
	edit := func(name, old, replacement string) files {
		return files{name: strings.Replace(base[name], old, replacement, 1)}
	}
	const everyModel = "both computed hooked kit m.v1 m.v2 nested own plain utils"
	for _, test := range []struct {
		name          string
		edit          files
		digest, logic string
	}{
		{"moved file", files{"models/plain.sql": "", "models/deep/plain.sql": base["models/plain.sql"]}, "", ""},
		{"line ends", files{"models/m_v1.sql": "\uFEFFselect 1", "seeds/rates.csv": "a\r\n1\r\n"}, "", ""},
		{"docs", files{"models/d.yml": "models: [{name: plain, description: x, columns: [{name: a}]}]"}, "", ""},
		{"tags", files{"models/d.yml": "models: [{name: plain, config: {tags: x}}]"}, "plain", ""},
		{"Jinja comment", edit("macros/inner.sql", "{{", "{# why #}{{"), "computed nested", ""},
		{"macro", edit("macros/inner.sql", "}}", "}} + 1"), "computed nested", "computed nested"},
		{"closer dispatch", files{"macros/pg.sql": "{% macro postgres__inner() %}2{% endmacro %}"}, "computed nested", "computed nested"},
		{"other adapter's dispatch", files{"macros/s.sql": "{% macro snowflake__inner() %}2{% endmacro %}"}, "computed", "computed"},
		{"var", edit(projectFile, "floor: 1", "floor: 2"), "computed nested utils", "computed nested utils"},
		{"unused var", edit(projectFile, "other: 1", "other: 2"), "computed utils", "computed utils"},
		{"hook's macro", edit("macros/tidy.sql", "delete from", "analyze"), "computed hooked", "computed hooked"},
		{"function", edit(projectFile, "return 1", "return 2"), "hooked", "hooked"},
		{"installed package", edit("packages.yml", "1.0.0", "2.0.0"), "computed kit own", "computed kit own"},
		{"missing package", edit("packages.yml", "utils, version: 1", "utils, version: 2"), "computed utils", "computed utils"},
		{"override for a missing package", files{"macros/o.sql": "{% macro default__star() %}*{% endmacro %}"}, "computed utils", "computed utils"},
		{"lock file", files{lockFile: "packages: [{package: acme/kit, version: 1.0.1}]"}, "computed kit own", "computed kit own"},
		{"source", edit("models/sources.yml", "name: t", "name: t, identifier: u"), "plain raw.t", "raw.t"},
		{"parent's alias", files{"models/d.yml": "models: [{name: plain, config: {alias: x}}]"}, "nested plain", "plain"},
		{"latest version", edit("models/m.yml", "name: m,", "name: m, latest_version: 1,"), "both", "both"},
		{"seed", files{"seeds/rates.csv": "a\n2\n"}, "rates", "rates"},
		{"contract", files{"models/d.yml": "models: [{name: kit, config: {contract: {enforced: true}}}]"}, "kit", "kit"},
		{"materialization", files{"macros/v.sql": "{% materialization view, default %}{% endmaterialization %}"}, everyModel, everyModel},
		{"builder", files{"macros/v.sql": "{% macro create_view_as(r, sql) %}{% endmacro %}"}, everyModel, everyModel},
	} {
		head := base.with(test.edit)
		loader := newLoader(t, Options{Installed: head.fs()})
		before, after := mustLoad(t, loader, base), mustLoad(t, loader, head)
		var digest, logic []string
		for _, node := range after.Nodes {
			if before.Node(node.ID).Digest != node.Digest {
				digest = append(digest, node.Name)
			}
			if before.Node(node.ID).Logic != node.Logic {
				logic = append(logic, node.Name)
			}
		}
		slices.Sort(digest)
		slices.Sort(logic)
		if strings.Join(digest, " ") != test.digest || strings.Join(logic, " ") != test.logic {
			t.Errorf("%s: Digest changes for %v and Logic for %v; want [%s] and [%s]", test.name, digest, logic, test.digest, test.logic)
		}
		// What one revision takes from the other must be what it would have found itself.
		if alone := mustLoad(t, newLoader(t, Options{Installed: head.fs()}), head); describe(alone) != describe(after) {
			t.Errorf("%s: head differs when it is loaded after base", test.name)
		}
	}
}

func TestAnotherVersionThanIsInstalled(t *testing.T) {
	base := digestProject()
	head := base.with(files{lockFile: "packages: [{package: acme/kit, version: 1.0.1}]"})
	loader := newLoader(t, Options{Installed: head.fs()})
	for want, revision := range []files{head, base} {
		p := mustLoad(t, loader, revision)
		for _, id := range []string{"model.shop.kit", "model.kit.own"} {
			if symbols := p.Render(p.Node(id), nil).Variants[0].Symbols; len(symbols) != want {
				t.Errorf("%s has the symbols %v, want %d", id, symbols, want)
			}
		}
	}
}
