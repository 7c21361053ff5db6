package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sqlimpact/sqlimpact/internal/demo"
)

const moduleRoot = "../.."

// pullRequest is a checkout of the demo's pull request, with an environment that holds nothing of this machine's CI.
type pullRequest struct {
	t   *testing.T
	dir string
	env []string
}

func newPullRequest(t *testing.T) *pullRequest {
	t.Helper()
	p := &pullRequest{t, t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}}
	if err := demo.Create(t.Context(), p.dir); err != nil {
		t.Fatal(err)
	}
	return p
}

// run runs a script as GitHub's runner does, and gives its stdout and its exit code.
func (p *pullRequest) run(script string, env ...string) (string, int) {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, slices.Concat(p.env, env), p.t.Output()
	stdout, err := cmd.Output()
	if cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return string(stdout), cmd.ProcessState.ExitCode()
}

func (p *pullRequest) mustRun(script string, env ...string) string {
	p.t.Helper()
	stdout, code := p.run(script, env...)
	if code != 0 {
		p.t.Fatalf("%s: exit code %d\n%s", script, code, stdout)
	}
	return stdout
}

// breakRevenue commits a rename of a column that daily_revenue reads.
func (p *pullRequest) breakRevenue() {
	p.t.Helper()
	model := filepath.Join(p.dir, "models", "marts", "orders.sql")
	putFile(p.t, model, strings.Replace(fileText(p.t, model), "o.ordered_on,", "o.ordered_on as day,", 1))
	p.mustRun("git -c user.name=test -c user.email=test@example.com commit --quiet --all --message Rename")
}

// detach leaves the checkout as CI does: on no branch, with the target known only as the remote's.
func (p *pullRequest) detach() {
	p.t.Helper()
	p.mustRun("git update-ref refs/remotes/origin/release main; git checkout --quiet --detach; git branch --quiet -D main " + demo.Head)
}

// codeHost serves an API on which a pull request has no comment yet, and hands on those that are posted.
// Package publish tests the APIs in depth.
func codeHost(t *testing.T) (url string, comments chan string) {
	t.Helper()
	comments = make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ Body string }
		switch {
		case r.URL.Path == "/graphql" || r.URL.Path == "/user":
			fmt.Fprint(w, `{"data": {"viewer": {"login": "bot"}}, "username": "bot"}`)
		case r.Method == http.MethodGet:
			fmt.Fprint(w, "[]")
		case json.NewDecoder(r.Body).Decode(&posted) == nil:
			comments <- posted.Body
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, comments
}

func wantComment(t *testing.T, comments chan string, parts ...string) {
	t.Helper()
	if len(comments) != 1 {
		t.Fatalf("%d comments were posted", len(comments))
	}
	wantParts(t, <-comments, parts...)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func fileText(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func putFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// needTools skips a test that lacks a program, except in CI.
func needTools(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

func TestGitLabJob(t *testing.T) {
	var pipeline map[string]struct {
		BeforeScript []string `yaml:"before_script"`
		Script       []string
		AfterScript  []string `yaml:"after_script"`
		Artifacts    struct {
			Paths   []string
			Reports map[string]string
		}
	}
	if err := yaml.Unmarshal([]byte(fileText(t, moduleRoot, "docs/examples/gitlab-ci.yml")), &pipeline); err != nil {
		t.Fatal(err)
	}
	job, change := pipeline["sqlimpact"], newPullRequest(t)
	change.breakRevenue()
	change.detach()
	api, comments := codeHost(t)
	change.env = append(change.env, "GITLAB_CI=true", "GITLAB_TOKEN=token", "CI_API_V4_URL="+api,
		"CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release")

	if _, code := change.run(strings.Join(append(job.BeforeScript, job.Script...), "\n")); code != 1 {
		t.Errorf("the job exits with %d", code)
	}
	change.mustRun(strings.Join(job.AfterScript, "\n"))
	wantComment(t, comments, "❌", "`daily_revenue` in `models/marts/daily_revenue.sql:")
	wantParts(t, fileText(t, change.dir, job.Artifacts.Paths[0]), "<!doctype html>")
	wantParts(t, fileText(t, change.dir, job.Artifacts.Reports["junit"]), "<failure")
	wantParts(t, fileText(t, change.dir, job.Artifacts.Reports["codequality"]), `"path": "models/marts/daily_revenue.sql"`)
}

// The example runs the real command. Dagster itself is a stand-in with the signatures that the example uses.
func TestDagsterExample(t *testing.T) {
	needTools(t, "python3")
	root, err := filepath.Abs(moduleRoot)
	if err != nil {
		t.Fatal(err)
	}
	change := newPullRequest(t)
	check := func(arguments string) string {
		return change.mustRun(`python3 -B "$ROOT/testdata/dagster/run_check.py" `+arguments, "ROOT="+root, "PYTHONPATH="+filepath.Join(root, "docs", "examples"))
	}
	wantParts(t, check("diff"), "passed=True", "5 of 9 models need validating", "'pruned': 3", "#### Edits")
	wantParts(t, check("diff --fail-on breaking"), "passed=False", "severity=<AssetCheckSeverity.ERROR")
	wantParts(t, check("diff --base nowhere"), "Failure: sqlimpact:", "nowhere")
}

func TestREADMEShowsTheDemo(t *testing.T) {
	const start, end = "<!-- demo report -->\n", "<!-- end of demo report -->"
	readme := fileText(t, moduleRoot, "README.md")
	before, rest, _ := strings.Cut(readme, start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("README.md lacks the lines %q and %q", start, end)
	}
	want := before + start + "\n" + newPullRequest(t).mustRun("sqlimpact demo --format markdown") + "\n" + end + after
	if *update {
		putFile(t, filepath.Join(moduleRoot, "README.md"), want)
	} else if readme != want {
		t.Error("the demo's report has changed: run go test ./cmd/sqlimpact -run README -update")
	}
}
