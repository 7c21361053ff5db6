// Package manifest reads a dbt project as dbt does, with no Python, artifacts or credentials.
//
// A Loader reads a revision in dbt's two passes. Load finds each node's refs, config and place, and a digest of all
// that it can reach. Project.Render then gives the SQL of just the nodes that the caller asks for. Both follow every
// branch that depends on the run, and say so where they cannot.
package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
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

	loader     *Loader
	repository fs.FS
	dir        string
	quoting    dbtlib.Policy

	// packages starts with root.
	root     *dbtPackage
	packages []*dbtPackage
	byName   map[string]*dbtPackage
	missing  []requirement
	// partial is set when a folder of the project lies outside the repository.
	partial bool
	// unread are files that could say anything about any node, but that we cannot read.
	unread []unreadFile

	contents []*entry
	byID     map[string]*Node
	// named holds every definition, disabled or not, under a reference with no package and no version.
	named          map[reference][]*definition
	functionUnits  []*unit
	functionPlaces map[string]Relation
	functionReads  map[string][]reference
	places         places
	builders       memo[builderKey, *reach]
	strays         lazy[[]*unit]
	graphDigest    lazy[Digest]
	runs           memo[runKey, loaded]
	mu             sync.Mutex
}

type unreadFile struct {
	why *Note
	sum Digest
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

// Node returns the node or test with the given ID, or nil.
func (p *Project) Node(id string) *Node { return p.byID[id] }

// Spell gives a node's place, or any other that stands in for it, as SQL, quoted as dbt would quote the node.
func (p *Project) Spell(node *Node, relation Relation) string {
	var d *definition
	if node != nil {
		d = node.definition
	}
	return p.relation(d, relation).String()
}

func (p *Project) note(note *Note) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Notes = append(p.Notes, *note)
}

// leaveUnread makes every node opaque, and dependent on the text of a file.
func (p *Project) leaveUnread(file *file, why *Note) {
	p.unread = append(p.unread, unreadFile{why, file.code().digests().exact})
	p.note(why)
}

// definition is a node as the project's files define it. It may turn out to be disabled.
type definition struct {
	*Node
	pkg *dbtPackage
	// name is what ref or source calls it, and source is the name of a source.
	name, source string
	fqn          []string
	// path is the file's, from its folder of model-paths or the like.
	path   string
	latest bool
	code   *code
	// content stands for what code does not hold: a seed's file, Python, the arguments of a test.
	content Digest
	patch   *patch
	test    *testSpec
	// below and above are the config that config() overrides, and that overrides it.
	below, above *layer
	quoting      dbtlib.Policy
	// spelledPlace holds the three parts of Place.
	spelledPlace [3]string

	// reach is the template's, and beside that of the hooks and of the macros that build the node.
	reach, beside *reach
	found         *discovery
	state         state
	// alternates are other files that define the same node, in other runs.
	alternates []*definition
	// needs are the references of the default run, and mayNeed those of other runs.
	needs, mayNeed []reference
	// compiled is the SQL of a node that came from a manifest.json.
	compiled *compiledSQL
}

type state uint8

const (
	enabled state = iota
	dormant
	disabled
)
