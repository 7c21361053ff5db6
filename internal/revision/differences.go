package revision

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
)

// Differences lists, in order, the files at or below the given paths that two snapshots do not have in common.
func Differences(a, b *Snapshot, paths []string) ([]string, error) {
	var names []string
	for pending := slices.Clone(paths); len(pending) > 0; pending = pending[1:] {
		top := pending[0]
		filesA, prefixA, errA := a.filesBelow(top)
		filesB, prefixB, errB := b.filesBelow(top)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		if a.ContentID(top) != b.ContentID(top) {
			names = append(names, top)
		}
		for len(filesA) > 0 || len(filesB) > 0 {
			nameA, nameB := filesA.first(prefixA), filesB.first(prefixB)
			var inA, inB *entry
			name := nameA
			if nameB == "" || nameA != "" && nameA <= nameB {
				inA, filesA = filesA[0], filesA[1:]
			}
			if nameA == "" || nameB != "" && nameB <= nameA {
				inB, filesB, name = filesB[0], filesB[1:], nameB
			}
			if inA != nil && inB != nil && inA.kind.IsRegular() && inB.kind.IsRegular() && inA.id() == inB.id() {
				continue
			}
			// Like a walk of the disk, this follows a link to a file but does not enter a link to a folder.
			if name = path.Join(top, name); inA != nil && inA.IsDir() || inB != nil && inB.IsDir() {
				pending = append(pending, name)
			} else if inA == nil || inB == nil || a.ContentID(name) != b.ContentID(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// filesBelow is the contents of what a path leads to: nothing, unless that is a folder.
func (s *Snapshot) filesBelow(name string) (files listing, prefix int, err error) {
	found, err := s.find("list", name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	return found.contents()
}

// first returns the path of the first entry without a prefix of the given length, or nothing at the end.
func (l listing) first(prefix int) string {
	if len(l) == 0 {
		return ""
	}
	return l[0].path[prefix:]
}
