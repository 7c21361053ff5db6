package publish

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// job is a CI job that publishes to a server of its own.
type job struct {
	*server
	t   *testing.T
	env map[string]string
	id  string
	// commands, log and waits are those of the last publish.
	commands, log strings.Builder
	waits         []time.Duration
}

func gitHubJob(t *testing.T) *job {
	t.Helper()
	s, dir := newServer(t), t.TempDir()
	j := &job{server: s, t: t, env: map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_TOKEN": testToken, "GITHUB_REPOSITORY": "acme/shop", "GITHUB_RUN_ID": "99",
		"GITHUB_SERVER_URL": s.URL, "GITHUB_API_URL": s.URL + "/api/v3", "GITHUB_GRAPHQL_URL": s.URL + "/api/graphql",
	}}
	for _, variable := range []string{"GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		j.env[variable] = filepath.Join(dir, variable)
	}
	j.event(`{"pull_request": {"number": 7, "body": "the description"}}`)
	return j
}

func gitLabJob(t *testing.T) *job {
	t.Helper()
	s := newServer(t)
	return &job{server: s, t: t, env: map[string]string{
		"GITLAB_CI": "true", "GITLAB_TOKEN": testToken, "CI_API_V4_URL": s.URL + "/api/v4", "CI_PROJECT_PATH": "acme/shop",
		"CI_MERGE_REQUEST_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_DESCRIPTION": "the description",
		"CI_JOB_URL": s.URL + "/acme/shop/-/jobs/99",
	}}
}

func onBothHosts(t *testing.T, test func(*testing.T, *job)) {
	t.Helper()
	t.Run("GitHub", func(t *testing.T) { test(t, gitHubJob(t)) })
	t.Run("GitLab", func(t *testing.T) { test(t, gitLabJob(t)) })
}

func (j *job) getenv(name string) string { return j.env[name] }

func (j *job) event(payload string) {
	if err := os.WriteFile(j.env["GITHUB_EVENT_PATH"], []byte(payload), 0o666); err != nil {
		j.t.Fatal(err)
	}
}

func (j *job) file(variable string) string {
	content, _ := os.ReadFile(j.env[variable])
	return string(content)
}

// publish gives the log, followed by the error if there is one.
func (j *job) publish(r *report.Report) string {
	j.t.Helper()
	j.commands.Reset()
	j.log.Reset()
	j.waits = nil
	p := &Publisher{Getenv: j.getenv, Commands: &j.commands, Log: &j.log, ID: j.id, Comment: true}
	p.after = func(wait time.Duration) <-chan time.Time {
		j.waits = append(j.waits, wait)
		return time.After(0)
	}
	if err := p.Publish(j.t.Context(), r); err != nil {
		fmt.Fprint(&j.log, "error: ", err)
	}
	if strings.Contains(j.log.String()+j.commands.String(), "must-not-leak") {
		j.t.Errorf("a secret is in the log: %s", &j.log)
	}
	return j.log.String()
}

// want publishes, and checks the last line of the log and how many comments there then are.
func (j *job) want(r *report.Report, lastLine string, comments int) {
	j.t.Helper()
	lines := strings.Split(strings.TrimSpace(j.publish(r)), "\n")
	if !strings.HasPrefix(lines[len(lines)-1], lastLine) || len(j.comments) != comments {
		j.t.Errorf("want %q and %d comments; got %d, and the log:\n%s", lastLine, comments, len(j.comments), &j.log)
	}
}

