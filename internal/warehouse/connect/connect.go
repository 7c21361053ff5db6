// Package connect picks an engine from the flags and the dbt profile, and opens a warehouse on it.
package connect

import (
	"context"
	"errors"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Options say where to connect. Only Dialect is required.
type Options struct {
	// Dialect is the project's.
	Dialect *parser.Dialect
	// Engine, DSN and DataDir are --engine, --dsn and --data.
	Engine, DSN, DataDir string
	// Profile is the target's output, or nil if there is no profile.
	Profile *manifest.Connection
	// ProjectDir is the project's folder on disk.
	ProjectDir string
	// Target is the project's target. On DuckDB its Database exists even when no file holds it.
	Target manifest.Target
	// Schema names an existing schema for scratch, for a role that cannot create one.
	Schema string
	// Threads defaults to the profile's, or 4.
	Threads int
	// Timeout limits each statement. Zero is no limit.
	Timeout time.Duration
	// Secrets are texts to keep out of errors, beside the credentials of DSN and Profile.
	Secrets []string
}

// Open connects, and clears what dead runs left in scratch. The caller must close the warehouse.
func Open(ctx context.Context, options Options) (*warehouse.Warehouse, error) {
	return nil, errors.ErrUnsupported
}
