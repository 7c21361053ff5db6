package analysis

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// side is one end of a comparison.
type side struct {
	// name is what reports call it.
	name string
	// commit is empty for the work tree, the index, and the base of the first commit.
	commit string
	files  *revision.Snapshot
}

// withHookRange takes the commits that pre-commit names when it checks a push, or is given --from-ref and --to-ref.
// The hook's --staged is for commits, and would find nothing then.
func (o Options) withHookRange() Options {
	from, to := os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	if from != "" && to != "" && o.Head == "" {
		o.Base, o.Head, o.Staged = cmp.Or(o.Base, from), to, false
	}
	return o
}

// focus names the paths that the project most likely reads, going by the disk. In a large repository that saves listing
// the rest, and a wrong guess costs only time.
func (w *Workspace) focus(dir string) []string {
	if dir == "." || w.options.Staged {
		return nil
	}
	paths := append(settings.Places(dir), dir)
	if layout, err := manifest.ReadLayout(w.disk, dir); err == nil {
		paths = append(paths, layout.Paths...)
	}
	return slices.DeleteFunc(paths, func(name string) bool { return name != dir && revision.Within(name, dir) })
}

func (w *Workspace) head(focus []string) (side, error) {
	switch {
	case w.options.Staged:
		return side{name: "staged files", files: w.repository.Index()}, nil
	case w.options.Head == "":
		return side{name: "working tree", files: w.repository.WorkTree(focus...)}, nil
	}
	id, err := w.repository.Resolve(w.options.Head)
	if err == nil && id == "" {
		err = errors.New("this branch has no commit yet: leave out --head to read the working tree")
	}
	return side{commitName(w.options.Head, id), id, w.repository.Commit(id, focus...)}, err
}

func (w *Workspace) base(focus []string) (side, error) {
	name := w.options.Base
	if name == "" && w.options.Staged {
		name = "HEAD"
	}
	if name == "" {
		var err error
		if name, err = w.repository.DefaultBase(); err != nil {
			return side{}, err
		}
	}
	id, err := w.repository.MergeBase(name, cmp.Or(w.options.Head, "HEAD"))
	if err != nil {
		return side{}, err
	}
	base := side{commitName(name, id), id, w.repository.Commit(id, focus...)}
	if w.options.Staged {
		base.files = w.repository.CommitNearIndex(id)
	}
	return base, base.files.List()
}

func commitName(revision, id string) string {
	const shortID = 7
	switch {
	case id == "":
		return "no commit"
	case strings.HasPrefix(id, revision):
		return id[:shortID]
	}
	return revision + " (" + id[:shortID] + ")"
}
