package revision

import (
	"fmt"
	"iter"
	"strings"
)

// Git's modes for what is not a plain file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Commit returns the files of the commit with the given id, and none for an empty id.
// Every snapshot holds the whole repository, but lists the folder focus first, and the rest only if it is asked for.
func (r *Repository) Commit(id, focus string) *Snapshot {
	return r.snapshot(focus, func(dir string) (*entry, error) { return r.listCommit(id, dir) })
}

// Index returns the files that `git commit` would record.
func (r *Repository) Index(focus string) *Snapshot { return r.snapshot(focus, r.listIndex) }

// WorkTree returns the files on disk that git does not ignore, and those that a sparse checkout leaves out.
func (r *Repository) WorkTree(focus string) *Snapshot { return r.snapshot(focus, r.listWorkTree) }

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

func (r *Repository) listCommit(commit, dir string) (*entry, error) {
	root := newFolder(".")
	if commit == "" {
		return root, nil
	}
	out, err := r.git("ls-tree", "-r", "-z", commit, "--", dir)
	for record := range records(out) {
		mode, _, id, path := splitRecord(record)
		root.add(r.recordedEntry(path, mode, id))
	}
	return root, err
}

func (r *Repository) listSubmodule(path, commit string) (*entry, error) {
	root, err := r.listCommit(commit, ".")
	if err != nil {
		return nil, fmt.Errorf("the submodule %s lacks the commit %s: run `git fetch origin %[2]s` in it", path, commit)
	}
	return root, nil
}

func (r *Repository) listIndex(dir string) (*entry, error) {
	out, err := r.git("ls-files", "-z", "--stage", "--", dir)
	if err != nil {
		return nil, err
	}
	// `git add -N` records an empty file that no commit will hold.
	intended := map[string]bool{}
	if strings.Contains(out, r.blobs.id(nil)) {
		names, err := r.git("diff-files", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules", "--", dir)
		if err != nil {
			return nil, err
		}
		for name := range records(names) {
			intended[name] = true
		}
	}
	root := newFolder(".")
	for record := range records(out) {
		mode, id, stage, path := splitRecord(record)
		if stage != "0" {
			return nil, fmt.Errorf("%s has a merge conflict: resolve it and run `git add`", path)
		}
		if !intended[path] {
			root.add(r.recordedEntry(path, mode, id))
		}
	}
	return root, nil
}

// The tags of `git ls-files -v` that tell more than "look at the disk".
const (
	tagUntracked = '?'
	tagTracked   = 'H'
	tagSparse    = 'S'
)

func (r *Repository) listWorkTree(dir string) (*entry, error) {
	out, err := r.git("ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard", "--", dir)
	if err != nil {
		return nil, err
	}
	// A modified or deleted file is listed as tracked and then again, so each record waits for the next.
	root := newFolder(".")
	var waiting *entry
	for record := range records(out) {
		path, found := r.workTreeEntry(record[0], record[2:])
		if waiting != nil && waiting.path != path {
			root.add(waiting)
		}
		waiting = found
	}
	if waiting != nil {
		root.add(waiting)
	}
	return root, nil
}

// workTreeEntry gives the path that a record of ls-files is about, and what is there, if anything.
func (r *Repository) workTreeEntry(tag byte, record string) (string, *entry) {
	listNested := func(nested *Repository) (*entry, error) { return nested.listWorkTree(".") }
	if tag == tagUntracked {
		if path, nested := strings.CutSuffix(record, "/"); nested {
			return path, r.submoduleEntry(path, listNested)
		}
		return record, r.unrecordedEntry(record)
	}
	mode, id, _, path := splitRecord(record)
	if mode == submoduleMode {
		return path, r.submoduleEntry(path, listNested)
	}
	if tag == tagTracked {
		return path, r.recordedEntry(path, mode, id)
	}
	found := r.unrecordedEntry(path)
	if found == nil && tag == tagSparse {
		found = r.recordedEntry(path, mode, id)
	}
	return path, found
}
