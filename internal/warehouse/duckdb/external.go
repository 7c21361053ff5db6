package duckdb

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

// This file follows dbt-duckdb's external_location, which is a quoted path or a call that holds some. The files often
// lie beside the project, where SQL may not read, so each is found here and allowed by name.

// literals matches the strings in a location.
func literals() *regexp.Regexp { return regexp.MustCompile(`'[^']*'`) }

// locateExternals gives the files that each string in the locations names.
func locateExternals(config Config) map[string][]string {
	located := map[string][]string{}
	for _, literal := range literals().FindAllString(strings.Join(config.Locations, "\n"), -1) {
		pattern := strings.Trim(literal, "'")
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(config.ProjectDir, pattern)
		}
		if files := dataUnder(config.RootDir, pattern); len(files) > 0 {
			located[literal] = files
		}
	}
	return located
}

// dataUnder lists the data files that match a pattern, but for those that are hidden or lie outside a folder.
func dataUnder(dir, pattern string) []string {
	pattern, err := filepath.Rel(dir, pattern)
	if err != nil || !filepath.IsLocal(pattern) {
		return nil
	}
	// A Root follows no link that leads out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }() // it was only read
	var files []string
	// A pattern that is malformed matches nothing.
	_ = doublestar.GlobWalk(root.FS(), filepath.ToSlash(pattern), func(name string, entry fs.DirEntry) error {
		if _, reader := splitData(name); reader != "" && !entry.IsDir() && !strings.Contains("/"+name, "/.") {
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files
}

// external spells a location with the files that it names.
func (e *Engine) external(location string) (string, error) {
	if !strings.HasPrefix(location, "'") {
		return literals().ReplaceAllStringFunc(location, func(literal string) string {
			if files := e.located[literal]; files != nil {
				return e.list(files)
			}
			return literal
		}), nil
	}
	if files := e.located[location]; files != nil {
		return e.read(files)
	}
	return "", warehouse.Unsupported(fmt.Sprintf("its external_location %s names no data file in the repository: "+
		"pass --data with a folder that holds the table, or --engine dbt", strings.Trim(location, "'")))
}
