// Package manifest reads a dbt project as dbt does, with no Python, artifacts or credentials.
package manifest

import (
	"errors"
	"io/fs"
)

// Project is a dbt project at one revision. It is safe for concurrent use. The zero value is an empty project.
type Project struct {
	Name string
	// Nodes holds the models, seeds, snapshots and sources, parents and twins first.
	Nodes     []*Node
	Tests     []*Node
	UnitTests []*UnitTest
	Exposures []*Exposure
	// Functions maps the lower-case, unqualified name of each function that the project creates to its definition.
	Functions map[string]string
	// Notes are about the whole project, such as packages that are not installed.
	Notes []Note

	byID map[string]*Node
}

// Options are the same for both revisions.
type Options struct {
	// Adapter is the dialect's name.
	Adapter string
	// Vars is the YAML of --vars.
	Vars string
	// Installed is the work tree, from the repository's root. Installed packages are read from it.
	Installed fs.FS
	// Target is the default run's, from Profile.Target. Stand-ins fill the fields that are empty.
	Target Target
	// Catalog is the content of dbt's catalog.json, or nil.
	Catalog []byte
}

// Versioned is a file system that can name a file's content without reading it.
type Versioned interface {
	fs.FS
	// ContentID is equal for two files, in any two revisions, only if their content is. It is empty when unknown.
	ContentID(path string) string
}

// Loader loads revisions of one project, sharing the work on what they have in common.
type Loader struct{ options Options }

// NewLoader returns a Loader.
func NewLoader(options Options) (*Loader, error) { return &Loader{options}, nil }

// Load reads the project in the folder dir of a repository.
func (l *Loader) Load(repository fs.FS, dir string) (*Project, error) {
	return nil, errors.ErrUnsupported
}

// Node returns the node or test with the given ID, or nil.
func (p *Project) Node(id string) *Node { return p.byID[id] }

// Render gives every rendering of a model, snapshot or test, for analysis.
func (p *Project) Render(node *Node, columns ColumnLookup) *Rendering { return nil }

// Compile gives the SQL of a model, snapshot or test for one run.
func (p *Project) Compile(node *Node, run Run) (string, error) { return "", errors.ErrUnsupported }

// Locate gives the place of a node under a run's Target and Environment. It ignores run.Relation.
func (p *Project) Locate(node *Node, run Run) (Relation, error) { return node.Relation, nil }

// Spell gives a node's place, or any other that stands in for it, as SQL, quoted as dbt would quote the node.
func (p *Project) Spell(node *Node, relation Relation) string { return "" }

// Seed reads a seed's file.
func (p *Project) Seed(node *Node) (*SeedTable, error) { return nil, errors.ErrUnsupported }

// Line gives the line of the node's File that wrote the byte at an offset of SQL. For a macro's output it is the call's.
func (v *Variant) Line(offset int) int { return 0 }
