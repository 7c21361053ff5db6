package classify

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// checkStoredState reports what a fresh build hides: how the change meets the tables that production already holds.
func (c *comparison) checkStoredState(p *pair) {
	if len(p.failures) > 0 {
		return
	}
	if c.checkSettings(p); p.base == nil {
		return
	}
	c.checkContract(p)
	switch {
	case p.edits&editedPlace != 0 && lineage.Stateful(p.head):
		c.warn(p, "history-left", "it starts from an empty table: the rows stored under its old name stay behind")
	case p.head.Kind == manifest.Snapshot:
		c.checkSnapshot(p)
	case p.head.Config.Materialized == "incremental" && p.base.Config.Materialized != "view" && p.base.Config.Materialized != "ephemeral" &&
		p.head.Config.Values["full_refresh"] != "True":
		c.checkIncremental(p)
	}
}

func (c *comparison) warn(p *pair, rule, format string, args ...any) {
	c.Warnings = append(c.Warnings, Warning{Problem: lineage.NewProblem(p.head, manifest.Note{Message: fmt.Sprintf(format, args...)}), Rule: rule})
}

func hasInAnyCase(m *lineage.Meaning, name string) bool {
	return slices.ContainsFunc(m.Columns(), func(column string) bool { return strings.EqualFold(column, name) })
}

// among returns those of some columns that a setting names.
func among(columns []string, setting ...string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		return !slices.ContainsFunc(setting, func(name string) bool { return strings.EqualFold(strings.Trim(name, "\"` "), column) })
	})
}

func sameNames(a, b []string) bool { return maps.Equal(set(a), set(b)) }

// layoutKeys lists the config keys that an adapter turns into DDL. It ignores those of the others.
func layoutKeys(adapter string) []string {
	return map[string][]string{
		"postgres": {"indexes"}, "redshift": {"sort", "dist"}, "snowflake": {"cluster_by"},
		"bigquery": {"partition_by", "cluster_by"}, "databricks": {"partition_by"},
	}[adapter]
}

// checkSettings reports config that names a column which is gone, or which the node never had.
func (c *comparison) checkSettings(p *pair) {
	before, settings := c.columnSettings(p.base), c.columnSettings(p.head)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		for _, column := range among(p.diff.Removed, settings[key]...) {
			if _, found := p.current.Column(column); !found {
				p.failures = append(p.failures, manifest.Note{Message: key + " names column " + column + ", which is gone"})
			}
		}
		if key != "unique_key" && key != "check_cols" && key != "indexes" || manifest.IsInput(p.head.Config.Values[key]) {
			continue // The others also take words that are not columns, such as current_timestamp.
		}
		for _, name := range settings[key] {
			if _, found := p.current.Column(c.options.Dialect.Ident(name, false)); !found && isPlainName(name) &&
				!slices.Contains(before[key], name) && !hasInAnyCase(p.current, name) && len(among(p.diff.Removed, name)) == 0 {
				p.failures = append(p.failures, manifest.Note{Message: key + " names column " + name + ", which the " + string(p.head.Kind) + " does not have"})
			}
		}
	}
}

// isPlainName reports whether a setting's value can be nothing but the name of a column.
func isPlainName(value string) bool {
	return value != "" && !unicode.IsDigit(rune(value[0])) && !slices.Contains([]string{"true", "false", "null", "none"}, strings.ToLower(value)) &&
		!strings.ContainsFunc(value, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// columnSettings gives the settings that dbt turns into SQL over the node's columns, by key.
func (c *comparison) columnSettings(node *manifest.Node) map[string][]string {
	if node == nil || node.Config.Materialized == "view" || node.Config.Materialized == "ephemeral" {
		return nil
	}
	config, settings := node.Config, map[string][]string{}
	for _, key := range layoutKeys(c.options.Dialect.Name) {
		settings[key] = config.Layout[key]
	}
	merges := config.Materialized == "incremental" && slices.Contains([]string{"", "merge", "delete+insert"}, config.IncrementalStrategy)
	if node.Kind == manifest.Snapshot || merges && config.CustomMaterialization == "" {
		settings["unique_key"] = config.UniqueKey
	}
	if node.Kind == manifest.Snapshot {
		settings["updated_at"] = []string{config.UpdatedAt}
	}
	if config.SnapshotStrategy == "check" {
		settings["check_cols"] = config.CheckColumns
	}
	return settings
}

// retyped lists the columns whose types are known in both revisions and differ.
func (p *pair) retyped() (columns []string) {
	findOld, findNew := p.old.Finder(), p.current.Finder()
	for _, name := range p.diff.Redefined {
		old, _ := findOld(name)
		if now, _ := findNew(name); old.Type != "" && now.Type != "" && lineage.TypeFamily(old.Type) != lineage.TypeFamily(now.Type) {
			columns = append(columns, name)
		}
	}
	return columns
}

func known(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return name == lineage.Rest })
}

