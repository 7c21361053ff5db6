package manifest

import (
	"errors"
	"io/fs"
)

// Artifact is a manifest.json that dbt wrote.
type Artifact struct {
	// Adapter is the adapter type that dbt ran with.
	Adapter string
}

// ReadArtifact reads the content of a manifest.json.
func ReadArtifact(data []byte) (*Artifact, error) { return nil, errors.ErrUnsupported }

// Relation gives the place of the node with the given ID, unless the artifact lacks it or it is ephemeral.
func (a *Artifact) Relation(id string) (Relation, bool) { return Relation{}, false }

// LoadArtifact is Load with dbt's own nodes and compiled SQL in place of ours. Only seeds are read from the
// repository, which may be nil.
func (l *Loader) LoadArtifact(artifact *Artifact, repository fs.FS, dir string) (*Project, error) {
	return nil, errors.ErrUnsupported
}
