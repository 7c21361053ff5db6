package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	binaryFlag  = flag.String("binary", "", "the sqlimpact to measure; by default it is built")
	dbtFlag     = flag.String("dbt", "", "a dbt with the postgres adapter, to measure beside it")
	runsFlag    = flag.Int("runs", 9, "how many times to run sqlimpact for one figure")
	dbtRunsFlag = flag.Int("dbt-runs", 1, "how many times to run dbt for one figure")
	modelsFlag  = flag.String("models", "100,1000,10000", "the sizes of the generated projects")
	keepFlag    = flag.String("keep", "", "a folder in which to leave the generated projects")
	projectFlag = flag.String("project", "", "the folder of a dbt project in git, for BenchmarkGiven and TestHistory")
	dialectFlag = flag.String("dialect", "", "its dialect, if it has no profile")
	baseFlag    = flag.String("base", "HEAD~1", "the revision to compare it with")
	commitsFlag = flag.Int("commits", 100, "how many of its commits to replay")
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func binary(tb testing.TB) string {
	tb.Helper()
	if *binaryFlag != "" {
		return *binaryFlag
	}
	path := filepath.Join(tb.TempDir(), "sqlimpact")
	must(output(exec.Command("go", "build", "-o", path, "../../cmd/sqlimpact")))(tb)
	return path
}

func generated(tb testing.TB, binary, dir string, shape Shape) Program {
	tb.Helper()
	if err := Generate(dir, shape); err != nil {
		tb.Fatal(err)
	}
	return Program{Dir: dir, Args: []string{binary}}
}

func given(tb testing.TB) Program {
	tb.Helper()
	if *projectFlag == "" {
		tb.Skip("needs -project")
	}
	p := Program{Dir: *projectFlag, Args: []string{binary(tb)}}
	if *dialectFlag != "" {
		return p.With("--dialect", *dialectFlag)
	}
	return p
}

// The benchmarks print Markdown tables. Each takes too long for the testing package to repeat it.

const costHeader = "\n| project | command | wall | CPU | peak memory | target |\n|---|---|---|---|---|---|"

func printCost(project, command string, cost Cost, target string) {
	fmt.Printf("| %s | %s | %d ms | %d ms | %d MB | %s |\n", project, command, cost.Wall.Milliseconds(), cost.CPU.Milliseconds(), cost.PeakBytes/1e6, target)
}

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func printBesideDbt(b *testing.B, name string, p Program, base string, ours Cost) {
	b.Helper()
	if *dbtFlag == "" {
		return
	}
	cost := must(MeasureDbt(*dbtFlag, p.Dir, base, b.TempDir(), *dbtRunsFlag))(b)
	ratio := float64(cost.Wall) / float64(ours.Wall)
	printCost(name, "`dbt ls -s state:modified+`", cost, fmt.Sprintf("%.0f times the first row's time; %s", ratio, verdict("100", ratio >= 100)))
}

func BenchmarkGiven(b *testing.B) {
	p := given(b)
	name := filepath.Base(must(git(p.Dir, "rev-parse", "--show-toplevel"))(b))
	fmt.Println(costHeader)
	var costs []Cost
	for _, command := range []string{"diff --base " + *baseFlag, "diff --base " + *baseFlag + " --head HEAD", "diff --staged", "lineage", "compile"} {
		cost := must(p.With(strings.Fields(command)...).Measure(*runsFlag))(b)
		printCost(name, "`"+command+"`", cost, "")
		costs = append(costs, cost)
	}
	printBesideDbt(b, name, p, *baseFlag, costs[0])
}

// job is a command on a generated project, run with a branch checked out or, for --staged, with its edits in the index.
type job struct {
	branch, command string
	// limit holds for projects of up to so many models.
	limit  time.Duration
	models int
}

func (j job) measure(b *testing.B, p Program) Cost {
	b.Helper()
	must(git(p.Dir, "checkout", "--quiet", "--force", "--detach", j.branch))(b)
	if strings.Contains(j.command, "--staged") {
		must(git(p.Dir, "reset", "--quiet", "--soft", "main"))(b)
	}
	return must(p.With(strings.Fields(j.command)...).Measure(*runsFlag))(b)
}

