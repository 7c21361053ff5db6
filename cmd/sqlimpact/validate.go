package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/validate"
)

func newValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Build the affected models on both sides, test them and compare their data",
		Long: `Do what diff does, then build base and head of each model that was kept, run the tests that the change
reaches, and compare the data inside the database.

Only scratch schemas are written, and they are dropped at the end. Hooks never run. The report holds counts and
totals, and no row's values unless --show-values is given.`,
		Example: `  sqlimpact validate                             # on seeds, or a dbt-duckdb database
  sqlimpact validate --data extracts/            # with files in place of the sources
  sqlimpact validate --defer prod --window 3d    # on the warehouse, reading parents from production
  sqlimpact validate --verify-pruned             # show that the pruned models are identical
  sqlimpact validate --dry-run                   # print the plan and its SQL`,
		Args: atMost(0),
	}
	change := addChangeFlags(cmd)
	engine := addEngineFlags(cmd)
	flags, given := cmd.Flags(), &engine.given
	flags.StringVar(&given.Window, "window", "", "limit each input to its trailing `length` of time: 12h, 3d, 2w")
	flags.BoolVar(&given.VerifyPruned, "verify-pruned", false, "build and compare the pruned models too")
	flags.BoolVar(&given.StoreFailures, "store-failures", false, "write the failing rows of tests to CSV files under target/")
	flags.BoolVar(&given.ShowValues, "show-values", false, "let row values into the report: samples, ranges and top values")
	flags.Float64Var(&given.Threshold, "threshold", 0, "the `percentage` of rows that may differ in a model that counts as the same")
	dryRun := flags.Bool("dry-run", false, "print the steps and their SQL, without connecting")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := given.Check(); err != nil {
			return err
		}
		return change.run(cmd, func(comparison *analysis.Comparison) (*validate.Outcome, error) {
			plan := comparison.Plan
			options, err := engine.options(cmd, comparison.Workspace, change.options.Target, slices.Concat(plan.Base.Nodes, plan.Head.Nodes))
			if err != nil {
				return nil, err
			}
			options.DryRun = *dryRun
			if isTerminal(cmd.ErrOrStderr()) {
				progress := progressLine{cmd.ErrOrStderr()}
				defer progress.clear()
				options.Progress = progress.show
			}
			return validate.Run(cmd.Context(), plan, options)
		})
	}
	return cmd
}

// progressLine is a line on a terminal that is written over.
type progressLine struct{ terminal io.Writer }

func (p progressLine) show(done, total int, name string) {
	p.clear()
	fmt.Fprintf(p.terminal, "validating: %d of %d done", done, total)
	if name != "" {
		fmt.Fprintf(p.terminal, ", last %.48q", name)
	}
}

func (p progressLine) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }
