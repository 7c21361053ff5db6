package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/go-git/go-git/v5/storage/filesystem"
)

func TestThreeKindsOfRevision(t *testing.T) {
	f := newFixture(t)
	committed := files{".gitignore": "target/", "p/a.sql": "1", "p/gone.sql": "g", "p/é *\n.sql": "odd", "p2/b.sql": "b"}
	id := f.commit(committed)
	f.write(files{"p/a.sql": "2", "p/staged.sql": "s", "p/intended.sql": "i", "p/empty.sql": ""})
	f.git("add", "p/a.sql", "p/staged.sql", "p/empty.sql")
	f.git("add", "--intent-to-add", "p/intended.sql")
	f.write(files{"p/a.sql": "3", "p/new.sql": "n", "p/target/x.sql": "x", "p/local.sql": "l", ".git/info/exclude": "local.sql"})
	f.check(os.Remove(f.path("p/gone.sql")))
	index, err := os.ReadFile(f.path(".git/index"))
	f.check(err)

	r := f.open()
	for _, focus := range []string{".", "p", "absent"} {
		f.expect(r.Commit(id, focus), committed)
		f.expect(r.CommitNearIndex(id), committed)
		f.expect(r.Index(), files{
			".gitignore": "target/", "p/a.sql": "2", "p/gone.sql": "g", "p/é *\n.sql": "odd", "p2/b.sql": "b",
			"p/staged.sql": "s", "p/empty.sql": "",
		})
		f.expect(r.WorkTree(focus), files{
			".gitignore": "target/", "p/a.sql": "3", "p/é *\n.sql": "odd", "p2/b.sql": "b",
			"p/staged.sql": "s", "p/empty.sql": "", "p/intended.sql": "i", "p/new.sql": "n",
		})
		f.check(fstest.TestFS(r.WorkTree(focus), "p/a.sql", "p2/b.sql"))
	}
	for _, name := range []string{"p/a.sql", "p/new.sql", "p2/b.sql"} {
		if got, want := r.WorkTree("p").ContentID(name), f.git("hash-object", name); got != want {
			t.Errorf("the id of %s is %s, want %s", name, got, want)
		}
	}
	changed, err := Differences(r.Commit(id, "p"), r.Index(), []string{"p", "p2/b.sql", "absent"})
	if want := []string{"p/a.sql", "p/empty.sql", "p/staged.sql"}; err != nil || !slices.Equal(changed, want) {
		t.Errorf("the differences are %q, %v, want %q", changed, err, want)
	}
	if _, err := fs.ReadFile(r.Disk(), "p/target/x.sql"); err != nil {
		t.Errorf("the disk lacks an ignored file: %v", err)
	}
	if after, _ := os.ReadFile(f.path(".git/index")); !slices.Equal(after, index) {
		t.Error("the index was written")
	}
}

func TestOnlyTheFocusIsListed(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"p/a.sql": "a", "q/b.sql": "b"})
	snapshot := f.open().WorkTree("p")
	snapshot.whole = func() (listing, error) { return nil, errors.New("listed everything") }
	if _, err := snapshot.ReadFile("p/a.sql"); err != nil {
		t.Error(err)
	}
	if _, err := snapshot.Stat("p/absent.yml"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

// Each way of storing a repository must give the same old commit, whose files the work tree no longer has.
func TestStores(t *testing.T) {
	old, current := files{"p/a.sql": "old\n", "q/b.sql": "same\n"}, files{"p/a.sql": "new\n", "q/b.sql": "same\n"}
	then := func(commands ...string) func(fixture) fixture {
		return func(f fixture) fixture {
			for _, command := range commands {
				f.git(strings.Fields(command)...)
			}
			return f
		}
	}
	for name, arrange := range map[string]func(fixture) fixture{
		"loose":        then(),
		"sha256":       then(),
		"packed":       then("gc"),
		"maintained":   then("maintenance run --task=loose-objects", "prune-packed"),
		"split index":  then("update-index --split-index"),
		"detached":     then("switch --detach"),
		"sparse":       then("sparse-checkout set p"),
		"sparse index": then("sparse-checkout set --sparse-index q"),
		"partial clone": func(f fixture) fixture {
			return then("config uploadpack.allowFilter true")(f).clone("--filter=blob:none")
		},
		"alternates": func(f fixture) fixture { return f.clone("--reference", f.dir) },
		"autocrlf":   func(f fixture) fixture { return f.clone("--config", "core.autocrlf=true") },
		"linked worktree": func(f fixture) fixture {
			linked := fixture{f.TB, f.TempDir()}
			f.git("worktree", "add", "--detach", linked.dir)
			return linked
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			format := "sha1"
			if name == "sha256" {
				format = name
			}
			f := newFixture(t, "--object-format="+format)
			id := f.commit(old)
			f.commit(current)
			f = arrange(f)
			r := f.open()
			f.expect(r.Commit(id, "p"), old)
			f.expect(r.CommitNearIndex(id), old)
			f.expect(r.Index(), current)
			f.expect(r.WorkTree("p"), current)
		})
	}
}

