package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// A manifest.Star is written `*`, but stands for the names of a parent's columns. The two are the same only where
// a table holds just those columns.

// listedAt returns the place among the Symbols of the manifest.Star that an item of a select list is, or -1.
func (r *resolver) listedAt(n *parser.Node) int {
	if len(r.variant.Stars) == 0 || !n.Is("ColumnRef") || !r.isStar(n) {
		return -1
	}
	return slices.IndexFunc(r.variant.Symbols, func(y manifest.Symbol) bool {
		_, isStar := r.variant.Stars[y.Name]
		return isStar && y.Start == int(n.Pos)
	})
}

// addListed adds the columns of an item that is a manifest.Star, and reports whether it is one.
func (r *resolver) addListed(n *parser.Node, pos int32, list *selectList, s *scope) bool {
	i := r.listedAt(n)
	if i < 0 {
		return false
	}
	star := r.variant.Stars[r.variant.Symbols[i].Name]
	candidates := s.tables
	if path := texts(n.List("fields")); len(path) > 1 {
		candidates = nil
		if t := s.tables.named(path[0], r.names); t != nil && len(path) == 2 {
			candidates = tables{t}
		}
	}
	parent := r.relationOf(star.Node)
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(t *table) bool {
		return len(t.merged) > 0 || !slices.EqualFunc(t.relation.columns, parent.columns, func(a, b column) bool {
			return a.name == b.name && a.whole().sum == b.whole().sum
		})
	})
	if len(candidates) != 1 {
		r.doubtStar(r.variant.Symbols[i])
		list.columns = append(list.columns, lost().columns...)
		return true
	}
	r.symbolsPlaced[i] = true
	list.former = append(list.former, candidates.former()...)
	for _, c := range r.leaveOut(r.tableStar(candidates[0], nil), star.Except) {
		c.pos = pos
		list.columns = append(list.columns, c)
	}
	return true
}

// leaveOut drops the columns that have one of some names, in any case.
func (r *resolver) leaveOut(columns []column, names []string) []column {
	if len(names) == 0 {
		return columns
	}
	leftOut := func(c column) bool {
		return !c.isRest() && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.name) })
	}
	columns = slices.DeleteFunc(columns, leftOut)
	for i, c := range columns {
		if !c.isRest() {
			continue
		}
		// A reader may quote the name in another case than a Rest would leave out.
		c = c.mapped(func(field column) column {
			if leftOut(field) {
				field.value = constantValue("left out")
			}
			return field
		})
		for _, name := range names {
			c = c.without(r.names.key(r.dialect.Ident(name, false)))
		}
		columns[i] = c
	}
	return columns
}

// checkStars doubts each manifest.Star that is not an item of a select list, as in GROUP BY or in a string.
func (r *resolver) checkStars(tree *parser.Node) {
	for i, symbol := range r.variant.Symbols {
		isItem := func(n *parser.Node) bool { return n.Is("ResTarget") && r.listedAt(n.Get("val")) == i }
		if _, isStar := r.variant.Stars[symbol.Name]; isStar && !contains(tree, isItem) {
			r.doubtStar(symbol)
		}
	}
}

func (r *resolver) doubtStar(symbol manifest.Symbol) {
	parent := r.project.Node(r.variant.Stars[symbol.Name].Node)
	r.doubt(int32(symbol.Start), "it lists the columns of %s, which only the warehouse knows", parent.Name)
}
