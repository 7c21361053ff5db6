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

	// files are those below a folder. A submodule has none until mounted lists it.
	files   listing
	mounted func() (listing, error)
}

func newFolder(name string, files listing) *entry {
	return &entry{path: name, kind: fs.ModeDir, files: files}
}

// contents returns the entries below a folder, and the length of the prefix that the folder gives to their paths.
func (e *entry) contents() (files listing, prefix int, err error) {
	switch {
	case e.mounted != nil:
		files, err = e.mounted()
		return files, 0, err
	case e.path == ".":
		return e.files, 0, nil
	}
	return e.files, len(e.path) + 1, nil
}

// children lists a folder by name.
func (e *entry) children() ([]fs.DirEntry, error) {
	files, prefix, err := e.contents()
	var list []fs.DirEntry
	for len(files) > 0 {
		child, count := files[0], 1
		if length := strings.IndexByte(child.path[prefix:], '/'); length >= 0 {
			name := child.path[:prefix+length]
			child = newFolder(name, files.below(name))
			count = len(child.files)
		}
		list, files = append(list, child), files[count:]
	}
	// Git sorts a folder as if its name ended with a slash.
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

// recordedEntry is an entry as a tree or the index has it, with git's mode and object id, or nil if it has none.
func (r *Repository) recordedEntry(name, mode, id string) *entry {
	switch mode {
	case absentMode:
		return nil
	case submoduleMode:
		return r.submoduleEntry(name, func(submodule *Repository) (listing, error) {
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
		if info.Size() > maxFileSize {
			return nil, errTooLarge
		}
		if info.Mode().IsRegular() {
			return r.disk.ReadFile(name)
		}
		target, err := r.disk.Readlink(name)
		return []byte(target), err
	})}
}

func (r *Repository) submoduleEntry(name string, list func(*Repository) (listing, error)) *entry {
	return &entry{path: name, kind: fs.ModeDir, mounted: sync.OnceValues(func() (listing, error) {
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
