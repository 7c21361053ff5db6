// Package oracle tests the analysis against execution. It edits a dbt project, builds every model of both revisions
// on DuckDB, and holds the plan to what happened: a pruned model must be the same, and an error must be real.
//
// Projects are generated, or are real ones that build from seeds. The tests are the way in:
//
//	go test ./internal/oracle -v -run Generated -edits 10000
//	go test ./internal/oracle -v -run Given -project path/to/project -edits 300
//
// A fault is shrunk and printed in the form that the files in testdata have. Each build is a full refresh, so stored
// state (incremental runs, snapshots, hooks) is beyond this oracle.
package oracle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"sync"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/sqlimpact/sqlimpact/classify"
)

// Files is one revision of a repository: content by path.
type Files map[string]string

func (f Files) fs() fstest.MapFS {
	files := make(fstest.MapFS, len(f))
	for path, content := range f {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

// sourcePath names the file whose query gives the rows of a source table.
func sourcePath(table string) string { return "warehouse/" + table + ".sql" }

// Edit is a head revision, and the names of the kinds of edit that led to it.
type Edit struct {
	Kinds []string
	Head  Files
}

// Series gives the nth base revision, and a function that gives the edits to try on it.
type Series func(n int) (base Files, edits func() []Edit)

// Oracle judges the analysis of projects that are in one folder of their repository.
type Oracle struct {
	Dir string
	// Schema is the target's. A project whose sources are its seeds needs the one that they name.
	Schema string
	// Lifelike passes over a base with a model that is empty, where no edit could show, or huge.
	Lifelike bool

	// spoil, if set, alters each plan before it is judged, to show that the oracle notices.
	spoil func(*classify.Plan)
}

// Run judges so many edits of a series. The result does not depend on the number of processors.
func (o Oracle) Run(ctx context.Context, series Series, edits int) (*Tally, error) {
	var (
		mu    sync.Mutex
		tally Tally
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var setUpErr error
	for n := 0; edits > 0 && setUpErr == nil; n++ {
		base, list := series(n)
		var t *trial
		if t, setUpErr = o.start(ctx, base); errors.Is(setUpErr, errUnlike) {
			setUpErr = nil
		}
		if t == nil {
			continue
		}
		batch := list()
		batch = batch[:min(edits, len(batch))]
		edits -= len(batch)
		group.Go(func() error {
			defer t.close()
			for i, edit := range batch {
				verdict, err := t.judge(ctx, edit.Head)
				if err != nil {
					return fmt.Errorf("project %d, edit %d %q: %w", n, i, edit.Kinds, err)
				}
				mu.Lock()
				tally.add(Example{Base: base, Edit: edit, order: [2]int{n, i}}, verdict)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	tally.sort()
	return &tally, setUpErr
}

// Judge builds both revisions and holds the analysis to the outcome.
func (o Oracle) Judge(ctx context.Context, base, head Files) (*Verdict, error) {
	t, err := o.start(ctx, base)
	if err != nil {
		return nil, err
	}
	defer t.close()
	return t.judge(ctx, head)
}

func (f Files) with(path, content string) Files {
	edited := maps.Clone(f)
	edited[path] = content
	return edited
}
