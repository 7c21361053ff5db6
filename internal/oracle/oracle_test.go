package oracle

import (
	"context"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	editsFlag    = flag.Int("edits", 300, "how many edits to judge")
	seedFlag     = flag.Uint64("seed", 1, "picks the projects and the edits")
	projectFlag  = flag.String("project", "", "the folder of a dbt project in git that builds from seeds, for TestGiven")
	schemaFlag   = flag.String("schema", "", "its target's schema, if its sources look for the seeds in one")
	showFlag     = flag.Int("show", 3, "how many faults of each kind to shrink and print")
	needlessFlag = flag.String("needless", "", "also print models that were selected and did not change, after this kind of `edit`")
)

func TestGenerated(t *testing.T) {
	run(t, Oracle{Dir: ".", Lifelike: true}, Generated(*seedFlag, 25))
}

func TestGiven(t *testing.T) {
	if *projectFlag == "" {
		t.Skip("needs -project")
	}
	out, err := exec.Command("git", "-C", *projectFlag, "rev-parse", "--show-toplevel", "--show-prefix").Output()
	if err != nil {
		t.Fatalf("%s is not in a git repository: %v", *projectFlag, err)
	}
	root, dir, _ := strings.Cut(string(out), "\n")
	oracle := Oracle{Dir: path.Clean(strings.TrimSpace(dir)), Schema: *schemaFlag}
	files := readProject(t, os.DirFS(root))
	editable, failures, err := oracle.Built(t.Context(), files)
	if err != nil || len(editable) == 0 {
		t.Fatalf("no model builds: %v %q", err, failures)
	}
	t.Logf("%d models build and have rows, and %d do not\n%s", len(editable), len(failures), strings.Join(failures, "\n"))
	run(t, oracle, Given(files, editable, *seedFlag, 50))
}

func readProject(t *testing.T, repository fs.FS) Files {
	t.Helper()
	files := Files{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".sql", ".yml", ".yaml", ".csv"}, filepath.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(repository, name)
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func run(t *testing.T, oracle Oracle, series Series) {
	t.Helper()
	tally, err := oracle.Run(t.Context(), series, *editsFlag)
	if err != nil {
		t.Fatal(err)
	}
	t.Log("\n", tally)
	show := func(examples []Example, report func(...any)) {
		examples = slices.CompactFunc(examples, func(a, b Example) bool { return a.order == b.order })
		for _, example := range examples[:min(*showFlag, len(examples))] {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			report("\n", oracle.Shrink(ctx, example))
			cancel()
		}
	}
	for _, kind := range []FindingKind{MissedModel, MissedColumn, FalseError} {
		if faults := tally.Of(kind); len(faults) > 0 {
			t.Errorf("%d %ss", len(faults), kind)
			show(faults, t.Error)
		}
	}
	show(only(tally.Of(Needless), func(e Example) bool { return slices.Equal(e.Kinds, []string{*needlessFlag}) }), t.Log)
}
