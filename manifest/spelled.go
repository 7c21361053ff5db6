package manifest

import (
	"iter"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/branch"
)

// dbt knows only the tables that ref() and source() name. SQL can also spell a table's name out, and then it reads or
// writes a node all the same.

// tablesRead lists the qualified names that stand where a table can.
func tablesRead(sql string) []Relation {
	tables := tablesAfter(sql, "from", "join")
	for item := range afterCommasInFrom(sql) {
		item = withoutComments(item)
		rest := strings.TrimLeftFunc(item, func(r rune) bool { return r >= 0x80 || r == '-' || inTableName[r] })
		tables = addNew(tables, tablesAfter("from "+item[:len(item)-len(rest)], "from")...)
	}
	return tables
}

// afterCommasInFrom gives the rest of some SQL, or of a template, after each comma between the items of a FROM clause.
func afterCommasInFrom(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// inFrom has an entry for each open bracket.
		inFrom := make([]bool, 1, 16)
		for i := 0; i < len(text); i++ {
			top := len(inFrom) - 1
			switch c := text[i]; {
			case c == '(':
				inFrom = append(inFrom, false)
			case c == ')':
				inFrom = inFrom[:max(top, 1)]
			case c == ',' && inFrom[top] && !yield(text[i+1:]):
				return
			case isWordByte(c):
				start := i
				for i+1 < len(text) && isWordByte(text[i+1]) {
					i++
				}
				if word := text[start : i+1]; isAnyWord(word, "from") {
					inFrom[top] = true
				} else if inFrom[top] && isAnyWord(word, "select", "where", "by") {
					inFrom[top] = false
				}
			}
		}
	}
}

func isAnyWord(word string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return len(keyword) == len(word) && strings.EqualFold(keyword, word) })
}

// otherTables lists the tables that a node's SQL reads by name. In the parse pass, every ref gives the node's own.
func (d *definition) otherTables(sql string) []Relation {
	return slices.DeleteFunc(tablesRead(sql), func(table Relation) bool {
		return table.Identifier == d.name && table.Schema == d.pkg.project.loader.options.Target.Schema
	})
}

// spelledLate lists the tables that the parse pass cannot see a node read: in its hooks, and through `graph`.
func (d *definition) spelledLate() (tables []Relation) {
	var templates []*code
	for _, hook := range d.found.config.Hooks {
		if maySpellTable(hook.SQL) {
			templates = append(templates, d.pkg.project.loader.snippet(hook.SQL))
		}
	}
	if d.reach.traits&readsGraph != 0 && d.reach.traits&spellsTable != 0 && strings.Contains(d.Text, "graph") && !d.Python {
		templates = append(templates, d.code)
	}
	for _, template := range templates {
		s := d.newSession(executing, &branch.Path{}, d.found.outcomes.Default().settings)
		if output, err := s.render(template); err == nil {
			tables = append(tables, slices.DeleteFunc(tablesRead(output.Text), func(table Relation) bool {
				return slices.ContainsFunc(s.tables, func(handed Table) bool { return handed.Relation == table })
			})...)
		}
	}
	return tables
}

// tablesWritten lists the qualified names that a statement creates, fills, changes or drops.
func tablesWritten(statement string) []Relation {
	words := strings.Fields(strings.ToLower(withoutComments(statement)))
	if len(words) < 2 {
		return nil
	}
	var tables []Relation
	switch words[0] {
	case "delete", "truncate", "update", "copy":
		tables = tablesAfter(statement, words[0], "from", "table", "into")
	case "insert", "merge", "with", "do", "begin":
		return tablesAfter(statement, "into", "overwrite", "table", "update", "merge")
	case "create", "drop":
		tables = tablesAfter(statement, "table", "view", "exists")
		if slices.Contains(words[:min(len(words), 4)], "index") {
			return nil
		}
	case "alter":
		if slices.Contains(words, "column") || slices.Contains(words, "rename") || slices.Contains(words, "swap") {
			tables = tablesAfter(statement, "table", "view", "exists")
		}
	}
	return tables[:min(len(tables), 1)]
}

// withoutComments drops the comments that a statement starts with.
func withoutComments(sql string) string {
	for sql = strings.TrimSpace(sql); commentLength(sql) > 0; {
		sql = strings.TrimSpace(sql[commentLength(sql):])
	}
	return sql
}