func TestPartialCloneWithoutItsRemote(t *testing.T) {
	f := newFixture(t)
	f.git("config", "uploadpack.allowFilter", "true")
	id := f.commit(files{"a.sql": "old"})
	f.commit(files{"a.sql": "new"})
	clone := f.clone("--filter=blob:none")
	f.check(os.RemoveAll(f.path(".git")))
	_, err := clone.open().Commit(id, ".").ReadFile("a.sql")
	f.expectError(err, "read a.sql: ")
	if errors.Is(err, fs.ErrNotExist) {
		t.Error("a file that cannot be fetched passes for one that does not exist")
	}
}

func TestEditsThatGitIsToldToOverlook(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"a.sql": "1", "b.sql": "1"})
	f.git("update-index", "--assume-unchanged", "a.sql")
	f.git("update-index", "--skip-worktree", "b.sql")
	f.write(files{"a.sql": "2", "b.sql": "2"})
	f.expect(f.open().WorkTree("."), files{"a.sql": "2", "b.sql": "2"})
}

func TestFileAndFolderSwapPlaces(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"a": "file", "b/x.sql": "in folder"})
	f.check(errors.Join(os.Remove(f.path("a")), os.RemoveAll(f.path("b"))))
	swapped := files{"a/x.sql": "in folder", "b": "file"}
	f.write(swapped)
	f.expect(f.open().WorkTree(), swapped)
	f.git("add", "--all")
	f.expect(f.open().CommitNearIndex("HEAD"), files{"a": "file", "b/x.sql": "in folder"})
}

func TestFolderReplacedByALink(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"a/x.sql": "x", "a/y.sql": "y"})
	f.check(errors.Join(os.Rename(f.path("a"), f.path("b")), os.Symlink("b", f.path("a"))))
	f.write(files{"b/y.sql": "edited"})
	f.expect(f.open().WorkTree(), files{"b/x.sql": "x", "b/y.sql": "edited"})
}

