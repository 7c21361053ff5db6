package manifest

import (
	"errors"
	"io/fs"
)

// ErrNoProject is what Load and ReadLayout wrap when the folder holds no dbt_project.yml.
var ErrNoProject = errors.New("no dbt_project.yml")

// Layout is what dbt_project.yml and the package list say before any model is read.
type Layout struct {
	Name string
	// Profile names the project's entry in profiles.yml.
	Profile string
	// Paths are the files and folders that Load reads, from the repository's root, local packages included.
	Paths []string
}

// ReadLayout reads the layout of the project in the folder dir of a repository.
func ReadLayout(repository fs.FS, dir string) (*Layout, error) { return nil, errors.ErrUnsupported }

// Reads reports whether a file, named from the repository's root, can affect what Load returns.
func (l *Layout) Reads(file string) bool { return true }
