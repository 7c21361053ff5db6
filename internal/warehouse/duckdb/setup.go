package duckdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// startOptions are the settings that must hold before the first statement.
const startOptions = "?autoinstall_known_extensions=false&autoload_known_extensions=false" +
	"&allow_community_extensions=false&allow_persistent_secrets=false"

// Config says what the database holds and may read.
type Config struct {
	// Database is the default database's name, and Path its file. Without the file the database is empty.
	Database, Path string
	// Profile holds the settings of a dbt-duckdb output, of which attach and some of settings are followed.
	Profile map[string]string
	// ProjectDir is what relative paths start from. DataDir holds the files that stand for sources.
	ProjectDir, DataDir string
	// Locations are the external locations of sources, which may name data files anywhere under RootDir.
	Locations []string
	RootDir   string
	// TempDir takes what does not fit in memory.
	TempDir string
	// LikePostgres makes division and sorting behave as PostgreSQL's.
	LikePostgres bool
}

// DatabaseName returns the name that DuckDB gives to the database at a path.
func DatabaseName(path string) string {
	if path == "" || path == ":memory:" {
		return scratchDatabase
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// Remote reports whether a path names something that needs an extension, as md:shop and s3://bucket/shop.duckdb do.
func Remote(path string) bool { return strings.Index(path, ":") > 1 }

func (e *Engine) setUp(ctx context.Context, config Config) error {
	folders, files, err := readable(config.ProjectDir)
	if err != nil {
		return err
	}
	if config.DataDir != "" {
		folders = append(folders, config.DataDir)
	}
	files = slices.Concat(append(slices.Collect(maps.Values(e.located)), files)...)
	statements := slices.Concat(e.settings(config), e.attachments(config), []string{
		"set allowed_directories = " + e.list(folders),
		"set allowed_paths = " + e.list(files),
		"set enable_external_access = false",
		"set lock_configuration = true",
	})
	for _, statement := range statements {
		if err := e.Exec(ctx, statement); err != nil {
			return err
		}
	}
	e.attached = true
	return nil
}

func (e *Engine) settings(config Config) []string {
	settings := map[string]string{
		"temp_directory":   config.TempDir,
		"file_search_path": config.ProjectDir,
		// Most projects were written for a DuckDB that took x -> x + 1.
		"lambda_syntax": "ENABLE_SINGLE_ARROW",
	}
	if config.LikePostgres {
		settings["integer_division"] = "true"
		settings["default_null_order"] = "NULLS_LAST_ON_ASC_FIRST_ON_DESC"
	}
	for key, value := range config.Profile {
		section, name, _ := strings.Cut(strings.ToLower(key), ".")
		if (section == "settings" || section == "config_options") && followed(name) {
			settings[name] = value
		}
	}
	var statements []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		statements = append(statements, "set global "+name+" = "+e.sql.String(settings[name]))
	}
	return statements
}

// followed reports whether a setting bears on results or resources. The others name files, hosts and credentials.
func followed(setting string) bool {
	switch setting {
	case "timezone", "calendar", "default_collation", "default_order", "default_null_order", "integer_division",
		"ieee_floating_point_ops", "old_implicit_casting", "order_by_non_integer_literal", "preserve_identifier_case",
		"scalar_subquery_error_on_multiple_rows", "max_expression_depth", "pivot_limit", "preserve_insertion_order",
		"memory_limit", "max_memory", "max_temp_directory_size", "threads":
		return true
	}
	return false
}

func (e *Engine) attachments(config Config) []string {
	var statements []string
	attach := func(name, path string) {
		if name == scratchDatabase {
			return
		}
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(config.ProjectDir, path)
		}
		// dbt would create a missing file. We must not, and an empty database answers alike.
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			statements = append(statements, "attach ':memory:' as "+e.sql.Name(name))
			return
		}
		statements = append(statements, fmt.Sprintf("attach %s as %s (read_only)", e.sql.String(path), e.sql.Name(name)))
	}
	attach(config.Database, config.Path)
	for i := 0; ; i++ {
		prefix := fmt.Sprintf("attach.%d.", i)
		path, ok := config.Profile[prefix+"path"]
		if !ok {
			return statements
		}
		if kind := config.Profile[prefix+"type"]; !Remote(path) && (kind == "" || strings.EqualFold(kind, "duckdb")) {
			attach(cmp.Or(config.Profile[prefix+"alias"], DatabaseName(path)), path)
		}
	}
}

func (e *Engine) list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = e.sql.String(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// readable lists what SQL may read of a project: its folders, and the data files beside them. That leaves out .git,
// .env and profiles.yml.
func readable(project string) (folders, files []string, err error) {
	entries, err := os.ReadDir(project)
	for _, entry := range entries {
		name := entry.Name()
		paths := []string{filepath.Join(project, name)}
		// DuckDB checks a relative path against the working folder before it looks in the project.
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, name)
		}
		switch _, reader := splitData(name); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			folders = append(folders, paths...)
		case entry.Type().IsRegular() && reader != "":
			files = append(files, paths...)
		}
	}
	return folders, files, err
}
