package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Where SQL cannot be followed, a relation depends on its words and on all that they could read.

func (in *inputs) logic() sum { return digestTexts(string(in.node.Logic[:])) }

// opaque returns a relation that depends on some text and on everything about the parents.
func (in *inputs) opaque(text sum) *relation {
	var parents []column
	for _, id := range in.node.Parents {
		if parent := in.parent(id); parent != nil {
			in.relationOf(id)
			parents = append(parents, parent.whole())
		}
	}
	all := bundle(parents, false)
	rel := openRelation(derive("opaque", text, all.value), all.from)
	rel.rows.from = stepOver(origin{}, "SQL that is not analysed", text, all.from)
	return rel
}

// digestSQL fingerprints SQL by its words, so that comments and layout leave no trace.
func (in *inputs) digestSQL(sql string) sum {
	statements, err := in.dialect.Statements(sql)
	if err != nil {
		return digestTexts(sql)
	}
	// Where the SQL is not understood, even the case of a name may matter.
	return digestWords(sql, statements, false)
}

// digestWords fingerprints words as written, or in any case but for those of a path, which may name a table or a JSON key.
func digestWords(sql string, statements [][]parser.Word, anyCase bool) sum {
	var words []string
	for _, statement := range statements {
		for _, word := range statement {
			written := sql[word.Start:word.End]
			if anyCase && strings.EqualFold(written, word.Text) && !strings.ContainsAny(sql[max(word.Start-1, 0):min(word.End+1, len(sql))], ".:") {
				written = word.Text
			}
			words = append(words, written)
		}
		words = append(words, ";")
	}
	return digestTexts(words...)
}

// withHiddenParents makes the rows depend on the parents that the SQL does not select from, if it could reach them
// in another way: by a name in a string, or through a table or function that the project does not know.
func (in *inputs) withHiddenParents(rel *relation, variants []*manifest.Variant) *relation {
	var texts []spelling
	spelled := func(parent *manifest.Node) bool {
		for _, v := range variants[len(texts):] {
			texts = append(texts, spellingOf(in.dialect.Statements(v.SQL)))
		}
		return slices.ContainsFunc(texts, func(s spelling) bool { return s.holds(parent) })
	}
	for _, id := range in.node.Parents {
		parent := in.project.Node(id)
		if in.selected[id] && !slices.Contains(in.node.Implied, id) || parent == nil || in.parent(id) == nil {
			continue
		}
		if in.reachesOutside || slices.Contains(in.node.Implied, id) || spelled(parent) {
			rel = dependingOn(rel, "dependency outside FROM", sum{}, in.parent(id).whole())
		}
	}
	return rel
}

// spelling is the words of some SQL in lower case, without its comments.
type spelling struct {
	words      string
	unreadable bool
}

func spellingOf(statements [][]parser.Word, err error) spelling {
	var words strings.Builder
	for _, statement := range statements {
		for _, word := range statement {
			words.WriteString(word.Text)
			words.WriteByte('\n')
		}
	}
	return spelling{words: strings.ToLower(words.String()), unreadable: err != nil}
}

// holds reports whether the SQL may name a node's relation.
func (s spelling) holds(node *manifest.Node) bool {
	return s.unreadable || strings.Contains(s.words, plainName(node.Relation.Identifier))
}

// dependingOn returns a relation whose rows also depend on a setting and on some columns. It is not known to be unique.
func dependingOn(rel *relation, kind string, setting sum, reads ...column) *relation {
	result, all := *rel, bundle(reads, false)
	result.rows = rel.rows.then(kind, value{sum: setting}, all.value)
	result.rows.from = stepOver(rel.rows.from, kind, digest(kind, setting, all.sum), all.from)
	return &result
}
