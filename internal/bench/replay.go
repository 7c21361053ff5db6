package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Replay is what sqlimpact said of a project's last commits, each against its parent.
type Replay struct {
	Commits int
	// Crashes are the runs that gave no report, and Errors every entry of the reports' errors. Each starts with its commit.
	Crashes, Errors []string
	// Unedited counts the nodes of each radius that are not among its changes, and Pruned those of them that were pruned.
	Unedited, Pruned int
	// Unknowns counts where the analysis fell back.
	Unknowns int
}

type named struct{ Name string }

type diffReport struct {
	Changes, Pruned, Unknowns []named
	Radius                    []string
	Errors                    []struct {
		Name, File, Message string
		Line                int
	}
}

// ReplayHistory runs diff on the last commits that touch the program's folder, merges aside.
func ReplayHistory(sqlimpact Program, commits int) (*Replay, error) {
	log, err := git(sqlimpact.Dir, "rev-list", "--no-merges", "--min-parents=1", "--abbrev-commit", "--max-count="+strconv.Itoa(commits), "HEAD", "--", ".")
	if err != nil {
		return nil, err
	}
	replay := &Replay{}
	for commit := range strings.FieldsSeq(log) {
		replay.Commits++
		var stderr bytes.Buffer
		cmd := sqlimpact.With("diff", "--format", "json", "--base", commit+"^", "--head", commit).command()
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		var report diffReport
		if finished(cmd) {
			err = json.Unmarshal(out, &report)
		}
		if err != nil {
			firstLine, _, _ := strings.Cut(stderr.String(), "\n")
			replay.Crashes = append(replay.Crashes, fmt.Sprintf("%s %v: %s", commit, err, firstLine))
			continue
		}
		replay.add(commit, report)
	}
	return replay, nil
}

func (r *Replay) add(commit string, report diffReport) {
	for _, e := range report.Errors {
		r.Errors = append(r.Errors, fmt.Sprintf("%s %s:%d: %s: %s", commit, e.File, e.Line, e.Name, e.Message))
	}
	for _, name := range report.Radius {
		if !slices.Contains(report.Changes, named{name}) {
			r.Unedited++
			if slices.Contains(report.Pruned, named{name}) {
				r.Pruned++
			}
		}
	}
	r.Unknowns += len(report.Unknowns)
}

func (r *Replay) String() string {
	summary := fmt.Sprintf("%d commits, %d crashes, %d errors, %d unknowns; pruned %d of the %d unedited nodes in the radius (%.1f%%)",
		r.Commits, len(r.Crashes), len(r.Errors), r.Unknowns, r.Pruned, r.Unedited, 100*float64(r.Pruned)/float64(max(1, r.Unedited)))
	return strings.Join(slices.Concat([]string{summary}, r.Crashes, r.Errors), "\n")
}