// commentLength measures the comment that some SQL starts with, if any.
func commentLength(sql string) int {
	closing := "\n"
	if strings.HasPrefix(sql, "/*") {
		closing = "*/"
	} else if !strings.HasPrefix(sql, "--") {
		return 0
	}
	_, after, _ := strings.Cut(sql[2:], closing)
	return len(sql) - len(after)
}

// tablesAfter lists the qualified names that follow one of some keywords.
func tablesAfter(sql string, keywords ...string) (tables []Relation) {
	expected := false
	for i := 0; i < len(sql); {
		if sql[i] <= ' ' {
			i++
			continue
		}
		end := i
		for end < len(sql) && (inTableName[sql[end]] || expected && end > i && sql[end] == '-') {
			end++
		}
		if end == i {
			if sql[i] == '-' || sql[i] == '/' {
				end += commentLength(sql[i:])
			}
			expected, i = expected && end > i, max(end, i+1)
			continue
		}
		word := sql[i:end]
		if expected && strings.Contains(word, ".") {
			parts := append([]string{""}, strings.Split(unquoted.Replace(word), ".")...)
			tables = addNew(tables, Relation{parts[len(parts)-3], parts[len(parts)-2], parts[len(parts)-1]})
		}
		expected, i = isAnyWord(word, keywords...), end
	}
	return tables
}

var inTableName = func() (table [256]bool) {
	for b := range table {
		table[b] = isWordByte(byte(b)) || b >= 0x80 || strings.ContainsRune(".\"`$", rune(b))
	}
	return table
}()

var unquoted = strings.NewReplacer(`"`, "", "`", "")

// places finds the nodes that a spelled-out name may mean. Its keys are identifiers in lower case.
type places map[string][]*definition

func newPlaces(nodes []*definition) places {
	all := make(places, len(nodes))
	for _, d := range nodes {
		if d.Config.Materialized != "ephemeral" {
			for _, identifier := range d.placeParts()[2] {
				key := strings.ToLower(identifier)
				if others := all[key]; len(others) == 0 || others[len(others)-1] != d {
					all[key] = append(others, d)
				}
			}
		}
	}
	return all
}

func (d *definition) placeParts() [3][]string {
	if d.Kind == Source {
		return [3][]string{{d.Relation.Database}, {d.Relation.Schema}, {d.Relation.Identifier}}
	}
	return d.found.place.parts
}

// at lists the nodes that have a name in the default run or in another. A name without a database may be in any.
func (all places) at(name Relation) (found []*definition) {
	for _, d := range all[strings.ToLower(name.Identifier)] {
		if d.liesIn(name) {
			found = append(found, d)
		}
	}
	return found
}

// liesIn reports whether some run puts the node in the database and schema of a name.
func (d *definition) liesIn(name Relation) bool {
	holds := func(names []string, name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}
	parts := d.placeParts()
	return holds(parts[1], name.Schema) && (name.Database == "" || holds(parts[0], name.Database))
}

// twinOf finds the seed or model that builds a source's table, in the default run or another.
func (all places) twinOf(source *definition) (twin *definition) {
	if source.Kind != Source || source.External != "" {
		return nil
	}
	for _, d := range all[strings.ToLower(source.Relation.Identifier)] {
		if d.Kind != Source && d.liesIn(source.Relation) && (twin == nil || twin.Dormant) {
			twin = d
		}
	}
	return twin
}

// spelledBy lists the models, seeds and snapshots that a node's SQL names without ref().
func (all places) spelledBy(d *definition) (found []*definition) {
	own := d.pkg.project.loader.options.Target.Schema
	for _, name := range slices.Concat(d.found.spelled, d.spelledLate()) {
		for _, other := range all[strings.ToLower(name.Identifier)] {
			// Production has another target.schema than this run, before the same custom part.
			custom, prefixed := strings.CutPrefix(other.Relation.Schema, own+"_")
			if other.Kind != Source && (other.liesIn(name) || name.Schema == own ||
				prefixed && strings.HasSuffix(strings.ToLower(name.Schema), "_"+strings.ToLower(custom))) {
				found = append(found, other)
			}
		}
	}
	return found
}

// matching lists the nodes whose names fit a reference with a part that the run fills in.
func matching(pattern reference, all []*definition) (found []*definition) {
	before, after, _ := strings.Cut(pattern.name, anyText)
	for _, d := range all {
		if rest, fits := strings.CutPrefix(d.name, before); fits && strings.HasSuffix(rest, after) && d.source == pattern.source {
			found = append(found, d)
		}
	}
	return found
}

// anyText stands for the part of a name that the run fills in.
const anyText = "\x00"
