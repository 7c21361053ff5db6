package revision

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	// The tests may run in a hook or in CI, whose variables describe another repository.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT") || strings.HasPrefix(name, "CI_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

// files gives the content of files by their paths.
type files map[string]string

// fixture is a real repository for one test.
type fixture struct {
	testing.TB
	dir string
}

func newFixture(tb testing.TB, initOptions ...string) fixture {
	f := fixture{tb, tb.TempDir()}
	f.git(append([]string{"init", "--initial-branch=main"}, initOptions...)...)
	return f
}

func (f fixture) clone(options ...string) fixture {
	clone := fixture{f.TB, f.TempDir()}
	f.git(append([]string{"clone", "file://" + f.dir, clone.dir}, options...)...)
	return clone
}

func (f fixture) git(args ...string) string {
	f.Helper()
	config := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	cmd := exec.Command("git", append(config, args...)...)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f fixture) write(content files) {
	for name, text := range content {
		f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
		f.check(os.WriteFile(f.path(name), []byte(text), 0o666))
	}
}

func (f fixture) commit(content files) string {
	f.write(content)
	f.git("add", "--all")
	f.git("commit", "--allow-empty", "--message", "change")
	return f.git("rev-parse", "HEAD")
}

func (f fixture) open() *Repository {
	f.Helper()
	r, err := Open(f.Context(), f.dir)
	f.check(err)
	f.Cleanup(r.Close)
	return r
}

// expect checks every plain file of a snapshot.
func (f fixture) expect(snapshot *Snapshot, want files) {
	f.Helper()
	got := files{}
	f.check(fs.WalkDir(snapshot, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := snapshot.ReadFile(name)
		got[name] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		f.Errorf("got  %q\nwant %q", got, want)
	}
}

func (f fixture) expectError(err error, text string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		f.Errorf("got error %v, want one line with %q", err, text)
	}
}
