package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// compiledSQL is a node of a manifest.json.
type compiledSQL struct {
	node *artifactNode
	// macros stands for the macros that dbt found the node to call.
	macros Digest
	// spelled is the text by which compiled SQL names the node.
	spelled string
	// rendered is the node as Load finds it in the repository, if it has the same template there.
	rendered *definition
}

// own gives the node's SQL without the CTEs that dbt added for ephemeral models, so that those stay nodes.
func (c *compiledSQL) own() string {
	sql := *c.node.Compiled
	if len(c.node.CTEs) == 0 {
		return sql
	}
	first, last := c.node.CTEs[0].SQL, c.node.CTEs[len(c.node.CTEs)-1].SQL
	start, end := strings.Index(sql, first), strings.LastIndex(sql, last)
	if start < 0 || end < start {
		return sql
	}
	before, after := sql[:start], strings.TrimLeft(sql[end+len(last):], " ")
	if rest, more := strings.CutPrefix(after, ","); more {
		return before + rest
	}
	return strings.TrimSuffix(strings.TrimRight(before, " "), "with") + after
}

// related lists the nodes that the SQL can name: the parents, and the node itself.
func (d *definition) related() []*definition {
	related := d.pkg.project.definitions(d.Parents)
	if d.Kind != Test && d.Config.Materialized != "ephemeral" {
		related = append(related, d)
	}
	return related
}

func (d *definition) cteName() string { return "__dbt__cte__" + d.Relation.Identifier }

// replaceRelations rewrites each whole mention of a related node.
func (d *definition) replaceRelations(sql string, replace func(*definition) string) string {
	related := d.related()
	var out strings.Builder
	for i := 0; i < len(sql); {
		at := slices.IndexFunc(related, func(other *definition) bool {
			rest, found := strings.CutPrefix(sql[i:], other.compiled.spelled)
			return found && other.compiled.spelled != "" && (rest == "" || !isWordByte(rest[0])) && (i == 0 || !isWordByte(sql[i-1]))
		})
		if at < 0 {
			out.WriteByte(sql[i])
			i++
			continue
		}
		out.WriteString(replace(related[at]))
		i += len(related[at].compiled.spelled)
	}
	return out.String()
}

func (d *definition) sealCompiled() {
	node := d.compiled.node
	sum := newDigester().text(d.ID, d.Place, d.Twin, node.Raw, node.Checksum.Checksum).text(d.Parents...).digest(d.content, d.compiled.macros).
		text(d.Config.Values[OtherWriters], d.Config.Values[BuildMacros])
	if node.Compiled != nil {
		sum = sum.text(d.replaceRelations(d.compiled.own(), func(other *definition) string { return other.ID }))
	}
	for _, name := range slices.Sorted(maps.Keys(d.pkg.project.Functions)) {
		if strings.Contains(strings.ToLower(*cmp.Or(node.Compiled, &node.Raw)), name) {
			sum = sum.text(d.pkg.project.Functions[name])
		}
	}
	d.Logic = sum.digest(d.found.sums.logic).text(d.Config.CustomMaterialization).sum()
	d.Digest = newDigester().digest(d.Logic, d.found.sums.exact).sum()
}

func (c *compiledSQL) unusable(d *definition) *Note {
	switch {
	case d.Python:
		return &Note{d.File, d.Line, "it is a Python model"}
	case c.node.Compiled == nil:
		return &Note{d.File, d.Line, "the manifest holds no compiled SQL for it; write the manifest with `dbt compile`"}
	}
	return nil
}

func (c *compiledSQL) rendering(d *definition) *Rendering {
	variant := &Variant{Config: d.Config, line: d.Line}
	rendering := &Rendering{Variants: []*Variant{variant}, Opaque: c.unusable(d)}
	if rendering.Opaque != nil {
		return rendering
	}
	variant.SQL = c.own()
	for _, other := range d.related() {
		place := other.Relation
		if other.Config.Materialized == "ephemeral" {
			place = Relation{Identifier: other.cteName()}
		}
		variant.Tables = append(variant.Tables, Table{place, other.ID})
	}
	if branchesOnTheRun(d.Text) || c.rendered.branchesByInput() {
		rendering.Opaque = &Note{d.File, d.Line, "it has branches that depend on the run, and the manifest holds only one"}
	}
	return rendering
}

// branchesOnTheRun reports whether a template tests is_incremental(), the target, a flag or the environment.
func branchesOnTheRun(template string) bool {
	if strings.Contains(template, "is_incremental") {
		return true
	}
	for _, tag := range strings.Split(strings.ReplaceAll(template, "{{", "{%"), "{%")[1:] {
		tag, _, _ = strings.Cut(strings.ReplaceAll(tag, "}}", "%}"), "%}")
		if (strings.Contains(tag, "if ") || strings.Contains(tag, "set ")) && !strings.Contains(tag, "config(") &&
			mentionsAny(tag, []string{"target.name", "target.schema", "target.database", "flags.", "env_var("}) {
			return true
		}
	}
	return false
}

// branchesByInput reports whether rendering the node meets such a branch, or one on a var, in a macro or not.
func (d *definition) branchesByInput() bool {
	return d != nil && slices.ContainsFunc(d.pkg.project.Render(d.Node, nil).Variants, func(v *Variant) bool {
		return slices.ContainsFunc(v.Conditions, func(c Condition) bool {
			return IsInput(c.Question) || mentionsAny(c.Question, []string{"target.", "is_incremental"})
		})
	})
}

// compile moves the relations of compiled SQL to a run's places.
func (c *compiledSQL) compile(d *definition, run *compilation) (string, error) {
	if why := c.unusable(d); why != nil {
		return "", limitError{why}
	}
	if run.run.Incremental || run.run.Unit != nil {
		return "", limitError{notef(d.File, d.Line, "the manifest holds its SQL for one run only")}
	}
	var failure error
	sql := d.replaceRelations(c.own(), func(other *definition) string {
		if place, moved := run.place(other); moved {
			return d.pkg.project.relation(other, place).String()
		}
		if other.Config.Materialized == "ephemeral" {
			failure = cmp.Or(failure, run.inline(other))
		}
		return other.compiled.spelled
	})
	return sql, failure
}
