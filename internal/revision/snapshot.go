package revision

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

var (
	errIsFolder  = errors.New("is a folder")
	errNotFolder = errors.New("is not a folder")
	errLinkLoop  = errors.New("its symbolic links form a loop")
)

// Snapshot is the files of one revision, from the repository's root, submodules included. Like a disk, it lists a
// symbolic link as a link and follows it when a path is opened, but never out of the repository.
// It is safe for concurrent use.
type Snapshot struct {
	root  string
	focus string
	// near lists only the folder focus, and whole lists everything. Both return the root folder.
	near, whole func() (*entry, error)
}

func (r *Repository) snapshot(focus string, list func(dir string) (*entry, error)) *Snapshot {
	s := &Snapshot{root: r.Root, focus: focus}
	s.whole = sync.OnceValues(func() (*entry, error) { return list(".") })
	s.near = s.whole
	if focus != "." {
		s.near = sync.OnceValues(func() (*entry, error) {
			root, err := list(focus)
			if err == nil && len(root.children) == 0 {
				return s.whole() // In this revision, a link or a submodule may lead to the folder.
			}
			return root, err
		})
	}
	return s
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	found, err := s.find("open", name)
	if err != nil {
		return nil, err
	}
	opened := &file{info: named{found, path.Base(name)}}
	if found.IsDir() {
		opened.unread, err = s.ReadDir(name)
	} else {
		var content []byte
		content, err = s.ReadFile(name)
		opened.content = bytes.NewReader(content)
	}
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// ReadFile implements fs.ReadFileFS.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	found, err := s.find("read", name)
	if err != nil {
		return nil, err
	}
	if found.IsDir() {
		return nil, pathError("read", name, errIsFolder)
	}
	content, err := found.read()
	return content, pathError("read", name, err)
}

// ReadDir implements fs.ReadDirFS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := s.find("list", name)
	if err != nil {
		return nil, err
	}
	if !found.IsDir() {
		return nil, pathError("list", name, errNotFolder)
	}
	list, err := found.sorted()
	return list, pathError("list", name, err)
}

// Stat implements fs.StatFS.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) {
	found, err := s.find("stat", name)
	if err != nil {
		return nil, err
	}
	return named{found, path.Base(name)}, nil
}

// ContentID returns the id that git gives to a file's content, or nothing if there is no such file. It reads only
// files that differ from the index.
func (s *Snapshot) ContentID(name string) string {
	found, err := s.find("stat", name)
	if err != nil {
		return ""
	}
	return found.id()
}

// FoldersWith lists, in order, the folders that hold a file of the given name. It enters no link or submodule.
func (s *Snapshot) FoldersWith(name string) ([]string, error) {
	root, err := s.whole()
	if err != nil {
		return nil, err
	}
	var folders []string
	for pending := []*entry{root}; len(pending) > 0; pending = pending[1:] {
		for childName, child := range pending[0].children {
			if child.IsDir() {
				pending = append(pending, child)
			} else if childName == name {
				folders = append(folders, pending[0].path)
			}
		}
	}
	slices.Sort(folders)
	return folders, nil
}

// Differences lists, in order, the files at or below the given paths that two snapshots do not have in common.
func Differences(a, b *Snapshot, paths []string) ([]string, error) {
	var idsA, idsB map[string]string
	var errA, errB error
	var wg sync.WaitGroup
	wg.Go(func() { idsA, errA = a.contentIDs(paths) })
	idsB, errB = b.contentIDs(paths)
	wg.Wait()

	var names []string
	for name, id := range idsA {
		if other, ok := idsB[name]; !ok || other != id {
			names = append(names, name)
		}
	}
	for name := range idsB {
		if _, ok := idsA[name]; !ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, errors.Join(errA, errB)
}

func (s *Snapshot) contentIDs(paths []string) (map[string]string, error) {
	ids := map[string]string{}
	for _, top := range paths {
		err := fs.WalkDir(s, top, func(name string, found fs.DirEntry, err error) error {
			if err == nil && !found.IsDir() {
				ids[name] = s.ContentID(name)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return ids, nil
}

// find returns what a path leads to.
func (s *Snapshot) find(op, name string) (*entry, error) {
	if !fs.ValidPath(name) {
		return nil, pathError(op, name, fs.ErrInvalid)
	}
	current := name
	for range maxLinks {
		found, reached, err := s.descend(current)
		if err != nil || found.kind != fs.ModeSymlink {
			return found, pathError(op, name, err)
		}
		target, err := s.follow(current[:reached], found)
		if err != nil {
			return nil, pathError(op, name, err)
		}
		current = path.Join(target, current[reached:])
	}
	return nil, pathError(op, name, errLinkLoop)
}

// descend walks a path to its end or to its first link, and says how much of the path that took.
func (s *Snapshot) descend(name string) (found *entry, reached int, err error) {
	list := s.whole
	if rest, ok := strings.CutPrefix(name, s.focus); ok && (rest == "" || rest[0] == '/') {
		list = s.near
	}
	if found, err = list(); err != nil || name == "." {
		return found, len(name), err
	}
	reached = -1
	for part := range strings.SplitSeq(name, "/") {
		children, err := found.contents()
		if err != nil {
			return nil, 0, err
		}
		if found = children[part]; found == nil {
			return nil, 0, fs.ErrNotExist
		}
		if reached += 1 + len(part); found.kind == fs.ModeSymlink {
			break
		}
	}
	return found, reached, nil
}

// follow returns the path that the link at name points to.
func (s *Snapshot) follow(name string, link *entry) (string, error) {
	content, err := link.read()
	if err != nil {
		return "", err
	}
	target := filepath.FromSlash(string(content))
	if !filepath.IsAbs(target) {
		target = filepath.Join(s.root, filepath.FromSlash(path.Dir(name)), target)
	}
	relative, err := filepath.Rel(s.root, target)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("the symbolic link %s leaves the repository: replace it with a copy", name)
	}
	return filepath.ToSlash(relative), nil
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// named is an entry under the name that it was opened by, which a link can make another than its own.
type named struct {
	*entry
	name string
}

func (n named) Name() string { return n.name }

// file is an open file or folder.
type file struct {
	info    named
	content *bytes.Reader
	unread  []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(buffer []byte) (int, error) {
	if f.info.IsDir() {
		return 0, pathError("read", f.info.name, errIsFolder)
	}
	return f.content.Read(buffer)
}

func (f *file) ReadDir(count int) ([]fs.DirEntry, error) {
	switch {
	case !f.info.IsDir():
		return nil, pathError("list", f.info.name, errNotFolder)
	case count <= 0:
		count = len(f.unread)
	case len(f.unread) == 0:
		return nil, io.EOF
	}
	count = min(count, len(f.unread))
	list := f.unread[:count]
	f.unread = f.unread[count:]
	return list, nil
}