func TestDifferencesThroughLinksAndSubmodules(t *testing.T) {
	f, library := newFixture(t), newFixture(t)
	library.commit(files{"same.sql": "1", "m.sql": "1"})
	f.git("submodule", "add", library.dir, "p/lib")
	f.git("config", "--file", ".gitmodules", "submodule.p/lib.ignore", "all")
	f.check(errors.Join(os.Symlink("../shared/m.sql", f.path("p/link.sql")), os.Symlink("..", f.path("p/up")), os.Symlink("shared", f.path("alias"))))
	id := f.commit(files{"shared/m.sql": "1", "p/a-b.sql": "1", "p/a/gone.sql": "1", "p/same.sql": "1"})
	fixture{t, f.path("p/lib")}.commit(files{"m.sql": "2"})
	f.write(files{"shared/m.sql": "2", "p/z.sql": "new"})
	f.check(os.RemoveAll(f.path("p/a")))
	f.git("add", "--all", "--force")

	r := f.open()
	want := []string{"alias/m.sql", "p/a/gone.sql", "p/lib/m.sql", "p/link.sql", "p/z.sql"}
	for _, pair := range [][2]*Snapshot{{r.CommitNearIndex(id), r.Index()}, {r.WorkTree("p", "alias"), r.Commit(id, "p", "alias")}} {
		if got, err := Differences(pair[0], pair[1], []string{"p", "alias"}); !slices.Equal(got, want) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestFileOverTheLimit(t *testing.T) {
	f := newFixture(t)
	f.write(files{"huge.csv": ""})
	f.check(os.Truncate(f.path("huge.csv"), maxFileSize+1))
	_, err := f.open().WorkTree().ReadFile("huge.csv")
	f.expectError(err, "read huge.csv: it is larger than the limit")
}

func TestConflict(t *testing.T) {
	f := newFixture(t)
	base := f.commit(files{"a.sql": "1"})
	ours := f.commit(files{"a.sql": "2"})
	f.git("switch", "--detach", base)
	theirs := f.commit(files{"a.sql": "3"})
	f.git("read-tree", "-m", base, theirs, ours)
	r := f.open()
	f.expect(r.WorkTree("."), files{"a.sql": "3"})
	_, err := r.Index().ReadFile("a.sql")
	f.expectError(err, "a.sql has a merge conflict")
}

func TestLargeFileStorage(t *testing.T) {
	f := newFixture(t)
	oid := strings.Repeat("ab", 32)
	id := f.commit(files{"seed.csv": "version https://git-lfs.github.com/spec/v1\noid sha256:" + oid + "\nsize 5\n"})
	f.write(files{".git/lfs/objects/ab/ab/" + oid: "id\n1\n"})
	f.expect(f.open().Commit(id, "."), files{"seed.csv": "id\n1\n"})
}

func TestSymbolicLinks(t *testing.T) {
	f, outside := newFixture(t), newFixture(t)
	outside.write(files{"secret": "secret"})
	f.write(files{"shared/m.sql": "shared", "p/a.sql": "a"})
	for link, target := range map[string]string{
		"p/file": "../shared/m.sql", "p/folder": "../shared", "p/chain": "folder/m.sql", "alias": "p",
		"p/absolute": outside.path("secret"), "p/up": "../..", "p/loop": "loop", "p/config": "../.git/config",
	} {
		f.check(os.Symlink(target, f.path(link)))
	}
	r := f.open()
	untracked := r.WorkTree("p")
	f.expect(untracked, files{"shared/m.sql": "shared", "p/a.sql": "a"})
	id := f.commit(nil)

	for _, snapshot := range []*Snapshot{untracked, r.WorkTree("p"), r.Index(), r.Commit(id, "p"), r.Commit(id, "alias")} {
		for _, name := range []string{"p/file", "p/folder/m.sql", "p/chain", "alias/folder/m.sql"} {
			content, err := snapshot.ReadFile(name)
			if string(content) != "shared" || snapshot.ContentID(name) != snapshot.ContentID("shared/m.sql") {
				t.Errorf("%s holds %q, %v", name, content, err)
			}
		}
		for name, want := range map[string]string{
			"p/absolute": "p/absolute leaves the repository", "p/up/x": "p/up leaves the repository",
			"p/loop": "form a loop", "p/config": "does not exist", "../x": "invalid",
		} {
			_, err := snapshot.ReadFile(name)
			f.expectError(err, want)
		}
	}
	_, err := fs.ReadFile(r.Disk(), "p/absolute")
	f.expectError(err, "escapes")
}

func TestSubmodule(t *testing.T) {
	f, library := newFixture(t), newFixture(t)
	library.commit(files{"macros/m.sql": "1"})
	f.git("submodule", "add", library.dir, "lib")
	id := f.commit(nil)
	inner := fixture{t, f.path("lib")}
	inner.commit(files{"macros/m.sql": "2"})
	f.git("add", "lib")
	inner.write(files{"macros/m.sql": "3"})

	r := f.open()
	for want, snapshot := range map[string]*Snapshot{"1": r.Commit(id, "lib/macros"), "2": r.Index(), "3": r.WorkTree("lib")} {
		if got, err := snapshot.ReadFile("lib/macros/m.sql"); string(got) != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	_, err := f.clone().open().WorkTree(".").ReadDir("lib")
	f.expectError(err, "git submodule update --init")
}

func TestVariablesOfAHook(t *testing.T) {
	f, other := newFixture(t), newFixture(t)
	f.commit(files{"p/a.sql": "1"})
	other.commit(files{"b.sql": "other"})
	t.Setenv("GIT_INDEX_FILE", ".git/next-index.lock")
	f.write(files{"p/a.sql": "2"})
	f.git("add", "--all")
	t.Setenv("GIT_DIR", f.path(".git"))
	t.Chdir(f.path("p"))

	f.expect(fixture{t, f.path("p")}.open().Index(), files{"p/a.sql": "2"})
	other.expect(other.open().Index(), files{"b.sql": "other"})
}

func TestGitDirectoryKeptElsewhere(t *testing.T) {
	f, store := newFixture(t), t.TempDir()+"/store"
	f.commit(files{"a.sql": "1"})
	f.check(os.Rename(f.path(".git"), store))
	t.Setenv("GIT_DIR", store)
	t.Setenv("GIT_WORK_TREE", f.dir)
	f.expect(f.open().Index(), files{"a.sql": "1"})
}

// manyModels makes a repository whose objects are packed.
func manyModels(tb testing.TB, count int) (f fixture, commit string, content files) {
	f, content = newFixture(tb), files{}
	for i := range count {
		content[fmt.Sprintf("models/%d/m%d.sql", i%20, i)] = strings.Repeat(fmt.Sprintf("select %d as id\n", i), 100)
	}
	commit = f.commit(content)
	f.git("repack", "-ad")
	return f, commit, content
}

func TestConcurrentReads(t *testing.T) {
	for _, format := range []string{"go-git", "cat-file"} {
		f, id, content := manyModels(t, 60)
		f.check(os.RemoveAll(f.path("models")))
		r := f.open()
		if format == "cat-file" {
			r.blobs.storage = func() *filesystem.Storage { return nil }
		}
		snapshot := r.Commit(id, "models")
		var wg sync.WaitGroup
		for name, want := range content {
			wg.Go(func() {
				if got, err := snapshot.ReadFile(name); string(got) != want {
					t.Errorf("%s gives the wrong content for %s: %v", format, name, err)
				}
			})
		}
		wg.Wait()
		if used := r.blobs.catFile != nil; used != (format == "cat-file") {
			t.Errorf("%s did not do the reading", format)
		}
	}
}

// BenchmarkBlobSources reads one file, and then all, from each source, start-up included. SQLIMPACT_BENCH_REPOSITORY
// names a clone whose SQL files to read in place of generated ones.
func BenchmarkBlobSources(b *testing.B) {
	f := fixture{b, os.Getenv("SQLIMPACT_BENCH_REPOSITORY")}
	if f.dir == "" {
		f, _, _ = manyModels(b, 1000)
	}
	paths := strings.Split(f.git("ls-files", "*.sql"), "\n")
	r := f.open()
	index, ids := r.Index(), map[string]string{}
	for _, path := range paths {
		ids[path] = index.ContentID(path)
	}
	for _, count := range []int{1, len(paths)} {
		readAll := func(read func(id, path string)) {
			for _, path := range paths[:count] {
				read(ids[path], path)
			}
		}
		b.Run(fmt.Sprint("work-tree/", count), func(b *testing.B) {
			for b.Loop() {
				readAll(func(id, path string) { r.blobs.fromWorkTree(id, path) })
			}
		})
		b.Run(fmt.Sprint("go-git/", count), func(b *testing.B) {
			for b.Loop() {
				storage := r.blobs.openStorage()
				readAll(func(id, _ string) { _, _ = fromStorage(storage, id) })
			}
		})
		b.Run(fmt.Sprint("cat-file/", count), func(b *testing.B) {
			for b.Loop() {
				process, err := startCatFile(r)
				f.check(err)
				readAll(func(id, _ string) { _, _ = process.read(id) })
				process.stop()
			}
		})
	}
}
