package manifest

import (
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// placeSource settles a source's place. override is the root project's entry for it, if it has one.
func (d *definition) placeSource(override *patch) {
	part := func(key string, ofTable bool, fallback jinja.Value) jinja.Value {
		for _, each := range []struct {
			pkg   *dbtPackage
			patch *patch
		}{{d.pkg.project.root, override}, {d.pkg, d.patch}} {
			if each.patch == nil {
				continue
			}
			entry := each.patch.parent
			if ofTable {
				entry = each.patch.entry
			}
			for alias := range strings.SplitSeq(key, " ") {
				if value := each.pkg.setting(entry.Get(alias)); text(value) != "" || isSymbol(value) {
					return value
				}
			}
		}
		return fallback
	}
	database := part("database project catalog", false, d.pkg.newSession(nil, configuring, nil).targetField("database"))
	schema, identifier := part("schema dataset", false, jinja.String(d.source)), part("identifier", true, jinja.String(d.name))
	d.Relation = Relation{text(database), text(schema), text(identifier)}
	d.spelledPlace = [3]string{spell(database), spell(schema), spell(identifier)}
	d.Place = strings.Join(d.spelledPlace[:], ".")
	if d.pkg.project.loader.adapter.Name == "duckdb" {
		d.placeExternal()
	}
}

// placeExternal reads dbt-duckdb's external_location, which takes the place of the table.
func (d *definition) placeExternal() {
	settings := d.below.with(d.above)
	get := func(key string) jinja.Value {
		if meta, ok := settings.get("meta").(*jinja.Dict); ok && settings.get(key) == nil {
			return meta.Get(key)
		}
		return settings.get(key)
	}
	location := text(get("external_location"))
	if location == "" {
		return
	}
	fields := map[string]string{"name": d.name, "identifier": d.Relation.Identifier, "schema": d.Relation.Schema, "database": d.Relation.Database}
	if meta, ok := settings.get("meta").(*jinja.Dict); ok {
		for key, value := range meta.All() {
			fields[text(key)] = text(value)
		}
	}
	pairs := []string{"{{", "{", "}}", "}"}
	for name, value := range fields {
		pairs = append(pairs, "${"+name+"}", value, "{"+name+"}", value, "%("+name+")s", value)
	}
	if text(get("formatter")) == "template" {
		pairs = pairs[4:]
		for _, name := range []string{"name", "identifier", "schema", "database"} {
			pairs = append(pairs, "$"+name, fields[name])
		}
	}
	location = strings.NewReplacer(pairs...).Replace(location)
	if !strings.Contains(location, "(") && !strings.HasPrefix(location, "'") {
		location = "'" + location + "'"
	}
	d.External = location
	d.Place += " at " + location + " from " + spell(get("external_location"))
}

// sourceKeys are the keys of a source or of its table that count as config. Freshness changes no data.
func sourceKeys() []string { return []string{"meta", "tags", "loaded_at_field", "external", "quoting"} }

// externalColumns gives the columns of an external table as config, since dbt_external_tables creates it from them.
func externalColumns(table *yamldoc.Node) (columns *layer) {
	if table.Get("external") == nil {
		return nil
	}
	sum := newDigester()
	for _, column := range table.Get("columns").List() {
		sum = sum.yaml(column.Get("name"), column.Get("data_type"), column.Get("expression"), column.Get("alias"))
	}
	return columns.withSetting(ExternalColumns, jinja.String(sum.sum().hex()))
}
