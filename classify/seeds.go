package classify

import (
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// checkSeed names what an editor or a spreadsheet may have done to a seed's file unasked.
func (c *comparison) checkSeed(p *pair) {
	if p.head.Kind != manifest.Seed || p.base == nil || p.base.Kind != manifest.Seed || p.edits&editedText == 0 || !p.diff.Affects() {
		return
	}
	before, errBefore := c.Base.Seed(p.base)
	now, err := c.Head.Seed(p.head)
	if errBefore != nil || err != nil {
		return // The meaning has said why.
	}
	if now.BlankLine > 0 && before.BlankLine == 0 {
		c.warn(p, "seed", "line %d is blank, and dbt loads it as a row of NULLs", now.BlankLine)
	}
	for _, old := range before.Columns {
		i := slices.IndexFunc(now.Columns, func(column manifest.SeedColumn) bool { return column.Name == old.Name })
		if i >= 0 {
			if column := now.Columns[i]; column.Type != old.Type && !column.Declared && !old.Declared && len(now.Rows) > 0 && len(before.Rows) > 0 {
				c.warn(p, "seed", "dbt now infers the type %s for column %s, and did %s; mend its cells, or set column_types", column.Type, old.Name, old.Type)
			}
			continue
		}
		for _, column := range now.Columns {
			if strings.EqualFold(strings.TrimSpace(column.Name), old.Name) && len(among(p.diff.Removed, old.Name)) > 0 {
				c.warn(p, "seed", "the header %q is now %q, which dbt takes for another column", old.Name, column.Name)
			}
		}
	}
}
