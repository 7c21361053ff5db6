package oracle

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Shrink makes an example smaller for as long as the same kind of finding stays on the same node, or until the
// context ends.
func (o Oracle) Shrink(ctx context.Context, e Example) Example {
	o.Lifelike = false
	holds := func(base, head Files) bool {
		verdict, err := o.Judge(ctx, base, head)
		if err != nil {
			return false
		}
		i := slices.IndexFunc(verdict.Findings, func(f Finding) bool { return f.Kind == e.Kind && f.Node == e.Node })
		if i >= 0 {
			e.Base, e.Head, e.Finding = base, head, verdict.Findings[i]
		}
		return i >= 0
	}
	for size := 0; size != len(e.String()) && ctx.Err() == nil; {
		size = len(e.String())
		dropChunks(ctx, e.paths(), func(paths []string) bool {
			base, head := maps.Clone(e.Base), maps.Clone(e.Head)
			for _, p := range paths {
				delete(base, p)
				delete(head, p)
			}
			return holds(base, head)
		})
		for _, p := range e.paths() {
			if before, ok := e.Base[p]; ok && before != e.Head[p] {
				holds(e.Base, e.Head.with(p, before))
			}
		}
		for _, p := range only(e.paths(), func(p string) bool { return path.Ext(p) == ".sql" && !strings.HasPrefix(p, "warehouse/") }) {
			dropChunks(ctx, strings.SplitAfter(e.Base[p]+e.Head[p], "\n"), func(lines []string) bool {
				base, head := e.Base.withoutLines(p, lines), e.Head.withoutLines(p, lines)
				return (base[p] != e.Base[p] || head[p] != e.Head[p]) && holds(base, head)
			})
		}
	}
	return e
}

// dropChunks offers ever smaller runs of a list to drop, which reports whether they are gone.
func dropChunks(ctx context.Context, list []string, drop func([]string) bool) {
	for size := (len(list) + 1) / 2; size > 0; size /= 2 {
		var kept []string
		for chunk := range slices.Chunk(list, size) {
			if ctx.Err() == nil && !drop(chunk) {
				kept = append(kept, chunk...)
			}
		}
		list = kept
	}
}

func (f Files) withoutLines(path string, lines []string) Files {
	content, ok := f[path]
	if !ok {
		return f
	}
	return f.with(path, strings.Join(without(strings.SplitAfter(content, "\n"), lines...), ""))
}

func (e Example) paths() []string {
	both := maps.Clone(e.Base)
	maps.Copy(both, e.Head)
	return slices.Sorted(maps.Keys(both))
}

// String gives the example as a txtar archive: the files at base, then under head/ those that differ. An empty file
// there is a deleted one.
func (e Example) String() string {
	archive := &txtar.Archive{Comment: []byte(string(e.Kind) + " " + e.Node + ": " + e.Detail + "\nafter: " + strings.Join(e.Kinds, "; "))}
	for _, p := range e.paths() {
		if content, ok := e.Base[p]; ok {
			archive.Files = append(archive.Files, txtar.File{Name: p, Data: []byte(content)})
		}
		if e.Base[p] != e.Head[p] {
			archive.Files = append(archive.Files, txtar.File{Name: "head/" + p, Data: []byte(e.Head[p])})
		}
	}
	return string(txtar.Format(archive))
}
