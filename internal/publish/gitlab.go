package publish

import (
	"context"
	"errors"
	"net/http"

	"github.com/sqlimpact/sqlimpact/internal/report"
)

// gitLab is GitLab CI.
type gitLab struct{ *Publisher }

func (g gitLab) description() string { return g.Getenv("CI_MERGE_REQUEST_DESCRIPTION") }

func (g gitLab) repository() string { return g.Getenv("CI_PROJECT_PATH") }

func (g gitLab) runLink() string { return g.Getenv("CI_JOB_URL") }

func (gitLab) refusalHint() string {
	return "The report is in the job's artifacts. GITLAB_TOKEN needs the api scope and at least the Reporter role."
}

// showOnJob has nothing to do: GitLab shows the job's artifacts.
func (gitLab) showOnJob(*report.Report) error { return nil }

func (g gitLab) thread(ctx context.Context) (*thread, error) {
	token, api, number := g.Getenv("GITLAB_TOKEN"), g.Getenv("CI_API_V4_URL"), g.Getenv("CI_MERGE_REQUEST_IID")
	if number == "" {
		return nil, skipError("this pipeline is not for a merge request")
	}
	if token == "" {
		return nil, skipError("GITLAB_TOKEN is not set, and a job's own token may not write notes")
	}
	user, _, err := call[struct{ Username string }](ctx, http.MethodGet, api+"/user", token, nil)
	if err != nil {
		return nil, err
	}
	if user.Username == "" {
		return nil, errors.New("GitLab does not say whose token this is")
	}
	// A fork's pipeline runs in the fork, but the merge request belongs to the target project.
	notes := api + "/projects/" + g.Getenv("CI_MERGE_REQUEST_PROJECT_ID") + "/merge_requests/" + number + "/notes"
	return &thread{token: token, self: user.Username, list: notes, edit: notes + "/", editMethod: http.MethodPut}, nil
}
