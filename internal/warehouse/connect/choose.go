package connect

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/warehouse/duckdb"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/trino"
)

// The engines. The first three are also the names of their dialects and of their dbt adapters.
const (
	DuckDB   = "duckdb"
	Postgres = "postgres"
	Trino    = "trino"
	Dbt      = "dbt"
)

// Engine returns the engine that Open would use, or why there is none. It does not connect.
func Engine(options Options) (string, error) {
	engine := options.Engine
	if engine == "" {
		engine = options.defaultEngine()
	}
	if err := options.check(engine); err != nil {
		return "", err
	}
	return engine, nil
}

func (o Options) defaultEngine() string {
	dialect := o.Dialect.Name
	switch {
	case strings.HasPrefix(o.DSN, "postgres://"), strings.HasPrefix(o.DSN, "postgresql://"):
		return Postgres
	case o.DataDir != "", strings.HasSuffix(o.DSN, ".duckdb"):
		return DuckDB
	case o.DSN != "" && (dialect == DuckDB || dialect == Postgres || dialect == Trino):
		return dialect
	case o.Profile == nil && (dialect == DuckDB || dialect == Postgres):
		return DuckDB
	case o.Profile == nil && dialect == Trino:
		return Trino
	case o.Profile == nil:
		return Dbt
	}
	switch adapter, settings := o.Profile.Target.Adapter, o.Profile.Settings; {
	case adapter == Postgres, adapter == Trino && trino.Follows(settings), adapter == DuckDB && !duckdb.Remote(settings["path"]):
		return adapter
	}
	return Dbt
}

// check says why an engine cannot serve the options, and what would mend that.
func (o Options) check(engine string) error {
	dialect := o.Dialect.Name
	switch {
	case engine != DuckDB && engine != Postgres && engine != Trino && engine != Dbt:
		return fmt.Errorf("unknown engine %q; the engines are duckdb, postgres, trino and dbt", engine)
	case engine != Dbt && engine != dialect && (engine != DuckDB || dialect != Postgres):
		return fmt.Errorf("the %s engine cannot run %s SQL; use --engine dbt with a profile", engine, dialect)
	case engine != DuckDB && o.DataDir != "":
		return fmt.Errorf("--data needs the duckdb engine, not %s", engine)
	case engine == Dbt && o.DSN != "":
		return fmt.Errorf("%s SQL runs through dbt here, which connects as profiles.yml says; leave out --dsn", dialect)
	case engine == Dbt && o.Profile == nil:
		return fmt.Errorf("running %s SQL through dbt needs a profile, and none was found; pass --profiles-dir", dialect)
	case (engine == Postgres || engine == Trino) && o.DSN == "" && o.profileFor(engine) == nil:
		return fmt.Errorf("the %s engine needs --dsn, or a profile of type %[1]s", engine)
	case engine == DuckDB && duckdb.Remote(o.profileFor(DuckDB)["path"]):
		return errors.New("the duckdb engine opens only local files, and the profile's path is not one; use --engine dbt")
	case ambiguousURL(o.DSN):
		return errors.New("--dsn is ambiguous; in a user, password or option write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	return nil
}
