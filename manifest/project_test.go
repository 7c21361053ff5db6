package manifest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the `want` file of each case in testdata")

// files is a repository. One without a dbt_project.yml gets a plain one.
type files map[string]string

func (f files) fs() fstest.MapFS {
	tree := fstest.MapFS{projectFile: {Data: []byte("name: shop")}}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

// with returns the files after an edit. An empty text deletes.
func (f files) with(edit files) files {
	edited := maps.Clone(f)
	maps.Copy(edited, edit)
	maps.DeleteFunc(edited, func(_, text string) bool { return text == "" })
	return edited
}

func newLoader(t *testing.T, options Options) *Loader {
	t.Helper()
	if options.Adapter == "" {
		options.Adapter = "postgres"
	}
	loader, err := NewLoader(options)
	if err != nil {
		t.Fatal(err)
	}
	return loader
}

func mustLoad(t *testing.T, loader *Loader, f files) *Project {
	t.Helper()
	project, err := loader.Load(f.fs(), ".")
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func load(t *testing.T, f files) *Project {
	t.Helper()
	return mustLoad(t, newLoader(t, Options{Installed: f.fs()}), f)
}

func readCase(t *testing.T, name string) (*txtar.Archive, files) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	f := files{}
	for _, file := range archive.Files {
		f[file.Name] = string(file.Data)
	}
	return archive, f
}

// TestProjects loads each project of testdata, as it is and as Windows saves it, and compares a description of it with
// its last file, `want`.
func TestProjects(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, f := readCase(t, name)
			describeCase := func(f files) string {
				options := Options{Installed: f.fs(), Adapter: strings.TrimSpace(strings.Trim(f["adapter"], "\uFEFF")), Vars: f["--vars"]}
				return describe(mustLoad(t, newLoader(t, options), f))
			}
			got := describeCase(f)
			if *update {
				archive.Files[len(archive.Files)-1].Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != f["want"] {
				t.Errorf("got:\n%s\nwant:\n%s", got, f["want"])
			}
			for name, text := range f {
				f[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			if saved := describeCase(f); saved != got {
				t.Errorf("with CRLF and a BOM:\n%s", saved)
			}
		})
	}
}

func squeeze(sql string) string { return strings.Join(strings.Fields(sql), " ") }

var hexDigest = regexp.MustCompile(`[0-9a-f]{64,}`)

// describe gives every node with its renderings. Only a node named listed has known columns.
func describe(p *Project) string {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
	}
	for _, note := range p.Notes {
		line("note: %v", &note)
	}
	for _, node := range slices.Concat(p.Nodes, p.Tests) {
		line("%s", node.ID)
		for _, field := range [][2]string{{"at", node.Place}, {"parents", strings.Join(node.Parents, " ")}, {"twin", node.Twin}} {
			if field[1] != "" && !strings.HasPrefix(field[1], "{{ target.database }}.{{ target.schema }}."+node.Name) {
				line("  %s %s", field[0], field[1])
			}
		}
		if node.Dormant {
			line("  dormant")
		}
		if node.Selector != node.Name {
			line("  name %s, selector %s", node.Name, node.Selector)
		}
		for _, key := range slices.Sorted(maps.Keys(node.Config.Values)) {
			if value := node.Config.Values[key]; value != "'view'" && value != "'"+string(node.Kind)+"'" {
				line("  %s = %s", key, value)
			}
		}
		if node.Check != nil && node.Check.Generic != "" {
			line("  check %+v", *node.Check)
		}
		if node.Kind != Seed && node.Kind != Source {
			describeRendering(line, p.Render(node, func(id string) ([]Column, bool) {
				return []Column{{Name: "id", Type: "text"}, {Name: "total", Type: "text"}}, strings.HasSuffix(id, ".listed")
			}))
		}
	}
	for _, test := range p.UnitTests {
		line("unit test %s of %s: given %v, expect %v", test.Name, test.Model, test.Given, test.Expect)
	}
	for _, exposure := range p.Exposures {
		line("exposure %v", *exposure)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Functions)) {
		line("function %s: %s", name, squeeze(p.Functions[name]))
	}
	return hexDigest.ReplaceAllString(out.String(), "DIGEST")
}

