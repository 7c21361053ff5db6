package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sqlimpact/sqlimpact/internal/suggest"
)

// cobra explains a misuse over several lines, or not at all. These give it one line, like every other error.

func seeHelp(cmd *cobra.Command) string { return "see `" + cmd.CommandPath() + " --help`" }

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return fmt.Errorf("unknown command %q: %s", args[0], suggest.Or(args[0], names, seeHelp(root)))
}

func explainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return fmt.Errorf("%w; %s", err, seeHelp(cmd))
	}
	if !cmd.HasParent() && cmd.Flags().NArg() > 0 {
		return unknownCommand(cmd, cmd.Flags().Args())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("%w; %s", err, suggest.Or("--"+unknown.GetSpecifiedName(), names, seeHelp(cmd)))
}

// atMost accepts up to count arguments.
func atMost(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) <= count {
			return nil
		}
		advice := seeHelp(cmd)
		if cmd.Flags().Lookup("base") != nil {
			advice = "name revisions with --base and --head"
		}
		return fmt.Errorf("unexpected argument %q: %s", args[count], advice)
	}
}
