package report

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/lineage"
)

// Finding is one thing that a gate can fail on, whether the analysis or the data showed it.
type Finding struct {
	Level Level `json:"level"`
	lineage.Problem
	// Excerpt is the line that an error points at, and its neighbours.
	Excerpt []SourceLine `json:"excerpt,omitempty"`
	// Acknowledged is the reason for which the finding is accepted.
	Acknowledged string `json:"acknowledged,omitempty"`
	// Fails is whether the finding fails this run's gate.
	Fails bool `json:"fails"`
}

// subject names what the finding is about.
func (f Finding) subject() string { return cmp.Or(f.Name, "project") }

// text says the finding with the name of its node.
func (f Finding) text() string {
	text := joinSet(": ", f.Name, f.Message)
	if f.Acknowledged != "" {
		text += " (acknowledged: " + f.Acknowledged + ")"
	}
	return text
}

// alike groups the findings that say the same of several nodes. An error is told on its own, with its place.
func alike(findings []Finding) [][]Finding {
	type key struct {
		message, acknowledged string
		alone                 int
	}
	alone := 0
	return groupBy(findings, func(f Finding) key {
		if f.Level == LevelError || f.Name == "" {
			alone++
			return key{alone: alone}
		}
		return key{message: f.Message, acknowledged: f.Acknowledged}
	})
}

func (r *Report) findings(files fs.FS) []Finding {
	findings := []Finding{}
	predicted := map[string]bool{}
	excerpts := excerpts{files: files, lines: map[string][]string{}}
	for i, problem := range r.Errors {
		predicted[problem.Name] = true
		finding := Finding{Level: LevelError, Problem: problem}
		// Several errors on one line share its excerpt.
		if next := i + 1; next == len(r.Errors) || r.Errors[next].File != problem.File || r.Errors[next].Line != problem.Line {
			finding.Excerpt = excerpts.at(problem.File, problem.Line)
		}
		findings = append(findings, finding)
	}
	for _, warning := range r.Warnings {
		findings = append(findings, Finding{Level: LevelWarning, Problem: warning.Problem})
	}
	for _, change := range r.Changes {
		if change.Class != classify.NonBreaking {
			findings = append(findings, editFinding(change))
		}
	}
	nodeFiles := map[string]string{}
	for _, entry := range r.entries() {
		if entry.Head != nil {
			nodeFiles[entry.Name] = entry.Head.File
		}
	}
	for _, result := range r.results() {
		// A failure that the analysis foresaw is told once, with its line.
		if result.Status != validate.Failed || !predicted[result.Name] {
			findings = append(findings, resultFindings(result, nodeFiles[result.Name])...)
		}
	}
	for _, problem := range r.Unknowns {
		findings = append(findings, Finding{Level: LevelUnknown, Problem: problem})
	}
	order := GateNames()
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return slices.Index(order, string(a.Level)) - slices.Index(order, string(b.Level))
	})
	return findings
}

func editFinding(change classify.Change) Finding {
	problem := lineage.Problem{Name: change.Name, File: change.File, Message: string(change.Class) + " edit"}
	for _, reason := range change.Reasons {
		problem.Line = cmp.Or(problem.Line, reason.Line)
	}
	problem.Message = joinSet(": ", problem.Message, strings.Join(editLines(change), "; "))
	return Finding{Level: Level(change.Class), Problem: problem}
}

func resultFindings(result *validate.Result, file string) []Finding {
	var findings []Finding
	add := func(level Level, file string, line int, message string) {
		findings = append(findings, Finding{Level: level, Problem: lineage.Problem{Name: result.Name, File: file, Line: line, Message: message}})
	}
	switch {
	case result.Status == validate.Failed:
		add(LevelError, file, 0, joinSet(": ", "does not build", result.Message))
	case result.Status != validate.Different || result.OnlyNoise():
	case result.Role == validate.RolePruned || result.Role == validate.RoleBuild:
		add(LevelError, file, 0, "was held to be unchanged, yet its data differs: "+dataSentence(result))
	default:
		add(LevelDifferent, file, 0, dataSentence(result))
	}
	if run := result.Incremental; run != nil && run.Status == validate.Failed {
		add(LevelError, file, 0, incrementalText(run))
	}
	if run := result.Snapshot; run != nil && run.Status == validate.Failed {
		add(LevelError, file, 0, snapshotText(run))
	}
	for _, test := range result.Tests {
		if level, isNew := testLevel(test); isNew {
			add(level, test.File, test.Line, testText(test))
		}
	}
	for _, expectation := range result.Expectations {
		switch expectation.Status {
		case validate.TestFail:
			add(LevelError, file, 0, expectationText(expectation))
		case validate.TestWarn:
			add(LevelWarning, file, 0, expectationText(expectation))
		}
	}
	return findings
}

// testLevel says how grave a test's outcome is, if it is worse than at base.
func testLevel(test validate.TestResult) (level Level, isNew bool) {
	if test.NewlyFails() {
		return LevelError, true
	}
	return LevelWarning, test.Status == validate.TestWarn && test.BaseStatus != validate.TestWarn
}