func describeRendering(line func(string, ...any), rendering *Rendering) {
	if rendering.Opaque != nil {
		line("  opaque: %v", rendering.Opaque)
		return
	}
	for _, variant := range rendering.Variants {
		if len(variant.Conditions) > 0 {
			line("  when %v", variant.Conditions)
		}
		switch {
		case variant.Disabled:
			line("    disabled")
		case variant.Failure != nil:
			line("    fails: %v", variant.Failure)
		default:
			line("    %s", squeeze(variant.SQL))
		}
		for _, symbol := range variant.Symbols {
			line("    symbol %s: %s", symbol.Name, variant.SQL[max(symbol.Start, 0):max(symbol.End, 0)])
		}
		for _, hook := range variant.Config.Hooks {
			line("    %s (exact %v) %s [%s]", hook.Key, hook.Exact, squeeze(hook.SQL), hook.When)
		}
		if variant.Approximate != nil {
			line("    approximate: %v", variant.Approximate)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for want, f := range map[string]files{
		"models/a.sql: these models refer to each other in a cycle: a → b → a; remove one of the refs": {
			"models/a.sql": "{{ ref('b') }}", "models/b.sql": "{{ ref('a') }}"},
		"models/b.sql: these models refer to each other in a cycle: b → b; remove one of the refs": {
			"models/a.sql": "{{ ref('b') }}", "models/b.sql": "{{ ref('b') }}"},
		"models/b/a.sql:1: models/a.sql also defines the model a": {"models/a.sql": "select 1", "models/b/a.sql": "select 2"},
		"models/s.yml:2: broken YAML: ":                           {"models/s.yml": "models:\n\t- name: a"},
		"models/s.yml:1: the file is saved as UTF-16":             {"models/s.yml": "\xff\xfem\x00:\x00"},
		"models/s.yml:1: the file is not UTF-8":                   {"models/s.yml": "models: [{name: caf\xe9}]"},
		"models/s.yml:1: the file must hold keys and values":      {"models/s.yml": "- a"},
		"models/s.yml:1: `models:` must hold a list":              {"models/s.yml": "models:\n  a: {}"},
		"dbt_project.yml:1: the project has no name":              {projectFile: "profile: shop"},
	} {
		if _, err := newLoader(t, Options{}).Load(f.fs(), "."); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLimitsFallBack(t *testing.T) {
	var switches strings.Builder
	for i := range 9 {
		fmt.Fprintf(&switches, "{%% if var('v%d', false) %%} %[1]d {%% endif %%}", i)
	}
	for want, text := range map[string]string{
		"the limit is 16 MB": strings.Repeat(" ", maxFileBytes),
		"NUL bytes":          "\x00",
		"too many branches":  switches.String(),
		"too deeply":         "{{ forever() }}",
	} {
		p := load(t, files{"models/a.sql": "select 1", "models/b.sql": text + " from {{ ref('a') }}",
			"macros/m.sql": "{% macro forever() %}{{ forever() }}{% endmacro %}"})
		b := p.Node("model.shop.b")
		if why := p.Render(b, nil).Opaque; why == nil || !strings.Contains(why.Message, want) || !slices.Equal(b.Parents, []string{"model.shop.a"}) {
			t.Errorf("%s: opaque because %v, with the parents %v", want, why, b.Parents)
		}
	}
}

func TestLayout(t *testing.T) {
	layout, err := ReadLayout(files{
		"dbt/dbt_project.yml": "{name: shop, profile: p, macro-paths: ['../shared']}",
		"dbt/packages.yml":    "packages: [{local: ../lib}]",
		"lib/dbt_project.yml": "name: lib",
	}.fs(), "dbt")
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"dbt/models/a.sql": true, "shared/m.sql": true, "lib/macros/m.sql": true, "dbt/package-lock.yml": true, "dbt/.dbtignore": true,
		"dbt/macros/m.sql": false, "dbt/models/README.md": false, "dbt/models2/a.sql": false, "app/main.py": false,
	} {
		if layout.Reads(file) != want {
			t.Errorf("Reads(%s) is not %v", file, want)
		}
	}
}
