package manifest

import (
	"strconv"
	"strings"
)

// seal sets the node's digests, once its parents are known.
func (d *definition) seal() {
	p := d.pkg.project
	exact, logic := newDigester(), newDigester()
	var reached traits
	for _, each := range append([]*definition{d}, d.alternates...) {
		own := each.ownDigests()
		exact, logic = exact.digest(own.exact), logic.digest(own.logic)
		reached |= each.reach.traits | each.beside.traits
	}
	for _, id := range d.Parents {
		parent := p.byID[id].definition
		exact, logic = exact.fold(), logic.text(id).fold()
		exact = exact.text(id, parent.Place, parent.Relation.Identifier, quotingText(parent),
			strconv.FormatBool(parent.Config.Materialized == "ephemeral"))
		if parent.Dormant {
			exact = exact.text(parent.found.enabled.Spell(strconv.FormatBool))
		}
		if d.Config.MayBeMicrobatch() { // dbt filters each parent by its event time.
			exact, logic = exact.text(parent.Config.Values["event_time"]), logic.text(parent.Config.Values["event_time"])
		}
		if reached&findsRelations != 0 {
			exact = exact.text(parent.Config.Materialized)
		}
	}
	if reached&readsGraph != 0 {
		whole := p.graphDigest.get(p.digestGraph)
		exact, logic = exact.digest(whole), logic.digest(whole)
	}
	d.Digest, d.Logic = exact.sum(), logic.sum()
}

func quotingText(d *definition) string {
	mark := func(quoted bool) string { return strconv.FormatBool(quoted)[:1] }
	return mark(d.quoting.Database) + mark(d.quoting.Schema) + mark(d.quoting.Identifier)
}

// ownDigests stand for one file's definition of a node, without its parents.
func (d *definition) ownDigests() digests {
	p := d.pkg.project
	shared := newDigester().text(d.ID, d.Place, d.Twin, quotingText(d), d.pkg.version).digest(d.content)
	reached := d.reach.traits | d.beside.traits
	if d.patch != nil && (d.Config.Contract || d.Config.Values[RunTypes] != "") {
		shared = shared.digest(d.patch.contract)
	}
	shared = shared.text(d.Config.Values[OtherWriters])
	if reached&readsDocs != 0 {
		shared = shared.text(d.File).digest(d.Docs)
	}
	if reached&readsConfig != 0 || d.Python && strings.Contains(d.Text, "config.") {
		shared = shared.digest(d.found.sums.exact)
	}
	for _, each := range p.unread {
		shared = shared.digest(each.sum)
	}
	for _, targets := range [][]reference{d.needs, d.mayNeed} {
		for _, target := range targets {
			if found := d.pkg.resolve(target); found != nil {
				shared = shared.text(found.ID)
			} else if p.lacksModels() {
				shared = shared.digest(p.digestMissing())
			}
		}
	}
	return combine(both(shared.sum()), d.reach.digests, d.beside.digests, d.found.sums)
}
