package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// place is where a node is built.
type place struct {
	relation Relation
	text     string
	spelled  [3]string
	// parts hold the database, schema and identifier of every run that we can name.
	parts [3][]string
	// exact is whether every naming macro could be rendered.
	exact bool
}

// naming is the result of generate_schema_name or its kin.
type naming struct {
	// names starts with the default run's.
	names []string
	text  string
	// personal is set if the macro looked at the node.
	personal bool
	inexact  bool
}

type namingKey struct{ component, custom string }

func namingCall(component string) string {
	return "{{ generate_" + component + "_name(custom, node) }}"
}

// namingReach is the reach of the macros that place the package's nodes.
func (pkg *dbtPackage) namingReach() *reach {
	return pkg.namers.get(func() *reach {
		return pkg.reaches.ofSnippet(namingCall("database") + namingCall("schema") + namingCall("alias"))
	})
}

func (d *definition) findPlace(outcomes *branch.Tree[*outcome]) place {
	found := place{exact: true}
	for i, component := range []string{"database", "schema", "alias"} {
		named := d.generateName(component, outcomes)
		found.parts[i], found.spelled[i], found.exact = named.names, named.text, found.exact && !named.inexact
	}
	found.relation = Relation{found.parts[0][0], found.parts[1][0], found.parts[2][0]}
	found.text = strings.Join(found.spelled[:], ".")
	return found
}

// generateName calls the macro for one part of the node's place. Most macros look only at the custom name, and then
// one call serves every node that has it.
func (d *definition) generateName(component string, outcomes *branch.Tree[*outcome]) naming {
	setting := func(key string) *branch.Tree[jinja.Value] {
		return branch.Map(outcomes, func(o *outcome) jinja.Value {
			if value := o.settings.get(key); !unset(value) {
				return value
			}
			return jinja.None{}
		}, sameValue)
	}
	if d.Kind == Snapshot && component != "alias" {
		if fixed := setting("target_" + component); !unset(fixed.Default()) {
			return naming{names: []string{text(fixed.Default())}, text: fixed.Spell(spell)}
		}
	}
	custom := setting(component)
	var own *naming
	shared := d.pkg.names.get(namingKey{component, custom.Spell(spell)}, func() naming {
		own = new(d.callNamingMacro(component, custom, outcomes))
		return *own
	})
	if own != nil || !shared.personal {
		return shared
	}
	return d.callNamingMacro(component, custom, outcomes)
}

func (d *definition) callNamingMacro(component string, custom *branch.Tree[jinja.Value], outcomes *branch.Tree[*outcome]) naming {
	var result naming
	owner := d.pkg
	if owner.macros["generate_"+component+"_name"] == nil {
		owner = owner.project.root
	}
	call := owner.project.loader.snippet(namingCall(component))
	spellings, complete := branch.Explore(maxPaths, func(path *branch.Path) string {
		node := d.record(func() *layer { return outcomes.Follow(path).settings })
		s := owner.newSession(nil, parsing, path)
		s.absent = owner.namingReach().absent
		s.given = map[string]jinja.Value{"custom": custom.Follow(path), "node": &record{node.keys, func(key string) jinja.Value {
			result.personal = true
			return node.get(key)
		}}}
		output, err := s.render(call)
		if abandonIfSpent(path, err); err != nil || s.opaque != nil {
			result.personal, result.inexact = true, true
			result.names = append(result.names, d.fallbackName(component, custom.Follow(path)))
			return spell(custom.Follow(path)) + " by " + owner.namingReach().logic.hex()
		}
		name := strings.TrimSpace(output.Text)
		if name == "None" {
			name = ""
		}
		result.names = addNew(result.names, name)
		return spellOutput(output, s.consumed)
	})
	if result.text = spellings.Spell(func(spelled string) string { return spelled }); !complete {
		result.text += " by " + owner.namingReach().logic.hex()
	}
	return result
}

// fallbackName stands in for a part of a place when its macro cannot be rendered.
func (d *definition) fallbackName(component string, custom jinja.Value) string {
	target := d.pkg.project.loader.options.Target
	switch {
	case text(custom) != "":
		return text(custom)
	case component == "database":
		return target.Database
	case component == "schema":
		return target.Schema
	}
	return strings.ReplaceAll(d.Name, ".", "_")
}

// caseMarks names the parts of the node's place that would be another name without their quotes.
func (d *definition) caseMarks() string {
	var fold func(string) string
	switch d.pkg.project.loader.adapter.Name {
	case "postgres":
		fold = strings.ToLower
	case "snowflake":
		fold = strings.ToUpper
	default:
		return ""
	}
	marks := ""
	for i, name := range [...]string{d.Relation.Database, d.Relation.Schema, d.Relation.Identifier} {
		if [...]bool{d.quoting.Database, d.quoting.Schema, d.quoting.Identifier}[i] && fold(name) != name {
			marks += ", quoted " + [...]string{"database", "schema", "identifier"}[i]
		}
	}
	return marks
}

// spellOutput gives rendered text as comparable text, with each symbol's name in place of its default.
func spellOutput(output *jinja.Output, consumed []string) string {
	var spelled strings.Builder
	end := 0
	for _, span := range output.Spans {
		spelled.WriteString(output.Text[end:span.Start] + "{{ " + span.Name + " }}")
		end = span.End
	}
	spelled.WriteString(output.Text[end:])
	return strings.Join(slices.Concat([]string{strings.TrimSpace(spelled.String())}, consumed), " from ")
}

// nameNodes qualifies the names that clash, and gives each node its selector.
func (p *Project) nameNodes() {
	counts, prefixes := make(map[string]int, len(p.Nodes)), map[string]bool{}
	for _, node := range p.Nodes {
		counts[node.Name]++
		// dbt also matches a bare word against packages and their top folders.
		fqn := node.definition.fqn
		if prefixes[fqn[0]] = true; len(fqn) > 2 && node.Kind != Source && (node.Version == "" || len(fqn) > 3) {
			prefixes[fqn[1]] = true
		}
	}
	for _, node := range p.Nodes {
		d := node.definition
		switch {
		case node.Kind == Source:
			node.Selector = "source:" + node.Package + "." + node.Name
		case counts[node.Name] > 1 || prefixes[d.name]:
			node.Selector = strings.Join(d.fqn, ".") + ",file:" + node.File[strings.LastIndex(node.File, "/")+1:]
		}
		node.Selector = strings.ReplaceAll(cmp.Or(node.Selector, node.Name), " ", "?")
		if counts[node.Name] > 1 {
			node.Name = node.Package + "." + node.Name
		}
	}
}