func (c *comparison) checkIncremental(p *pair) {
	config := p.head.Config
	refresh := "run it with --full-refresh"
	if config.NeverFullRefresh {
		refresh = "it needs a full refresh, which its full_refresh: false forbids"
	}
	var added, removed []string
	if p.current.Unknown == nil && p.old.Unknown == nil {
		added, removed = known(p.diff.Added), known(p.diff.Removed)
	}
	retyped := p.retyped()

	switch mode := config.OnSchemaChange; {
	case mode == "fail" && len(added)+len(removed)+len(retyped) > 0:
		p.failures = append(p.failures, manifest.Note{Message: fmt.Sprintf(
			"the next incremental run will fail, since on_schema_change is fail and the stored table differs in %s; it needs a full refresh",
			columnList(slices.Concat(added, removed, retyped)))})
		return
	case mode == "ignore":
		if len(removed) > 0 {
			c.warn(p, "incremental-fails", "an incremental run will fail, since the stored table still has %s and on_schema_change is ignore: %s", columnList(removed), refresh)
		}
		if len(added) > 0 {
			c.warn(p, "column-not-stored", "an incremental run will silently not store the new %s, since on_schema_change is ignore: %s", columnList(added), refresh)
		}
	case len(added) > 0:
		c.warn(p, "column-not-filled", "the new %s will be NULL in the rows already stored: %s to fill them", columnList(added), refresh)
	}

	switch {
	case !sameNames(p.base.Config.UniqueKey, config.UniqueKey) && p.base.Config.Materialized == "incremental":
		c.warn(p, "full-refresh", "its unique_key changed, and the stored rows were merged by the old one, so it needs a full refresh")
	case len(retyped) > 0 && config.OnSchemaChange != "sync_all_columns":
		c.warn(p, "full-refresh", "the stored table keeps the old type of %s, so it needs a full refresh", columnList(retyped))
	case p.diff.Rows && p.base.Config.Materialized == "incremental":
		c.warn(p, "full-refresh", "the stored rows follow the old logic, so it needs a full refresh if the change should reach them")
	case !p.diff.Rows && len(p.diff.Redefined) > 0:
		c.warn(p, "full-refresh", "the stored rows keep the old values of %s, so it needs a full refresh", columnList(p.diff.Redefined))
	}
}

func (c *comparison) checkSnapshot(p *pair) {
	before, config := p.base.Config, p.head.Config
	// The snapshot's own columns, such as dbt_valid_from, come from no parent and no line.
	redefined := slices.DeleteFunc(slices.Clone(p.diff.Redefined), func(name string) bool {
		column, _ := p.current.Column(name)
		return column.Line == 0 && len(column.From()) == 0
	})
	switch key := among(redefined, config.UniqueKey...); {
	case !slices.Equal(before.UniqueKey, config.UniqueKey):
		c.warn(p, "snapshot-key", "its unique_key changed, so the stored history no longer matches up with new rows")
	case len(key) > 0:
		c.warn(p, "snapshot-key", "its key %s changed, so the stored history may no longer match up with new rows", columnList(key))
	}

	watched := among(redefined, config.UpdatedAt)
	if config.SnapshotStrategy == "check" {
		if watched = among(slices.Concat(redefined, p.diff.Added), config.CheckColumns...); config.CheckAll {
			watched = slices.Concat(redefined, p.diff.Added)
		}
	}
	switch {
	case len(among(p.diff.Added, watched...)) > 0:
		c.warn(p, "snapshot-versions", "it checks the new %s, so the next run opens a new version of every row", columnList(among(p.diff.Added, watched...)))
	case len(watched) > 0:
		c.warn(p, "snapshot-versions", "it watches %s, so the next run opens a new version of every row whose value the change alters", columnList(watched))
	case before.SnapshotStrategy != config.SnapshotStrategy || before.UpdatedAt != config.UpdatedAt || before.CheckAll != config.CheckAll ||
		!sameNames(before.CheckColumns, config.CheckColumns):
		c.warn(p, "snapshot-versions", "how it detects changes is different, so the next run may open a new version of every row")
	}
	for _, role := range slices.Sorted(maps.Keys(config.MetaColumns)) {
		if name := config.MetaColumns[role]; len(among(p.diff.Added, name)) > 0 {
			c.warn(p, "snapshot-fails", "the next run will fail until the stored table is given the column %s, which dbt does not add", name)
		}
	}
	if retyped := p.retyped(); len(retyped) > 0 {
		c.warn(p, "snapshot-type", "the type of %s changed, but the stored history keeps the old type", columnList(retyped))
	}
}

// checkContract reports what the consumers of an enforced contract lose.
func (c *comparison) checkContract(p *pair) {
	if !p.base.Config.Contract || p.edits == 0 {
		return
	}
	if !p.head.Config.Contract {
		c.warn(p, "contract", "contract break: it is no longer enforced")
		return
	}
	for _, old := range p.base.Columns {
		i := slices.IndexFunc(p.head.Columns, func(column manifest.DocumentedColumn) bool { return strings.EqualFold(column.Name, old.Name) })
		if i < 0 {
			c.warn(p, "contract", "contract break: column %s was removed", old.Name)
			continue
		}
		now := p.head.Columns[i]
		if !widens(c.options.Dialect.TypeText(old.Type), c.options.Dialect.TypeText(now.Type)) {
			c.warn(p, "contract", "contract break: column %s changed from %s to %s", old.Name, old.Type, now.Type)
		}
		for _, constraint := range old.Constraints {
			if !slices.Contains(now.Constraints, constraint) {
				c.warn(p, "contract", "contract break: column %s lost its %s constraint", old.Name, constraint)
			}
		}
	}
}

// widens reports whether a type is the old one, with sizes that are no smaller.
func widens(old, now string) bool {
	oldName, oldSizes, _ := strings.Cut(strings.TrimSuffix(old, ")"), "(")
	name, sizes, _ := strings.Cut(strings.TrimSuffix(now, ")"), "(")
	if name != oldName {
		return sizes == "" && lineage.TypeFamily(old) == "text" && lineage.TypeFamily(now) == "text"
	}
	return sizes == "" || slices.EqualFunc(strings.Split(oldSizes, ","), strings.Split(sizes, ","), func(a, b string) bool {
		before, _ := strconv.Atoi(strings.TrimSpace(a))
		after, _ := strconv.Atoi(strings.TrimSpace(b))
		return a == b || a != "" && before <= after
	})
}
