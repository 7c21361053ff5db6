package classify

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// subjectOf returns the ID of the node that a test is about: a singular test's is its last parent that is not a source.
func subjectOf(project *manifest.Project, test *manifest.Node) string {
	if test.Check != nil && test.Check.Subject != "" {
		return test.Check.Subject
	}
	subject := ""
	for _, id := range test.Parents {
		if subject == "" || project.Node(id).Kind != manifest.Source {
			subject = id
		}
	}
	return subject
}

func (c *comparison) testEdited(test *manifest.Node) bool {
	old := c.Base.Node(test.ID)
	if old == nil || old.Logic == test.Logic {
		return old == nil
	}
	return len(changedSettings(old, test)) > 0 || !lineage.SameSQL(c.BaseGraph.Meaning(test.ID), c.HeadGraph.Meaning(test.ID))
}

func unitTestsOf(project *manifest.Project) map[[2]string]*manifest.UnitTest {
	tests := make(map[[2]string]*manifest.UnitTest, len(project.UnitTests))
	for _, test := range project.UnitTests {
		tests[[2]string{test.Model, test.Name}] = test
	}
	return tests
}

// findEditedTests marks the nodes whose tests were added, edited or removed.
func (c *comparison) findEditedTests() {
	mark := func(id string, edit edits) {
		if c.Head.Node(id) == nil {
			return
		}
		if c.pairs[id] == nil {
			c.pairs[id] = &pair{base: c.Base.Node(id), head: c.Head.Node(id)}
		}
		c.pairs[id].edits |= edit
	}
	for _, test := range c.Head.Tests {
		if c.testEdited(test) {
			mark(subjectOf(c.Head, test), editedTests)
		}
	}
	for _, test := range c.Base.Tests {
		if c.Head.Node(test.ID) == nil {
			mark(subjectOf(c.Base, test), droppedTests)
		}
	}
	before := unitTestsOf(c.Base)
	for _, test := range c.Head.UnitTests {
		if old := before[[2]string{test.Model, test.Name}]; old == nil || old.Digest != test.Digest {
			mark(test.Model, editedTests)
		}
	}
}

// findTests lists the tests that the change can reach, and reports those that name a column which is gone.
func (c *comparison) findTests() {
	for _, test := range c.Head.Tests {
		owner := c.reaching(test)
		if owner == nil {
			continue
		}
		base := c.Base.Node(test.ID)
		c.Tests = append(c.Tests, Test{Name: test.Name, Node: owner.head.Name, Head: test, Base: base})
		c.checkTest(test, base, owner)
	}

	before := unitTestsOf(c.Base)
	for _, test := range c.Head.UnitTests {
		old := before[[2]string{test.Model, test.Name}]
		broken := c.checkFixtures(test, old)
		// Fixtures stand in for the parents, so only the model's own SQL can change the outcome.
		if p := c.pairs[test.Model]; p != nil && (broken || p.base == nil || p.edits&(editedText|editedReach|editedConfig|editedTests) != 0) {
			c.Tests = append(c.Tests, Test{Name: test.Name, Node: p.head.Name, Unit: test, BaseUnit: old})
		}
	}
}

// reaching returns the node through which the change reaches a test, its subject if that will do, or nil.
func (c *comparison) reaching(test *manifest.Node) *pair {
	if !slices.ContainsFunc(test.Parents, func(id string) bool { return c.pairs[id] != nil }) {
		return nil
	}
	for _, id := range append([]string{subjectOf(c.Head, test)}, test.Parents...) {
		p := c.pairs[id]
		switch {
		case p == nil || p.head == nil || p.outcome == pruned:
		case p.base == nil || p.diff.Rows || p.edits&(editedText|editedReach|editedConfig|editedPlace) != 0:
			return p
		case p.edits&editedTests != 0 && c.testEdited(test):
			return p
		case test.Check == nil || test.Check.Reads == nil:
			if p.diff.Affects() || p.diff.Reshapes() {
				return p
			}
		case slices.ContainsFunc(test.Check.Reads, func(use manifest.ColumnUse) bool {
			old, _ := p.old.Column(c.ident(use))
			now, _ := p.current.Column(c.ident(use))
			return use.Node == id && old.Fingerprint != now.Fingerprint
		}):
			return p
		}
	}
	return nil
}

func (c *comparison) ident(use manifest.ColumnUse) string {
	return c.options.Dialect.Ident(use.Column, use.Quoted)
}

// lacks reports whether a node is sure not to have a column at head, where the use of it was sound at base or is new.
func (c *comparison) lacks(id, name string, usedBefore bool) bool {
	current, old := c.HeadGraph.Meaning(id), c.BaseGraph.Meaning(id)
	if current == nil {
		return false
	}
	if _, found := current.Column(name); found || !usedBefore || old == nil {
		return !found
	}
	_, had := old.Column(name)
	return had
}

func (c *comparison) checkTest(test, base *manifest.Node, owner *pair) {
	fail := func(note manifest.Note) {
		problem := lineage.NewProblem(test, note)
		problem.Name, problem.Message = owner.head.Name, "test "+test.Name+": "+problem.Message
		c.Errors = append(c.Errors, problem)
	}
	if test.Check != nil && test.Check.Reads != nil {
		for _, use := range test.Check.Reads {
			if c.lacks(use.Node, c.ident(use), base != nil) {
				fail(manifest.Note{File: use.File, Line: use.Line, Message: "column " + use.Column + " does not exist in " + c.Head.Node(use.Node).Name})
			}
		}
		return
	}
	reshaped := func(id string) bool { return c.pairs[id] != nil && c.pairs[id].diff.Reshapes() }
	if c.testEdited(test) || slices.ContainsFunc(test.Parents, reshaped) {
		for _, note := range c.HeadGraph.Meaning(test.ID).NewFailures(c.BaseGraph.Meaning(test.ID)) {
			fail(note)
		}
	}
}

// checkFixtures reports the columns that a unit test names and its nodes lack.
func (c *comparison) checkFixtures(test, old *manifest.UnitTest) (broken bool) {
	edited := old == nil || old.Digest != test.Digest
	for _, fixture := range append(slices.Clone(test.Given), test.Expect) {
		if p := c.pairs[fixture.Node]; !edited && (p == nil || len(p.diff.Removed) == 0) {
			continue
		}
		for _, column := range fixture.Columns {
			namedBefore := old != nil && slices.ContainsFunc(append(slices.Clone(old.Given), old.Expect), func(f manifest.Fixture) bool {
				return f.Node == fixture.Node && slices.Contains(f.Columns, column)
			})
			// dbt matches a fixture's columns in any case.
			if c.lacks(fixture.Node, c.options.Dialect.Ident(column, false), namedBefore) && !hasInAnyCase(c.HeadGraph.Meaning(fixture.Node), column) {
				broken = true
				c.Errors = append(c.Errors, lineage.Problem{
					Name: c.Head.Node(test.Model).Name, File: fixture.File, Line: fixture.Line,
					Message: "unit test " + test.Name + ": column " + column + " does not exist in " + c.Head.Node(fixture.Node).Name,
				})
			}
		}
	}
	return broken
}
