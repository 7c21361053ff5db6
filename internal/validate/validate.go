// Package validate builds both sides of a plan in scratch schemas, runs the tests, and compares the data.
package validate

import (
	"context"
	"errors"

	"github.com/sqlimpact/sqlimpact/classify"
)

// Options say where and how to validate.
type Options struct {
	Settings
	// DryRun lists the steps and runs none.
	DryRun bool
	// Progress, if set, hears of each piece of work as it ends. Calls do not overlap.
	Progress func(done, total int, name string)
}

// Run validates a plan. It returns an error only when it could not start or was interrupted: what goes wrong with a
// node is in that node's Result.
func Run(ctx context.Context, plan *classify.Plan, options Options) (*Outcome, error) {
	return nil, errors.ErrUnsupported
}
