package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/revision"
)

// completeFlag says how the shell completes a flag's value.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	// It fails only for a flag that does not exist, which every test would show.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

func completeWords(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func completeRevisions(options *analysis.Options) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		repository, err := revision.Open(cmd.Context(), options.ProjectDir)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		defer repository.Close()
		names, err := repository.Refs()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return startingWith(typed, append(names, "HEAD")), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeModels completes the names of nodes and, if asked, their columns after a dot.
func completeModels(options *analysis.Options, withColumns bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		workspace, err := analysis.Inspect(cmd.Context(), *options)
		if err != nil {
			// Names are the same in every dialect, so here a guess does no harm.
			options.Dialect = cmp.Or(options.Dialect, "postgres")
			if workspace, err = analysis.Inspect(cmd.Context(), *options); err != nil {
				return nil, cobra.ShellCompDirectiveError
			}
		}
		defer workspace.Close()
		names := workspace.Names()
		if dot := strings.LastIndexByte(typed, '.'); withColumns && dot > 0 {
			for _, column := range workspace.Columns(typed[:dot]) {
				names = append(names, typed[:dot+1]+column)
			}
		}
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
}

func startingWith(prefix string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
}
