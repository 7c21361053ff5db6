package report

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate"
)

// Status is how a run ended.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Incomplete means that the gate found nothing, but something that it needed could not be run.
	Incomplete Status = "incomplete"
)

// Verdict is the gate's answer.
type Verdict struct {
	Status Status `json:"status"`
	// Summary is the line that heads every report.
	Summary string `json:"summary"`
	// FailOn is the gate, as --fail-on takes it.
	FailOn string `json:"fail_on"`
	// Findings holds all that some gate could fail on, gravest first.
	Findings []Finding `json:"findings"`
}

// ExitCode is 0 when the gate passed, 1 when it failed, and 2 when the job could not be done.
func (v Verdict) ExitCode() int {
	switch v.Status {
	case Passed:
		return 0
	case Failed:
		return 1
	default:
		return 2
	}
}

func (r *Report) judge(gate Gate, files fs.FS) Verdict {
	v := Verdict{Status: Passed, Summary: r.summary(), FailOn: gate.String(), Findings: r.findings(files)}
	acknowledger := r.acknowledger()
	for i := range v.Findings {
		finding := &v.Findings[i]
		finding.Acknowledged = acknowledger.reason(*finding)
		// A note on the whole project is no fault of this change, and has no name to acknowledge it by.
		aboutProject := finding.Level == LevelUnknown && finding.Name == ""
		finding.Fails = gate.failsOn(finding.Level) && finding.Acknowledged == "" && !aboutProject
		if finding.Fails {
			v.Status = Failed
		}
	}
	if v.Status == Passed && r.leftUndone() {
		v.Status = Incomplete
	}
	return v
}

// leftUndone reports whether a node or a test could not be run. What a failure kept from running is a part of that
// failure, and passes with it under --fail-on never.
func (r *Report) leftUndone() bool {
	failed := map[string]bool{}
	for _, result := range r.results() {
		failed[result.Name] = result.Status == validate.Failed || failed[result.Blocker]
		if failed[result.Name] {
			continue
		}
		if result.Status == validate.NotRun || slices.ContainsFunc(result.Tests, func(t validate.TestResult) bool { return t.Status == validate.TestNotRun }) {
			return true
		}
	}
	return false
}

// at lists the findings of one level.
func (v Verdict) at(level Level) []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return f.Level != level })
}

// concerns lists what a reviewer should not pass over, whatever the gate says.
func (v Verdict) concerns() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool {
		return f.Acknowledged != "" || f.Level != LevelError && f.Level != LevelWarning && f.Level != LevelDifferent
	})
}

// failures lists what fails the gate.
func (v Verdict) failures() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return !f.Fails })
}

// tone is how a verdict should strike its reader. A gate that passes is no all-clear while something needs a look.
func (v Verdict) tone() tone {
	switch {
	case v.Status == Failed:
		return toneBad
	case v.Status == Incomplete || len(v.concerns()) > 0:
		return toneDoubtful
	}
	return toneGood
}

type tone string

const (
	toneGood     tone = "good"
	toneDoubtful tone = "doubtful"
	toneBad      tone = "bad"
)

// sentence says what the gate decided, and on what.
func (v Verdict) sentence() string {
	switch {
	case v.Status == Failed:
		return "Failed on " + countLevels(v.failures()) + "."
	case v.Status == Incomplete:
		return "Incomplete: some of the checks could not be run."
	case len(v.concerns()) > 0:
		return "Passed, with " + countLevels(v.concerns()) + " to review."
	}
	return "Passed."
}

func countLevels(findings []Finding) string {
	levels := map[Level]int{}
	for _, finding := range findings {
		levels[finding.Level]++
	}
	var counts tally
	counts.add(levels[LevelError], "error", "errors")
	counts.add(levels[LevelWarning], "warning", "warnings")
	counts.add(levels[LevelBreaking], "breaking edit", "breaking edits")
	counts.add(levels[LevelPartialBreaking], "partial-breaking edit", "partial-breaking edits")
	counts.add(levels[LevelDifferent], "data difference", "data differences")
	counts.add(levels[LevelUnknown], "unknown", "unknowns")
	last := max(len(counts)-1, 0)
	return joinSet(" and ", strings.Join(counts[:last], ", "), strings.Join(counts[last:], ""))
}

// tally collects the counts that are not zero.
type tally []string

func (t *tally) add(n int, one, many string) {
	if n > 0 {
		*t = append(*t, count(n, one, many))
	}
}

// Quiet reports whether the change leaves every model alone.
func (r *Report) Quiet() bool {
	return len(r.Changes) == 0 && len(r.Radius) == 0 && len(r.Errors) == 0 && len(r.Warnings) == 0 && len(r.results()) == 0
}

func (r *Report) summary() string {
	if r.Quiet() {
		return "No model is affected"
	}
	parts := tally{count(len(r.Changes), "edit", "edits"), r.reachSummary()}
	if r.validated() {
		parts = append(parts, r.dataSummary()...)
	} else {
		parts.add(len(r.failing()), "will fail", "will fail")
	}
	return strings.Join(parts, ", ")
}

func (r *Report) reachSummary() string {
	radius := count(len(r.Radius), "model", "models")
	switch {
	case len(r.Radius) == 0:
		return "no model needs validating"
	case r.validated():
		ran := 0
		for _, result := range r.Results {
			if result.Role == validate.RoleValidate && result.Status != validate.NotRun {
				ran++
			}
		}
		return number(ran) + " of " + radius + " validated"
	case len(r.Validate) == 1 || len(r.Radius) == 1:
		return number(len(r.Validate)) + " of " + radius + " needs validating"
	default:
		return number(len(r.Validate)) + " of " + radius + " need validating"
	}
}

func (r *Report) dataSummary() tally {
	statuses := map[validate.Status]int{}
	var tests, testsNotRun int
	for _, result := range r.results() {
		statuses[result.Status]++
		for _, test := range result.Tests {
			if test.NewlyFails() {
				tests++
			}
			if test.Status == validate.TestNotRun {
				testsNotRun++
			}
		}
	}
	var parts tally
	parts.add(statuses[validate.Different], "differs", "differ")
	parts.add(len(r.failing()), "fails", "fail")
	parts.add(tests, "test newly fails", "tests newly fail")
	parts.add(statuses[validate.NotRun], "not run", "not run")
	if statuses[validate.NotRun] == 0 {
		parts.add(testsNotRun, "test not run", "tests not run")
	}
	if len(parts) == 0 && statuses[validate.Same] > 0 {
		return tally{"none differs"}
	}
	return parts
}

// failing holds the names of what will not build or did not, from scratch or over its stored rows.
func (r *Report) failing() map[string]bool {
	names := map[string]bool{}
	for _, problem := range r.Errors {
		names[problem.Name] = true
	}
	for _, result := range r.results() {
		if result.Status == validate.Failed ||
			result.Incremental != nil && result.Incremental.Status == validate.Failed ||
			result.Snapshot != nil && result.Snapshot.Status == validate.Failed {
			names[result.Name] = true
		}
	}
	return names
}
