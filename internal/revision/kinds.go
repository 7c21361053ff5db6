package revision

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Git's modes for what is not a plain file.
const (
	absentMode    = "000000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Commit returns the files of the commit with the given id, and none for an empty id.
// Every snapshot holds the whole repository, but lists the paths of focus first, and the rest only if it is asked for.
func (r *Repository) Commit(id string, focus ...string) *Snapshot {
	return r.snapshot(focus, func(paths ...string) (listing, error) { return r.listCommit(id, paths...) })
}

// WorkTree returns the files on disk that git does not ignore, and those that a sparse checkout leaves out.
func (r *Repository) WorkTree(focus ...string) *Snapshot { return r.snapshot(focus, r.listWorkTree) }

// Index returns the files that `git commit` would record. It takes no focus, since git reads all of the index anyway.
func (r *Repository) Index() *Snapshot {
	return r.snapshot(nil, func(...string) (listing, error) { return r.index() })
}

// CommitNearIndex is Commit for a caller that reads the index too. Git can tell how the two differ without opening the
// folders that they share, which in a large repository is several times faster than listing the commit.
func (r *Repository) CommitNearIndex(id string) *Snapshot {
	if id == "" {
		return r.Commit(id)
	}
	return r.snapshot(nil, func(...string) (listing, error) {
		out, err := r.git("diff-index", "--cached", "-z", "--ignore-submodules=none", id, "--")
		index, indexErr := r.index()
		changes := map[string]*entry{}
		for pair := range slices.Chunk(slices.Collect(records(out)), 2) {
			fields, path := strings.Fields(pair[0][len(":"):]), pair[1]
			changes[path] = r.recordedEntry(path, fields[0], fields[2])
		}
		return index.patched(changes), cmp.Or(indexErr, err)
	})
}

func (r *Repository) snapshot(focus []string, list func(paths ...string) (listing, error)) *Snapshot {
	s := &Snapshot{root: r.Root, whole: sync.OnceValues(func() (listing, error) { return list() })}
	if s.near = s.whole; len(focus) > 0 && !slices.Contains(focus, ".") {
		s.focus, s.near = focus, sync.OnceValues(func() (listing, error) { return list(focus...) })
	}
	return s
}

// records splits output that was asked for with -z.
func records(out string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for record := range strings.SplitSeq(out, "\x00") {
			if record != "" && !yield(record) {
				return
			}
		}
	}
}

// splitRecord takes apart "a b c\tpath", the shape of a line from both ls-tree and ls-files.
func splitRecord(record string) (a, b, c, path string) {
	fields, path, _ := strings.Cut(record, "\t")
	a, fields, _ = strings.Cut(fields, " ")
	b, c, _ = strings.Cut(fields, " ")
	return a, b, c, path
}

func (r *Repository) listCommit(commit string, paths ...string) (listing, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := r.git(append([]string{"ls-tree", "-r", "-z", commit, "--"}, paths...)...)
	files := make(listing, 0, strings.Count(out, "\x00"))
	for record := range records(out) {
		mode, _, id, path := splitRecord(record)
		files = append(files, r.recordedEntry(path, mode, id))
	}
	return files, err
}

func (r *Repository) listSubmodule(path, commit string) (listing, error) {
	files, err := r.listCommit(commit)
	if err != nil {
		return nil, fmt.Errorf("the submodule %s lacks the commit %s: run `git fetch origin %[2]s` in it", path, commit)
	}
	return files, nil
}

func (r *Repository) listIndex() (listing, error) {
	out, err := r.git("ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	files := make(listing, 0, strings.Count(out, "\x00"))
	var emptied []string
	empty := r.blobs.id(nil)
	for record := range records(out) {
		mode, id, stage, path := splitRecord(record)
		if stage != "0" {
			return nil, fmt.Errorf("%s has a merge conflict: resolve it and run `git add`", path)
		}
		files = append(files, r.recordedEntry(path, mode, id))
		if id != empty {
			continue
		}
		if info, err := r.disk.Lstat(path); err == nil && info.Size() > 0 {
			emptied = append(emptied, path)
		}
	}
	if len(emptied) == 0 {
		return files, nil
	}

	// `git add -N` records an empty file that no commit will hold.
	out, err = r.git(append([]string{"diff-files", "-z", "--name-only", "--diff-filter=A", "--"}, emptied...)...)
	intended := map[string]*entry{}
	for path := range records(out) {
		intended[path] = nil
	}
	return files.patched(intended), err
}

// The tags of `git ls-files -v` that tell more than "look at the disk".
const (
	tagUntracked = '?'
	tagTracked   = 'H'
	tagSparse    = 'S'
)

func (r *Repository) listWorkTree(paths ...string) (listing, error) {
	args := []string{"ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard", "--"}
	out, err := r.git(append(args, paths...)...)
	if err != nil {
		return nil, err
	}
	listNested := func(nested *Repository) (listing, error) { return nested.listWorkTree() }
	files := make(listing, 0, strings.Count(out, "\x00"))
	var untracked []string
	// A modified or deleted file is listed as tracked and then again.
	changes := map[string]*entry{}
	for record := range records(out) {
		tag, record := record[0], record[2:]
		if tag == tagUntracked {
			untracked = append(untracked, record)
			continue
		}
		switch mode, id, _, path := splitRecord(record); {
		case mode == submoduleMode:
			changes[path] = r.submoduleEntry(path, listNested)
		case tag == tagTracked:
			files = append(files, r.recordedEntry(path, mode, id))
		case tag == tagSparse:
			changes[path] = cmp.Or(r.unrecordedEntry(path), r.recordedEntry(path, mode, id))
		default:
			changes[path] = r.unrecordedEntry(path)
		}
	}
	for _, path := range untracked {
		if path, nested := strings.CutSuffix(path, "/"); nested {
			changes[path] = r.submoduleEntry(path, listNested)
			continue
		}
		changes[path] = r.unrecordedEntry(path)
		// Where a link has replaced a tracked folder, git still finds the folder's files through it.
		for _, hidden := range files.below(path) {
			changes[hidden.path] = nil
		}
	}
	return files.patched(changes), nil
}
