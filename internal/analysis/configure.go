package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// configure reads everything that is the same for both revisions, and makes their loader.
func (w *Workspace) configure() error {
	if err := w.readSettings(); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		w.baseArtifact, err = readArtifact("--base-manifest", w.options.BaseManifest)
		return err
	})
	var err error
	w.headArtifact, err = readArtifact("--head-manifest", w.options.HeadManifest)
	if err = cmp.Or(group.Wait(), err); err != nil {
		return err
	}

	options := manifest.Options{Vars: w.options.Vars, Installed: w.disk}
	if options.Target, err = w.readTarget(); err != nil {
		return err
	}
	if err := w.settleDialect(options.Target); err != nil {
		return err
	}
	options.Adapter = w.Dialect.Name
	if own, err := parser.Lookup(options.Target.Adapter); err != nil || own.Name != w.Dialect.Name {
		options.Target.Adapter = w.Dialect.Name
	}
	if w.options.Catalog != "" {
		if options.Catalog, err = os.ReadFile(w.options.Catalog); err != nil {
			return fmt.Errorf("--catalog: %w; `dbt docs generate` writes target/catalog.json", err)
		}
	}
	w.loader, err = manifest.NewLoader(options)
	return err
}

// readSettings prefers head's file. The one on disk serves a revision from before it was written, or a user who keeps
// it out of git; its acknowledgements belong to no change, and could never expire.
func (w *Workspace) readSettings() (err error) {
	if w.Settings, err = settings.Load(w.Files, w.Dir); err != nil || w.Settings.File != "" {
		return err
	}
	w.Settings, err = settings.Load(w.disk, w.Dir)
	w.Settings.Acknowledge = nil
	return err
}

func readArtifact(flag, file string) (*manifest.Artifact, error) {
	if file == "" {
		return nil, nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; `dbt compile` writes target/manifest.json", flag, err)
	}
	artifact, err := manifest.ReadArtifact(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return artifact, nil
}

// readTarget reads the profile. The analysis can do without one, but not with another than the user asked for.
func (w *Workspace) readTarget() (manifest.Target, error) {
	name := cmp.Or(w.options.Target, os.Getenv("DBT_TARGET"))
	layout, err := manifest.ReadLayout(w.Files, w.Dir)
	if err != nil {
		if w.ProfileErr = err; w.headArtifact != nil {
			err = nil
		}
		return manifest.Target{Name: name}, err
	}
	w.Profile, w.ProfileErr = manifest.ReadProfile(manifest.ProfileSearch{
		Name: layout.Profile, Dir: w.options.ProfilesDir, ProjectDir: w.Path, Vars: w.options.Vars,
	})
	if w.ProfileErr == nil {
		target, err := w.Profile.Target(name)
		if err == nil || name != "" {
			return target, err
		}
		w.Profile, w.ProfileErr = nil, err
	}
	if w.options.ProfilesDir != "" {
		return manifest.Target{}, w.ProfileErr
	}
	return manifest.Target{Profile: layout.Profile, Name: name}, nil
}

// settleDialect never guesses: under the wrong dialect, a changed model can look the same.
func (w *Workspace) settleDialect(target manifest.Target) (err error) {
	if name := cmp.Or(w.options.Dialect, w.Settings.Dialect); name != "" {
		w.Dialect, err = parser.Lookup(name)
		return err
	}
	adapter := target.Adapter
	if artifact := cmp.Or(w.headArtifact, w.baseArtifact); artifact != nil {
		adapter = cmp.Or(artifact.Adapter, adapter)
	}
	var cause string
	switch {
	case adapter != "":
		if w.Dialect, err = parser.Lookup(adapter); err == nil {
			return nil
		}
		cause = fmt.Sprintf("the adapter %q has none of its own", adapter)
	case w.ProfileErr == nil:
		cause = "the profile's type depends on the environment"
	case errors.Is(w.ProfileErr, manifest.ErrNoProfile):
		cause = "no profiles.yml holds the project's profile"
	default:
		return w.ProfileErr
	}
	file := cmp.Or(w.Settings.File, path.Join(w.Dir, settings.FileName))
	return fmt.Errorf("cannot tell the SQL dialect, since %s: pass --dialect, or add to %s the line `dialect: postgres` "+
		"(or duckdb, snowflake, bigquery, databricks, redshift, trino)", cause, file)
}
