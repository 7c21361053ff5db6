// Package publish delivers a report to where people meet it in CI: a pull request, a job's page, and Slack.
//
// Every address and token comes from the CI's environment. A token is sent only to the API that the CI names.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/report"
)

// slackVariable holds the address of an incoming webhook.
const slackVariable = "SQLIMPACT_SLACK_WEBHOOK"

// Publisher delivers reports.
type Publisher struct {
	// Getenv reads the CI's environment.
	Getenv func(string) string
	// Commands takes a GitHub runner's workflow commands, and Log a line on each thing done.
	Commands, Log io.Writer
	// ID tells apart the comments of several projects or jobs on one pull request.
	ID string
	// Comment is whether to comment on the pull request.
	Comment bool

	// after is time.After, unless a test stands in for the clock.
	after func(time.Duration) <-chan time.Time
}

// host is a CI system and its code host.
type host interface {
	// showOnJob puts the report on the job's own page.
	showOnJob(r *report.Report) error
	// thread finds the pull request's comments.
	thread(ctx context.Context) (*thread, error)
	// description is that of the pull request, or empty.
	description() string
	repository() string
	// runLink leads to the page of the run.
	runLink() string
	// refusalHint says what to do about a token that may not comment.
	refusalHint() string
}

// skipError is a reason not to comment that is no fault: a push has no pull request, and a fork has no token.
type skipError string

func (e skipError) Error() string { return string(e) }

func (p *Publisher) host() host {
	switch {
	case p.Getenv("GITHUB_ACTIONS") == "true":
		return gitHub{p}
	case p.Getenv("GITLAB_CI") == "true":
		return gitLab{p}
	default:
		return nil
	}
}

// Description gives the description of the pull request that CI is running for, or nothing.
func Description(getenv func(string) string) string {
	if h := (&Publisher{Getenv: getenv}).host(); h != nil {
		return h.description()
	}
	return ""
}

// Publish delivers a report to every place that the environment offers. One that fails does not stop the others.
func (p *Publisher) Publish(ctx context.Context, r *report.Report) error {
	h, webhook := p.host(), p.Getenv(slackVariable)
	if h == nil && webhook == "" {
		return errors.New("nowhere to publish: run this in GitHub Actions or GitLab CI, or set " + slackVariable)
	}
	var errs []error
	var repository, link string
	if h != nil {
		repository, link = h.repository(), h.runLink()
		errs = append(errs, h.showOnJob(r))
		if p.Comment {
			errs = append(errs, p.comment(ctx, h, r))
		}
	}
	if webhook != "" && r.Verdict.Status != report.Passed {
		errs = append(errs, p.alert(ctx, webhook, r.Slack(repository, link)))
	}
	return errors.Join(errs...)
}

func (p *Publisher) comment(ctx context.Context, h host, r *report.Report) error {
	body := r.Markdown(report.CommentLimit) + "\n[The run, with the full report](" + h.runLink() + ")\n"
	var done string
	// The whole exchange is tried again, not one request: a post that seemed to fail may have been stored.
	err := p.retry(ctx, func() error {
		t, err := h.thread(ctx)
		if err == nil {
			done, err = t.upsert(ctx, marker(p.ID), body, r.Quiet())
		}
		return err
	})
	if skip, ok := errors.AsType[skipError](err); ok {
		done, err = "No comment: "+skip.Error()+".", nil
	}
	if answer, ok := errors.AsType[*answerError](err); ok && answer.refused() {
		done, err = "No comment: the token may not write one ("+answer.Error()+"). "+h.refusalHint(), nil
	}
	if err != nil {
		return fmt.Errorf("commenting: %w", err)
	}
	fmt.Fprintln(p.Log, done)
	return nil
}

func (p *Publisher) alert(ctx context.Context, webhook string, message report.SlackMessage) error {
	err := p.retry(ctx, func() error {
		_, _, err := send(ctx, http.MethodPost, webhook, "", encode(message))
		return err
	})
	if err != nil {
		return fmt.Errorf("alerting Slack: %w", err)
	}
	fmt.Fprintln(p.Log, "Alerted Slack.")
	return nil
}
