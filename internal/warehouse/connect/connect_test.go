package connect

import (
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// profile makes a profile from its adapter and some key=value.
func profile(adapter string, settings ...string) *manifest.Connection {
	connection := &manifest.Connection{Target: manifest.Target{Adapter: adapter}, Settings: map[string]string{}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		connection.Settings[key] = value
	}
	return connection
}

func in(t *testing.T, dialect string, options Options) Options {
	t.Helper()
	var err error
	if options.Dialect, err = parser.Lookup(dialect); err != nil {
		t.Fatal(err)
	}
	return options
}

func TestEngine(t *testing.T) {
	for _, c := range []struct {
		dialect string
		options Options
		// want is the engine, or words of the error.
		want string
	}{
		{"duckdb", Options{}, "duckdb"},
		{"postgres", Options{}, "duckdb"},
		{"postgres", Options{Profile: profile("postgres")}, "postgres"},
		{"postgres", Options{Profile: profile("postgres"), DataDir: "data"}, "duckdb"},
		{"postgres", Options{Profile: profile("postgres"), Engine: "dbt"}, "dbt"},
		{"postgres", Options{DSN: "host=127.0.0.1"}, "postgres"},
		{"postgres", Options{DSN: "shop.duckdb"}, "duckdb"},
		{"duckdb", Options{Profile: profile("duckdb", "path=:memory:")}, "duckdb"},
		{"duckdb", Options{Profile: profile("duckdb", `path=C:\shop.duckdb`)}, "duckdb"},
		{"duckdb", Options{Profile: profile("duckdb", "path=md:shop")}, "dbt"},
		{"trino", Options{Profile: profile("trino", "method=ldap")}, "trino"},
		{"trino", Options{Profile: profile("trino", "method=oauth")}, "dbt"},
		{"trino", Options{Profile: profile("athena")}, "dbt"},
		{"redshift", Options{Profile: profile("redshift")}, "dbt"},

		{"trino", Options{}, "needs --dsn"},
		{"snowflake", Options{}, "pass --profiles-dir"},
		{"snowflake", Options{DataDir: "data"}, "cannot run snowflake SQL"},
		{"snowflake", Options{Profile: profile("snowflake"), DSN: "account"}, "leave out --dsn"},
		{"duckdb", Options{DSN: "postgres://127.0.0.1/shop"}, "cannot run duckdb SQL"},
		{"duckdb", Options{Engine: "duckdb", Profile: profile("duckdb", "path=md:shop")}, "only local files"},
		{"postgres", Options{Engine: "postgres"}, "needs --dsn"},
		{"postgres", Options{Engine: "mysql"}, `unknown engine "mysql"`},
		{"postgres", Options{DSN: "postgres://127.0.0.1/shop", DataDir: "data"}, "--data needs"},
		{"postgres", Options{DSN: "postgres://ci:12/34@127.0.0.1/shop"}, "is ambiguous"},
		{"postgres", Options{DSN: "postgres://ci:a@b@127.0.0.1/shop"}, "is ambiguous"},
	} {
		got, err := Engine(in(t, c.dialect, c.options))
		if got != c.want && (err == nil || !strings.Contains(c.want, " ") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s %+v: got %q, %v; want %q", c.dialect, c.options, got, err, c.want)
		}
	}
}

func TestSecrets(t *testing.T) {
	for secret, options := range map[string]Options{
		"p@ss word": {DSN: "postgres://ci:p%40ss%20word@127.0.0.1/shop"},
		"inquery":   {DSN: "postgres://127.0.0.1/shop?password=inquery&sslmode=disable"},
		"it's mine": {DSN: `host=127.0.0.1 password = 'it\'s mine' user=ci`},
		"a&b?c":     {DSN: "host=127.0.0.1 password=a&b?c user=ci"},
		"eyJh":      {DSN: "https://ci@127.0.0.1?catalog=shop&accessToken=eyJh"},
		"short":     {Profile: profile("postgres", "pass=short", "user=ci")},
		"BEGIN KEY": {Profile: profile("bigquery", "keyfile_json.private_key=BEGIN KEY", "keyfile_json.project_id=shop")},
		"quack":     {Profile: profile("duckdb", "path=md:shop?motherduck_token=quack")},
	} {
		if got := options.secrets().Redact("ci on shop: " + secret); got != "ci on shop: *****" {
			t.Errorf("%s: got %q", secret, got)
		}
	}
}

// Each of these fails before anything is dialled.
func TestBadConnections(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, c := range []struct {
		dialect string
		options Options
		want    string
	}{
		{"postgres", Options{DSN: "postgres://ci:hunter2@127.0.0.1:port/shop"}, "not of the form"},
		{"postgres", Options{DSN: "host=127.0.0.1 password='hunter2"}, "not of the form"},
		{"postgres", Options{Profile: profile("postgres", "host=127.0.0.1", "port=x", "password=hunter2")}, "port"},
		{"trino", Options{DSN: "https://ci:hunter2%zz@127.0.0.1"}, "not of the form"},
		{"trino", Options{DSN: "https://ci:hunter2@127.0.0.1"}, "catalog"},
		{"trino", Options{Profile: profile("trino", "method=ldap", "password=hunter2")}, "host"},
		{"duckdb", Options{DSN: "missing.duckdb"}, "no such file"},
		{"duckdb", Options{DataDir: "missing"}, "must name a folder"},
		{"snowflake", Options{Profile: profile("snowflake")}, "dbt is not on PATH"},
	} {
		_, err := Open(t.Context(), in(t, c.dialect, c.options))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want %q and no password", c.options, err, c.want)
		}
	}
}
