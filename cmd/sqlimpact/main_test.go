package main

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sqlimpact": main})
}

// TestScripts runs testdata/script. Beside testscript's own commands, a script has:
//
//	commit MESSAGE     commits everything in the current folder, making it a repository if it is in none
//	exit CODE CMD...   runs a program, which must end with that exit code
//	names LIST NAME... checks that a list of the JSON report on stdout names just these, in any order
//	edit FILE OLD NEW  replaces text in a file, which must hold it
//	shop               writes a project into the current folder; see testdata/shop.txtar
//
// $SOURCE is this module's folder. [ci] holds where a missing tool must fail a script, not skip it.
func TestScripts(t *testing.T) {
	source, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(source, "testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SOURCE", source)
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			// The race detector would otherwise sleep for a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
				env.Setenv(role+"_NAME", "test")
				env.Setenv(role+"_EMAIL", "test@example.com")
				env.Setenv(role+"_DATE", "2025-01-01T00:00:00Z")
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "ci" {
				return false, errors.New("unknown condition " + name)
			}
			return os.Getenv("CI") == "true", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"commit": commit, "edit": edit, "exit": expectExit, "names": expectNames, "shop": writeShop,
		},
	})
}

func commit(ts *testscript.TestScript, _ bool, args []string) {
	if ts.Exec("git", "rev-parse") != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch", "main"))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message", strings.Join(args, " ")))
}

func edit(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}

func expectExit(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func expectNames(ts *testscript.TestScript, _ bool, args []string) {
	var lists map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &lists))
	var entries []struct{ Name string }
	ts.Check(json.Unmarshal(lists[args[0]], &entries))
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(args[1:]))) {
		ts.Fatalf("%s names %q, want %q", args[0], got, args[1:])
	}
}

func writeShop(ts *testscript.TestScript, _ bool, _ []string) {
	archive, err := txtar.ParseFile(filepath.Join(ts.Getenv("SOURCE"), "testdata", "shop.txtar"))
	ts.Check(err)
	ts.Check(txtar.Write(archive, ts.MkAbs(".")))
}

func TestEveryCommandHasExamples(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %s lacks a summary or an example", cmd.CommandPath())
		}
	}
}
