package manifest

import (
	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/dbtlib"
)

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

// active picks the file that defines the node on a path, or nil if it is disabled there.
func (d *definition) active(path *branch.Path) *definition {
	if d.found.enabled.Follow(path) {
		return d
	}
	for _, other := range d.alternates {
		if other.found.enabled.Follow(path) {
			return other
		}
	}
	return nil
}
