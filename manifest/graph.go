package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

var nodeFields = []string{"name", "unique_id", "resource_type", "package_name", "fqn", "path", "original_file_path", "database",
	"schema", "alias", "identifier", "source_name", "relation_name", "config", "tags", "meta", "description", "columns",
	"depends_on", "refs", "sources", "version", "latest_version", "language", "raw_code", "access", "group",
	"test_metadata", "column_name", "attached_node"}

// record gives the node as templates see it in `model` and `graph`.
func (d *definition) record(settings func() *layer) *record {
	return &record{nodeFields, func(key string) jinja.Value {
		switch key {
		case "config":
			values := settings()
			return &record{addNew([]string{"enabled", "materialized", "tags", "meta"}, values.keys()...), func(key string) jinja.Value {
				return d.configField(values, key)
			}}
		case "tags", "meta", "group", "access":
			return d.configField(settings(), key)
		}
		return d.field(key)
	}}
}

func (d *definition) field(key string) jinja.Value {
	var entry *yamldoc.Node
	if d.patch != nil {
		entry = d.patch.entry
	}
	switch key {
	case "name":
		return jinja.String(d.name)
	case "unique_id":
		return jinja.String(d.ID)
	case "resource_type":
		return jinja.String(d.Kind)
	case "package_name":
		return jinja.String(d.Package)
	case "fqn":
		return jinja.Strings(d.fqn)
	case "path":
		return jinja.String(d.path)
	case "original_file_path":
		return jinja.String(strings.TrimPrefix(d.File, d.pkg.dir+"/"))
	case "description":
		return description(entry)
	case "columns":
		return d.columnsField()
	case "version":
		return optional(d.Version)
	case "latest_version":
		if d.patch != nil {
			return optional(d.patch.latestVersion)
		}
		return jinja.None{}
	case "language":
		if d.Python {
			return jinja.String("python")
		}
		return jinja.String("sql")
	case "raw_code":
		return jinja.String(strings.TrimSpace(d.Text))
	case "depends_on":
		return jinja.NewDict().Set("nodes", jinja.Strings(d.dependsOn())).Set("macros", unknownField("depends_on.macros"))
	case "refs", "sources":
		return d.referencesField(key == "sources")
	case "batch":
		if d.Config != nil && d.Config.MayBeMicrobatch() && !d.pkg.project.loader.concrete {
			return jinja.NewSymbol("model.batch", jinja.None{})
		}
		return jinja.None{}
	case "deprecation_date":
		return jinja.None{}
	case "test_metadata", "column_name", "attached_node":
		return d.testField(key)
	case "checksum", "contract", "constraints", "compiled_code", "compiled_path", "created_at", "docs", "unrendered_config",
		"patch_path", "primary_key", "metrics", "file_key_name", "freshness", "loaded_at_field", "loader", "source_description",
		"source_meta", "external", "quoting", "raw_sql", "root_path", "extra_ctes":
		return unknownField(key)
	}
	return d.placeField(key)
}

func unknownField(key string) jinja.Value {
	return &jinja.Unknown{Reason: "it reads a node's " + key + ", which only dbt works out"}
}

// description is unknown where it calls doc(), since docs blocks are not read.
func description(entry *yamldoc.Node) jinja.Value {
	if written := entry.Get("description"); written != nil && written.Templated {
		return unknownField("rendered description")
	}
	return jinja.String(entry.Get("description").String())
}

func (d *definition) testField(key string) jinja.Value {
	switch {
	case d.test == nil:
		return nil
	case key == "column_name":
		return optional(d.Check.Column)
	case key == "attached_node":
		return optional(d.Check.Subject)
	}
	namespace, name := d.test.split()
	return jinja.NewDict().Set("name", jinja.String(name)).Set("namespace", optional(namespace)).Set("kwargs", jinja.Copy(d.test.withModel()))
}

func (d *definition) placeField(key string) jinja.Value {
	place := d.Relation
	if place == (Relation{}) { // It is still being worked out.
		target := d.pkg.project.loader.options.Target
		place = Relation{target.Database, target.Schema, d.name}
	}
	switch {
	case key == "database":
		return optional(place.Database)
	case key == "schema":
		return optional(place.Schema)
	case key == "alias" && d.Kind != Source, key == "identifier" && d.Kind == Source:
		return jinja.String(place.Identifier)
	case key == "source_name" && d.Kind == Source:
		return jinja.String(d.source)
	case key == "relation_name":
		return jinja.String(d.pkg.project.relation(d, place).String())
	}
	return nil
}

// dependsOn lists the parents of the default run.
func (d *definition) dependsOn() []string { return d.pkg.parentsOf(d.needs) }

