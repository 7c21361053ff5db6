package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
)

// acknowledgePrefix starts a line of a pull request's description that acknowledges an edit.
const acknowledgePrefix = "sqlimpact-ack:"

// reasonPlaceholder is what a hint leaves for the author to fill in.
const reasonPlaceholder = "REASON"

// maxHints is how many acknowledgements a report proposes.
const maxHints = 5

// Acknowledgement says that the change to a node is intended. It never excuses a failure.
type Acknowledgement struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// ParseAcknowledgement reads "NAME: reason".
func ParseAcknowledgement(text string) (Acknowledgement, error) {
	// A name can hold colons, so one that a space follows is tried first.
	name, reason, found := strings.Cut(text, ": ")
	if !found {
		name, reason, _ = strings.Cut(text, ":")
	}
	a := Acknowledgement{Name: strings.TrimSpace(name), Reason: strings.TrimSpace(reason)}
	if inner, quoted := strings.CutPrefix(a.Name, "`"); quoted {
		a.Name = strings.TrimSuffix(inner, "`")
	}
	if a.Name == "" || a.Reason == "" || a.Reason == reasonPlaceholder {
		return a, fmt.Errorf("acknowledgement %q needs a name and a reason, as in \"orders: refunds are now left out\"", strings.TrimSpace(text))
	}
	return a, nil
}

// FindAcknowledgements reads the lines "sqlimpact-ack: NAME: reason" of a pull request's description. A line that
// lacks a name or a reason acknowledges nothing, nor does one that reviewers cannot see.
func FindAcknowledgements(text string) []Acknowledgement {
	var found []Acknowledgement
	for line := range strings.Lines(withoutComments(text)) {
		line = strings.TrimLeft(line, " \t-*")
		if len(line) < len(acknowledgePrefix) || !strings.EqualFold(line[:len(acknowledgePrefix)], acknowledgePrefix) {
			continue
		}
		if a, err := ParseAcknowledgement(line[len(acknowledgePrefix):]); err == nil {
			found = append(found, a)
		}
	}
	return found
}

// withoutComments removes HTML comments, in which a pull request's template keeps its examples.
func withoutComments(text string) string {
	var visible strings.Builder
	for text != "" {
		before, comment, _ := strings.Cut(text, "<!--")
		visible.WriteString(before)
		_, text, _ = strings.Cut(comment, "-->")
	}
	return visible.String()
}

// acknowledger says which findings the acknowledgements cover.
type acknowledger struct {
	reasons map[string]string
	parents map[string][]string
	// causes holds the nodes whose own edit can change data, and carriers those that can pass a difference on.
	causes, carriers map[string]bool
	blamed           map[string]blame
}

// blame is where a node's difference can come from.
type blame struct {
	// reason is that of an acknowledged node upstream.
	reason string
	// open names the first few edits that reach the node too, and that no one acknowledged.
	open []string
}

func (r *Report) acknowledger() *acknowledger {
	a := &acknowledger{
		reasons: map[string]string{}, parents: r.Parents,
		causes: map[string]bool{}, carriers: map[string]bool{}, blamed: map[string]blame{},
	}
	for _, given := range r.Acknowledgements {
		a.reasons[strings.ToLower(given.Name)] = given.Reason
	}
	for _, change := range r.Changes {
		a.causes[change.Name] = change.Class != classify.NonBreaking
		a.carriers[change.Name] = true
	}
	for _, kept := range r.Validate {
		a.carriers[kept.Name] = true
	}
	return a
}

// reason gives the reason for which a finding is accepted, or nothing.
func (a *acknowledger) reason(finding Finding) string {
	switch finding.Level {
	case LevelError:
		return ""
	case LevelDifferent:
		if b := a.blame(finding.Name); len(b.open) == 0 {
			return b.reason
		}
		return ""
	default:
		return a.reasons[strings.ToLower(finding.Name)]
	}
}

func (a *acknowledger) blame(name string) blame {
	if reason := a.reasons[strings.ToLower(name)]; reason != "" {
		return blame{reason: reason}
	}
	b, known := a.blamed[name]
	if known {
		return b
	}
	if a.causes[name] {
		b.open = []string{name}
	}
	// The parents of both revisions together can form a cycle.
	a.blamed[name] = b
	for _, parent := range a.parents[name] {
		if a.carriers[parent] {
			upstream := a.blame(parent)
			b = blame{reason: cmp.Or(b.reason, upstream.reason), open: withHints(b.open, upstream.open...)}
		}
	}
	a.blamed[name] = b
	return b
}

// acknowledgementText gives the reason, and says when the name is not one that the change reaches.
func (r *Report) acknowledgementText(a Acknowledgement) string {
	named := func(name string) bool { return strings.EqualFold(name, a.Name) }
	if slices.ContainsFunc(r.Radius, named) || slices.ContainsFunc(r.Verdict.Findings, func(f Finding) bool { return named(f.Name) }) {
		return a.Reason
	}
	return a.Reason + " (no effect: the change reaches nothing of this name)"
}

// acknowledgeHints gives the first few acknowledgements that the gate still waits for. A difference in the data is
// acknowledged at the edits that cause it.
func (r *Report) acknowledgeHints() []string {
	a := r.acknowledger()
	var names []string
	for _, finding := range r.Verdict.failures() {
		switch {
		case finding.Level == LevelError || finding.Name == "":
		case finding.Level == LevelDifferent && len(a.blame(finding.Name).open) > 0:
			names = withHints(names, a.blame(finding.Name).open...)
		default:
			names = withHints(names, finding.Name)
		}
	}
	return each(names, func(name string) string { return name + ": " + reasonPlaceholder })
}

// withHints adds the names that a list lacks, up to maxHints.
func withHints(list []string, names ...string) []string {
	for _, name := range names {
		if len(list) < maxHints && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
