package lineage

import (
	"errors"
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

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
