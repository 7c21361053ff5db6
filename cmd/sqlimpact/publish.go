package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/publish"
	"github.com/sqlimpact/sqlimpact/internal/report"
)

func newPublishCommand() *cobra.Command {
	publisher := &publish.Publisher{Getenv: os.Getenv}
	cmd := &cobra.Command{
		Use:   "publish REPORT.json",
		Short: "Post a report to the pull request, the CI job and Slack",
		Long: `Deliver the JSON report of diff or validate to each place that the environment offers.

  GitHub Actions   the step summary, annotations and outputs; with GITHUB_TOKEN, one comment, updated in place
  GitLab CI        with GITLAB_TOKEN, one note on the merge request, updated in place
  Slack            with SQLIMPACT_SLACK_WEBHOOK, an alert when the run did not pass

A token that may not comment, such as a fork's, is no error. The exit code is about the delivery, not the verdict.`,
		Example: `  sqlimpact diff --output json=impact.json
  sqlimpact publish impact.json
  sqlimpact publish impact.json --id finance    # a comment of its own for a second project`,
		Args: atMost(1),
	}
	cmd.Flags().StringVar(&publisher.ID, "id", "", "a `name` that tells this comment from those of other projects or jobs")
	cmd.Flags().BoolVar(&publisher.Comment, "comment", true, "comment on the pull request")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name the report to publish: the file that `sqlimpact diff --output json=FILE` wrote")
		}
		content, err := os.ReadFile(args[0])
		if err != nil {
			return err
		}
		judged, err := report.Decode(content)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		publisher.Commands, publisher.Log = cmd.OutOrStdout(), cmd.ErrOrStderr()
		return publisher.Publish(cmd.Context(), judged)
	}
	return cmd
}
