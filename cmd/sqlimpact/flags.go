package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/report"
)

// addProjectFlags adds the flags that say which project to read, at which revision, and how.
func addProjectFlags(cmd *cobra.Command, options *analysis.Options) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Head, "head", "", "read the `revision` instead of the working tree")
	flags.BoolVar(&options.Staged, "staged", false, "read what is staged instead of the working tree")
	flags.StringVar(&options.HeadManifest, "head-manifest", "", "take head's SQL from dbt's compiled manifest.json `file`")
	flags.StringVar(&options.ProjectDir, "project-dir", "", "the `folder` of dbt_project.yml (default: found in the repository)")
	flags.StringVar(&options.ProfilesDir, "profiles-dir", "", "the `folder` of profiles.yml (default: where dbt looks)")
	flags.StringVarP(&options.Target, "target", "t", "", "the profile's target, by `name`")
	flags.StringVar(&options.Vars, "vars", "", "dbt variables, as `yaml`")
	flags.StringVar(&options.Dialect, "dialect", "", "the SQL dialect's `name` (default: from sqlimpact.yml, then the profile)")
	flags.StringVar(&options.Catalog, "catalog", "", "dbt's catalog.json `file`, for the columns of sources")

	completeFlag(cmd, "head", completeRevisions(options))
	completeFlag(cmd, "dialect", completeWords("postgres", "duckdb", "snowflake", "bigquery", "databricks", "redshift", "trino"))
	completeFlag(cmd, "project-dir", completeFolders)
	completeFlag(cmd, "profiles-dir", completeFolders)
}

func addFailOnFlag(cmd *cobra.Command) *string {
	levels := cmd.Flags().String("fail-on", "", "the `levels` that fail the gate: "+strings.Join(report.GateNames(), ", ")+" (default error)")
	completeFlag(cmd, "fail-on", completeWords(report.GateNames()...))
	return levels
}
