package revision

import (
	"errors"
	"testing"
)

// branched has main and a checked-out feature, each one commit past their merge base.
func branched(t *testing.T) (f fixture, fork string) {
	f = newFixture(t)
	fork = f.commit(files{"a": "1"})
	f.commit(files{"b": "main"})
	f.git("switch", "--create", "feature", fork)
	f.commit(files{"a": "2"})
	return f, fork
}

func TestMergeBase(t *testing.T) {
	f, fork := branched(t)
	f.git("branch", "--set-upstream-to", "main")
	for _, base := range []string{"main", "HEAD~1", "HEAD@{1}", "@{upstream}", fork[:8]} {
		if got, err := f.open().MergeBase(base, "HEAD"); got != fork {
			t.Errorf("with %s got %s, %v, want %s", base, got, err, fork)
		}
	}
	if got, err := f.clone().open().MergeBase("main", "HEAD"); got != fork {
		t.Errorf("with a branch that only origin has, got %s, %v", got, err)
	}
}

func TestMissingHistorySaysHowToGetIt(t *testing.T) {
	f, _ := branched(t)
	oneBranch, allBranches := f.clone("--depth=1"), f.clone("--depth=1", "--no-single-branch")
	f.git("tag", "unrelated", f.git("commit-tree", "-m", "root", "HEAD^{tree}"))
	for _, test := range []struct {
		in         fixture
		base, want string
	}{
		{f, "mian", `unknown revision "mian": did you mean "main"?`},
		{f, "release", "run `git fetch origin release:refs/remotes/origin/release`"},
		{f, "HEAD~9", "that `git log` shows"},
		{f, "--all", `unknown revision "--all"`},
		{f, "unrelated", "share no history"},
		{oneBranch, "origin/main", "git fetch origin main:refs/remotes/origin/main --unshallow"},
		{oneBranch, "HEAD~1", "git fetch --unshallow"},
		{allBranches, "main", "lacks the merge base of main and HEAD: run `git fetch --unshallow`"},
	} {
		_, err := test.in.open().MergeBase(test.base, "HEAD")
		f.expectError(err, test.want)
	}

	oneBranch.git("fetch", "origin", "main:refs/remotes/origin/main", "--unshallow")
	_, err := oneBranch.open().MergeBase("origin/main", "HEAD")
	f.check(err)
}

func TestDefaultBase(t *testing.T) {
	f, _ := branched(t)
	expect := func(in fixture, want string) {
		t.Helper()
		if got, err := in.open().DefaultBase(); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	expect(f, "main")
	shallow := f.clone("--depth=1")
	shallow.git("remote", "set-head", "origin", "--delete")
	_, err := shallow.open().DefaultBase()
	f.expectError(err, "fetch-depth: 0")

	f.git("branch", "--move", "main", "trunk")
	_, err = f.open().DefaultBase()
	f.expectError(err, "pass --base")
	f.git("switch", "trunk")
	clone := f.clone()
	expect(clone, "origin/trunk")
	f.git("branch", "--delete", "--force", "feature")
	expect(f, "trunk")

	t.Setenv("GITHUB_BASE_REF", "feature")
	expect(clone, "origin/feature")
	t.Setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", "1234567")
	expect(clone, "1234567")
	t.Setenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "89abcde")
	expect(clone, "89abcde")
}

func TestBeforeTheFirstCommit(t *testing.T) {
	f := newFixture(t)
	f.write(files{"a.sql": "1"})
	r := f.open()
	base, err := r.DefaultBase()
	f.check(err)
	id, err := r.MergeBase(base, "HEAD")
	f.check(err)
	f.expect(r.Commit(id, "."), files{})
	f.expect(r.Index(), files{})
	f.expect(r.WorkTree("."), files{"a.sql": "1"})
}

func TestOutsideAWorkTree(t *testing.T) {
	for _, dir := range []string{t.TempDir(), newFixture(t, "--bare").dir} {
		if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNoRepository) {
			t.Errorf("got %v", err)
		}
	}
}
