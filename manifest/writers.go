package manifest

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// write is a statement of a hook that changes a table other than its own node's.
type write struct {
	table     Relation
	statement string
}

// findWriters gives each node the config OtherWriters, if hooks defined elsewhere write to its table, or to one that
// its SQL spells out.
func (p *Project) findWriters(nodes []*definition, all places) {
	var writes []write
	for _, pkg := range p.packages {
		for _, hook := range pkg.runHooks() {
			writes = append(writes, pkg.operation().writesOf(hook.Text)...)
		}
	}
	for _, d := range nodes {
		for _, hook := range d.found.config.Hooks {
			if hook.Exact {
				writes = append(writes, d.writesOf(hook.SQL)...)
			}
		}
		for _, hook := range d.found.hooks {
			writes = append(writes, d.writesOf(hook)...)
		}
	}
	if len(writes) == 0 {
		return
	}

	byTable, statements := map[string][]string{}, map[*definition][]string{}
	key := func(table Relation) string { return strings.ToLower(table.Schema + "." + table.Identifier) }
	for _, each := range writes {
		written := all.at(each.table)
		for _, d := range written {
			statements[d] = append(statements[d], each.statement)
		}
		if written == nil {
			byTable[key(each.table)] = append(byTable[key(each.table)], each.statement)
		}
	}
	for _, d := range nodes {
		for _, table := range d.found.spelled {
			statements[d] = append(statements[d], byTable[key(table)]...)
		}
		if len(statements[d]) > 0 {
			d.Config = new(*d.Config)
			d.Config.derive(OtherWriters, newDigester().text(statements[d]...).sum().hex())
		}
	}
}

// operation stands in for the node that dbt makes of a run hook.
func (pkg *dbtPackage) operation() *definition {
	d := &definition{pkg: pkg, reach: &nothing, beside: &nothing}
	d.Node = &Node{ID: "operation." + pkg.name, Kind: "operation", File: pkg.projectFile(), Config: &Config{}, definition: d}
	return d
}

// writesOf renders a hook on every path, if it could name a table other than `this`.
func (d *definition) writesOf(hook string) (writes []write) {
	reached := d.pkg.reaches.ofSnippet(hook)
	if reached.traits&refers == 0 && !d.pkg.reaches.spellsWrite(hook) {
		return nil
	}
	var settings *layer
	if d.found != nil {
		settings = d.found.outcomes.Default().settings
	}
	branch.Explore(maxPaths, func(path *branch.Path) bool {
		s := d.newSession(executing, path, settings)
		s.absent, s.parents = reached.absent, d.pkg.parentsOf(reached.references)
		output, err := s.render(d.pkg.project.loader.snippet(hook))
		scripts, context := s.statements, branch.Describe(path.Departures())+strings.Join(s.consumed, " ")
		if err == nil {
			scripts = append(scripts, output.Text)
			for _, span := range output.Spans {
				context += span.Name
			}
		}
		if err != nil || s.opaque != nil {
			context += reached.logic.hex()
			path.Abandon()
		}
		for statement := range strings.SplitSeq(strings.Join(scripts, ";"), ";") {
			for _, table := range tablesWritten(statement) {
				if !strings.EqualFold(table.Identifier, d.Relation.Identifier) || !strings.EqualFold(table.Schema, d.Relation.Schema) {
					writes = addNew(writes, write{table, strings.Join(strings.Fields(statement), " ") + context})
				}
			}
		}
		return true
	})
	return writes
}

// spellsWrite reports whether a hook, or a macro that it calls, may write to a table that it names without ref or source.
func (r *reaches) spellsWrite(hook string) bool {
	return r.writers.get(hook, func() bool {
		return slices.ContainsFunc(r.closure(&unit{code: r.pkg.project.loader.snippet(hook)}), func(each *unit) bool {
			return each.code != nil && spellsWrittenTable(each.code.text)
		})
	})
}

// spellsWrittenTable reports whether a template may write to a table whose name it spells out, with at most a tag
// for the schema.
func spellsWrittenTable(template string) bool {
	if jinja.HasTags(template) {
		var plain strings.Builder
		for part := range strings.SplitSeq(template, "{{") {
			_, after, closed := strings.Cut(part, "}}")
			if plain.WriteString("tag" + after); !closed {
				plain.WriteString(" " + part)
			}
		}
		template = plain.String()
	}
	return slices.ContainsFunc([]string{"delete", "DELETE"}, func(word string) bool { return strings.Contains(template, word) && tablesRead(template) != nil }) ||
		tablesAfter(template, "into", "update", "table", "view", "exists", "truncate", "copy") != nil
}
