package lineage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// reading is a node's template rendered and parsed. It depends on the parents only if the template asks for columns.
type reading struct {
	rendering *manifest.Rendering
	// trees and errors have an entry for each variant that renders.
	trees  []*parser.Node
	errors []error
	arena  parser.Arena
}

func (g *Graph) read(node *manifest.Node, columns manifest.ColumnLookup) *reading {
	if node.Kind == manifest.Source || node.Kind == manifest.Seed {
		return &reading{rendering: &manifest.Rendering{}}
	}
	rendering := g.project.Render(node, columns)
	text := &reading{rendering: rendering, trees: make([]*parser.Node, len(rendering.Variants)), errors: make([]error, len(rendering.Variants))}
	for i, v := range rendering.Variants {
		if rendering.Opaque != nil || v.Failure != nil || v.Disabled {
			continue
		}
		// Two ways through a template often end in the same text.
		if j := slices.IndexFunc(rendering.Variants[:i], func(other *manifest.Variant) bool { return other.SQL == v.SQL }); j >= 0 && text.trees[j] != nil {
			text.trees[i] = text.trees[j]
		} else {
			text.trees[i], text.errors[i] = g.dialect.ParseIn(&text.arena, v.SQL)
		}
	}
	return text
}

// inputs is what the meaning of one node is made from.
type inputs struct {
	*Graph
	node   *manifest.Node
	parent func(id string) *Meaning

	// symbols holds the parents that are taken as symbols, and needed those that turned out to matter.
	symbols map[string]*Meaning
	needed  map[string]bool

	result *Meaning
	// this is the node's own stored table, once its SQL reads it.
	this *relation
	// selected holds the IDs of the parents that some variant selects from.
	selected map[string]bool
	// reachesOutside is whether the SQL names a table or function that the project does not know.
	reachesOutside bool
	// resolved holds the variants that had no fault.
	resolved []resolvedVariant
}

func (in *inputs) relationOf(id string) *relation {
	if id == in.node.ID {
		if in.this == nil {
			in.this = openRelation(derive("this", sum{}), origin{}).ownedBy("")
		}
		return in.this
	}
	parent := in.parent(id)
	if parent == nil {
		return lost()
	}
	if in.selected == nil {
		in.selected = map[string]bool{}
	}
	in.selected[id] = true
	return parent.exported
}

func (in *inputs) meaning(text *reading) *Meaning {
	m := &Meaning{names: in.names}
	in.result = m
	switch in.node.Kind {
	case manifest.Source:
		m.own = in.source()
	case manifest.Seed:
		m.own = in.withHooks(in.seed(), in.node.Config)
	default:
		m.own = in.model(text)
	}
	m.exported = m.own.ownedBy(in.node.ID)
	m.exported.former = nil
	return m
}

// model gives the relation of a model, snapshot or test.
func (in *inputs) model(text *reading) *relation {
	variants := text.rendering.Variants
	m := in.result
	m.variant = variants[0]
	if text.rendering.Opaque == nil {
		m.rendered = variants
	}
	var rel *relation
	if opaque := text.rendering.Opaque; opaque != nil {
		m.Unknown = opaque
		if failed := variants[0].Failure; failed != nil {
			m.failures = append(m.failures, failure{Note: *failed, conditions: variants[0].Conditions, unrendered: true})
		}
		rel = in.opaque(in.logic())
	} else {
		branches := make([]branch, len(variants))
		for i, v := range variants {
			branches[i] = branch{v.Conditions, in.variant(v, text.trees[i], text.errors[i], i > 0)}
		}
		if rel = in.merge(branches); rel == nil {
			rel = in.opaque(in.logic())
		}
		if executed := slices.DeleteFunc(slices.Clone(branches), func(b branch) bool { return !b.runsWith(branches[0]) }); len(executed) < len(branches) {
			m.executed = in.merge(executed)
		}
		rel = in.withHiddenParents(rel, variants)
	}
	if in.node.Kind == manifest.Test {
		return rel
	}
	if m.executed != nil {
		m.executed = in.stored(m.executed, variants[:1])
	}
	rel = in.stored(in.contracted(rel), variants)
	for _, config := range in.configs(variants) {
		rel = in.withHooks(rel, config)
	}
	return rel
}

func (in *inputs) config(v *manifest.Variant) *manifest.Config {
	if v.Config == nil {
		return in.node.Config
	}
	return v.Config
}

