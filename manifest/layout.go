package manifest

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// ErrNoProject is what Load and ReadLayout wrap when the folder holds no dbt_project.yml.
var ErrNoProject = errors.New("no dbt_project.yml")

// The files that dbt looks for in a package's folder.
const (
	projectFile      = "dbt_project.yml"
	packagesFile     = "packages.yml"
	dependenciesFile = "dependencies.yml"
	lockFile         = "package-lock.yml"
	ignoreFile       = ".dbtignore"
)

// Layout is what dbt_project.yml and the package list say before any model is read.
type Layout struct {
	Name string
	// Profile names the project's entry in profiles.yml.
	Profile string
	// Paths are the files and folders that Load reads, from the repository's root, local packages included.
	Paths []string
	// TestPaths are the project's test-paths, from its own folder.
	TestPaths []string
}

// ReadLayout reads the layout of the project in the folder dir of a repository.
func ReadLayout(repository fs.FS, dir string) (*Layout, error) {
	loader, err := NewLoader(Options{Adapter: "postgres"})
	if err != nil {
		return nil, err
	}
	project, err := loader.open(repository, dir)
	if err != nil {
		return nil, err
	}
	layout := &Layout{Name: project.Name, Profile: project.root.text(project.root.file.Get("profile"))}
	for _, each := range project.packages {
		for _, name := range []string{projectFile, packagesFile, dependenciesFile, lockFile, ignoreFile} {
			layout.Paths = append(layout.Paths, path.Join(each.dir, name))
		}
		for _, folder := range each.folders {
			layout.Paths = append(layout.Paths, folder.path)
		}
	}
	if installed, inside := project.root.installPath(dir); inside { // Some projects commit their packages.
		layout.Paths = append(layout.Paths, installed)
	}
	if layout.TestPaths = texts(project.root.setting(project.root.file.Get("test-paths"))); layout.TestPaths == nil {
		layout.TestPaths = []string{"tests"}
	}
	slices.Sort(layout.Paths)
	layout.Paths = slices.Compact(layout.Paths)
	return layout, nil
}

// Reads reports whether a file, named from the repository's root, can affect what Load returns.
func (l *Layout) Reads(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".txt", ".png", ".jpg", ".svg":
		return false
	}
	return slices.ContainsFunc(l.Paths, func(top string) bool {
		return top == "." || file == top || strings.HasPrefix(file, top+"/")
	})
}
