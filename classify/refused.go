package classify

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// checkRefusal reports what dbt refuses about a node beside its SQL, unless the node failed at base.
func (c *comparison) checkRefusal(p *pair) {
	if len(p.failures) > 0 {
		return
	}
	if note := c.Head.Refusal(p.head); note != nil && (p.base == nil || !p.old.Fails() && c.Base.Refusal(p.base) == nil) {
		p.failures = []manifest.Note{*note}
	}
}

// checkProject reports what newly stops dbt from reading the project, outside its nodes.
func (c *comparison) checkProject() {
	var refused []manifest.Refused
	if len(c.Errors) == 0 { // A model that calls a broken macro has said so.
		refused = c.Head.BrokenMacros(c.Base)
	}
	if dangling := c.Head.Dangling(); len(dangling) > 0 {
		before := c.Base.Dangling()
		refused = append(refused, slices.DeleteFunc(dangling, func(now manifest.Refused) bool {
			return slices.ContainsFunc(before, func(old manifest.Refused) bool { return old.Message == now.Message })
		})...)
	}
	for _, each := range refused {
		c.Errors = append(c.Errors, lineage.Problem{Name: each.Name, File: each.File, Line: each.Line, Message: each.Message})
	}
	if note := c.Head.ChangedRunHooks(c.Base); note != nil {
		c.Unknowns = append(c.Unknowns, lineage.Problem{File: note.File, Line: note.Line, Message: note.Message})
	}
}
