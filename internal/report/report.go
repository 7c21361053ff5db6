// Package report judges a plan and its validation against the gate, and writes the outcome in every format.
//
// Names, messages and SQL come from the user's files. Each format has one function that turns such text into its own
// plain text, and nothing reaches the output without passing through it.
package report

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// SchemaVersion rises when a JSON field is removed or changes its meaning.
const SchemaVersion = 1

// Input is what one run of diff or validate found, and how it was asked to judge it.
type Input struct {
	// Base and Head name the revisions as the reader should see them.
	Base, Head string
	Dialect    string
	Plan       *classify.Plan
	// Outcome is nil for diff.
	Outcome          *validate.Outcome
	Gate             Gate
	Acknowledgements []Acknowledgement
	// Command reproduces the run: the program's name and its arguments, unquoted, with no secret among them.
	Command []string
	// Files is the head revision from the repository's root, for excerpts. It may be nil.
	Files fs.FS
}

// Report is the document that --format json writes. Every format but HTML can be written from a decoded copy, so one
// job can analyse and another publish.
type Report struct {
	SchemaVersion int     `json:"schema_version"`
	Base          string  `json:"base"`
	Head          string  `json:"head"`
	Dialect       string  `json:"dialect"`
	Verdict       Verdict `json:"verdict"`
	classify.Plan
	// Outcome is nil for diff.
	*validate.Outcome
	Acknowledgements []Acknowledgement `json:"acknowledgements"`
	// Parents gives the parents of each node of the radius, as far as they are in the radius or were edited.
	Parents map[string][]string `json:"parents"`
	// Selector picks the nodes to validate and to build. It is never empty.
	Selector string `json:"selector"`
	Command  string `json:"command"`
}

// New judges the input.
func New(in Input) *Report {
	r := &Report{
		SchemaVersion:    SchemaVersion,
		Base:             in.Base,
		Head:             in.Head,
		Dialect:          in.Dialect,
		Plan:             *in.Plan,
		Outcome:          in.Outcome,
		Acknowledgements: orEmpty(in.Acknowledgements),
		Command:          shellCommand(in.Command),
	}
	r.fillLists()
	r.Parents = r.parents()
	r.Selector = r.selector()
	r.Verdict = r.judge(in.Gate, in.Files)
	return r
}

// fillLists keeps null out of the JSON of a plan or an outcome that is empty because there was nothing to do.
func (r *Report) fillLists() {
	r.Changes, r.Radius, r.Exposures, r.Tests = orEmpty(r.Changes), orEmpty(r.Radius), orEmpty(r.Exposures), orEmpty(r.Tests)
	r.Validate, r.Build, r.Pruned = orEmpty(r.Validate), orEmpty(r.Build), orEmpty(r.Pruned)
	r.Errors, r.Warnings, r.Unknowns = orEmpty(r.Errors), orEmpty(r.Warnings), orEmpty(r.Unknowns)
	if r.Outcome != nil {
		r.Outcome = new(*r.Outcome)
		r.Results, r.Queries, r.Notes, r.Steps = orEmpty(r.Results), orEmpty(r.Queries), orEmpty(r.Notes), orEmpty(r.Steps)
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Decode reads what --format json wrote.
func Decode(content []byte) (*Report, error) {
	var r Report
	if err := json.Unmarshal(content, &r); err != nil {
		return nil, fmt.Errorf("not a report written by --format json: %w", err)
	}
	if r.SchemaVersion != SchemaVersion || r.Verdict.Status == "" {
		return nil, fmt.Errorf("not a report of diff or validate with schema_version %d", SchemaVersion)
	}
	return &r, nil
}

// validated reports whether the plan was run against data.
func (r *Report) validated() bool { return r.Outcome != nil && !r.DryRun }

// results lists what validation found for nodes and custom queries.
func (r *Report) results() []*validate.Result {
	if !r.validated() {
		return nil
	}
	results := make([]*validate.Result, 0, len(r.Results)+len(r.Queries))
	for _, list := range [][]validate.Result{r.Results, r.Queries} {
		for i := range list {
			results = append(results, &list[i])
		}
	}
	return results
}

// entries lists every node of the radius: those to validate, to build, and pruned.
func (r *Report) entries() []classify.Entry {
	entries := make([]classify.Entry, 0, len(r.Radius))
	for _, kept := range r.Validate {
		entries = append(entries, kept.Entry)
	}
	return slices.Concat(entries, r.Build, r.Pruned)
}

func (r *Report) parents() map[string][]string {
	shown := make(map[string]bool, len(r.Radius))
	for _, name := range r.Radius {
		shown[name] = true
	}
	for _, change := range r.Changes {
		shown[change.Name] = true
	}
	parents := make(map[string][]string, len(r.Radius))
	for _, entry := range r.entries() {
		// The base's parents count too: they tie a removed model to those that still name it.
		names := append(parentNames(r.Plan.Head, entry.Head), parentNames(r.Plan.Base, entry.Base)...)
		names = slices.DeleteFunc(names, func(name string) bool { return !shown[name] })
		slices.Sort(names)
		parents[entry.Name] = slices.Compact(names)
	}
	return parents
}

func parentNames(project *manifest.Project, node *manifest.Node) []string {
	names := []string{}
	if project == nil || node == nil {
		return names
	}
	for _, id := range node.Parents {
		parent := project.Node(id)
		if parent == nil {
			continue
		}
		names = append(names, parent.Name)
		if twin := project.Node(parent.Twin); twin != nil {
			names = append(names, twin.Name)
		}
	}
	return names
}

// shellCommand joins arguments so that a POSIX shell reads them back unchanged.
func shellCommand(args []string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	return joinEach(args, " ", func(arg string) string {
		if arg == "" || strings.Trim(arg, safe) != "" {
			return shellQuote(arg)
		}
		return arg
	})
}

func shellQuote(arg string) string { return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'" }
