// Package bench measures the sqlimpact binary as a whole process: its time and memory beside dbt's, on generated
// projects and on any other, and its answers over a project's history. The tests are the way in:
//
//	go test ./internal/bench -run - -bench 'Generated|Scaling' -dbt dbt
//	go test ./internal/bench -run - -bench Given -project path/to/project -base HEAD~1 -dbt dbt
//	go test ./internal/bench -v -run History -project path/to/project -commits 100
//
// Cold means that neither program has a cache of its own. The operating system's file cache is warm for both.
package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Program is a command line, and where to run it.
type Program struct {
	Dir  string
	Args []string
	// Env adds to the environment.
	Env []string
}

// With returns the program with more arguments.
func (p Program) With(args ...string) Program {
	p.Args = slices.Concat(p.Args, args)
	return p
}

func (p Program) command() *exec.Cmd {
	cmd := exec.Command(p.Args[0], p.Args[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = append(cmd.Environ(), p.Env...)
	return cmd
}

// Cost is what one run of a program took, its child processes included.
type Cost struct {
	Wall, CPU time.Duration
	// PeakBytes is the resident size of the largest process.
	PeakBytes int64
}

// Measure gives the cost of the median run by wall time, with the highest peak of any. Output is thrown away.
// A failed gate, which is exit status 1 in sqlimpact, is a finished run.
func (p Program) Measure(runs int) (Cost, error) {
	costs := make([]Cost, runs)
	var peak int64
	for i := range costs {
		var stderr bytes.Buffer
		cmd := p.command()
		cmd.Stderr = &stderr
		start := time.Now()
		if err := cmd.Run(); !finished(cmd) {
			return Cost{}, fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
		}
		costs[i] = Cost{Wall: time.Since(start), CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
		peak = max(peak, peakBytes(cmd.ProcessState))
	}
	slices.SortFunc(costs, func(a, b Cost) int { return cmp.Compare(a.Wall, b.Wall) })
	median := costs[runs/2]
	median.PeakBytes = peak
	return median, nil
}

func finished(cmd *exec.Cmd) bool {
	status := cmd.ProcessState.ExitCode()
	return status == 0 || status == 1
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// MeasureDbt gives the cost of a cold `dbt ls -s state:modified+` in a project's work tree, against a base revision.
// It uses the postgres adapter whatever the project's own is, since listing connects to nothing, and writes only to
// the folder scratch.
func MeasureDbt(dbt, project, base, scratch string, runs int) (Cost, error) {
	if err := os.WriteFile(filepath.Join(scratch, "profiles.yml"), []byte(profilesFile), 0o600); err != nil {
		return Cost{}, err
	}
	baseProject, err := checkOut(project, base, filepath.Join(scratch, "base"))
	if err != nil {
		return Cost{}, err
	}
	in := func(dir string, args ...string) Program {
		return Program{Dir: dir, Args: []string{dbt}, Env: []string{"DO_NOT_TRACK=1"}}.With(args...).
			With("--no-partial-parse", "--profiles-dir", scratch, "--profile", "bench", "--log-path", scratch)
	}
	state := filepath.Join(scratch, "state")
	if _, err := output(in(baseProject, "parse", "--target-path", state).command()); err != nil {
		return Cost{}, err
	}
	return in(project, "ls", "-s", "state:modified+", "--state", state, "--target-path", filepath.Join(scratch, "target")).Measure(runs)
}

// checkOut copies a revision of a project's repository to dir, with a link to the installed packages, and returns the
// project's folder there.
func checkOut(project, revision, dir string) (string, error) {
	var root, prefix, commit string
	for arg, answer := range map[string]*string{"--show-toplevel": &root, "--show-prefix": &prefix, revision: &commit} {
		var err error
		if *answer, err = git(project, "rev-parse", arg); err != nil {
			return "", err
		}
	}
	if _, err := git(root, "clone", "--quiet", "--shared", "--no-checkout", ".", dir); err != nil {
		return "", err
	}
	if _, err := git(dir, "checkout", "--quiet", commit); err != nil {
		return "", err
	}
	copied := filepath.Join(dir, prefix)
	return copied, os.Symlink(filepath.Join(root, prefix, "dbt_packages"), filepath.Join(copied, "dbt_packages"))
}
