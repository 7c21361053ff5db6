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
	focus []string
	// near lists only the paths of focus, and whole lists everything.
	near, whole func() (listing, error)
}

// List asks git for the files now, not at their first use, so that a caller can choose when to wait.
func (s *Snapshot) List() error {
	_, err := s.near()
	return err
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
	list, err := found.children()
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
	files, err := s.whole()
	var folders []string
	for _, file := range files {
		if strings.HasSuffix(file.path, name) && file.Name() == name {
			folders = append(folders, path.Dir(file.path))
		}
	}
	slices.Sort(folders)
	return folders, err
}

// find returns what a path leads to.
func (s *Snapshot) find(op, name string) (*entry, error) {
	if !fs.ValidPath(name) {
		return nil, pathError(op, name, fs.ErrInvalid)
	}
	current := name
	for range maxLinks {
		files, err := s.listingFor(current)
		if err != nil {
			return nil, pathError(op, name, err)
		}
		found, reached, err := files.descend(current)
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

// listingFor returns the smallest listing that can answer for a path.
func (s *Snapshot) listingFor(name string) (listing, error) {
	for _, focus := range s.focus {
		if !Within(name, focus) {
			continue
		}
		// A folder of which nothing was listed may, in this revision, be a link or lie in a submodule.
		files, err := s.near()
		if _, listed := files.search(name); listed || err != nil || path.Dir(focus) == "." || len(files.below(path.Dir(focus))) > 0 {
			return files, err
		}
	}
	return s.whole()
}

// Within reports whether a path is the folder dir or lies below it. Both count from the repository's root.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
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
		return "", outsideLinkError(name)
	}
	return filepath.ToSlash(relative), nil
}

// outsideLinkError is the path of a link that leaves the repository. It counts as fs.ErrPermission.
type outsideLinkError string

func (e outsideLinkError) Error() string {
	return fmt.Sprintf("the symbolic link %s leaves the repository: replace it with a copy", string(e))
}

func (outsideLinkError) Is(target error) bool { return target == fs.ErrPermission }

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
