package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/analysis"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

func newExpectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "expect MODEL...",
		Short: "Learn rules from a model's data and write them as a dbt test",
		Long: `Build each model, or with --defer read it from production, and learn the rules that its data follows: never
null, unique, a small set of values, a sign, a range. Each model's rules become one singular test, which needs no
package. Value sets and ranges come from the rows, so read the file before you commit it.`,
		Example: `  sqlimpact expect orders                         # writes tests/expectations/orders_expectations.sql
  sqlimpact expect orders customers --defer prod  # learn from production's tables
  sqlimpact expect orders --print`,
	}
	var project analysis.Options
	addProjectFlags(cmd, &project)
	engine := addEngineFlags(cmd)
	toStdout := cmd.Flags().Bool("print", false, "print the tests instead of writing them")
	force := cmd.Flags().Bool("force", false, "replace a test that was written before")
	cmd.ValidArgsFunction = completeModels(&project, false)

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 {
			return errors.New("name the models to learn from, as in `sqlimpact expect orders`")
		}
		workspace, err := analysis.Inspect(cmd.Context(), project)
		if err != nil {
			return err
		}
		defer workspace.Close()
		nodes, files, err := expectationFiles(workspace, names, *toStdout || *force)
		if err != nil {
			return err
		}
		options, err := engine.options(cmd, workspace, project.Target, workspace.Project.Nodes)
		if err != nil {
			return err
		}
		// A test must hold for the whole table.
		options.Window = ""
		learned, err := validate.Learn(cmd.Context(), workspace.Project, lineage.New(workspace.Project, workspace.Lineage()), nodes, options)
		if err != nil {
			return err
		}
		for i, test := range learned {
			switch {
			case test.Rules == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "%s: too few rows, or no rule that a test does not check already\n", nodes[i].Name)
			case *toStdout:
				fmt.Fprint(cmd.OutOrStdout(), test.SQL)
			default:
				if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o777), os.WriteFile(files[i], []byte(test.SQL), 0o666)); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "wrote %s (rules: %d)\n", files[i], test.Rules)
			}
		}
		return nil
	}
	return cmd
}

// expectationFiles finds the nodes, and the file for each one's test. The user may have edited one that exists.
func expectationFiles(w *analysis.Workspace, names []string, mayExist bool) (nodes []*manifest.Node, files []string, err error) {
	layout, err := manifest.ReadLayout(w.Files, w.Dir)
	if err != nil {
		return nil, nil, err
	}
	if len(layout.TestPaths) == 0 || !filepath.IsLocal(layout.TestPaths[0]) {
		return nil, nil, errors.New("test-paths in dbt_project.yml must start with a folder of the project")
	}
	for _, name := range names {
		node, err := w.Node(name)
		if err != nil {
			return nil, nil, err
		}
		base := strings.NewReplacer(".", "_", "/", "_", `\`, "_").Replace(node.Name) + "_expectations.sql"
		file := nearby(filepath.Join(w.Path, layout.TestPaths[0], "expectations", base))
		if _, err := os.Lstat(file); !mayExist && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%s exists: pass --force to replace it", file)
		}
		if !slices.Contains(nodes, node) {
			nodes, files = append(nodes, node), append(files, file)
		}
	}
	return nodes, files, nil
}
