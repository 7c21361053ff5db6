package lineage

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// withHooks accounts for the SQL that runs beside a node's query. It may do anything to the table, by any column,
// unless it only sets options and policies.
func (in *inputs) withHooks(rel *relation, config *manifest.Config) *relation {
	if config == nil || config.Materialized == "ephemeral" {
		return rel
	}
	var texts []sum
	var parents []column
	var words []parser.Word
	reshapes, byName := false, true
	for _, hook := range config.Hooks {
		statements, err := in.dialect.Statements(hook.SQL)
		understood := hook.Exact && err == nil
		if understood && !slices.ContainsFunc(statements, changesData) {
			continue
		}
		text := digestTexts(hook.SQL)
		if understood {
			text = digestWords(hook.SQL, statements, true)
		}
		texts = append(texts, digest(hook.Key, text, digestTexts(hook.When)))
		words = append(words, slices.Concat(statements...)...)
		byName = byName && understood && !slices.ContainsFunc(statements, readsAnyColumn)
		reshapes = reshapes || hook.Key == "post_hook" && (!understood || slices.ContainsFunc(statements, changesColumns))
		spelled := spellingOf(statements, err)
		for _, id := range in.node.Parents {
			if parent := in.project.Node(id); in.parent(id) != nil && (!understood || !in.selected[id] || spelled.holds(parent)) {
				parents = append(parents, in.parent(id).whole())
			}
		}
	}
	hooks := digest("hooks", texts...)
	if len(texts) == 0 || hooks == in.result.hooks {
		return rel
	}
	in.result.hooks = hooks
	columns := rel.all()
	read := columns
	if byName {
		read = slices.DeleteFunc(rel.all(), func(c column) bool {
			return !c.isRest() && !c.unnamed() && !slices.ContainsFunc(words, func(w parser.Word) bool { return mentionsColumn(w, c.name) })
		})
	}
	result := dependingOn(rel, "hook", hooks, append(parents, bundle(read, true))...)
	result = &relation{rows: result.rows, columns: sealColumns(columns, func(string) bool { return false })}
	if reshapes && !rel.open() {
		result.columns = append(result.columns, opaqueRest(derive("hook", result.rows.core), origin{}))
	}
	return result
}

// startsWith reports whether a statement begins with one of some phrases.
func startsWith(statement []parser.Word, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		words := strings.Fields(phrase)
		return len(statement) >= len(words) &&
			slices.EqualFunc(statement[:len(words)], words, func(w parser.Word, text string) bool { return strings.EqualFold(w.Text, text) })
	})
}

// changesData reports whether a statement can do more than set privileges, comments, indexes or statistics.
func changesData(statement []parser.Word) bool {
	if len(statement) == 0 || startsWith(statement, "grant", "revoke", "comment on", "analyze", "analyse", "vacuum", "optimize",
		"create index", "create unique index", "drop index", "create statistics", "reindex", "cluster", "commit", "begin transaction") {
		return false
	}
	return !altersOnly(statement, "owner to", "add primary key", "add constraint", "drop constraint", "cluster by")
}

// altersOnly reports whether a statement is an ALTER with one action, which holds one of some phrases.
func altersOnly(statement []parser.Word, phrases ...string) bool {
	if !startsWith(statement, "alter table", "alter view") {
		return false
	}
	depth, found := 0, false
	for i, word := range statement {
		switch word.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		case ",":
			if depth == 0 { // It starts another action.
				return false
			}
		}
		found = found || depth == 0 && startsWith(statement[i:], phrases...)
	}
	return found
}

// readsAnyColumn reports whether a statement's effect can depend on columns that it does not name. That of a session's
// setting, a table's options or an access policy cannot, unless it holds a query.
func readsAnyColumn(statement []parser.Word) bool {
	if !changesData(statement) {
		return false
	}
	limited := startsWith(statement, "set", "alter session", "create row access policy", "create or replace row access policy",
		"drop row access policy", "drop all row access policies") ||
		altersOnly(statement, "set properties", "set tblproperties", "set options", "add row access policy", "drop row access policy",
			"drop all row access policies", "set row filter", "set masking policy", "set mask")
	return !limited || slices.ContainsFunc(statement, func(w parser.Word) bool { return w.Text == "select" || w.Text == "from" })
}

// mentionsColumn reports whether a word is a column's name, or a string that holds it.
func mentionsColumn(w parser.Word, name string) bool {
	return strings.EqualFold(w.Text, name) || !w.IsName && strings.Contains(strings.ToLower(w.Text), strings.ToLower(name))
}

func changesColumns(statement []parser.Word) bool {
	return readsAnyColumn(statement) && !startsWith(statement, "delete", "update", "insert", "merge", "truncate", "set")
}

// function is one that the project creates.
type function struct {
	// sum covers its definition, and those of the functions that it names.
	sum  sum
	kind parser.FuncKind
}

func functionsOf(project *manifest.Project) map[string]function {
	names := slices.Sorted(maps.Keys(project.Functions))
	functions := make(map[string]function, len(names))
	for _, name := range names {
		reached := []string{name}
		var definitions []string
		for i := 0; i < len(reached); i++ {
			definition := project.Functions[reached[i]]
			definitions = append(definitions, definition)
			lower := strings.ToLower(definition)
			for _, other := range names {
				if strings.Contains(lower, other) && !slices.Contains(reached, other) {
					reached = append(reached, other)
				}
			}
		}
		f := function{sum: digestTexts(definitions...)}
		if isScalarDefinition(definitions[0]) {
			f.kind = parser.Scalar
		}
		functions[name] = f
	}
	return functions
}

// isScalarDefinition reports whether a function declares a plain result, with no hint of a set or an aggregate.
func isScalarDefinition(definition string) bool {
	words := strings.FieldsFunc(strings.ToLower(definition), func(c rune) bool { return c < 'a' || c > 'z' })
	return slices.Contains(words, "returns") &&
		!slices.ContainsFunc(words, func(word string) bool { return word == "setof" || word == "table" || word == "aggregate" })
}
