package oracle

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// rewrite is an edit to real SQL, made on its text, where the pattern matches.
type rewrite struct {
	name    string
	weight  int
	pattern *regexp.Regexp
	with    string
}

func rewrites() []rewrite {
	const (
		// Both match a whole line of a select list, as indent, expression and name.
		plain   = `^([ \t]+)((?:\w+\.)?(\w+)),[ \t]*$`
		aliased = `^([ \t]+)([\w{].*) as (\w+),[ \t]*$`
	)
	var list []rewrite
	add := func(name string, weight int, pattern, with string) {
		list = append(list, rewrite{name, weight, regexp.MustCompile(`(?im)` + pattern), with})
	}
	for _, column := range []string{plain, aliased} {
		add("add a column", 3, column, "$0\n$1$2 as added_column,")
		add("redefine a column", 5, column, "${1}case when false then $2 end as $3,")
		add("change a column's type", 1, column, "${1}cast($2 as varchar) as $3,")
		add("remove a column", 2, column, "")
		add("rename a column", 2, column, "$1$2 as ${3}_renamed,")
	}
	add("reorder columns", 2, `^([ \t]+[\w.]+,)\n([ \t]+[\w.]+,)$`, "$2\n$1")
	add("change an aggregate", 2, `\b(sum|min|count)\(`, "max(")
	add("add a filter", 3, `^([ \t]*from (?:\w+|\{\{.*\}\}))(\s*\)|\s*\z)`, "$1 where false$2")
	add("change a filter", 3, `\bwhere `, "where not ")
	add("change a join's kind", 3, `\bleft (outer )?join\b`, "inner join")
	add("change a join's condition", 2, `\b(on [\w.]+) = `, "$1 <> ")
	add("change a window or an order", 1, `\b(order by [\w.]+)( asc)?\)`, "$1 desc)")
	add("toggle distinct", 1, `\bselect(\s+[^d\s])`, "select distinct$1")
	add("change a set operation", 1, `\bunion all\b`, "union")
	add("swap operands", 1, `\bon ([\w.]+) = ([\w.]+)$`, "on $2 = $1")
	add("reformat", 2, `\bselect\b`, "SELECT /* checked */")
	return list
}

// Given gives a series of edits to some files of a real project, in batches of editsEach.
func Given(base Files, editable []string, seed uint64, editsEach int) Series {
	var deck []rewrite
	for _, r := range rewrites() {
		if slices.ContainsFunc(editable, func(path string) bool { return r.pattern.MatchString(base[path]) }) {
			deck = append(deck, slices.Repeat([]rewrite{r}, r.weight)...)
		}
	}
	return func(n int) (Files, func() []Edit) {
		return base, func() []Edit {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(n)))}
			edits := make([]Edit, editsEach)
			for i := range edits {
				edits[i].Head = base
				for count := pick(g, []int{1, 1, 1, 2, 3}); len(edits[i].Kinds) < count; {
					edits[i].rewrite(g, pick(g, deck), editable)
				}
			}
			return edits
		}
	}
}

func (e *Edit) rewrite(g *generator, r rewrite, editable []string) {
	path := pick(g, editable)
	content := e.Head[path]
	matches := r.pattern.FindAllStringSubmatchIndex(content, -1)
	if len(matches) == 0 {
		return
	}
	match := pick(g, matches)
	e.Head = e.Head.with(path, content[:match[0]]+string(r.pattern.ExpandString(nil, r.with, content, match))+content[match[1]:])
	e.Kinds = append(e.Kinds, r.name)
}

// Built lists the files of the models that build and have rows in a revision, and for each other model, the reason.
func (o Oracle) Built(ctx context.Context, files Files) (paths, failures []string, err error) {
	t, err := o.start(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	defer t.close()
	for _, node := range t.project.Nodes {
		switch built := t.tables[node.ID]; {
		case built == nil || node.Kind != manifest.Model:
		case built.err != nil:
			failures = append(failures, node.Name+": "+built.err.Error())
		case len(built.rows) == 0:
			failures = append(failures, node.Name+": it has no rows, so an edit could not show")
		case !strings.Contains(node.File, "dbt_packages/"):
			paths = append(paths, node.File)
		}
	}
	return paths, failures, nil
}
