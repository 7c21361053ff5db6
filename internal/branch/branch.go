// Package branch finds every path through a template by replaying it with each answer to the questions that only a
// run can settle.
package branch

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// Answer is a question, and how a path answered it.
type Answer struct {
	jinja.Question
	Yes bool
}

// Path answers the questions of one replay. The zero value gives every question its default.
type Path struct {
	// flips says, for the first questions, whether to depart from the default.
	flips     []bool
	answers   []Answer
	abandoned bool
	spent     float64
}

// Decide answers a question, in keeping with the answers so far.
func (p *Path) Decide(question jinja.Question) bool {
	for _, earlier := range p.answers {
		if earlier.Text == question.Text {
			return earlier.Yes
		}
	}
	for _, earlier := range p.answers {
		if answer, follows := implies(earlier, question); follows {
			return answer
		}
	}
	flip := len(p.answers) < len(p.flips) && p.flips[len(p.answers)]
	p.answers = append(p.answers, Answer{question, question.Default != flip})
	return question.Default != flip
}

// implies gives the answer that follows from an earlier one about the same symbol: one that is 'prod' is not 'dev'.
func implies(earlier Answer, question jinja.Question) (answer, follows bool) {
	if earlier.Subject == "" || earlier.Subject != question.Subject {
		return false, false
	}
	known, asked := candidates(earlier.Question), candidates(question)
	shared := 0
	for _, value := range asked {
		if slices.Contains(known, value) {
			shared++
		}
	}
	switch {
	case known == nil || asked == nil:
		return false, false
	case !earlier.Yes:
		return false, shared == len(asked)
	}
	return shared > 0, shared == 0 || shared == len(known)
}

// candidates lists the strings that a question compares its subject with, or nothing if any value is not a string.
func candidates(question jinja.Question) []jinja.String {
	values := question.Among
	if values == nil {
		values = []jinja.Value{question.Constant}
	}
	var texts []jinja.String
	for _, value := range values {
		text, ok := value.(jinja.String)
		if !ok {
			return nil
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Answers lists the answers so far.
func (p *Path) Answers() []Answer { return p.answers }

// Departures lists the answers so far that are not the default.
func (p *Path) Departures() []Answer {
	return slices.DeleteFunc(slices.Clone(p.answers), func(answer Answer) bool { return answer.Yes == answer.Default })
}

// Usual reports whether this is the path of the default run.
func (p *Path) Usual() bool { return len(p.flips) == 0 }

// Abandon ends the exploration after this path.
func (p *Path) Abandon() { p.abandoned = true }

// Spend counts a share of one render's budget against the exploration.
func (p *Path) Spend(share float64) { p.spent += share }

// maxSpent is how many renders' budgets the paths of a template may use together.
const maxSpent = 2

// Tree is a binary decision tree. A leaf has no Usual.
type Tree[T any] struct {
	Leaf     T
	Question jinja.Question
	// Usual follows the question's default, and Other the opposite answer.
	Usual, Other *Tree[T]
}

// Explore calls replay once for each path, nearest the default run first, at most limit times and until they have spent
// maxSpent. A branch that it does not reach is left like its sibling, and complete is then false.
func Explore[T any](limit int, replay func(*Path) T) (tree *Tree[T], complete bool) {
	type pending struct {
		flips []bool
		slot  **Tree[T]
	}
	spent := 0.0
	for queue := []pending{{nil, &tree}}; len(queue) > 0; queue = queue[1:] {
		if limit--; limit < 0 || spent > maxSpent {
			return tree, false
		}
		path := &Path{flips: queue[0].flips}
		below := &Tree[T]{Leaf: replay(path)}
		spent += path.spent
		slot, fresh := queue[0].slot, path.answers[min(len(path.flips), len(path.answers)):]
		forks := make([]Tree[T], len(fresh))
		for i := len(fresh) - 1; i >= 0; i-- {
			forks[i] = Tree[T]{Question: fresh[i].Question, Usual: below}
			below = &forks[i]
		}
		*slot = below
		if path.abandoned {
			return tree, false
		}
		for i := 0; i < len(forks) && len(queue) <= limit+1; i++ {
			flips := make([]bool, len(path.flips)+i+1)
			copy(flips, path.flips)
			flips[len(flips)-1] = true
			queue = append(queue, pending{flips, &forks[i].Other})
		}
	}
	return tree, true
}

// Default returns the leaf of the default run.
func (t *Tree[T]) Default() T {
	for t.Usual != nil {
		t = t.Usual
	}
	return t.Leaf
}

// Follow returns the leaf that a path leads to, asking it what it has not yet answered.
func (t *Tree[T]) Follow(path *Path) T {
	for t.Usual != nil {
		if t.Other == nil || path.Decide(t.Question) == t.Question.Default {
			t = t.Usual
		} else {
			t = t.Other
		}
	}
	return t.Leaf
}

// Leaves yields each leaf, the default run's first, with the answers that lead to it. The slice is reused.
func (t *Tree[T]) Leaves(yield func([]Answer, T) bool) { t.leaves(nil, yield) }

func (t *Tree[T]) leaves(answers []Answer, yield func([]Answer, T) bool) bool {
	if t.Usual == nil {
		return yield(answers, t.Leaf)
	}
	if t.Other == nil {
		return t.Usual.leaves(answers, yield)
	}
	return t.Usual.leaves(append(answers, Answer{t.Question, t.Question.Default}), yield) &&
		t.Other.leaves(append(answers, Answer{t.Question, !t.Question.Default}), yield)
}

// Map converts each leaf, and drops the questions that then make no difference.
func Map[T, U any](t *Tree[T], convert func(T) U, equal func(a, b U) bool) *Tree[U] {
	if t.Usual == nil {
		return &Tree[U]{Leaf: convert(t.Leaf)}
	}
	usual := Map(t.Usual, convert, equal)
	if t.Other == nil {
		return usual
	}
	other := Map(t.Other, convert, equal)
	if same(usual, other, equal) {
		return usual
	}
	return &Tree[U]{Question: t.Question, Usual: usual, Other: other}
}

// Reduce drops the questions that make no difference.
func (t *Tree[T]) Reduce(equal func(a, b T) bool) *Tree[T] {
	if t.Usual == nil {
		return t
	}
	return Map(t, func(leaf T) T { return leaf }, equal)
}

func same[T any](a, b *Tree[T], equal func(a, b T) bool) bool {
	if a.Usual == nil || b.Usual == nil {
		return a.Usual == b.Usual && equal(a.Leaf, b.Leaf)
	}
	return a.Question.Text == b.Question.Text && same(a.Usual, b.Usual, equal) && same(a.Other, b.Other, equal)
}

// Spell writes a tree as a Python conditional expression, which serves as comparable text.
func (t *Tree[T]) Spell(leaf func(T) string) string {
	if t.Usual == nil {
		return leaf(t.Leaf)
	}
	return spell(Map(t, leaf, func(a, b string) bool { return a == b }))
}

func spell(t *Tree[string]) string {
	if t.Usual == nil {
		return t.Leaf
	}
	yes, no := t.Usual, t.Other
	if !t.Question.Default {
		yes, no = no, yes
	}
	return "(" + spell(yes) + " if " + t.Question.Text + " else " + spell(no) + ")"
}

// Describe joins answers into one condition.
func Describe(answers []Answer) string {
	parts := make([]string, len(answers))
	for i, answer := range answers {
		if parts[i] = answer.Text; !answer.Yes {
			parts[i] = "not (" + answer.Text + ")"
		}
	}
	return strings.Join(parts, " and ")
}
