package lineage

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/suggest"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// missing reports a name that means nothing.
func (r *resolver) missing(path []string, pos int32, s *scope) {
	name := path[len(path)-1]
	var searched tables
	for ; s != nil; s = s.outer {
		if len(path) == 1 {
			searched = append(searched, s.tables...)
		} else if t := s.tables.named(path[len(path)-2], r.names); t != nil {
			searched = append(searched, t)
		}
		if s.list != nil && len(path) == 1 && r.dialect.AliasInSelect && s.list.defines(name, r.names) {
			if s.clause == inWhere && s.list.current == nil && s.list.itemsNamed(name, r.names)[0].has&(hasAggregate|hasWindow) != 0 {
				r.fail(pos, "%s cannot be read in WHERE, which comes before groups and windows", name)
				return
			}
			r.doubt(pos, "%s is read before its alias is defined", name)
			return
		}
	}
	if len(path) > 1 && len(searched) == 0 {
		r.fail(pos, "%s cannot be read: no table here is named %s", strings.Join(path, "."), path[len(path)-2])
		return
	}
	r.fail(pos, "column %s does not exist%s", strings.Join(path, "."), r.hint(name, searched))
}

// hint names the parent that a missing column was sought in, and a column of a like name.
func (r *resolver) hint(name string, searched tables) (hint string) {
	if len(searched) == 1 && searched[0].relation.owner != nil {
		if node := r.project.Node(searched[0].relation.owner.leaf.node); node != nil {
			hint = " in " + node.Name
		}
	}
	var known []string
	for _, t := range searched {
		for i := range t.relation.columns {
			known = append(known, t.relation.columns[i].name)
		}
	}
	if closest := suggest.Closest(name, known); closest != "" {
		hint += "; did you mean " + closest + "?"
	}
	return hint
}

// absence reports the reading of a column in a run that is sure to lack it.
func (r *resolver) absence(c column, pos int32) {
	own := r.variant.Conditions
	for _, absent := range c.vague.absent {
		// Two different questions may be about one symbol, so only the same questions are known to agree.
		if r.lenient == 0 && (len(own) == 0 || slices.Contains(own, absent)) {
			r.absences = append(r.absences, failure{
				Note:       manifest.Note{Line: r.variant.Line(int(pos)), Message: "column " + c.name + " does not exist"},
				conditions: append(slices.Clone(own), absent), elsewhere: true,
			})
		}
	}
}
