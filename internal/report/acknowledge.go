package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
)

// acknowledgePrefix starts a line of a pull request's description or a commit message that acknowledges an edit.
const acknowledgePrefix = "sqlimpact-ack:"

// Acknowledgement says that the change to a node is intended. It never excuses a failure.
type Acknowledgement struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// ParseAcknowledgement reads "NAME: reason".
func ParseAcknowledgement(text string) (Acknowledgement, error) {
	name, reason, _ := strings.Cut(text, ":")
	a := Acknowledgement{Name: strings.Trim(name, "` \t"), Reason: strings.TrimSpace(reason)}
	if a.Name == "" || a.Reason == "" {
		return a, fmt.Errorf("acknowledgement %q needs a name and a reason, as in \"orders: refunds are now left out\"", strings.TrimSpace(text))
	}
	return a, nil
}

// FindAcknowledgements reads the lines "sqlimpact-ack: NAME: reason" of a pull request's description or a commit
// message. A line that lacks a name or a reason acknowledges nothing.
func FindAcknowledgements(text string) []Acknowledgement {
	var found []Acknowledgement
	for line := range strings.Lines(text) {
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
	// open is whether an edit that no one acknowledged reaches the node too.
	open bool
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
		if b := a.blame(finding.Name); !b.open {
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
	b.open = a.causes[name]
	// The parents of both revisions together can form a cycle.
	a.blamed[name] = b
	for _, parent := range a.parents[name] {
		if a.carriers[parent] {
			upstream := a.blame(parent)
			b = blame{reason: cmp.Or(b.reason, upstream.reason), open: b.open || upstream.open}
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

// acknowledgeHint gives a line that would acknowledge the first finding that fails the gate and can be acknowledged.
func (r *Report) acknowledgeHint() string {
	for _, finding := range r.Verdict.Findings {
		if finding.Fails && finding.Level != LevelError && finding.Name != "" {
			return finding.Name + ": the reason"
		}
	}
	return ""
}