// failing is a report in which n models will fail.
func failing(n int) *report.Report {
	plan := &classify.Plan{}
	for i := range n {
		name := "model_" + strconv.Itoa(i)
		plan.Radius = append(plan.Radius, name)
		plan.Validate = append(plan.Validate, classify.Kept{Entry: classify.Entry{Name: name, Head: &manifest.Node{Selector: name}}})
		plan.Errors = append(plan.Errors, lineage.Problem{Name: name, File: name + ".sql", Line: 3, Message: strings.Repeat("&", 200)})
	}
	return report.New(report.Input{Base: "main", Head: "topic", Plan: plan})
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	onBothHosts(t, func(t *testing.T, j *job) {
		j.want(failing(0), "No comment: no model is affected.", 0)
		j.want(failing(1), "Posted the comment.", 1)
		j.want(failing(1), "The comment is up to date.", 1)
		j.want(failing(1000), "Updated the comment.", 1)
		j.want(failing(0), "Updated the comment.", 1)
		if body := j.comments[0].body; !strings.Contains(body, "No model is affected") || !strings.HasSuffix(body, "/99)") {
			t.Errorf("the comment is:\n%s", body)
		}
		j.id = "finance -->"
		j.want(failing(1), "Posted the comment.", 2)
		j.want(failing(2), "Updated the comment.", 2)
	})
}

func TestCommentIsFoundOnALaterPageAndByItsAuthor(t *testing.T) {
	onBothHosts(t, func(t *testing.T, j *job) {
		pasted := storedComment{"someone", marker("") + "\nlooks fine"}
		j.comments = append(slices.Repeat([]storedComment{pasted}, 250), storedComment{testBot, "another tool's comment"})
		j.want(failing(1), "Posted the comment.", 252)
		j.want(failing(2), "Updated the comment.", 252)
		if j.comments[0] != pasted || !strings.Contains(j.comments[251].body, "2 will fail") {
			t.Error("the wrong comment was edited")
		}
	})
}

func TestTokens(t *testing.T) {
	onBothHosts(t, func(_ *testing.T, j *job) {
		j.readOnly = true
		j.want(failing(1), "No comment: the token may not write one (403", 0)
		j.env["GITHUB_TOKEN"], j.env["GITLAB_TOKEN"] = "expired-must-not-leak", "expired-must-not-leak"
		j.want(failing(1), "error: commenting: 401 Unauthorized", 0)
		j.env["GITHUB_TOKEN"], j.env["GITLAB_TOKEN"] = "", ""
		j.want(failing(1), "No comment: GIT", 0)
	})
}

func TestAForkGetsTheSummaryAnnotationsAndOutputs(t *testing.T) {
	j := gitHubJob(t)
	j.readOnly = true
	j.want(failing(2), "No comment", 0)
	if want := "verdict=failed\nsummary=" + failing(2).Verdict.Summary + "\nselector=model_0 model_1\ncount=2\n"; j.file("GITHUB_OUTPUT") != want {
		t.Errorf("the outputs are:\n%s", j.file("GITHUB_OUTPUT"))
	}
	if !strings.Contains(j.file("GITHUB_STEP_SUMMARY"), "#### Errors") {
		t.Errorf("the summary is:\n%s", j.file("GITHUB_STEP_SUMMARY"))
	}
	if !strings.HasPrefix(j.commands.String(), "::error title=sqlimpact,file=model_0.sql,line=3::") {
		t.Errorf("the annotations are:\n%s", &j.commands)
	}
}

func TestALaterWorkflowCommentsForAFork(t *testing.T) {
	j := gitHubJob(t)
	const run = `{"workflow_run": {"head_branch": "fix#1", "head_sha": %q, "head_repository": {"owner": {"login": "fork"}}}}`
	j.event(fmt.Sprintf(run, "stale"))
	j.want(failing(1), "No comment: no open pull request is at the commit", 0)
	j.event(fmt.Sprintf(run, "c0ffee"))
	j.want(failing(1), "Posted the comment.", 1)
}

func TestAPushHasNoComment(t *testing.T) {
	onBothHosts(t, func(t *testing.T, j *job) {
		if got := Description(j.getenv); got != "the description" {
			t.Errorf("the description is %q", got)
		}
		j.env["GITHUB_EVENT_PATH"], j.env["CI_MERGE_REQUEST_IID"] = "", ""
		j.want(failing(1), "No comment: this ", 0)
		if len(j.requests) > 0 {
			t.Errorf("it asked for %q", j.requests)
		}
	})
}

