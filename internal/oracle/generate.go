package oracle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator makes a project, and then edits it.
type generator struct {
	*rand.Rand
	raw    []*relation
	models []*relation
	// floor is a var and divisor is a constant in a macro.
	floor, divisor int
	files          Files

	// style and imported belong to the model being written.
	style    style
	imported map[*relation]*relation
	names    int
}

// Generated gives a series of projects, each with so many edits. The same seed gives the same series.
func Generated(seed uint64, editsEach int) Series {
	return func(n int) (Files, func() []Edit) {
		start := func() *generator { return generate(rand.New(rand.NewPCG(seed, uint64(n)))) }
		return start().files, func() []Edit {
			edits := make([]Edit, editsEach)
			for i := range edits {
				g := start()
				g.Rand = rand.New(rand.NewPCG(g.Uint64(), uint64(i)))
				edits[i] = g.edit()
			}
			return edits
		}
	}
}

func generate(random *rand.Rand) *generator {
	g := &generator{Rand: random, floor: 3, divisor: 4, files: Files{}}
	g.raw = g.rawTables()
	for _, raw := range g.raw {
		if len(g.models) < 3 || g.chance(60) {
			g.addModel("stg_"+strings.TrimPrefix(raw.name, "raw_"), func() *relation { return g.staging(raw) })
		}
	}
	for range 6 + g.IntN(7) {
		g.addMart()
	}
	g.writeInputs()
	g.write(g.models...)
	return g
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

// fresh gives a name that the project does not have yet.
func (g *generator) fresh(stem string) string {
	g.names++
	return fmt.Sprintf("%s%d", stem, g.names)
}

func (g *generator) randomStyle() style {
	return style{upper: g.chance(20), bare: g.chance(30), imports: g.chance(45), indent: pick(g, []string{"  ", "    "})}
}

func (g *generator) addModel(name string, body func() *relation) *relation {
	g.style, g.imported = g.randomStyle(), map[*relation]*relation{}
	r := body()
	if g.style.imports {
		r.name, r.role = g.fresh("final"), cte
		r = g.passThrough(r)
	}
	r.name, r.role, r.style = name, model, g.style
	if g.chance(25) {
		r.materialized = pick(g, []string{"table", "view"})
	}
	g.models = append(g.models, r)
	return r
}

func (g *generator) addMart() *relation {
	return g.addModel(g.fresh("mart"), func() *relation {
		r := g.read(g.parent())
		for range 1 + g.IntN(3) {
			r = g.step(r)
		}
		return r
	})
}

// parent picks a model, more often a recent one, so that the graph is deep as well as wide.
func (g *generator) parent() *relation {
	if g.chance(40) {
		return pick(g, g.models[max(0, len(g.models)-4):])
	}
	return pick(g, g.models)
}

// read gives the relation through which the model being written reads a parent.
func (g *generator) read(parent *relation) *relation {
	if !g.style.imports {
		return parent
	}
	if g.imported[parent] == nil {
		r := g.passThrough(parent)
		r.name, r.role = g.fresh("import"), cte
		g.imported[parent] = r
	}
	return g.imported[parent]
}

func (g *generator) staging(raw *relation) *relation {
	q, in := g.from(g.read(raw))
	for _, ref := range in.all() {
		switch name := ref.field.name(); {
		case name == "id":
			q.add(ref.entity+"_id", ref)
		case ref.kind != identifier && g.chance(20):
			q.add(name, g.variation(in.all(), ref))
		case ref.kind != identifier && g.chance(20): //nolint:gocritic // Each chance is a new draw.
			q.add(g.fresh(name), ref)
		default:
			q.add("", ref)
		}
	}
	if g.chance(40) {
		q.add(g.fresh("calc"), g.value(in.all()))
	}
	if g.chance(25) {
		q.where = append(q.where, g.condition(in.all()))
	}
	return g.local(q)
}

func (r *relation) path() string { return "models/" + r.name + ".sql" }

func (g *generator) write(models ...*relation) {
	for _, m := range models {
		g.files[m.path()] = m.template()
	}
}

func (g *generator) writeInputs() {
	sources := "sources:\n  - name: shop\n    tables:\n"
	for _, r := range g.raw {
		if r.role == seed {
			g.files["seeds/"+r.name+".csv"] = r.csv()
		} else {
			g.files[sourcePath(r.name)] = r.values()
			sources += "      - name: " + r.name + "\n"
		}
	}
	maps.Copy(g.files, Files{
		"dbt_project.yml":   fmt.Sprintf(projectFile, g.floor),
		"macros/macros.sql": fmt.Sprintf(macrosFile, g.divisor),
	})
	if slices.ContainsFunc(g.raw, func(r *relation) bool { return r.role == source }) {
		g.files["models/sources.yml"] = sources
	}
}
