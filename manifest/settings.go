package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// layer is config from one level of dbt's precedence, or from several merged. It never changes. nil is empty.
type layer struct {
	values *jinja.Dict
	// lower and higher are set in a merge, whose digest follows from theirs.
	lower, higher *layer
	sum           lazy[Digest]
}

func (l *layer) get(key string) jinja.Value {
	if l == nil {
		return nil
	}
	return l.values.Get(key)
}

// keys lists the keys that are set, sorted.
func (l *layer) keys() []string {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(sortedKeys(l.values), func(key string) bool { return unset(l.values.Get(key)) })
}

func (l *layer) digest() Digest {
	if l == nil {
		return Digest{}
	}
	return l.sum.get(func() Digest {
		if l.lower != nil {
			return newDigester().digest(l.lower.digest(), l.higher.digest()).sum()
		}
		return newDigester().text(jinja.Repr(l.values)).sum()
	})
}

// with gives the config that results when a level of higher precedence follows.
func (l *layer) with(higher *layer) *layer {
	if l == nil || higher == nil {
		return cmp.Or(l, higher)
	}
	merged := l.values.Clone()
	for key, value := range higher.values.All() {
		merged.Store(key, mergeSetting(text(key), merged.Load(key), value))
	}
	return &layer{values: merged, lower: l, higher: higher}
}

// mergeSetting combines two levels' values of a key. Most keys just take the higher.
func mergeSetting(key string, lower, higher jinja.Value) jinja.Value {
	switch key {
	case "tags", "pre_hook", "post_hook", "packages":
		return jinja.NewList(slices.Concat(items(lower), items(higher))...)
	case "meta", "quoting", "column_types", "docs", "contract", "grants":
		first, ok1 := lower.(*jinja.Dict)
		second, ok2 := higher.(*jinja.Dict)
		if !ok1 || !ok2 {
			return higher
		}
		merged := first.Clone()
		for name, value := range second.All() {
			if privilege, adds := strings.CutPrefix(text(name), "+"); adds && key == "grants" {
				name, value = jinja.String(privilege), jinja.NewList(slices.Concat(items(merged.Get(privilege)), items(value))...)
			}
			merged.Store(name, value)
		}
		return merged
	}
	return higher
}

// withSetting adds a key to a layer that is still being made, under its one name.
func (l *layer) withSetting(key string, value jinja.Value) *layer {
	switch key {
	case "pre-hook", "post-hook":
		key = strings.Replace(key, "-", "_", 1)
	case "project", "catalog", "dbname":
		key = "database"
	case "dataset":
		key = "schema"
	case "target_project", "target_catalog":
		key = "target_database"
	case "target_dataset":
		key = "target_schema"
	}
	if l == nil {
		l = &layer{values: jinja.NewDict()}
	}
	l.values.Set(key, mergeSetting(key, l.values.Get(key), value))
	return l
}

// withYAML is withSetting for a key of a YAML file. Hooks are left for the run to render.
func (l *layer) withYAML(pkg *dbtPackage, key string, value *yamldoc.Node) *layer {
	if strings.HasSuffix(key, "hook") || key == "loaded_at_query" {
		return l.withSetting(key, convert(value, nil))
	}
	return l.withSetting(key, pkg.setting(value))
}

// layerOf reads the `config` of a YAML entry, after the keys that may also stand beside it.
func (pkg *dbtPackage) layerOf(entry *yamldoc.Node, beside ...string) *layer {
	var read *layer
	for _, key := range beside {
		if value := entry.Get(key); value != nil {
			read = read.withYAML(pkg, key, value)
		}
	}
	for key, value := range entry.Get("config").Pairs {
		read = read.withYAML(pkg, key, value)
	}
	return read
}

// configTree is a section of dbt_project.yml, such as `models`, with each level merged over those above it.
type configTree struct {
	merged   *layer
	children map[string]*configTree
}

func (pkg *dbtPackage) readConfigTree(node *yamldoc.Node, above *layer) *configTree {
	var own *layer
	for key, value := range node.Pairs {
		if name, marked := strings.CutPrefix(key, "+"); marked || !value.Is(yamldoc.Map) {
			own = own.withYAML(pkg, strings.TrimSpace(name), value)
		}
	}
	level := &configTree{merged: above.with(own), children: map[string]*configTree{}}
	for key, value := range node.Pairs {
		if !strings.HasPrefix(key, "+") && value.Is(yamldoc.Map) {
			level.children[key] = pkg.readConfigTree(value, level.merged)
		}
	}
	return level
}

// projectConfig gives what the package's dbt_project.yml sets for a node.
func (pkg *dbtPackage) projectConfig(kind Kind, fqn []string) *layer {
	level := pkg.configs.get(kind, func() *configTree {
		// dbt_project.yml sees the vars of the command line, and not its own.
		bare := &dbtPackage{project: pkg.project}
		return bare.readConfigTree(cmp.Or(pkg.file.Get("data_"+string(kind)+"s"), pkg.file.Get(string(kind)+"s")), nil)
	})
	for _, part := range fqn {
		child := level.children[part]
		if child == nil {
			break
		}
		level = child
	}
	return level.merged
}

// configure gathers the config that lies below and above a node's config() calls.
func (d *definition) configure(own *layer) {
	d.below = d.pkg.projectConfig(d.Kind, d.fqn).with(own)
	if root := d.pkg.project.root; d.pkg != root {
		d.above = root.projectConfig(d.Kind, d.fqn)
	}
}

// entryOf gives the value of a key of a setting in every run, or nil. If the whole setting belongs to the run, it gives that.
func entryOf(setting jinja.Value, key string) jinja.Value {
	if dict, ok := setting.(*jinja.Dict); ok {
		return dict.Get(key)
	}
	return setting
}
