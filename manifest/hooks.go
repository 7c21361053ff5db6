package manifest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

var hookKeys = [...]string{"sql_header", "pre_hook", "post_hook"}

// newHook reads a hook in any of its forms: SQL, a dict with the key sql, or that dict as JSON.
func newHook(key string, value jinja.Value) Hook {
	if dict, ok := value.(*jinja.Dict); ok && dict.Get("sql") != nil {
		value = dict.Get("sql")
	}
	hook := Hook{Key: key, SQL: text(value)}
	var wrapped struct{ SQL string }
	if strings.HasPrefix(strings.TrimSpace(hook.SQL), `{"`) && json.Unmarshal([]byte(hook.SQL), &wrapped) == nil {
		hook.SQL = wrapped.SQL
	}
	if isSymbol(value) {
		hook.When = spell(value)
	}
	hook.Exact = !jinja.HasTags(hook.SQL)
	return hook
}

// spell gives the hook as an item of Config.Values.
func (h Hook) spell() string { return "<" + cmp.Or(h.When, strings.TrimSpace(h.SQL)) + ">" }

// renderHooks gives each text that the hooks can have. One that renders to nothing is left out.
func (d *definition) renderHooks(written []Hook, settings *layer) []Hook {
	var hooks []Hook
	for _, hook := range written {
		if hook.Exact {
			hooks = append(hooks, hook)
		} else {
			hooks = append(hooks, d.renderHook(hook, settings)...)
		}
	}
	return slices.DeleteFunc(hooks, func(hook Hook) bool { return hook.Exact && hook.When == "" && strings.TrimSpace(hook.SQL) == "" })
}

func (d *definition) renderHook(written Hook, settings *layer) []Hook {
	reached, exact := d.pkg.reaches.ofSnippet(written.SQL), true
	texts, complete := branch.Explore(maxPaths, func(path *branch.Path) Hook {
		s := d.newSession(executing, path, settings)
		s.absent, s.parents = reached.absent, d.Parents
		output, err := s.render(d.pkg.project.loader.snippet(written.SQL))
		if err != nil || s.opaque != nil {
			exact = false
			path.Abandon()
			return Hook{}
		}
		values := s.untracked()
		for _, span := range output.Spans {
			values = append(values, span.Name)
		}
		return Hook{written.Key, strings.TrimSpace(output.Text), true, written.When + strings.Join(values, ", ")}
	})
	if !exact || !complete {
		return []Hook{d.inexactHook(written)}
	}
	var hooks []Hook
	for answers, hook := range texts.Reduce(func(a, b Hook) bool { return a == b }).Leaves {
		if hook.SQL != "" || hook.When != "" {
			hook.When = strings.TrimSpace(branch.Describe(answers) + " " + hook.When)
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// inexactHook follows a hook's template with a digest of all that it can reach.
func (d *definition) inexactHook(written Hook) Hook {
	written.SQL += "\n-- " + d.pkg.reaches.ofSnippet(written.SQL).logic.hex()
	return written
}

// runHooks lists the package's on-run-start and on-run-end hooks.
func (pkg *dbtPackage) runHooks() (hooks []*yamldoc.Node) {
	for _, key := range []string{"on-run-start", "on-run-end"} {
		if written := pkg.file.Get(key); written.Is(yamldoc.String) {
			hooks = append(hooks, written)
		} else {
			hooks = append(hooks, written.List()...)
		}
	}
	return hooks
}

// ChangedRunHooks says that the project's run hooks, or what they call, differ from an earlier revision's. It is nil
// if they do not.
func (p *Project) ChangedRunHooks(earlier *Project) *Note {
	if p.contents == nil || earlier.contents == nil {
		return nil
	}
	now, before := p.root.runHooks(), earlier.root.runHooks()
	if slices.EqualFunc(now, before, func(a, b *yamldoc.Node) bool {
		return p.root.reaches.ofSnippet(a.Text).logic == earlier.root.reaches.ofSnippet(b.Text).logic
	}) {
		return nil
	}
	note := &Note{File: p.root.projectFile(), Message: "on-run-start or on-run-end changed; only the functions that they create and the tables that they write are followed"}
	if len(now) > 0 {
		note.Line = now[0].Line
	}
	return note
}

// discoverBeside finds what the node's hooks, and the macros that build it, reach and refer to.
func (d *definition) discoverBeside() {
	d.Config, d.beside = d.completeConfig(d.found.config, d.found.outcomes.Default().settings), &nothing
	var parts []digests
	include := func(other *reach) {
		if parts == nil {
			d.beside = &reach{}
		}
		d.beside.add(other)
		parts = append(parts, other.digests)
	}
	for _, hook := range d.found.hooks {
		reached := d.pkg.reaches.ofSnippet(hook)
		if include(reached); reached.traits&refers != 0 {
			d.findHookReferences(hook, reached)
		}
	}
	for _, result := range d.found.outcomes.Leaves {
		for _, builder := range d.builders(result.settings) {
			if builder != nil {
				include(builder)
			}
		}
	}
	if len(parts) > 0 {
		d.beside.digests = combine(parts...)
	}
}

func (d *definition) findHookReferences(hook string, reached *reach) {
	d.needs, d.mayNeed = slices.Clip(d.needs), slices.Clip(d.mayNeed) // They are still the discovery's.
	usual := slices.ContainsFunc(d.found.config.Hooks, func(h Hook) bool { return h.SQL == hook })
	failed := false
	_, complete := branch.Explore(maxPaths, func(path *branch.Path) bool {
		s := d.newSession(parsing, path, d.found.outcomes.Default().settings)
		s.absent = reached.absent
		_, err := s.render(d.pkg.project.loader.snippet(hook))
		abandonIfSpent(path, err)
		if failed = failed || err != nil || s.opaque != nil; usual && path.Usual() {
			d.needs = addNew(d.needs, s.references...)
		} else {
			d.mayNeed = addNew(d.mayNeed, s.references...)
		}
		return true
	})
	if failed || !complete {
		d.mayNeed = addNew(d.mayNeed, reached.references...)
	}
	// A hook often names its own model, which dbt allows.
	self := func(target reference) bool {
		return target.source == "" && target.name == d.name && !slices.Contains(d.found.needs, target)
	}
	d.needs = slices.DeleteFunc(slices.Clone(d.needs), self)
}
