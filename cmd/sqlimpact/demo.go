package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/demo"
	"github.com/sqlimpact/sqlimpact/internal/report"
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Validate a pull request on a built-in example project",
		Long: `Make a git repository with a small shop's dbt project and a pull request on it, and validate that on the
embedded DuckDB. It needs no dbt and no warehouse.`,
		Example: `  sqlimpact demo
  sqlimpact demo --output demo.html
  sqlimpact demo --dir shop    # keep the repository, to try the other commands on`,
		Args:              atMost(0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	keep := cmd.Flags().String("dir", "", "make the repository in this new `folder`, and keep it")
	completeFlag(cmd, "dir", completeFolders)
	output := addOutputFlags(cmd, report.Formats())

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		destinations, err := output.destinations()
		if err != nil {
			return err
		}
		output.format = string(destinations[0].format)
		if *keep != "" {
			return runDemo(cmd, *keep, output)
		}
		dir, err := os.MkdirTemp("", "sqlimpact-demo-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		return runDemo(cmd, dir, output)
	}
	return cmd
}

// runDemo runs the real validate command, so that the demo shows nothing that a user would not get.
func runDemo(cmd *cobra.Command, dir string, output *outputFlags) error {
	if err := demo.Create(cmd.Context(), dir); err != nil {
		return err
	}
	// The user's choice of target is about the user's projects.
	if err := os.Unsetenv("DBT_TARGET"); err != nil {
		return err
	}
	args := []string{
		"validate", "--project-dir", dir, "--profiles-dir", dir, "--base", demo.Base, "--head", demo.Head, "--format", output.format,
	}
	for _, file := range output.outputs {
		args = append(args, "--output", file)
	}
	root := newRootCommand()
	root.SetArgs(args)
	if output.format != string(report.Text) {
		return root.ExecuteContext(cmd.Context())
	}
	fmt.Fprint(cmd.ErrOrStderr(), demo.Introduction+"\n")
	if err := root.ExecuteContext(cmd.Context()); err != nil {
		return err
	}
	fmt.Fprint(cmd.ErrOrStderr(), "\n"+demo.Conclusion)
	return nil
}