func TestRateLimitsAndOutages(t *testing.T) {
	const post, graphQL = "POST " + gitHubComments, "POST /api/graphql"
	usedUp := func(wait time.Duration) map[string]string {
		return map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": strconv.FormatInt(time.Now().Add(wait).Unix(), 10)}
	}
	for _, c := range []struct {
		name, request string
		faults        []fault
		// leastWait is how long the first wait must be, or zero for none.
		leastWait time.Duration
		lastLine  string
		comments  int
	}{
		{"a secondary limit", post, []fault{{status: 403, header: map[string]string{"Retry-After": "30"}}}, 30 * time.Second, "Posted", 1},
		{"one with no header", post, []fault{{status: 403, body: `{"message": "You have exceeded a secondary rate limit."}`}}, time.Minute, "Posted", 1},
		{"the primary limit", post, []fault{{status: 429, header: usedUp(100 * time.Second)}}, 10 * time.Second, "Posted", 1},
		{"one that lasts an hour", post, []fault{{status: 403, header: usedUp(time.Hour)}}, 0, "error: commenting: rate limited for another", 0},
		{"GraphQL's limit", graphQL, []fault{{status: 200, body: `{"errors": [{"message": "API rate limit exceeded"}]}`, header: usedUp(100 * time.Second)}}, 10 * time.Second, "Posted", 1},
		{"a post that only seemed to fail", post, []fault{{status: 502, stored: true}}, time.Second, "The comment is up to date.", 1},
		{"an outage", post, slices.Repeat([]fault{{status: 503}}, maxAttempts), time.Second, "error: commenting: 503", 0},
		{"a redirect", post, []fault{{status: 301, header: map[string]string{"Location": gitHubComments}}}, 0, "error: commenting: 301", 0},
		{"a proxy's page", "GET " + gitHubComments, []fault{{status: 200, body: "<html>"}}, 0, "error: commenting: the answer is not what the API documents", 0},
		{"GitLab's limit", "GET " + gitLabNotes, []fault{{status: 429, body: "Retry later", header: map[string]string{"Retry-After": "45"}}}, 45 * time.Second, "Posted", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := gitHubJob(t)
			if strings.HasSuffix(c.request, gitLabNotes) {
				j = gitLabJob(t)
			}
			j.faults[c.request] = c.faults
			j.want(failing(1), c.lastLine, c.comments)
			if waited := len(j.waits) > 0; waited != (c.leastWait > 0) || waited && j.waits[0] < c.leastWait {
				t.Errorf("it waited %v, want at least %v", j.waits, c.leastWait)
			}
		})
	}
}

func TestSlack(t *testing.T) {
	j := gitLabJob(t)
	j.env[slackVariable] = j.URL + testHook
	j.want(failing(0), "No comment", 0)

	j.faults["POST "+testHook] = []fault{{status: http.StatusTooManyRequests, header: map[string]string{"Retry-After": "1"}}}
	j.want(failing(1000), "Alerted Slack.", 1)
	if len(j.alerts) != 1 {
		t.Fatalf("the alerts are %q", j.alerts)
	}
	for _, part := range []string{"sqlimpact failed on acme/shop", "1,000 will fail", "• model_0: &amp;", "and 995 more", "/jobs/99|Open the report>"} {
		if !strings.Contains(j.alerts[0], part) {
			t.Errorf("no %q in %s", part, j.alerts[0])
		}
	}

	// None of these errors may repeat the address.
	j.faults["POST "+testHook] = []fault{{status: http.StatusGone, body: "channel_is_archived"}, {status: http.StatusNotFound, body: "no page " + testHook}}
	j.want(failing(1), `error: alerting Slack: 410 Gone: "channel_is_archived"`, 1)
	j.want(failing(1), "error: alerting Slack: 404", 1)
	j.env[slackVariable] = testHook
	j.want(failing(1), "error: alerting Slack: the address is not a URL", 1)

	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	j.env[slackVariable] = hangsUp.URL + testHook
	j.want(failing(1), "error: alerting Slack: no answer", 1)
}

func TestNowhereToPublish(t *testing.T) {
	j := gitLabJob(t)
	j.env = nil
	j.want(failing(1), "error: nowhere to publish", 0)
}
