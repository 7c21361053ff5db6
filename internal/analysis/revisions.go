package analysis

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/revision"
)

// side is one end of a comparison.
type side struct {
	// name is what reports call it.
	name string
	// commit is empty for the work tree, the index, and the base of the first commit.
	commit string
	files  func(focus string) *revision.Snapshot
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

func (w *Workspace) head() (side, error) {
	switch {
	case w.options.Staged:
		return side{name: "staged files", files: w.repository.Index}, nil
	case w.options.Head == "":
		return side{name: "working tree", files: w.repository.WorkTree}, nil
	}
	id, err := w.repository.Resolve(w.options.Head)
	if err == nil && id == "" {
		err = errors.New("this branch has no commit yet: leave out --head to read the working tree")
	}
	return w.commit(w.options.Head, id), err
}

func (w *Workspace) base() (side, error) {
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
	return w.commit(name, id), err
}

func (w *Workspace) commit(name, id string) side {
	const shortID = 7
	switch {
	case id == "":
		name = "no commit"
	case strings.HasPrefix(id, name):
		name = id[:shortID]
	default:
		name += " (" + id[:shortID] + ")"
	}
	return side{name, id, func(focus string) *revision.Snapshot { return w.repository.Commit(id, focus) }}
}
