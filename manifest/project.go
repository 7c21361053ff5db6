// Package manifest reads a dbt project as dbt does, with no Python, artifacts or credentials.
//
// A Loader reads a revision in dbt's two passes. Load finds each node's refs, config and place, and a digest of all
// that it can reach. Project.Render then gives the SQL of just the nodes that the caller asks for. Both follow every
// branch that depends on the run, and say so where they cannot.
//
// The files, in the order that a Load meets them:
//
//   - what is on disk: packages, requirements, contents, files, code
//   - what YAML says: properties, versions, sources, settings, config, tests, unittests, exposures
//   - what a template can use, without running it: macros, reach, mentions, functions, builders
//   - the parse pass: define, discover, skim, naming, hooks
//   - the graph: link, order, cycles, checks, spelled, writers, seal, refusals
//   - dbt's context: session, context, refs, relations, overrides, vars, runvalues, configcall, adapter, graph, utils
//   - SQL: render for analysis, compile for one run
//   - dbt's own output: artifact, artifactload, compiled, catalog
package manifest

import (
	"io/fs"
	"sync"

	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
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
