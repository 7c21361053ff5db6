//go:build unix

// Package warehousetest gives a test an empty database of its own, on any engine.
//
// It starts real PostgreSQL and Trino servers on loopback, which stop when the tests' process ends. Each program is
// looked for in the bin folder of the prefix that a variable names, then on PATH:
//
//	SQLIMPACT_TEST_POSTGRES  initdb, also under /usr/lib/postgresql, where Debian puts it
//	SQLIMPACT_TEST_TRINO     trino-server, as conda-forge packages it
//	SQLIMPACT_TEST_DBT       dbt, with dbt-postgres or else psycopg2, on which adapter.py then stands in for it
//
// A test skips if its program is missing, or under -short. When CI is set a missing program fails it.
package warehousetest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Engines lists the engines.
func Engines() []string {
	return []string{connect.DuckDB, connect.Postgres, connect.Trino, connect.Dbt}
}

// Database is a database that stands for the user's own.
type Database struct {
	// Options connect to it as its owner, through a profile.
	Options connect.Options
	// Name is the database or catalog, and DSN reaches it as its owner.
	Name, DSN string

	// open is nil on DuckDB.
	open   opener
	output map[string]any
}

var databases atomic.Int64

// New returns an empty database. The dbt engine gets one on PostgreSQL.
func New(t testing.TB, engine string) *Database {
	t.Helper()
	d := &Database{Name: fmt.Sprint("shop_", databases.Add(1)), Options: connect.Options{Engine: engine, ProjectDir: t.TempDir()}}
	switch engine {
	case connect.DuckDB:
		d.DSN = filepath.Join(d.Options.ProjectDir, d.Name+".duckdb")
		d.output = map[string]any{"type": "duckdb", "path": d.DSN, "schema": "main"}
		d.Exec(t, "select 1")
	case connect.Trino:
		server := need(t, trinoServer)
		d.open, d.DSN = server.openTrino, server.trinoDSN(d.Name)
		d.output = map[string]any{
			"type": "trino", "host": "127.0.0.1", "port": server.port, "user": "owner", "database": d.Name,
			"schema": "default", "timezone": "UTC",
		}
		check(t, run(t.Context(), d.open, "system", "create catalog "+d.Name+` using memory with ("memory.max-data-per-node" = '1GB')`))
	case connect.Dbt:
		need(t, dbtPython)
		fallthrough
	case connect.Postgres:
		server := need(t, postgresServer)
		d.open, d.DSN = server.openPostgres, server.postgresDSN(d.Name)
		d.output = map[string]any{
			"type": "postgres", "host": "127.0.0.1", "port": server.port, "user": "owner", "password": Password,
			"dbname": d.Name, "schema": "public", "sslmode": "disable",
		}
		check(t, run(t.Context(), d.open, "postgres", "create database "+d.Name))
	default:
		t.Fatalf("unknown engine %q", engine)
	}
	d.Options = d.With(t, nil)
	return d
}

func need[T any](t testing.TB, start func() (T, error)) T {
	t.Helper()
	if testing.Short() {
		t.Skip("-short starts no server")
	}
	started, err := start()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") == "" {
		t.Skipf("%v; see docs/engines.md", err)
	}
	check(t, err)
	return started
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// With returns the Options with some settings of the profile changed, such as its user.
func (d *Database) With(t testing.TB, changes map[string]any) connect.Options {
	t.Helper()
	output := maps.Clone(d.output)
	maps.Copy(output, changes)
	settings := map[string]string{}
	for key, value := range output {
		settings[key] = fmt.Sprint(value)
	}
	options := d.Options
	options.Target = manifest.Target{Name: "dev", Adapter: settings["type"], Database: d.Name, Schema: settings["schema"]}
	text, err := yaml.Marshal(output)
	check(t, err)
	options.Profile = &manifest.Connection{Target: options.Target, Settings: settings, YAML: text}
	options.Dialect, err = parser.Lookup(options.Target.Adapter)
	check(t, err)
	return options
}

// Profiles returns the text of a profiles.yml whose one profile has the given name, and reaches the database as dev.
func (d *Database) Profiles(t testing.TB, name string) string {
	t.Helper()
	output := maps.Clone(d.output)
	if _, ok := output["password"]; ok {
		output["password"] = "{% raw %}" + Password + "{% endraw %}"
	}
	text, err := yaml.Marshal(map[string]any{name: map[string]any{"target": "dev", "outputs": map[string]any{"dev": output}}})
	check(t, err)
	return string(text)
}

// Exec runs statements as the owner, with no guard. On DuckDB no warehouse may be open meanwhile.
func (d *Database) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if d.open == nil {
			d.onFile(t, statement)
		} else if err := run(context.Background(), d.open, d.Name, statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Query runs a query as the owner, and returns its Lines.
func (d *Database) Query(t testing.TB, query string) []string {
	t.Helper()
	if d.open == nil {
		return Lines(d.onFile(t, query))
	}
	engine, err := d.open(context.Background(), d.Name)
	check(t, err)
	rows, err := engine.Query(context.Background(), query)
	check(t, errors.Join(err, engine.Close()))
	return Lines(rows)
}

func (d *Database) onFile(t testing.TB, statement string) *warehouse.Rows {
	t.Helper()
	// The format of the files that users have, and that dbt-duckdb can read.
	db, err := sql.Open("duckdb", d.DSN+"?storage_compatibility_version=v1.0.0")
	check(t, err)
	defer func() { check(t, db.Close()) }()
	rows, err := warehouse.ReadRows(context.Background(), db, statement)
	check(t, err)
	return rows
}

// Scratch lists the schemas and tables that sqlimpact has in the database.
func (d *Database) Scratch(t testing.TB) []string {
	t.Helper()
	return d.Query(t, `select schema_name from information_schema.schemata where schema_name like 'sqlimpact%' union all
		select table_name from information_schema.tables where table_name like 'sqlimpact%' order by 1`)
}

// Lines spells each row as its cells joined by |, with NULL for a null.
func Lines(rows *warehouse.Rows) []string {
	var lines []string
	for _, row := range rows.Cells {
		texts := make([]string, len(row))
		for i, cell := range row {
			if texts[i] = cell.Text; cell.Null {
				texts[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return lines
}
