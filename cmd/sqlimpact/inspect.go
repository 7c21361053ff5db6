package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/lineage"
)

func newLineageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lineage [MODEL[.COLUMN]]",
		Short: "Show where columns come from and what reads them",
		Long: `Show column-level lineage: of the whole project, of one model, or through one column.
It includes the columns that decide a model's rows, in its filters, joins and grouping.`,
		Example: `  sqlimpact lineage orders
  sqlimpact lineage orders.amount --upstream
  sqlimpact lineage stg_payments.method --downstream --format mermaid
  sqlimpact lineage --output lineage.html`,
		Args: atMost(1),
	}
	upstream := cmd.Flags().Bool("upstream", false, "show only what it comes from")
	downstream := cmd.Flags().Bool("downstream", false, "show only what reads it")
	flags := addInspectFlags(cmd, report.LineageFormats())
	cmd.ValidArgsFunction = completeModels(&flags.options, true)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		direction := lineage.Both
		switch {
		case *upstream == *downstream:
		case len(args) == 0:
			return errors.New("--upstream and --downstream need a place to start: name a model or a column")
		case *upstream:
			direction = lineage.Upstream
		default:
			direction = lineage.Downstream
		}
		return flags.run(cmd, args, func(workspace *analysis.Workspace, subject string) (document, error) {
			return workspace.Trace(subject, direction)
		})
	}
	return cmd
}

func newCompileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile [MODEL]",
		Short: "Print the SQL that a model renders to",
		Long: `Print the SQL of one model, or of all, as dbt compiles it against an empty warehouse.
A model that only a warehouse could render exactly is listed as unknown.`,
		Example: `  sqlimpact compile orders
  sqlimpact compile orders --head main --vars '{start_date: 2024-01-01}'
  sqlimpact compile --format json`,
		Args: atMost(1),
	}
	flags := addInspectFlags(cmd, report.CompiledFormats())
	cmd.ValidArgsFunction = completeModels(&flags.options, false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return flags.run(cmd, args, func(workspace *analysis.Workspace, name string) (document, error) {
			return workspace.Compile(name)
		})
	}
	return cmd
}

// inspectFlags are the flags of a command that reads one revision.
type inspectFlags struct {
	options analysis.Options
	output  *outputFlags
}

func addInspectFlags(cmd *cobra.Command, formats []report.Format) *inspectFlags {
	f := &inspectFlags{}
	addProjectFlags(cmd, &f.options)
	f.output = addOutputFlags(cmd, formats)
	return f
}

// run loads the project and writes what describe says about the argument, which may be absent.
func (f *inspectFlags) run(cmd *cobra.Command, args []string, describe func(*analysis.Workspace, string) (document, error)) error {
	destinations, err := f.output.destinations()
	if err != nil {
		return err
	}
	workspace, err := analysis.Inspect(cmd.Context(), f.options)
	if err != nil {
		return err
	}
	defer workspace.Close()
	var subject string
	if len(args) > 0 {
		subject = args[0]
	}
	doc, err := describe(workspace, subject)
	if err != nil {
		return err
	}
	return write(cmd, destinations, doc)
}
