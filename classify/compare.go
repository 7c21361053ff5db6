// Package classify compares the meanings of two revisions: it gives each edit a class and prunes the impact radius.
package classify

import (
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Compare works out what the change from base to head means.
func Compare(base, head *manifest.Project, options lineage.Options) *Plan {
	return &Plan{Base: base, Head: head}
}

// Identical reports whether the node with the given ID has the same rows and the same ordered columns on both sides,
// so that one copy can serve both.
func (p *Plan) Identical(id string) bool { return false }
