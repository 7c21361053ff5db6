package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/publish"
	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/validate"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Classify each edit and name the models that need validating",
		Long: `Compare the project at two revisions, with no warehouse. Each edit is classed as non-breaking,
partial-breaking or breaking, and each model downstream is either kept for validation or proven unchanged.

Head is the working tree, untracked files included. Base is the commit at which head left --base.`,
		Example: `  sqlimpact diff                                # this branch against the default branch
  sqlimpact diff --staged                       # what the next commit changes
  sqlimpact diff --base HEAD~1 --head HEAD      # the last commit
  sqlimpact diff --fail-on breaking --output markdown=impact.md
  dbt build --select "$(sqlimpact diff --format selector)"`,
		Args: atMost(0),
	}
	flags := addChangeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return flags.run(cmd, nil) }
	return cmd
}

// changeFlags are the flags of a command that compares two revisions and gives a verdict.
type changeFlags struct {
	options      analysis.Options
	output       *outputFlags
	failOn       *string
	acknowledged []string
}

func addChangeFlags(cmd *cobra.Command) *changeFlags {
	f := &changeFlags{}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Base, "base", "",
		"the `revision` to merge into (default: the pull request's target, else the default branch; HEAD with --staged)")
	flags.StringVar(&f.options.BaseManifest, "base-manifest", "", "take base's SQL from dbt's compiled manifest.json `file`")
	addProjectFlags(cmd, &f.options)
	f.output = addOutputFlags(cmd, report.Formats())
	f.failOn = addFailOnFlag(cmd)
	flags.StringArrayVar(&f.acknowledged, "acknowledge", nil, "let an intended change through the gate, given as `'MODEL: reason'`")
	completeFlag(cmd, "base", completeRevisions(&f.options))
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return f
}

// validator checks a plan against data.
type validator func(*analysis.Comparison) (*validate.Outcome, error)

// run compares the revisions, validates the plan if check is not nil, writes the report and sets the exit code.
func (f *changeFlags) run(cmd *cobra.Command, check validator) error {
	destinations, err := f.output.destinations()
	if err != nil {
		return err
	}
	input, err := f.gateInput()
	if err != nil {
		return err
	}
	comparison, err := analysis.Compare(cmd.Context(), f.options)
	if err != nil {
		return err
	}
	defer comparison.Close()

	input.Base, input.Head, input.Plan, input.Files = comparison.Base, comparison.Head, comparison.Plan, comparison.Files
	input.Acknowledgements = append(input.Acknowledgements, comparison.Acknowledgements...)
	input.Command = reproduction(cmd, comparison)
	if comparison.Dialect != nil {
		input.Dialect = comparison.Dialect.Name
	}
	if *f.failOn == "" {
		if input.Gate, err = comparison.Settings.Gate(); err != nil {
			return err
		}
	}
	switch {
	case check != nil && comparison.Untouched:
		input.Outcome = &validate.Outcome{Results: []validate.Result{}}
	case check != nil:
		if input.Outcome, err = check(comparison); err != nil {
			return err
		}
	}

	if comparison.Untouched && f.options.Staged {
		// A hook says nothing about a commit that is none of its business.
		destinations = slices.DeleteFunc(destinations, func(d destination) bool { return d == destination{format: report.Text} })
	}
	judged := report.New(input)
	if err := write(cmd, destinations, judged); err != nil {
		return err
	}
	if code := judged.Verdict.ExitCode(); code != 0 {
		return exitCodeError(code)
	}
	return nil
}

// gateInput starts a report's input with what the flags say about the gate.
func (f *changeFlags) gateInput() (input report.Input, err error) {
	if input.Gate, err = report.ParseGate(*f.failOn); err != nil {
		return input, fmt.Errorf("--fail-on: %w", err)
	}
	input.Acknowledgements = report.FindAcknowledgements(publish.Description(os.Getenv))
	for _, text := range f.acknowledged {
		acknowledgement, err := report.ParseAcknowledgement(text)
		if err != nil {
			return input, err
		}
		input.Acknowledgements = append(input.Acknowledgements, acknowledgement)
	}
	return input, nil
}

// reproduction is the command that gives the same report from the repository's root. It repeats only flags that
// cannot hold a secret.
func reproduction(cmd *cobra.Command, comparison *analysis.Comparison) []string {
	const shortID = 12
	args := []string{"sqlimpact", cmd.Name()}
	if comparison.BaseCommit != "" {
		args = append(args, "--base", comparison.BaseCommit[:shortID])
	}
	if comparison.HeadCommit != "" {
		args = append(args, "--head", comparison.HeadCommit[:shortID])
	}
	if comparison.Dir != "." {
		args = append(args, "--project-dir", comparison.Dir)
	}
	for _, name := range []string{
		"staged", "base-manifest", "head-manifest", "target", "vars", "dialect", "catalog", "fail-on",
		"engine", "data", "defer", "window", "verify-pruned",
	} {
		switch flag := cmd.Flags().Lookup(name); {
		case flag == nil || flag.Value.String() == flag.DefValue:
		case name == "staged" && comparison.HeadCommit != "":
		case name == "vars":
			args = append(args, "--vars", "<as in this run>")
		case flag.Value.Type() == "bool":
			args = append(args, "--"+name)
		default:
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	return args
}
