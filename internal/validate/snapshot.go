package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// metaColumn gives the name of a column that dbt adds to a snapshot.
func metaColumn(config *manifest.Config, name string) string {
	return cmp.Or(config.MetaColumns[name], name)
}

// buildSnapshot stores a snapshot's first run: its query, with every row open.
func (r *run) buildSnapshot(ctx context.Context, node *manifest.Node, t *table, query string) error {
	sql, config := r.w.SQL, node.Config
	updated := cmp.Or(config.UpdatedAt, sql.Timestamp(r.w.Now.UTC()))
	var parts []string
	for _, part := range append(slices.Clone(config.UniqueKey), updated) {
		parts = append(parts, sql.Cast(part, sql.TextType))
	}
	items := []string{
		"t.*",
		sql.Digest(parts...) + " as " + metaColumn(config, "dbt_scd_id"),
		updated + " as " + metaColumn(config, "dbt_updated_at"),
		updated + " as " + metaColumn(config, "dbt_valid_from"),
		fmt.Sprintf("coalesce(nullif(%s, %[1]s), %s) as %s", updated, cmp.Or(config.ValidToCurrent, "null"), metaColumn(config, "dbt_valid_to")),
	}
	if config.HardDeletes == "new_record" {
		items = append(items, sql.Cast("'False'", sql.TextType)+" as "+metaColumn(config, "dbt_is_deleted"))
	}
	err := r.w.CreateTable(ctx, t.relation, "select "+commas(items)+" from (\n"+query+"\n) t")
	return quoting(err, commas(items))
}

// runSnapshot works out what head's rows do to a history in which each of base's rows is open.
func (r *run) runSnapshot(ctx context.Context, node *manifest.Node, history, head compare.Table, out *Snapshot) error {
	config := node.Config
	isMeta := func(name string) bool {
		return slices.ContainsFunc([]string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted"},
			func(meta string) bool { return strings.EqualFold(metaColumn(config, meta), name) })
	}
	pairs, changes := existingChanges(history, head)
	out.Schema = changes
	if i := slices.IndexFunc(changed(changes, compare.Added), isMeta); i >= 0 {
		return wouldFail("the stored snapshot lacks the column %s", changed(changes, compare.Added)[i])
	}
	pairs = slices.DeleteFunc(pairs, func(p compare.Pair) bool { return isMeta(p.Head.Name) })

	versioned, err := r.newVersion(config, head, pairs, changed(changes, compare.Added))
	if err != nil {
		return err
	}
	key := config.UniqueKey
	groups := make([]string, len(key))
	for i := range key {
		groups[i] = fmt.Sprintf("b.sqlimpact_key_%d", i)
	}
	matches := fmt.Sprintf("(select max(case when %s then 1 else 0 end) as versioned, max(case when %s then 1 else 0 end) as differs from %s b join %s h on %s group by %s) m",
		versioned, r.anyDiffers(pairs), withKey(history.SQL, key), withKey(head.SQL, key), keysMatch(key), commas(groups))
	var matched int64
	var list measure.List
	list.Count(&matched, "count(*)")
	list.Count(&out.NewVersions, "sum(versioned)")
	list.Where(&out.Unrecorded, "differs > versioned")

	var before, after compare.KeyCounts
	err = measure.Together(
		func() (err error) { before, err = compare.CountKeys(ctx, r.w, history.SQL, key); return err },
		func() (err error) { after, err = compare.CountKeys(ctx, r.w, head.SQL, key); return err },
		func() error { return list.Run(ctx, r.w, matches) },
		func() error { return r.tryTypes(ctx, node, history, head, pairs) },
	)
	if err != nil {
		return quoting(err, commas(key))
	}
	out.Current, out.DuplicateKeys, out.NullKeys = before.Rows, after.Repeats(), after.Nulls
	out.Inserted, out.Deleted = after.Distinct-matched+after.Nulls, before.Distinct-matched
	out.describe(config)
	return nil
}

// newVersion is the condition under which a row of the history, b, gives way to its match at head, h.
func (r *run) newVersion(config *manifest.Config, head compare.Table, pairs []compare.Pair, added []string) (string, error) {
	switch config.SnapshotStrategy {
	case "timestamp":
		return fmt.Sprintf("b.%s < h.%s", metaColumn(config, "dbt_valid_from"), metaColumn(config, "dbt_updated_at")), nil
	case "check":
	default:
		return "", cannotRun("the strategy %s was not tried", config.SnapshotStrategy)
	}
	var checked []string
	for _, name := range config.CheckColumns {
		column, ok := head.Find(name)
		if !ok {
			return "", cannotRun("check_cols holds %s, which is not a plain column", name)
		}
		checked = append(checked, column.Name)
	}
	isChecked := func(name string) bool { return config.CheckAll || slices.Contains(checked, name) }
	if slices.ContainsFunc(added, isChecked) {
		return "1 = 1", nil
	}
	return r.anyDiffers(slices.DeleteFunc(slices.Clone(pairs), func(p compare.Pair) bool { return !isChecked(p.Head.Name) })), nil
}

// anyDiffers compares exactly, as dbt does.
func (r *run) anyDiffers(pairs []compare.Pair) string {
	sql := r.w.SQL
	conditions := make([]string, len(pairs))
	for i, p := range pairs {
		conditions[i] = "not " + sql.Same(p.Comparable(sql, "b."+sql.Name(p.Base.Name), p.Base), p.Comparable(sql, "h."+sql.Name(p.Head.Name), p.Head))
	}
	return measure.Any(conditions)
}

// tryTypes stores head's values in columns of the history's types, which dbt never changes but to widen a text.
func (r *run) tryTypes(ctx context.Context, node *manifest.Node, history, head compare.Table, pairs []compare.Pair) error {
	var columns, old, fresh []string
	for _, p := range pairs {
		if p.Base.Type != p.Head.Type && (p.Base.Family() != warehouse.Text || p.Head.Family() != warehouse.Text) {
			columns = append(columns, p.Base.Name)
			old, fresh = append(old, r.w.SQL.Name(p.Base.Name)), append(fresh, r.w.SQL.Name(p.Head.Name))
		}
	}
	if len(columns) == 0 {
		return nil
	}
	t, err := r.store(ctx, node, "select "+commas(old)+" from "+history.SQL+" t where 1 = 0")
	if err != nil {
		return err
	}
	return r.w.Insert(ctx, t.relation, columns, "select "+commas(fresh)+" from "+head.SQL+" t")
}

func (s *Snapshot) describe(config *manifest.Config) {
	deleted := "keys that are gone and stay open"
	if config.HardDeletes == "invalidate" || config.HardDeletes == "new_record" {
		deleted = "keys that are closed as deleted"
	}
	s.Status, s.Message = Same, fmt.Sprintf("%d of %d open rows get a new version", s.NewVersions, s.Current)
	for _, finding := range []struct {
		count int64
		words string
	}{
		{s.Unrecorded, "rows that differ and get none"},
		{s.Inserted, "new keys"},
		{s.Deleted, deleted},
		{s.DuplicateKeys, "rows that repeat a key"},
		{s.NullKeys, "rows with no key, which every run inserts again"},
	} {
		if finding.count > 0 {
			s.Status, s.Message = Different, fmt.Sprintf("%s; %s: %d", s.Message, finding.words, finding.count)
		}
	}
	if s.NewVersions > 0 || len(changed(s.Schema, compare.Retyped)) > 0 {
		s.Status = Different
	}
}
