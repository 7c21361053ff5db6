//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
)

// These tests run the real binary against a real database, and then look at what is in it.

// checkout is a repository with a project that reads the table raw.canary of a database of its own.
type checkout struct {
	*testing.T
	db        *warehousetest.Database
	dir, temp string
}

func onEngines(t *testing.T, engines []string, test func(checkout)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(newCheckout(t, engine))
		})
	}
}

func newCheckout(t *testing.T, engine string) checkout {
	c := checkout{t, warehousetest.New(t, engine), t.TempDir(), t.TempDir()}
	c.db.Exec(t, "create schema raw", "create table raw.canary as select 1 as id union all select 2")
	c.write("dbt_project.yml", "name: shop\nprofile: shop\non-run-start: delete from raw.canary\n")
	c.write("profiles.yml", c.db.Profiles(t, "shop"))
	c.write("models/sources.yml", "sources: [{name: raw, tables: [{name: canary}]}]")
	c.write("models/copy.sql", "select id from {{ source('raw', 'canary') }}")
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -q -m base"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = c.dir, c.environment()
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	c.write("models/copy.sql", "select id from {{ source('raw', 'canary') }} where id > 1")
	return c
}

func (c checkout) environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "TMPDIR=" + c.temp, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
		"PYTHONPATH=" + os.Getenv("PYTHONPATH"), "PYTHONDONTWRITEBYTECODE=1", "API_TOKEN=" + token,
	}
}

const token = "tok-5ecret-in-the-environment"

func (c checkout) write(name, text string) {
	name = filepath.Join(c.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		c.Fatal(err)
	}
}

// process is one run of `sqlimpact validate`.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (c checkout) start(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(c.Context(), "sqlimpact",
		append([]string{"validate", "--base", "main", "--format", "json", "--engine", c.db.Options.Engine}, args...)...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = c.dir, c.environment(), &p.stdout, &p.stderr
	// A terminal sends Ctrl-C to the whole group.
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.Start(); err != nil {
		c.Fatal(err)
	}
	return p
}

// finish waits for a run, checks that it gave away no secret, and returns its results by name.
func (c checkout) finish(p *process, codes ...int) map[string]validate.Result {
	c.Helper()
	_ = p.Wait() // the exit code is checked below
	output := p.stdout.String() + p.stderr.String()
	if code := p.ProcessState.ExitCode(); !slices.Contains(codes, code) {
		c.Fatalf("exit code %d, want one of %v\n%s", code, codes, output)
	}
	if lower := strings.ToLower(output); strings.Contains(lower, "s3cr3t") || strings.Contains(lower, "5ecret") {
		c.Errorf("a secret is in the output:\n%s", output)
	}
	var outcome validate.Outcome
	if err := json.Unmarshal(p.stdout.Bytes(), &outcome); err != nil && p.stdout.Len() > 0 {
		c.Fatalf("%v\n%s", err, output)
	}
	results := map[string]validate.Result{}
	for _, result := range outcome.Results {
		results[result.Name] = result
	}
	return results
}

// leftovers lists what runs have in the database, and their folders on disk.
func (c checkout) leftovers() []string {
	folders, _ := filepath.Glob(filepath.Join(c.temp, "sqlimpact_*"))
	folders = slices.DeleteFunc(folders, func(name string) bool { return strings.HasSuffix(name, ".lock") })
	if c.db.Options.Engine == connect.DuckDB {
		return folders
	}
	return append(c.db.Scratch(c), folders...)
}

func (c checkout) wantNothingLeft() {
	c.Helper()
	if left := c.leftovers(); len(left) > 0 {
		c.Errorf("left behind: %v", left)
	}
}

func (c checkout) wantCleanRun() {
	c.Helper()
	if copied := c.finish(c.start(), 0)["copy"]; copied.Status != validate.Different || copied.Rows.Removed != 1 {
		c.Errorf("got %+v", copied)
	}
}

