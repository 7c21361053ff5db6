package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/lineage"
)

const secret = "s3cr3t-value"

// numbered repeats a format, which gets each number from 1 and the one before it.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		text.WriteString(strings.NewReplacer("<n>", fmt.Sprint(i), "<n-1>", fmt.Sprint(i-1)).Replace(format))
	}
	return text.String()
}

// TestLimits gives the binary one file that no real project holds, beside an ordinary edit. It must stay within a cap
// on memory and processor time, say what is wrong with that file, and still prune around the edit.
func TestLimits(t *testing.T) {
	const model, from = "models/odd.sql", " from {{ ref('statuses') }}"
	branches := "select 1" + numbered(6, "{% if var('v<n>', true) %} + <n>{% endif %}") + " as x"
	bomb := "a0: &a0 [x, x]\n" + numbered(60, "a<n>: &a<n> [*a<n-1>, *a<n-1>]\n")
	for _, test := range []struct {
		name, file, content string
		// want matches the message about the file. It is empty if the file is analysed in full.
		want string
	}{
		{"recursive macro", model, "{% macro f(n) %}{{ f(n + 1) }}{% endmacro %}select {{ f(0) }}", "deep"},
		{"endless loop", model, "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}select 1", "steps"},
		{"growing list", model, "{% set l = [1] %}{% for a in l %}{% do l.append(a) %}{% endfor %}select 1", "steps|large"},
		{"doubling string", model, "{% set s0 = 'ab' %}" + numbered(60, "{% set s<n> = s<n-1> ~ s<n-1> %}") + "select {{ s60 }}", "too much text"},
		{"doubling list", model, "{% set s0 = [1] %}" + numbered(60, "{% set s<n> = [s<n-1>, s<n-1>] %}") + "select {{ s60 }}", "too much text|steps"},
		{"huge output", model, "select {{ 'x' * 9999999999 }}", "too much text"},
		{"nested Jinja", model, "select {{ " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000) + " }}", "deep"},
		{"many branches", model, "select 1" + numbered(60, "{% if var('v<n>', true) %} + <n>{% endif %}") + " as x", "branches|renderings"},
		{"slow branches", model, branches + "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}", "branches"},
		{"large branches", model, branches + " -- {{ 'x' * 15000000 }}", "branches"},
		{"long expression", model, "select 1" + strings.Repeat(" + 1", 100_000) + " as x", "deep"},
		{"nested brackets", model, "select " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000), "brackets"},
		{"many joins", model, "select 1 as x from t" + numbered(100_000, " cross join t<n>"), "deep"},
		{"doubling rows", model, "with c0 as (select status" + from + ")" +
			numbered(200, ", c<n> as (select * from c<n-1> union all select * from c<n-1>)") + " select * from c200", ""},
		{"doubling values", model, "with c0 as (select status as s" + from + ")" +
			numbered(200, ", c<n> as (select s || s as s from c<n-1>)") + " select * from c200", ""},
		{"doubling columns", model, "with c0 as (select status" + from + ")" +
			numbered(200, ", c<n> as (select * from c<n-1> a, c<n-1> b)") + " select * from c200", "columns"},
		{"large file", model, "select 1 as x\n" + strings.Repeat("-- padding\n", 3_000_000), "16 MB"},
		{"NUL", model, "select 1 as x\x00, 2 as y", "NUL"},
		{"include", model, "{% include '../../secret' %}", "include"},
		{"environment", model, `select '{{ env_var('SECRET') }}' as "{{ env_var('SECRET') }}"` + from, ""},
		{"alias bomb", "models/odd.yml", bomb + "models: [{name: statuses, config: {meta: {bomb: *a60}}}]", "alias"},
		{"alias bomb in a template", model, "{% set y %}" + bomb + "{% endset %}select {{ fromyaml(y) }}", "alias"},
		{"nested YAML", "models/odd.yml", "models: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), "deep"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newCappedProject(t)
			p.write(test.file, test.content)
			p.expect(test.file, test.want)
		})
	}

	t.Run("link out of the repository", func(t *testing.T) {
		p := newCappedProject(t)
		p.check(os.Symlink("../../secret", filepath.Join(p.dir, model)))
		p.expect(model, "leaves the repository")
	})
	t.Run("model path out of the repository", func(t *testing.T) {
		p := newCappedProject(t)
		p.write("../outside/leak.sql", secret)
		p.write("dbt_project.yml", "name: shop\nprofile: shop\nmodel-paths: [models, ../outside]\n")
		p.expect("dbt_project.yml", "leaves the repository|outside the repository")
	})
}

// cappedProject is testdata/shop.txtar in a repository, with an uncommitted edit to the column that revenue reads.
type cappedProject struct {
	*testing.T
	dir string
}

func newCappedProject(t *testing.T) cappedProject {
	t.Parallel()
	p := cappedProject{t, filepath.Join(t.TempDir(), "shop")}
	archive, err := txtar.ParseFile("../../testdata/shop.txtar")
	p.check(err)
	p.check(txtar.Write(archive, p.dir))
	p.write("../secret", secret)
	p.shell("git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base")
	p.write("models/orders.sql", "select id, status, amount * 2 as amount from {{ source('raw', 'orders') }}")
	return p
}

func (p cappedProject) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p cappedProject) write(name, content string) {
	name = filepath.Join(p.dir, name)
	p.check(os.MkdirAll(filepath.Dir(name), 0o777))
	p.check(os.WriteFile(name, []byte(content), 0o666))
}

func (p cappedProject) shell(script string) []byte {
	p.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Stderr = p.dir, &stderr
	cmd.Env = append(revision.Environ(), "SECRET="+secret, "GIT_CONFIG_GLOBAL="+os.DevNull, "GORACE=atexit_sleep_ms=0")
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("%s: %v\n%.1000s", script, err, &stderr)
	}
	return out
}

// capped runs sqlimpact with 10 s of processor time and 1 GB. The race detector needs more of both.
func (p cappedProject) capped(args string) []byte {
	p.Helper()
	caps := "ulimit -t 10 && ulimit -d 1000000"
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		caps = "ulimit -t 120"
	}
	out := p.shell(caps + " && GOMAXPROCS=2 exec sqlimpact " + args)
	if bytes.Contains(out, []byte(secret)) {
		p.Errorf("sqlimpact %s shows the secret", args)
	}
	return out
}

func (p cappedProject) expect(file, want string) {
	p.Helper()
	p.capped("lineage --format json")
	p.capped("compile --format json")
	var plan classify.Plan
	p.check(json.Unmarshal(p.capped("diff --base HEAD --fail-on never --format json"), &plan))

	var messages []string
	for _, problem := range slices.Concat[[]lineage.Problem](plan.Errors, plan.Unknowns) {
		if problem.File == file {
			messages = append(messages, problem.Message)
		}
	}
	if got := strings.Join(messages, "\n"); want == "" && got != "" || !regexp.MustCompile(want).MatchString(got) {
		p.Errorf("the messages about %s are %.500q, want a match of %q", file, got, want)
	}
	if !slices.ContainsFunc(plan.Validate, func(kept classify.Kept) bool { return kept.Name == "revenue" }) {
		p.Error("revenue is not validated")
	}
	// Unread YAML could say anything about any model.
	if filepath.Ext(file) == ".sql" && !slices.ContainsFunc(plan.Pruned, func(entry classify.Entry) bool { return entry.Name == "statuses" }) {
		p.Error("statuses is not pruned")
	}
}
