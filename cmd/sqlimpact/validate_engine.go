package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// engineFlags are the flags of a command that runs SQL.
type engineFlags struct {
	// given holds the flags that stand for settings.
	given validate.Settings
	dsn   string
}

func addEngineFlags(cmd *cobra.Command) *engineFlags {
	f := &engineFlags{}
	flags, given := cmd.Flags(), &f.given
	flags.StringVar(&given.Engine, "engine", "", "what runs the SQL: duckdb, postgres, trino or dbt (default: by the profile's `type`)")
	flags.StringVar(&f.dsn, "dsn", "", "connect to a `url` instead of the profile's target (default: $SQLIMPACT_DSN)")
	flags.StringVar(&given.Data, "data", "", "a `folder` of CSV, Parquet or JSON files that stand for sources, on DuckDB")
	flags.StringVar(&given.Defer, "defer", "", "read unchanged parents from production: a `target`, or its manifest.json")
	flags.BoolVar(&given.BuildAncestors, "build-ancestors", false, "build unchanged parents on the warehouse instead")
	flags.StringVar(&given.ScratchSchema, "scratch-schema", "", "build in an existing `schema`, for a role that cannot create one")
	flags.IntVar(&given.Threads, "threads", 0, "the `number` of queries that run at once (default: the profile's, or 4)")
	flags.DurationVar(&given.Timeout, "timeout", 0, "stop a query after a `duration`, such as 90s or 10m")
	completeFlag(cmd, "engine", completeWords("duckdb", "postgres", "trino", "dbt"))
	completeFlag(cmd, "data", completeFolders)
	return f
}

// settings lays the flags that were given over the workspace's settings.
func (f *engineFlags) settings(cmd *cobra.Command, w *analysis.Workspace) validate.Settings {
	s, given := w.Settings.Validate, f.given
	s.Data = w.SettingsPath(s.Data)
	if namesManifest(s.Defer) {
		s.Defer = w.SettingsPath(s.Defer)
	}
	for name, apply := range map[string]func(){
		"engine":          func() { s.Engine = given.Engine },
		"data":            func() { s.Data = given.Data },
		"defer":           func() { s.Defer = given.Defer },
		"build-ancestors": func() { s.BuildAncestors = given.BuildAncestors },
		"scratch-schema":  func() { s.ScratchSchema = given.ScratchSchema },
		"threads":         func() { s.Threads = given.Threads },
		"timeout":         func() { s.Timeout = given.Timeout },
		"window":          func() { s.Window = given.Window },
		"verify-pruned":   func() { s.VerifyPruned = given.VerifyPruned },
		"store-failures":  func() { s.StoreFailures = given.StoreFailures },
		"show-values":     func() { s.ShowValues = given.ShowValues },
		"threshold":       func() { s.Threshold = given.Threshold },
	} {
		if cmd.Flags().Changed(name) {
			apply()
		}
	}
	return s
}

// options works out where to run, from the flags, sqlimpact.yml and the profile. nodes are those of every revision.
func (f *engineFlags) options(cmd *cobra.Command, w *analysis.Workspace, target string, nodes []*manifest.Node) (validate.Options, error) {
	options := validate.Options{
		Settings: f.settings(cmd, w), Dialect: w.Dialect, Environment: manifest.NewEnvironment(os.LookupEnv),
		FailuresDir: nearby(filepath.Join(w.Path, "target", "sqlimpact_failures")),
	}
	where := connect.Options{
		Dialect: w.Dialect, Engine: options.Engine, DSN: cmp.Or(f.dsn, os.Getenv("SQLIMPACT_DSN")), DataDir: options.Data,
		ProjectDir: w.Path, Schema: options.ScratchSchema, Threads: options.Threads, Timeout: options.Timeout,
	}
	where.RootDir = strings.TrimSuffix(w.Path, filepath.FromSlash("/"+w.Dir))
	for _, node := range nodes {
		if node.External != "" {
			where.Locations = append(where.Locations, node.External)
		}
	}
	var err error
	target = cmp.Or(target, os.Getenv("DBT_TARGET"))
	if options.Target, where.Profile, err = readOutput(w, target, where, options.Environment); err != nil {
		return options, err
	}
	where.Target = options.Target
	if options.Engine, err = connect.Engine(where); err != nil {
		return options, err
	}
	options.Open = func(ctx context.Context) (*warehouse.Warehouse, error) { return connect.Open(ctx, where) }
	if options.Defer != "" {
		if options.Production, err = readProduction(w, options.Defer); err != nil {
			return options, fmt.Errorf("--defer: %w", err)
		}
	}
	return options, nil
}

// readOutput reads the profile's target. Its credentials can be missing when the flags say where to run.
func readOutput(w *analysis.Workspace, name string, where connect.Options, env *manifest.Environment) (manifest.Target, *manifest.Connection, error) {
	elsewhere := where.DSN != "" || where.DataDir != "" || where.Engine == "duckdb"
	if w.Profile == nil {
		if elsewhere || errors.Is(w.ProfileErr, manifest.ErrNoProfile) {
			return manifest.Target{Name: name}, nil, nil
		}
		return manifest.Target{}, nil, w.ProfileErr
	}
	connection, err := w.Profile.Connection(name, env)
	if err == nil {
		return connection.Target, connection, nil
	}
	if !elsewhere {
		return manifest.Target{}, nil, err
	}
	target, err := w.Profile.Target(name)
	return target, nil, err
}

func namesManifest(value string) bool {
	return strings.HasSuffix(value, ".json") || strings.ContainsAny(value, `/\`)
}

// readProduction reads --defer: a target's name, a manifest.json, or the folder of one, as dbt's --state takes it.
func readProduction(w *analysis.Workspace, value string) (*validate.Production, error) {
	if namesManifest(value) {
		if !strings.HasSuffix(value, ".json") {
			value = filepath.Join(value, "manifest.json")
		}
		content, err := os.ReadFile(value)
		if err != nil {
			return nil, err
		}
		artifact, err := manifest.ReadArtifact(content)
		return &validate.Production{Artifact: artifact}, err
	}
	if w.Profile == nil {
		return nil, fmt.Errorf("the target %s cannot be looked up: %w; name production's manifest.json instead", value, w.ProfileErr)
	}
	// Only its names are needed, so production's password need not be set.
	connection, err := w.Profile.Connection(value, manifest.NewEnvironment(os.LookupEnv))
	if err == nil {
		return &validate.Production{Target: connection.Target}, nil
	}
	target, err := w.Profile.Target(value)
	return &validate.Production{Target: target}, err
}

// nearby spells a path from the working folder.
func nearby(path string) string {
	dir, _ := os.Getwd()
	if relative, err := filepath.Rel(dir, path); err == nil {
		return relative
	}
	return path
}
