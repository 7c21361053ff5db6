package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/sqlimpact/sqlimpact/internal/report"
)

// gitHub is GitHub Actions.
type gitHub struct{ *Publisher }

// event is what we read of the payload that started the workflow.
type event struct {
	PullRequest struct {
		Number int
		Body   string
	} `json:"pull_request"`
	// WorkflowRun is the run that analysed a pull request, when this one only publishes.
	WorkflowRun struct {
		URL        string                                 `json:"html_url"`
		Branch     string                                 `json:"head_branch"`
		Commit     string                                 `json:"head_sha"`
		Repository struct{ Owner struct{ Login string } } `json:"head_repository"`
	} `json:"workflow_run"`
}

// event gives the payload. One that cannot be read names no pull request.
func (g gitHub) event() event {
	var e event
	if content, err := os.ReadFile(g.Getenv("GITHUB_EVENT_PATH")); err != nil || json.Unmarshal(content, &e) != nil {
		return event{}
	}
	return e
}

func (g gitHub) description() string { return g.event().PullRequest.Body }

func (g gitHub) repository() string { return g.Getenv("GITHUB_REPOSITORY") }

func (g gitHub) runLink() string {
	if link := g.event().WorkflowRun.URL; link != "" {
		return link
	}
	return g.Getenv("GITHUB_SERVER_URL") + "/" + g.repository() + "/actions/runs/" + g.Getenv("GITHUB_RUN_ID")
}

func (gitHub) refusalHint() string {
	return "The report is in the job's summary. A fork's token is always read-only; any other needs `pull-requests: write`."
}

func (g gitHub) showOnJob(r *report.Report) error {
	_, err := io.WriteString(g.Commands, r.Annotations())
	return errors.Join(err, g.appendTo("GITHUB_OUTPUT", r.StepOutputs()), g.appendTo("GITHUB_STEP_SUMMARY", r.Markdown(report.SummaryLimit)))
}

// appendTo adds to the file that a variable names, if it is set.
func (g gitHub) appendTo(variable, text string) error {
	path := g.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func (g gitHub) thread(ctx context.Context) (*thread, error) {
	token, api := g.Getenv("GITHUB_TOKEN"), g.Getenv("GITHUB_API_URL")+"/repos/"+g.repository()
	if token == "" {
		return nil, skipError("GITHUB_TOKEN is not set")
	}
	number, err := g.pullRequest(ctx, api, token)
	if err != nil {
		return nil, err
	}
	login, err := g.login(ctx, token)
	if err != nil {
		return nil, err
	}
	return &thread{
		token: token, self: login,
		list: fmt.Sprintf("%s/issues/%d/comments", api, number), edit: api + "/issues/comments/", editMethod: http.MethodPatch,
	}, nil
}

// login names the token's user. It asks GraphQL, since REST's /user refuses the token of a workflow or an app.
func (g gitHub) login(ctx context.Context, token string) (string, error) {
	type viewer struct {
		Data   struct{ Viewer struct{ Login string } }
		Errors []struct{ Message string }
	}
	answer, header, err := call[viewer](ctx, http.MethodPost, g.Getenv("GITHUB_GRAPHQL_URL"), token, encode(map[string]string{"query": "{ viewer { login } }"}))
	if err != nil || answer.Data.Viewer.Login != "" {
		return answer.Data.Viewer.Login, err
	}
	// GraphQL answers 200 even when it refuses, or a rate limit is hit.
	refusal := &answerError{status: http.StatusForbidden, message: "GitHub does not say whose token this is"}
	for _, e := range answer.Errors {
		refusal.message = e.Message
	}
	refusal.readLimit(header)
	return "", refusal
}

// pullRequest finds the pull request's number. After another workflow's run it asks GitHub, since the payload leaves
// out those of forks, and what the run uploaded is the fork's to choose.
func (g gitHub) pullRequest(ctx context.Context, api, token string) (int, error) {
	e := g.event()
	if e.PullRequest.Number != 0 {
		return e.PullRequest.Number, nil
	}
	run := e.WorkflowRun
	if run.Commit == "" {
		return 0, skipError("this run is not for a pull request")
	}
	type pull struct {
		Number int
		Head   struct{ SHA string }
	}
	pulls, _, err := call[[]pull](ctx, http.MethodGet, api+"/pulls?head="+url.QueryEscape(run.Repository.Owner.Login+":"+run.Branch), token, nil)
	if err != nil {
		return 0, err
	}
	for _, p := range pulls {
		if p.Head.SHA == run.Commit {
			return p.Number, nil
		}
	}
	return 0, skipError("no open pull request is at the commit that was analysed")
}
