package revision

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/suggest"
)

const deepen = "run `git fetch --unshallow` (in GitHub Actions, check out with fetch-depth: 0; in GitLab, set GIT_DEPTH: 0)"

// Resolve returns the id of the commit that a revision names. A branch may be one that only origin has, as in most CI
// checkouts. The id of HEAD is empty before the first commit.
func (r *Repository) Resolve(revision string) (string, error) {
	if revision == "HEAD" {
		return r.head, nil
	}
	for _, candidate := range []string{revision, "refs/remotes/origin/" + revision} {
		if id, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", candidate+"^{commit}"); err == nil {
			return strings.TrimSpace(id), nil
		}
	}
	return "", r.unknown(revision)
}

func (r *Repository) unknown(revision string) error {
	names, err := r.Refs()
	if err != nil {
		return err
	}
	branch := strings.TrimPrefix(revision, "origin/")
	_, notBranch := r.git("check-ref-format", "refs/heads/"+branch)
	fetch := fmt.Sprintf("git fetch origin %s:refs/remotes/origin/%[1]s", branch)
	var mend string
	switch closest := suggest.Closest(revision, append(names, "HEAD")); {
	case r.shallow && (notBranch != nil || isCommitID(revision)):
		mend = "this clone is shallow, so " + deepen
	case notBranch != nil || isCommitID(revision):
		mend = "name a branch, tag or commit that `git log` shows"
	case closest != "":
		mend = fmt.Sprintf("did you mean %q?", closest)
	case r.shallow:
		mend = "this clone is shallow, so " + strings.Replace(deepen, "git fetch", fetch, 1)
	default:
		mend = "check the name, or run `" + fetch + "`"
	}
	return fmt.Errorf("unknown revision %q: %s", revision, mend)
}

func isCommitID(revision string) bool {
	return len(revision) >= 7 && strings.Trim(revision, "0123456789abcdef") == ""
}

// Refs lists the short names of the branches, remote branches and tags.
func (r *Repository) Refs() ([]string, error) {
	out, err := r.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes", "refs/tags")
	return strings.Fields(out), err
}

// MergeBase returns the id of the commit at which head left base. It is empty before the first commit.
func (r *Repository) MergeBase(base, head string) (string, error) {
	if base == head {
		return r.Resolve(head)
	}
	if id, err := r.git("merge-base", "--end-of-options", base, head); err == nil {
		return strings.TrimSpace(id), nil
	}
	// That one process serves nearly every run. These tell the causes apart.
	baseID, err := r.Resolve(base)
	if err != nil {
		return "", err
	}
	headID, err := r.Resolve(head)
	if err != nil || headID == "" {
		return "", err
	}
	id, err := r.git("merge-base", baseID, headID)
	switch {
	case err == nil:
		return strings.TrimSpace(id), nil
	case r.shallow:
		return "", fmt.Errorf("this shallow clone lacks the merge base of %s and %s: %s", base, head, deepen)
	default:
		return "", fmt.Errorf("%s and %s share no history: pass a --base that %[2]s started from", base, head)
	}
}

// DefaultBase names what a change is to be merged into: the target of the pull request in CI, else the default branch.
func (r *Repository) DefaultBase() (string, error) {
	// GitLab sets the first only where it checks out the merged result, whose changes count from the target's tip.
	for _, variable := range []string{"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"} {
		if id := os.Getenv(variable); id != "" {
			return id, nil
		}
	}
	out, err := r.git("for-each-ref", "--format=%(refname:lstrip=2) %(symref:lstrip=2)", "refs/heads", "refs/remotes")
	if err != nil {
		return "", err
	}
	var branches, defaults []string
	for line := range strings.Lines(out) {
		branch, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if branches = append(branches, branch); branch == "origin/HEAD" {
			defaults = append(defaults, target)
		}
	}
	for _, variable := range []string{
		"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH",
		"SYSTEM_PULLREQUEST_TARGETBRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CHANGE_TARGET", "CI_DEFAULT_BRANCH",
	} {
		switch branch := strings.TrimPrefix(os.Getenv(variable), "refs/heads/"); {
		case branch == "":
		case slices.Contains(branches, branch) && !slices.Contains(branches, "origin/"+branch):
			return branch, nil
		default:
			return "origin/" + branch, nil
		}
	}
	for _, branch := range append(defaults, "origin/main", "origin/master", "main", "master") {
		if slices.Contains(branches, branch) {
			return branch, nil
		}
	}
	switch {
	case r.shallow:
		return "", errors.New("this shallow clone lacks the default branch: pass --base, or fetch that branch with its history (in GitHub Actions, check out with fetch-depth: 0)")
	case len(branches) == 1:
		return branches[0], nil
	case r.head == "":
		return "HEAD", nil
	}
	return "", errors.New("cannot tell the default branch: pass --base, or run `git remote set-head origin --auto`")
}
