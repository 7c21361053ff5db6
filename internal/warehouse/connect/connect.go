// Package connect picks an engine from the flags and the dbt profile, and opens a warehouse on it.
package connect

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/dbt"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/duckdb"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/postgres"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/trino"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

const defaultThreads = 4

// Options say where to connect. Only Dialect is required.
type Options struct {
	// Dialect is the project's.
	Dialect *parser.Dialect
	// Engine, DSN and DataDir are --engine, --dsn and --data.
	Engine, DSN, DataDir string
	// Profile is the target's output, or nil if there is no profile.
	Profile *manifest.Connection
	// ProjectDir is the project's folder on disk, and RootDir that of its repository.
	ProjectDir, RootDir string
	// Locations are the external locations of the project's sources, on DuckDB.
	Locations []string
	// Target is the project's target. On DuckDB its Database exists even when no file holds it.
	Target manifest.Target
	// Schema names an existing schema for scratch, for a role that cannot create one.
	Schema string
	// Threads defaults to the profile's, or 4.
	Threads int
	// Timeout limits each statement. Zero is no limit.
	Timeout time.Duration
}

// Open connects, and clears what dead runs left in scratch. The caller must close the warehouse.
func Open(ctx context.Context, options Options) (*warehouse.Warehouse, error) {
	secrets := options.secrets()
	opened, err := options.open(ctx, secrets)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return opened, secrets.Hide(err)
}

func (o Options) open(ctx context.Context, secrets warehouse.Secrets) (*warehouse.Warehouse, error) {
	name, err := Engine(o)
	if err != nil {
		return nil, err
	}
	settings := warehouse.Options{Engine: name, Schema: o.Schema, Threads: o.threads(), Timeout: o.Timeout, Secrets: secrets}
	dialect := o.Dialect.Name
	if name == DuckDB {
		// Scratch is in memory, where no role limits it.
		dialect, settings.Schema = DuckDB, ""
	}
	if settings.SQL, err = warehouse.SQLFor(dialect); err != nil {
		return nil, err
	}
	run, err := warehouse.StartRun()
	if err != nil {
		return nil, err
	}
	engine, err := o.openEngine(ctx, run, settings)
	if err != nil {
		return nil, errors.Join(err, run.End(true))
	}
	opened, err := warehouse.New(ctx, run, engine, settings)
	if err != nil {
		return nil, errors.Join(err, engine.Close(), run.End(true))
	}
	return opened, nil
}

func (o Options) openEngine(ctx context.Context, run *warehouse.Run, settings warehouse.Options) (warehouse.Engine, error) {
	profile := o.profileFor(settings.Engine)
	switch settings.Engine {
	case Postgres:
		return postgres.Open(ctx, settings.SQL, postgres.Config{DSN: o.DSN, Profile: profile, Connections: settings.Threads})
	case Trino:
		return trino.Open(ctx, settings.SQL, trino.Config{DSN: o.DSN, Profile: profile})
	case Dbt:
		return dbt.Open(ctx, settings.SQL, dbt.Config{Output: o.Profile.YAML, Dir: run.Dir})
	}
	config, err := o.embedded(run)
	if err != nil {
		return nil, err
	}
	return duckdb.Open(ctx, settings.SQL, config)
}

func (o Options) embedded(run *warehouse.Run) (config duckdb.Config, err error) {
	profile := o.profileFor(DuckDB)
	config = duckdb.Config{Profile: profile, Path: profile["path"], TempDir: run.Dir, LikePostgres: o.Dialect.Name == Postgres}
	if config.ProjectDir, err = filepath.Abs(o.ProjectDir); err != nil {
		return config, err
	}
	config.Locations = o.Locations
	if config.RootDir, err = filepath.Abs(cmp.Or(o.RootDir, o.ProjectDir)); err != nil {
		return config, err
	}
	if o.DataDir != "" {
		if config.DataDir, err = filepath.Abs(o.DataDir); err != nil {
			return config, err
		}
	}
	if o.DSN != "" {
		if _, err := os.Stat(o.DSN); err != nil {
			return config, errors.New("for the duckdb engine --dsn is the path of a database file, and there is no such file")
		}
		if config.Path, err = filepath.Abs(o.DSN); err != nil {
			return config, err
		}
	}
	config.Database = cmp.Or(o.Target.Database, duckdb.DatabaseName(config.Path))
	return config, nil
}

// profileFor returns the profile's settings if they are for an adapter, and no DSN stands in their place.
func (o Options) profileFor(adapter string) map[string]string {
	if o.Profile == nil || o.Profile.Target.Adapter != adapter || o.DSN != "" {
		return nil
	}
	return o.Profile.Settings
}

func (o Options) threads() int {
	if o.Threads > 0 {
		return o.Threads
	}
	if o.Profile != nil {
		if threads, err := strconv.Atoi(o.Profile.Settings["threads"]); err == nil && threads > 0 {
			return threads
		}
	}
	return defaultThreads
}
