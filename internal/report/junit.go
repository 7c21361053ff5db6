package report

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// writeJUnit gives a case a node and a case a test. A case fails only if it fails the gate, and what was not run
// against data is skipped, never passed.
func (r *Report) writeJUnit(w io.Writer) error {
	document := junitSuites{junitCounts: junitCounts{Name: "sqlimpact"}}
	for _, suite := range []junitSuite{
		{junitCounts{Name: "models"}, r.junitNodes()},
		{junitCounts{Name: "tests"}, r.junitTests()},
	} {
		for _, c := range suite.Cases {
			suite.add(c)
			document.add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(document, "", indent)
	if err != nil {
		return err
	}
	return writeString(w, xml.Header+string(encoded)+"\n")
}

func (c *junitCounts) add(test junitCase) {
	c.Tests++
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

func (r *Report) junitNodes() []junitCase {
	var cases []junitCase
	index := map[string]int{}
	named := func(name string) *junitCase {
		if _, found := index[name]; !found {
			index[name] = len(cases)
			cases = append(cases, junitCase{Name: printable(name), Class: "sqlimpact.models"})
		}
		return &cases[index[name]]
	}
	for i, entry := range r.entries() {
		c := named(entry.Name)
		c.Output = printable(entry.Why)
		if i < r.Selected() && !r.validated() {
			c.Skipped = &junitMessage{Message: "not run against data"}
		}
	}
	for _, result := range r.results() {
		c := named(result.Name)
		c.Output = joinEach(slices.Concat([]string{resultOutcome(result).look().Word}, resultLines(result), remarks(result)), "\n", printable)
		if result.Status == validate.NotRun {
			r.markNotRun(c, result.Message)
		}
	}
	for _, finding := range r.Verdict.Findings {
		if finding.Name != "" || finding.Fails {
			named(finding.subject()).addFinding(finding)
		}
	}
	return cases
}

// markNotRun makes a case an error if it is why the run is incomplete.
func (r *Report) markNotRun(c *junitCase, cause string) {
	message := &junitMessage{Message: printable(joinSet(": ", "not run", cause))}
	if r.Verdict.Status == Incomplete {
		c.Error = message
	} else {
		c.Skipped = message
	}
}

func (c *junitCase) addFinding(finding Finding) {
	text := printable(joinSet(": ", place(finding.File, finding.Line), finding.text()))
	if !finding.Fails {
		c.Output = joinSet("\n", c.Output, text)
		return
	}
	if c.Failure == nil {
		c.Failure, c.Skipped, c.File = &junitMessage{Message: printable(finding.Message)}, nil, printable(finding.File)
	}
	c.Failure.Body = strings.TrimPrefix(c.Failure.Body+"\n"+text, "\n")
}

func (r *Report) junitTests() []junitCase {
	gate, _ := ParseGate(r.Verdict.FailOn)
	var cases []junitCase
	for _, result := range r.results() {
		for _, test := range result.Tests {
			c := junitCase{Name: printable(test.Name), Class: "sqlimpact.tests." + printable(result.Name), File: printable(test.File)}
			message := &junitMessage{Message: printable(testText(test))}
			switch {
			case test.NewlyFails() && gate.failsOn(LevelError):
				c.Failure = message
			case test.Status == validate.TestNotRun:
				r.markNotRun(&c, test.Message)
			case test.Status != validate.TestPass:
				c.Skipped = message
			}
			cases = append(cases, c)
		}
	}
	return cases
}