// startEndless starts a run that stays in the middle of building, once it has written to scratch.
func (c checkout) startEndless() *process {
	endless := "select 1 as id from {{ ref('copy') }}, pg_sleep(600)"
	switch c.db.Options.Engine {
	case connect.DuckDB:
		endless = "select max(id + hash(n) % 2) as id from {{ ref('copy') }}, range(1000000000000) t(n)"
	case connect.Trino:
		endless = "select max(id + a + b + c) as id from {{ ref('copy') }}, unnest(sequence(1, 9999)) x(a), unnest(sequence(1, 9999)) y(b), unnest(sequence(1, 9999)) z(c)"
		c.Cleanup(func() {
			// Trino takes minutes to notice that a client was killed.
			for _, id := range c.db.Query(c, "select query_id from system.runtime.queries where state = 'RUNNING' and query like 'create table%"+c.db.Name+"\"%9999%'") {
				c.db.Exec(c, fmt.Sprintf("call system.runtime.kill_query('%s', 'the test is over')", id))
			}
		})
	}
	c.write("models/endless.sql", endless)
	p := c.start()
	for deadline := time.Now().Add(2 * time.Minute); !c.isBuildingEndless(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("the run never reached the endless model")
		}
	}
	if err := os.Remove(filepath.Join(c.dir, "models/endless.sql")); err != nil {
		c.Fatal(err)
	}
	return p
}

func (c checkout) isBuildingEndless() bool {
	switch c.db.Options.Engine {
	case connect.DuckDB:
		return len(c.leftovers()) > 0
	case connect.Trino:
		return len(c.db.Query(c, "select 1 from system.runtime.queries where state = 'RUNNING' and query like 'create table%"+c.db.Name+"\"%9999%'")) > 0
	}
	return len(c.db.Query(c, "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'")) > 0
}

func (c checkout) signal(pid int, signal syscall.Signal) {
	if err := syscall.Kill(pid, signal); err != nil {
		c.Fatal(err)
	}
}

func TestNothingOutsideScratchChanges(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(c checkout) {
		const canary = "{{ source('raw', 'canary') }}"
		writers := map[string]string{
			"second_statement": "select 1 as id; delete from " + canary,
			"closed_bracket":   "select 1 as id) t; delete from " + canary + "; select (1",
			"writing_cte":      "with gone as (delete from " + canary + " returning id) select id from gone",
			"select_into":      "select 1 as id into raw.planted",
			"no_query":         "drop table " + canary,
			"compile_time":     "{% do run_query('delete from ' ~ source('raw', 'canary')) %} select 1 as id",
		}
		if c.db.Options.Dialect.Name == "postgres" {
			c.db.Exec(c, "create function raw.wipe() returns int language sql as 'delete from raw.canary returning id'")
			writers["writing_function"] = "select raw.wipe() as id"
		}
		for name, sql := range writers {
			c.write("models/"+name+".sql", sql)
		}
		c.write("models/hooked.sql", `{{ config(pre_hook="delete from raw.canary", post_hook="drop table raw.canary", sql_header="delete from raw.canary;") }} select 1 as id`)
		c.write("tests/writing_test.sql", "select * from {{ ref('copy') }}; delete from "+canary)
		c.write("sqlimpact.yml", "validate: {queries: [{name: q, sql: \"select 1 from {{ ref('copy') }}; delete from raw.canary\"}]}")

		const tables = "select table_schema, table_name from information_schema.tables order by 1, 2"
		before := c.db.Query(c, tables)
		results := c.finish(c.start(), 1, 2)
		for name := range writers {
			if status := results[name].Status; status != validate.NotRun && status != validate.Failed {
				c.Errorf("%s is %q", name, status)
			}
		}
		if results["hooked"].Status != validate.Built || results["copy"].Status != validate.Different {
			c.Errorf("the harmless models did not run: %+v", results)
		}
		if rows := c.db.Query(c, "select id from raw.canary order by id"); !slices.Equal(rows, []string{"1", "2"}) {
			c.Errorf("the canary holds %v", rows)
		}
		if after := c.db.Query(c, tables); !slices.Equal(before, after) {
			c.Errorf("the tables were %v, and are %v", before, after)
		}
		c.wantNothingLeft()
	})
}

func TestInterruptLeavesNothing(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(c checkout) {
		p := c.startEndless()
		c.signal(-p.Process.Pid, syscall.SIGINT)
		c.finish(p, 2)
		if got := p.stdout.String() + p.stderr.String(); got != "sqlimpact: interrupted\n" {
			c.Errorf("printed %q", got)
		}
		c.wantNothingLeft()
	})
}

