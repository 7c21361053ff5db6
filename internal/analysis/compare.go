package analysis

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// Comparison is what the change from base to head means. Close it after its last use.
type Comparison struct {
	*Workspace
	Plan *classify.Plan
	// Base and Head name the two sides for a reader. BaseCommit and HeadCommit are their ids, if they are commits.
	Base, Head             string
	BaseCommit, HeadCommit string
	// Acknowledgements are those that this change adds to sqlimpact.yml.
	Acknowledgements []report.Acknowledgement
	// Untouched means that no file of a project differs, so none was loaded. The plan is empty, and Dialect may be nil.
	Untouched bool
}

// Compare loads both revisions and works out what the change means.
func Compare(ctx context.Context, options Options) (*Comparison, error) {
	options = options.withHookRange()
	w, start, err := open(ctx, options, options.BaseManifest != "" && options.HeadManifest != "")
	if err != nil {
		return nil, err
	}
	c := &Comparison{Workspace: w}
	if w.repository == nil {
		err = c.compare(func() (side, error) { return side{}, revision.ErrNoRepository })
	} else {
		err = c.compareRevisions(start)
	}
	// An interrupted read of base would pass for a base that does not load.
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return c, nil
}

// inBackground starts some work, and returns a function that waits for its result.
func inBackground[T any](work func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(work)
	go func() { _, _ = wait() }()
	return wait
}

func (c *Comparison) compareRevisions(start string) error {
	// Git finds and lists base while head is listed and read.
	focus := c.focus(c.projectAround(start))
	base := inBackground(func() (side, error) { return c.base(focus) })
	head, err := c.head(focus)
	if err != nil {
		return err
	}
	c.Head, c.HeadCommit = head.name, head.commit
	candidates, err := c.findProjects(head, start)
	if err != nil {
		return err
	}

	// What the change touches picks among several projects, and lets a hook pass without loading any.
	if (c.options.Staged || len(candidates) > 1) && c.options.BaseManifest == "" && c.options.HeadManifest == "" {
		base, err := base()
		if err != nil {
			return err
		}
		touched := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.touched(base.files, head.files) })
		if len(touched) == 0 {
			return c.passUntouched(base, head, candidates[0])
		}
		candidates = touched
	}
	if err := c.choose(head, candidates, "this change can touch"); err != nil {
		return err
	}
	return c.compare(base)
}

func (c *Comparison) passUntouched(base, head side, project candidate) error {
	if err := c.choose(head, []candidate{project}, ""); err != nil {
		return err
	}
	c.Base, c.BaseCommit, c.Untouched = base.name, base.commit, true
	// This only names the dialect in the report. A commit that touches no project passes however that is set up.
	_ = c.configure()
	c.Settings, c.Project = &settings.Settings{}, &manifest.Project{}
	c.Plan = &classify.Plan{Base: c.Project, Head: c.Project}
	return nil
}

func (c *Comparison) compare(findBase func() (side, error)) error {
	configureErr := c.configure()
	if configureErr != nil {
		if _, err := findBase(); err != nil && c.options.BaseManifest == "" {
			return err
		}
		return configureErr
	}
	loadBase := inBackground(func() (loadedBase, error) { return c.loadBase(findBase) })
	var headErr error
	c.Project, headErr = c.load(c.headArtifact, c.Files, c.Dir)
	base, err := loadBase()
	if err != nil {
		return err
	}
	if headErr != nil {
		return headErr
	}

	c.Base, c.BaseCommit = base.name, base.commit
	if c.headArtifact != nil {
		c.Head = c.options.HeadManifest
	}
	if base.settings != nil {
		c.Acknowledgements = c.Settings.AcknowledgedSince(base.settings)
	}
	c.Plan = classify.Compare(base.project, c.Project, c.Lineage())
	c.Plan.Unknowns = slices.Insert(c.Plan.Unknowns, 0, base.unknowns...)
	return nil
}

// loadedBase is the project at base.
type loadedBase struct {
	side
	project *manifest.Project
	// settings is nil when the base revision is not known.
	settings *settings.Settings
	unknowns []lineage.Problem
}

func (b *loadedBase) setEmpty(why string) {
	b.project, b.unknowns = &manifest.Project{}, []lineage.Problem{{Message: why}}
}

func (c *Comparison) loadBase(find func() (side, error)) (loadedBase, error) {
	var base loadedBase
	var err error
	if base.side, err = find(); err != nil {
		if c.baseArtifact == nil {
			return base, err
		}
		// A manifest is whole but for its seeds, so it also serves a clone that lacks the history.
		base.side = side{name: c.options.BaseManifest}
		base.project, err = c.load(c.baseArtifact, nil, c.Dir)
		return base, err
	}

	files, dir := base.files, c.Dir
	if c.baseArtifact == nil && !holdsProject(files, dir) {
		if dir, err = c.formerDir(files); err != nil {
			return base, err
		}
	}
	// Only the spent acknowledgements matter, and those are read even from a file with a fault.
	base.settings, _ = settings.Load(files, dir)

	base.project, err = c.load(c.baseArtifact, files, dir)
	switch {
	case c.baseArtifact != nil:
		base.name = c.options.BaseManifest
		return base, err
	case errors.Is(err, manifest.ErrNoProject):
		base.setEmpty(fmt.Sprintf("the base revision has no %s, so every node counts as added", path.Join(dir, projectFile)))
	case err != nil:
		// Failing here would block the very change that mends the project.
		base.setEmpty(fmt.Sprintf("the base revision does not load, so every node counts as added: %v", err))
	}
	return base, nil
}
