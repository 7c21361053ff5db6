package report

import (
	"fmt"
	"strings"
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