func (d *definition) referencesField(sources bool) jinja.Value {
	list := jinja.NewList()
	for _, target := range d.needs {
		if sources && target.source != "" {
			list.Items = append(list.Items, jinja.Strings([]string{target.source, target.name}))
		} else if !sources && target.source == "" {
			list.Items = append(list.Items, jinja.NewDict().Set("name", jinja.String(target.name)).
				Set("package", optional(target.pkg)).Set("version", optional(target.version)))
		}
	}
	return list
}

func (d *definition) columnsField() jinja.Value {
	columns := jinja.NewDict()
	for i, column := range d.Columns {
		entry := d.patch.columnEntries[i]
		own := d.pkg.layerOf(entry, "meta", "tags")
		meta, tags := d.configField(own, "meta"), d.configField(own, "tags")
		columns.Set(column.Name, jinja.NewDict().Set("name", jinja.String(column.Name)).Set("data_type", optional(column.Type)).
			Set("description", description(entry)).Set("quote", convert(entry.Get("quote"), nil)).
			Set("constraints", jinja.NewList(items(convert(entry.Get("constraints"), nil))...)).
			Set("meta", meta).Set("tags", tags).Set("config", jinja.NewDict().Set("meta", meta).Set("tags", tags)))
	}
	return columns
}

// configField gives a template its own copy of a setting, or dbt's default for it, or nil.
func (d *definition) configField(settings *layer, key string) jinja.Value {
	if value := settings.get(strings.Replace(key, "-hook", "_hook", 1)); value != nil {
		return jinja.Copy(value)
	}
	switch key {
	case "materialized":
		return optional(materialization(d.Kind, settings))
	case "enabled":
		return jinja.Bool(true)
	case "tags", "pre-hook", "post-hook", "packages":
		return jinja.NewList()
	case "meta", "quoting", "column_types", "persist_docs", "grants":
		return jinja.NewDict()
	case "contract":
		return jinja.NewDict().Set("enforced", jinja.Bool(false))
	case "on_schema_change":
		return jinja.String("ignore")
	case "access":
		return jinja.String("protected")
	case "alias", "schema", "database", "group", "unique_key", "full_refresh", "incremental_strategy", "event_time":
		return jinja.None{}
	}
	return nil
}

// graph is dbt's `graph`, which is empty while it parses.
func (s *session) graph() jinja.Value {
	if s.phase == parsing {
		return jinja.NewDict()
	}
	unknown := func(what string) jinja.Value { return &jinja.Unknown{Reason: "it reads " + what} }
	if s.collecting {
		return unknown("graph")
	}
	p := s.pkg.project
	return &record{[]string{"nodes", "sources"}, func(key string) jinja.Value {
		switch key {
		case "nodes", "sources":
			s.approximate = cmp.Or(s.approximate, &Note{s.node.File, s.node.Line, "it reads graph, whose nodes dbt may list in another order"})
			return p.graphNodes(key == "sources")
		case "exposures", "metrics", "groups", "semantic_models", "saved_queries", "functions":
			return unknown("graph." + key)
		}
		return nil
	}}
}

func (p *Project) graphNodes(sources bool) jinja.Value {
	nodes := jinja.NewDict()
	for _, node := range slices.Concat(p.Nodes, p.Tests) {
		if d := node.definition; (node.Kind == Source) == sources && !node.Dormant {
			nodes.Set(node.ID, d.record(func() *layer { return d.found.outcomes.Default().settings }))
		}
	}
	return nodes
}

// digestGraph stands for all that `graph` shows.
func (p *Project) digestGraph() Digest {
	sum := newDigester().digest(digestUnlisted(p.contents))
	for _, node := range p.Nodes {
		d := node.definition
		own := newDigester().text(node.ID, node.File, node.Place).text(node.Parents...).digest(node.Docs, d.found.sums.exact, d.reach.exact)
		if d.patch != nil {
			for _, test := range d.patch.tests {
				own = own.digest(test.sum)
			}
		}
		sum = sum.digest(own.sum())
	}
	return sum.sum()
}

// digestUnlisted stands for the parts of `graph` that are not nodes, and for singular tests.
func digestUnlisted(entries []*entry) Digest {
	sum := newDigester()
	for _, each := range entries {
		switch each.role {
		case propertiesRole:
			for _, section := range []string{"exposures", "metrics", "groups", "semantic_models", "saved_queries", "functions"} {
				if written := each.properties.root.Get(section); written != nil {
					sum = sum.text(section).yaml(written)
				}
			}
		case "test":
			sum = sum.text(each.name).digest(each.file.code().digests().exact)
		}
	}
	return sum.sum()
}
