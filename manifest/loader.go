package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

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

// Loader loads revisions of one project, sharing the work on what they have in common. It is safe for concurrent use.
type Loader struct {
	options Options
	adapter *dbtlib.Adapter
	vars    *yamldoc.Node
	catalog map[string]catalogTable

	// concrete is set in a loader for one run, which has no symbols. It reads the environment, if it has one.
	concrete    bool
	environment *Environment
	// secrets allows the variables that only profiles.yml may read.
	secrets bool

	files       *memo[fileKey, *file]
	builtinFile *file
	builtins    memo[string, *unit]
	snippets    memo[string, *code]
	properties  memo[propertiesKey, *properties]
	discoveries memo[Digest, *discovery]
}

// NewLoader returns a Loader.
func NewLoader(options Options) (*Loader, error) {
	adapter, err := dbtlib.NewAdapter(options.Adapter)
	if err != nil {
		return nil, err
	}
	target := &options.Target
	target.Adapter, target.Name = cmp.Or(target.Adapter, options.Adapter), cmp.Or(target.Name, "dev")
	target.Database, target.Schema = cmp.Or(target.Database, "db"), cmp.Or(target.Schema, "dev")
	l := &Loader{options: options, adapter: adapter, files: new(memo[fileKey, *file]), builtinFile: &file{path: builtinPackage, text: builtinMacros}}
	if l.vars, err = yamldoc.Parse(options.Vars); err != nil || !l.vars.Is(yamldoc.Map) && !l.vars.Is(yamldoc.Null) {
		return nil, fmt.Errorf("--vars must be a YAML mapping, such as %q", "{days: 3}")
	}
	l.catalog, err = readCatalog(options.Catalog)
	return l, err
}

// snippet returns the code of a template that has no file of its own, such as a hook or a value in YAML.
func (l *Loader) snippet(text string) *code {
	return l.snippets.get(text, func() *code { return &code{line: 1, text: text} })
}

// Load reads the project in the folder dir of a repository.
func (l *Loader) Load(repository fs.FS, dir string) (*Project, error) {
	p, err := l.open(repository, dir)
	if err != nil {
		return nil, err
	}
	p.noteMissing()
	p.quoting = withQuoting(l.adapter.Quoting, p.root.setting(p.root.file.Get("quoting")))
	contents, err := p.readContents()
	if err != nil {
		return nil, err
	}
	p.contents = contents
	p.findFunctions(contents)
	nodes, tests := p.define(contents)
	inParallel(nodes, (*definition).discover)
	if err := p.link(nodes); err != nil {
		return nil, err
	}
	p.linkTests(tests)
	p.addUnitTests(contents)
	p.addExposures(contents)
	slices.SortFunc(p.Notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	p.Notes = slices.Compact(p.Notes)
	return p, nil
}
