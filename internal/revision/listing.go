package revision

import (
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"
)

// listing is files, links and submodules in git's order, which is that of their paths' bytes. Folders are implied: the
// entries below one are a stretch of the list. So a repository of any size is ready as soon as git has printed it.
type listing []*entry

func (l listing) search(path string) (int, bool) {
	return slices.BinarySearchFunc(l, path, func(e *entry, path string) int { return strings.Compare(e.path, path) })
}

// below returns the entries in a folder, at any depth.
func (l listing) below(dir string) listing {
	if dir == "." {
		return l
	}
	prefix := dir + "/"
	start, _ := l.search(prefix)
	l = l[start:]
	return l[:sort.Search(len(l), func(i int) bool { return !strings.HasPrefix(l[i].path, prefix) })]
}

// patched returns a copy with each path of changes given its new entry, or removed for nil.
func (l listing) patched(changes map[string]*entry) listing {
	result := make(listing, 0, len(l)+len(changes))
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		i, replaced := l.search(path)
		result, l = append(result, l[:i]...), l[i:]
		if replaced {
			l = l[1:]
		}
		if changes[path] != nil {
			result = append(result, changes[path])
		}
	}
	return append(result, l...)
}

// descend walks a path to its end or to its first link, and says how much of the path that took.
func (l listing) descend(name string) (found *entry, reached int, err error) {
	if i, ok := l.search(name); ok {
		return l[i], len(name), nil
	}
	if files := l.below(name); len(files) > 0 || name == "." {
		return newFolder(name, files), len(name), nil
	}
	for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		switch i, ok := l.search(name[:end]); {
		case ok && l[i].kind == fs.ModeSymlink:
			return l[i], end, nil
		case ok && l[i].IsDir():
			submodule, _, err := l[i].contents()
			if err != nil {
				return nil, 0, err
			}
			found, reached, err = submodule.descend(name[end+1:])
			return found, end + 1 + reached, err
		}
	}
	return nil, 0, fs.ErrNotExist
}
