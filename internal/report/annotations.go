package report

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// maxAnnotations is how many of each kind GitHub shows for a step. It drops the rest without a word.
const maxAnnotations = 10

// severity is how a finding is marked on the user's file.
type severity struct{ github, gitlab string }

func (f Finding) severity() severity {
	switch {
	case f.Fails || f.Level == LevelError:
		return severity{"error", "critical"}
	case f.Level == LevelWarning && f.Acknowledged == "":
		return severity{"warning", "major"}
	default:
		return severity{"notice", "info"}
	}
}

// marks lists the findings that belong on a file. A difference in the data has no line, and an unknown is no fault of
// the file, so those are marked only if they fail the gate.
func (r *Report) marks() []Finding {
	var marks []Finding
	for _, finding := range r.Verdict.Findings {
		if finding.Fails || finding.Level != LevelDifferent && finding.Level != LevelUnknown {
			marks = append(marks, finding)
		}
	}
	return marks
}

// Annotations gives the workflow commands that mark the findings on a GitHub pull request's files.
func (r *Report) Annotations() string {
	escapeData := strings.NewReplacer("%", "%25")
	escapeProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	byKind := map[string][]Finding{}
	for _, finding := range r.marks() {
		kind := finding.severity().github
		byKind[kind] = append(byKind[kind], finding)
	}
	var b strings.Builder
	for _, kind := range []string{"error", "warning", "notice"} {
		findings := byKind[kind]
		for i, finding := range findings {
			if i == maxAnnotations-1 && len(findings) > maxAnnotations {
				fmt.Fprintf(&b, "::%s title=sqlimpact::%s more are in the report\n", kind, number(len(findings)-i))
				break
			}
			fmt.Fprintf(&b, "::%s title=sqlimpact", kind)
			if finding.File != "" {
				fmt.Fprintf(&b, ",file=%s,line=%d", escapeProperty.Replace(printable(finding.File)), max(finding.Line, 1))
			}
			fmt.Fprintf(&b, "::%s\n", escapeData.Replace(printable(finding.text())))
		}
	}
	return b.String()
}

// StepOutputs gives the lines that set the outputs of a GitHub step.
func (r *Report) StepOutputs() string {
	return fmt.Sprintf("verdict=%s\nsummary=%s\nselector=%s\ncount=%d\n",
		printable(string(r.Verdict.Status)), printable(r.Verdict.Summary), printable(r.Selector), r.Selected())
}

// codeQualityIssue is an entry of GitLab's code quality report, which marks lines of a merge request.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func (r *Report) codeQuality() []codeQualityIssue {
	issues := []codeQualityIssue{}
	for _, finding := range r.marks() {
		if finding.File == "" {
			continue
		}
		issue := codeQualityIssue{
			Description: printable(finding.text()),
			CheckName:   "sqlimpact/" + string(finding.Level),
			Fingerprint: fmt.Sprintf("%x", sha256.Sum256([]byte(place(finding.File, finding.Line)+"\n"+finding.text()))),
			Severity:    finding.severity().gitlab,
		}
		issue.Location.Path, issue.Location.Lines.Begin = finding.File, max(finding.Line, 1)
		issues = append(issues, issue)
	}
	return issues
}
