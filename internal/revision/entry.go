package revision

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// entry is a file, symbolic link or folder of a snapshot. It is both its own fs.DirEntry and its fs.FileInfo.
type entry struct {
	// path counts from the root of the repository that holds the entry, which may be a submodule.
	path       string
	kind       fs.FileMode
	repository *Repository

	// blob names the content of a file or link. Where the work tree may differ from git's record, unrecorded reads it.
	blob       string
	unrecorded func() ([]byte, error)

	// children are a folder's entries by name. A submodule has none until mounted lists it.
	children map[string]*entry
	mounted  func() (*entry, error)
}

func newFolder(name string) *entry {
	return &entry{path: name, kind: fs.ModeDir, children: map[string]*entry{}}
}

// add puts an entry below this root, with the folders that lead to it. It leaves out one that has a file for a folder,
// as when a tracked folder has been replaced by a link.
func (e *entry) add(added *entry) {
	folder := e
	for start := 0; folder.children != nil; {
		length := strings.IndexByte(added.path[start:], '/')
		if length < 0 {
			folder.children[added.path[start:]] = added
			return
		}
		name := added.path[start : start+length]
		if folder.children[name] == nil {
			folder.children[name] = newFolder(added.path[:start+length])
		}
		folder, start = folder.children[name], start+length+1
	}
}

// contents returns a folder's entries by name, and none for a file.
func (e *entry) contents() (map[string]*entry, error) {
	if e.mounted == nil {
		return e.children, nil
	}
	root, err := e.mounted()
	if err != nil {
		return nil, err
	}
	return root.children, nil
}

func (e *entry) sorted() ([]fs.DirEntry, error) {
	children, err := e.contents()
	list := make([]fs.DirEntry, 0, len(children))
	for _, child := range children {
		list = append(list, child)
	}
	slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.(*entry).path, b.(*entry).path) })
	return list, err
}

// read returns a file's content or a link's target. The caller may modify it.
func (e *entry) read() ([]byte, error) {
	if e.unrecorded == nil {
		return e.repository.blobs.read(e.blob, e.path)
	}
	content, err := e.unrecorded()
	return slices.Clone(content), err
}

// id returns the blob id of a file's content, or nothing if the file cannot be read.
func (e *entry) id() string {
	if e.unrecorded == nil {
		return e.blob
	}
	content, err := e.unrecorded()
	if err != nil {
		return ""
	}
	return e.repository.blobs.id(content)
}

// recordedEntry is an entry as a tree or the index has it, with git's mode and object id.
func (r *Repository) recordedEntry(name, mode, id string) *entry {
	switch mode {
	case submoduleMode:
		return r.submoduleEntry(name, func(submodule *Repository) (*entry, error) {
			return submodule.listSubmodule(name, id)
		})
	case linkMode:
		return &entry{path: name, kind: fs.ModeSymlink, repository: r, blob: id}
	default:
		return &entry{path: name, repository: r, blob: id}
	}
}

// unrecordedEntry is a file or link as the disk has it, or nil if there is none. It is read once, so that an edit made
// during the run cannot give its id and its content to two versions.
func (r *Repository) unrecordedEntry(name string) *entry {
	info, err := r.disk.Lstat(name)
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return nil
	}
	return &entry{path: name, kind: info.Mode().Type(), repository: r, unrecorded: sync.OnceValues(func() ([]byte, error) {
		if info.Mode().IsRegular() {
			return r.disk.ReadFile(name)
		}
		target, err := r.disk.Readlink(name)
		return []byte(target), err
	})}
}

func (r *Repository) submoduleEntry(name string, list func(*Repository) (*entry, error)) *entry {
	return &entry{path: name, kind: fs.ModeDir, mounted: sync.OnceValues(func() (*entry, error) {
		submodule, err := r.submodule(name)
		if err != nil {
			return nil, err
		}
		return list(submodule)
	})}
}

func (e *entry) Name() string               { return path.Base(e.path) }
func (e *entry) IsDir() bool                { return e.kind.IsDir() }
func (e *entry) Type() fs.FileMode          { return e.kind }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) Mode() fs.FileMode          { return e.kind | 0o555 }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) Sys() any                   { return nil }

// Size reads the file, since git's listings do not give sizes cheaply.
func (e *entry) Size() int64 {
	if e.IsDir() {
		return 0
	}
	content, _ := e.read() // Whoever goes on to read the file gets the error.
	return int64(len(content))
}