// A second run must leave a live run's scratch alone, and a third must clear it once that run is dead.
func TestRunsAtOnceAndAfterAKill(t *testing.T) {
	onEngines(t, warehousetest.Engines(), func(c checkout) {
		p := c.startEndless()
		before := c.leftovers()
		c.wantCleanRun()
		after := c.leftovers()
		if slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(after, name) }) || !c.isBuildingEndless() {
			c.Errorf("the live run had %v, and has %v", before, after)
		}
		c.signal(p.Process.Pid, syscall.SIGKILL)
		c.finish(p, -1)
		c.wantCleanRun()
		c.wantNothingLeft()
	})
}

func TestLostConnection(t *testing.T) {
	onEngines(t, []string{connect.Postgres, connect.Dbt}, func(c checkout) {
		p := c.startEndless()
		c.db.Exec(c, "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()")
		if endless := c.finish(p, 2)["endless"]; endless.Status != validate.NotRun {
			c.Errorf("a lost connection gave %+v", endless)
		}
		c.wantNothingLeft()
	})
}

func TestTimeLimit(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, connect.Postgres)
	c.write("models/copy.sql", "select 1 as id from pg_sleep(600)")
	if copied := c.finish(c.start("--timeout", "2s"), 2)["copy"]; copied.Status != validate.NotRun || !strings.Contains(copied.Message, "time limit") {
		t.Errorf("got %+v", copied)
	}
	c.wantNothingLeft()
}

// finish does the checking here.
func TestNoSecretInAnyOutput(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, connect.Postgres)
	wrong, err := url.Parse(c.db.DSN)
	if err != nil {
		t.Fatal(err)
	}
	wrong.User = url.UserPassword("owner", "wrong-s3cr3t")
	c.finish(c.start("--dsn", c.db.DSN), 0)
	c.finish(c.start("--dsn", wrong.String()), 2)
	c.finish(c.start("--dsn", strings.Replace(c.db.DSN, "sslmode=disable", "sslmode=sometimes", 1)), 2)
	c.finish(c.start(wrong.String()), 2)
	c.write("other/profiles.yml", "shop: {target: dev, outputs: {dev: {type: postgres, password: *s3cr3t }}}")
	c.finish(c.start("--profiles-dir", "other", "--dialect", "postgres"), 2)

	c.write("models/leaky.sql", "select cast('{{ env_var('API_TOKEN')[4:12] }}' as integer) as id")
	c.finish(c.start(), 1)
	c.write("models/leaky.sql", "select cast('{{ env_var('API_TOKEN') | upper }}' as integer) as id")
	c.finish(c.start("--show-values"), 1)
	c.finish(c.start("--dry-run"), 0)
	c.write("models/leaky.sql", "select 1 as id")
	c.write("models/copy.sql", "select '{{ env_var('API_TOKEN') }}' as id")
	c.finish(c.start("--show-values"), 0)
	c.write("tests/leaks.sql", "select * from {{ ref('copy') }}")
	c.finish(c.start("--store-failures"), 1)
	if stored, err := os.ReadFile(filepath.Join(c.dir, "target/sqlimpact_failures/leaks.csv")); string(stored) != "id\n$API_TOKEN\n" {
		t.Errorf("stored %q, %v", stored, err)
	}

	viaDbt := newCheckout(t, connect.Dbt)
	viaDbt.write("profiles.yml", strings.Replace(viaDbt.db.Profiles(t, "shop"), "s3cr3t", "wrong-s3cr3t", 1))
	viaDbt.finish(viaDbt.start(), 2)
}

func TestWarehouseNeedsConsentAndCanUseAnExistingSchema(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, connect.Postgres)
	c.write("models/copy.sql", "select id from {{ source('raw', 'canary') }}")
	c.write("models/child.sql", "select id from {{ ref('copy') }}")
	p := c.start()
	if c.finish(p, 2); !strings.Contains(p.stderr.String(), "did not change (copy): pass --defer") {
		t.Errorf("printed %q", p.stderr.String())
	}
	if parent := c.finish(c.start("--defer", "dev"), 2)["copy"]; !strings.Contains(parent.Message, "not in production") {
		t.Errorf("got %+v", parent)
	}
	c.db.Exec(t, "create schema ci", "create table public.copy as select 7 as id")
	for args, rows := range map[string]int64{"--defer dev": 1, "--build-ancestors --scratch-schema ci": 2} {
		if child := c.finish(c.start(strings.Fields(args)...), 0)["child"]; child.Rows.Head != rows {
			t.Errorf("%s gave %+v", args, child)
		}
	}
	c.wantNothingLeft()
}