func BenchmarkGenerated(b *testing.B) {
	const diff, memoryLimit = "diff --base main", 400e6
	jobs := []job{
		{branch: Scattered, command: diff},
		{Scattered, "diff --staged", 100 * time.Millisecond, 1000},
		{Readme, "diff --staged", 20 * time.Millisecond, 1000},
		{RootColumn, diff, time.Second, 10000},
		{RootFilter, diff, time.Second, 10000},
		{branch: RootColumn, command: diff + " --format json"},
		{branch: RootColumn, command: diff + " --format markdown"},
		{branch: RootColumn, command: diff + " --format html"},
		{"main", "lineage", time.Second, 10000},
		{branch: "main", command: "lineage --format json"},
		{branch: "main", command: "compile"},
	}
	binary, parent := binary(b), *keepFlag
	if parent == "" {
		parent = b.TempDir()
	}
	fmt.Println(costHeader)
	for size := range strings.SplitSeq(*modelsFlag, ",") {
		models, name := must(strconv.Atoi(size))(b), size+" models"
		p := generated(b, binary, filepath.Join(parent, size), Typical(models))
		var costs []Cost
		for _, j := range jobs {
			cost, target := j.measure(b, p), ""
			if models <= j.models {
				target = verdict(fmt.Sprintf("%v, 400 MB", j.limit), cost.Wall < j.limit && cost.PeakBytes < memoryLimit)
			}
			printCost(name, fmt.Sprintf("`%s`, %s", j.command, j.branch), cost, target)
			costs = append(costs, cost)
		}
		must(git(p.Dir, "checkout", "--quiet", "--force", jobs[0].branch))(b)
		printBesideDbt(b, name, p, "main", costs[0])
	}
}

func BenchmarkScaling(b *testing.B) {
	binary := binary(b)
	fmt.Println("\n| ten times the | from | wall | then | ratio | target |\n|---|---|---|---|---|---|")
	for _, axis := range []struct {
		name, branch string
		from         int
		size         func(*Shape) *int
	}{
		{"models", RootColumn, 1000, func(s *Shape) *int { return &s.Models }},
		{"columns", RootColumn, 30, func(s *Shape) *int { return &s.Columns }},
		{"CTEs", RootColumn, 2, func(s *Shape) *int { return &s.CTEs }},
		{"edits", Scattered, 20, func(s *Shape) *int { return &s.Edits }},
		{"history", Scattered, 1000, func(s *Shape) *int { return &s.History }},
	} {
		wall := func(size int) time.Duration {
			shape, dir := Typical(1000), b.TempDir()
			*axis.size(&shape) = size
			defer func() { _ = os.RemoveAll(dir) }()
			return job{branch: axis.branch, command: "diff --base main"}.measure(b, generated(b, binary, dir, shape)).Wall
		}
		small, large := wall(axis.from), wall(10*axis.from)
		ratio := float64(large) / float64(small)
		fmt.Printf("| %s | %d | %d ms | %d ms | %.1f | %s |\n", axis.name, axis.from, small.Milliseconds(), large.Milliseconds(), ratio, verdict("12", ratio <= 12))
	}
}

func TestHistory(t *testing.T) {
	replay := must(ReplayHistory(given(t), *commitsFlag))(t)
	t.Log("\n", replay)
	if len(replay.Crashes) > 0 {
		t.Fail()
	}
}

// The figures mean something only if the generated project is analysed exactly, and the replay counts what happened.
func TestReplayOfGeneratedProject(t *testing.T) {
	p := generated(t, binary(t), t.TempDir(), Typical(100))
	commit := func(message string) {
		must(git(p.Dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--all", "--message", message))(t)
	}
	edit := func(path, content string) {
		if err := os.WriteFile(filepath.Join(p.Dir, path), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit(rootPath, strings.Replace(rootModel, "plan", "upper(plan) as plan", 1))
	commit("Redefine a column that nothing reads")
	replay := must(ReplayHistory(p, 10))(t)
	if want := "1 commits, 0 crashes, 0 errors, 0 unknowns; pruned 99 of the 99 unedited nodes in the radius (100.0%)"; replay.String() != want {
		t.Errorf("got  %s\nwant %s", replay, want)
	}

	edit(modelPath(98), "select missing from {{ ref('accounts') }}")
	commit("Break a model")
	edit("dbt_project.yml", "name: [")
	commit("Break the project")
	replay = must(ReplayHistory(p, 2))(t)
	if len(replay.Crashes) != 1 || len(replay.Errors) != 1 || !strings.Contains(replay.Errors[0], modelPath(98)) {
		t.Errorf("want a crash, and an error in %s; got %s", modelPath(98), replay)
	}
	if _, err := p.With("lineage").Measure(1); err == nil {
		t.Error("a run that could not do its job was measured")
	}
}
