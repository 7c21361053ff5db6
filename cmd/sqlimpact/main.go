// Command sqlimpact says what a change to a dbt project means, which models need validating, and validates them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
)

// exitTrouble is the exit code when the job could not be done. A verdict gives the others.
const exitTrouble = 2

// exitCodeError is an error that has been reported already, and only sets the exit code.
type exitCodeError int

func (e exitCodeError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func main() {
	tuneHeap()

	// The first signal cancels the work, so that scratch schemas are dropped. The second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)

	err := newRootCommand().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCodeError](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		// A DSN that was given in the wrong place is quoted back.
		fmt.Fprintln(os.Stderr, "sqlimpact:", connect.SecretsIn(os.Args[1:]...).Redact(err.Error()))
		os.Exit(exitTrouble)
	}
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "sqlimpact",
		Short: "Find out what a change to a dbt project affects",
		Long: `sqlimpact reads a dbt project at two git revisions, says what each edit means, names the few models that
need validating, and validates them. The analysis needs no dbt, no artifacts and no credentials.

Exit codes: 0 passed, 1 the gate failed, 2 the job could not be done.`,
		Example: `  sqlimpact demo                     # see it work on an example project
  sqlimpact diff                     # what does my branch affect?
  sqlimpact validate                 # and what happens to the data?
  sqlimpact lineage orders.amount    # where does a column come from, and go?`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          unknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		newDiffCommand(),
		newValidateCommand(),
		newLineageCommand(),
		newCompileCommand(),
		newExpectCommand(),
		newPublishCommand(),
		newDemoCommand(),
	)
	return root
}

// release is set by the linker in `make dist`.
var release string

// version is the release's, or the module version that Go derives from the checkout's commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return release
}
