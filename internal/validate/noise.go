package validate

import (
	"context"
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
)

// volatile names the columns that are random on both sides. One that an edit made random has changed.
func (r *run) volatile(s *subject) []string {
	atBase := s.atHead(r.base.graph.Noise(s.Base.ID).Volatile)
	return slices.DeleteFunc(slices.Clone(r.head.graph.Noise(s.Head.ID).Volatile), func(name string) bool { return !containsFold(atBase, name) })
}

// noisy reports whether two builds of a copy can differ, through its own SQL or that of a parent that is not shared.
func (r *run) noisy(c copyOf, seen map[copyOf]bool) bool {
	if seen[c] {
		return false
	}
	seen[c] = true
	return c.side.graph.Noise(c.node.ID).Possible || slices.ContainsFunc(c.parents(), func(parent copyOf) bool {
		if r.shared(parent.node.ID) && !r.inlined(parent.node) {
			return false
		}
		return len(c.side.graph.Noise(parent.node.ID).Volatile) > 0 || r.noisy(parent, seen)
	})
}

// measureNoise builds base a second time where ties or volatile calls could explain a difference. It gives nil if the
// two builds are equal.
func (r *run) measureNoise(ctx context.Context, s *subject, base compare.Table, options compare.Options, diff compare.Diff) (*Noise, error) {
	if !r.noisy(copyOf{r.base, s.Base}, map[copyOf]bool{}) {
		return nil, nil
	}
	again, err := r.described(ctx, copyOf{r.again, s.Base})
	if err != nil {
		return nil, err
	}
	// The options name columns as head does.
	base, again = r.renamed(base, s), r.renamed(again, s)
	options.Renames, options.CountsOnly, options.Keys = nil, true, []compare.Key{{Columns: diff.Key}}
	own, err := compare.Tables(ctx, r.w, base, again, options)
	if err != nil || own.Rows.Added+own.Rows.Removed+own.Rows.Changed == 0 {
		return nil, err
	}

	// Two random draws differ by about as much as any other two, so a far larger difference is not noise.
	explained := func(found, noise int64) bool { return found == 0 || noise > 0 && found <= 2*noise+10 }
	explains := explained(diff.Rows.Added+diff.Rows.Removed, own.Rows.Added+own.Rows.Removed) &&
		!slices.ContainsFunc(diff.Schema, func(change compare.SchemaChange) bool { return change.Change != compare.Added })
	for _, column := range diff.Columns {
		explains = explains && slices.ContainsFunc(own.Columns, func(noise compare.Column) bool {
			return noise.Name == column.Name && explained(column.Changed, noise.Changed)
		})
	}
	return &Noise{Rows: own.Rows, Columns: own.Columns, Explains: explains}, nil
}

// renamed shows a table of base under head's column names.
func (r *run) renamed(t compare.Table, s *subject) compare.Table {
	if len(s.Renames) == 0 {
		return t
	}
	columns := slices.Clone(t.Columns)
	items := make([]string, len(columns))
	for i, column := range t.Columns {
		columns[i].Name = s.atHead([]string{column.Name})[0]
		items[i] = r.w.SQL.Name(column.Name) + " as " + r.w.SQL.Name(columns[i].Name)
	}
	return compare.Table{SQL: "(select " + commas(items) + " from " + t.SQL + " t)", Columns: columns}
}