// configs lists the configs of some variants, each once.
func (in *inputs) configs(variants []*manifest.Variant) (configs []*manifest.Config) {
	for _, v := range variants {
		if config := in.config(v); !slices.Contains(configs, config) {
			configs = append(configs, config)
		}
	}
	return configs
}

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

// stepOver returns the origin of rows that something outside the SQL's clauses decides.
func stepOver(before origin, kind string, own sum, reads ...origin) origin {
	return origin{of: &ancestry{parts: append([]origin{before}, reads...), step: &step{kind: kind, own: own, pos: -1}}}
}

// variant gives the relation of one rendering, or nil if that builds nothing.
func (in *inputs) variant(v *manifest.Variant, tree *parser.Node, parseErr error, elsewhere bool) *relation {
	m := in.result
	if v.Disabled {
		return nil
	}
	if v.Failure != nil {
		m.failures = append(m.failures, failure{Note: *v.Failure, conditions: v.Conditions, elsewhere: elsewhere, unrendered: true})
		if elsewhere {
			return nil
		}
		m.Unknown = v.Failure
		return in.opaque(in.logic())
	}
	m.working = append(m.working, v.Conditions)
	if rel := in.resolvedLike(v); rel != nil {
		return rel
	}

	r := &resolver{inputs: in, variant: v, symbolsPlaced: make([]bool, len(v.Symbols))}
	var rel *relation
	if syntax, ok := errors.AsType[*parser.Error](parseErr); ok {
		r.record(fault{pos: int32(syntax.Offset), message: syntax.Message, certain: syntax.Certain})
	} else if parseErr != nil {
		r.doubt(-1, "%v", parseErr)
	} else {
		rel = r.run(tree)
	}
	m.hasTies = m.hasTies || r.hasTies
	if len(r.faults) == 0 {
		m.computed, m.failures = append(m.computed, r.computed...), append(m.failures, r.absences...)
		rel = r.withSymbols(rel)
		in.resolved = append(in.resolved, resolvedVariant{v, rel})
		return rel
	}

	for _, f := range r.faults {
		note := manifest.Note{Message: f.message}
		if f.pos >= 0 {
			note.Line = v.Line(int(f.pos))
		}
		if f.certain && isExactAt(v, int(f.pos)) {
			m.failures = append(m.failures, failure{Note: note, conditions: v.Conditions, elsewhere: elsewhere})
		}
		if m.Unknown == nil && v.Approximate != nil && f.certain && !isExactAt(v, int(f.pos)) {
			m.Unknown = v.Approximate // The fault may be only the stand-in's.
		} else if m.Unknown == nil {
			m.Unknown = &note
		}
	}
	clear(r.symbolsPlaced)
	return r.withSymbols(in.opaque(in.digestSQL(v.SQL)))
}

// run resolves a whole query.
func (r *resolver) run(tree *parser.Node) (rel *relation) {
	// The tree has shapes beyond counting. One that we mishandle costs its model's precision, not the whole run.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			r.faults = []fault{cause}
		default:
			r.faults = []fault{{pos: -1, message: fmt.Sprintf("this SQL has a form that is not analysed (%v)", cause)}}
		}
	}()
	r.checkStars(tree)
	rel = r.query(tree, nil)
	if r.node.Kind != manifest.Test && r.config(r.variant).Materialized != "ephemeral" && !r.dialect.RenamesDuplicates && rel.owner == nil {
		r.refuseDuplicates(rel.columns)
	}
	return rel
}

func (r *resolver) refuseDuplicates(columns []column) {
	seen := nameSets.Get().(map[string]bool)
	defer func() { clear(seen); nameSets.Put(seen) }()
	for i := range columns {
		if c := &columns[i]; c.vague == nil {
			key := r.names.key(c.name)
			if seen[key] {
				r.fail(c.pos, "column %s is selected more than once, which a table or view cannot hold", c.name)
			}
			seen[key] = true
		}
	}
}

var nameSets = sync.Pool{New: func() any { return map[string]bool{} }}

// digestSQL fingerprints SQL by its words, so that comments and layout leave no trace.
func (in *inputs) digestSQL(sql string) sum {
	statements, err := in.dialect.Statements(sql)
	if err != nil {
		return digestTexts(sql)
	}
	return digestWords(sql, statements)
}

func digestWords(sql string, statements [][]parser.Word) sum {
	var words []string
	for _, statement := range statements {
		for _, word := range statement {
			// As written: where the SQL is not understood, even the case of a name may matter.
			words = append(words, sql[word.Start:word.End])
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
