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

// runIncremental runs the incremental branch of c over the table of before, and compares what that leaves with a full
// refresh. The stored table is only read: the rows that the run would leave go into a new one.
func (r *run) runIncremental(ctx context.Context, s *subject, c, before copyOf, refreshed compare.Table, out *Incremental) error {
	this, err := r.built(ctx, before)
	if err != nil {
		return err
	}
	stored, err := this.columns()
	if err != nil {
		return err
	}
	batch, err := r.selectBatch(ctx, c, this)
	if err != nil {
		if before != c {
			if _, baseErr := r.selectBatch(ctx, before, this); baseErr != nil && r.explain(baseErr, "") == r.explain(err, "") {
				return cannotRun("the incremental branch runs on neither side%s: %s", r.standIn(), r.explain(err, ""))
			}
		}
		return err
	}
	var count measure.List
	count.Count(&out.Batch, "count(*)")
	if err := count.Run(ctx, r.w, batch.SQL+" t"); err != nil {
		return err
	}

	config := c.node.Config
	var pairs []compare.Pair
	pairs, out.Schema = existingChanges(stored, batch)
	if err := checkSchemaChange(config, pairs, out.Schema); err != nil {
		return err
	}
	key, err := replacementKey(config)
	if err != nil {
		return err
	}
	after, err := r.applyBatch(ctx, c.node, stored, batch, key)
	if err != nil {
		return err
	}

	options := r.compareOptions(r.Models[s.Name])
	options.Keys, options.Volatile, options.CountsOnly = r.keys(s), r.head.graph.Noise(s.Head.ID).Volatile, true
	options.GroupBy, options.Threshold = nil, 0
	diff, err := compare.Tables(ctx, r.w, after, refreshed, options)
	if err != nil {
		return cannotRun("the comparison with a full refresh failed: %s", r.explain(err, names(refreshed)))
	}
	out.Rows = diff.Rows
	out.Status, out.Message = describeIncremental(config, diff)
	return nil
}

// strays reports whether head's run leaves rows that differ from a full refresh, and base's own run does not do as much.
func (r *run) strays(ctx context.Context, s *subject, before copyOf, refreshed compare.Table, atHead *Incremental) bool {
	if rows := atHead.Rows; rows.Added+rows.Removed+rows.Changed == 0 {
		return false
	}
	var atBase Incremental
	return before.side != r.base || r.runIncremental(ctx, s, before, before, refreshed, &atBase) != nil || atBase.Rows != atHead.Rows
}

func (r *run) selectBatch(ctx context.Context, c copyOf, this *table) (compare.Table, error) {
	query, err := r.compile(ctx, c, manifest.Run{Incremental: true}, map[string]*table{c.node.ID: this})
	if err != nil {
		return compare.Table{}, err
	}
	batch, err := r.storeAndList(ctx, c.node, query.sql)
	return batch, query.explain(err)
}

// checkSchemaChange fails where dbt would, under the model's on_schema_change.
func checkSchemaChange(config *manifest.Config, pairs []compare.Pair, changes []compare.SchemaChange) error {
	added, removed := changed(changes, compare.Added), changed(changes, compare.Removed)
	var retyped []string
	for _, p := range pairs {
		// dbt widens texts first, and under a contract the stored types are the declared ones.
		widened := p.Base.Family() == warehouse.Text && p.Head.Family() == warehouse.Text
		if p.Base.Type != p.Head.Type && !widened && (!config.Contract || p.Base.Family() != p.Head.Family()) {
			retyped = append(retyped, p.Head.Name)
		}
	}
	switch all := slices.Concat(added, removed, retyped); {
	case config.OnSchemaChange == "fail" && len(all) > 0:
		return wouldFail("on_schema_change is fail and the columns differ (%s), so it needs a full refresh", commas(all))
	case config.OnSchemaChange == "ignore" && len(removed) > 0:
		return wouldFail("the stored table has columns that head lacks (%s), so it needs a full refresh", commas(removed))
	}
	return nil
}

// replacementKey gives the expressions by which a batch replaces stored rows. With none, it is appended.
func replacementKey(config *manifest.Config) ([]string, error) {
	switch config.IncrementalStrategy {
	case "append":
		return nil, nil
	case "", "default", "merge", "delete+insert":
		return config.UniqueKey, nil
	}
	return nil, cannotRun("the branch runs and its columns fit; what the strategy %s stores was not tried", config.IncrementalStrategy)
}

// applyBatch stores what the table holds after the run.
func (r *run) applyBatch(ctx context.Context, node *manifest.Node, stored, batch compare.Table, key []string) (compare.Table, error) {
	sql, config := r.w.SQL, node.Config
	syncs := config.OnSchemaChange == "sync_all_columns"
	var kept, inserted, values []string
	for _, column := range stored.Columns {
		name := sql.Name(column.Name)
		fresh, selected := batch.Find(column.Name)
		switch {
		case !selected && syncs:
			continue
		case selected && fresh.Type != column.Type && syncs:
			kept = append(kept, sql.Cast("b."+name, fresh.Type)+" as "+name)
		case column.Family() == warehouse.Text:
			kept = append(kept, sql.Cast("b."+name, sql.TextType)+" as "+name)
		default:
			kept = append(kept, "b."+name)
		}
		if selected {
			value := "h." + sql.Name(fresh.Name)
			if len(key) > 0 && !updates(config, column.Name) {
				value = fmt.Sprintf("case when b.sqlimpact_key_0 is null then %s else b.%s end", value, name)
			}
			inserted, values = append(inserted, column.Name), append(values, value)
		}
	}
	for _, column := range batch.Columns {
		if _, ok := stored.Find(column.Name); !ok && config.OnSchemaChange != "ignore" {
			kept = append(kept, sql.Cast("null", column.Type)+" as "+sql.Name(column.Name))
			inserted, values = append(inserted, column.Name), append(values, "h."+sql.Name(column.Name))
		}
	}

	old, fresh := withKey(stored.SQL, key)+" b", withKey(batch.SQL, key)+" h"
	survivors, newcomers := old, fresh
	if len(key) > 0 {
		survivors += fmt.Sprintf(" where not exists (select 1 from %s where %s)", fresh, keysMatch(key))
		if len(config.MergeUpdateColumns)+len(config.MergeExcludeColumns) > 0 {
			newcomers += fmt.Sprintf(" left join %s on %s", old, keysMatch(key))
		}
	}
	after, err := r.store(ctx, node, "select "+commas(kept)+" from "+survivors)
	if err == nil {
		err = r.w.Insert(ctx, after.relation, inserted, "select "+measure.Named(values)+" from "+newcomers)
	}
	if err != nil {
		return compare.Table{}, quoting(err, commas(key))
	}
	return after.columns()
}

// updates reports whether a merge overwrites a column of the rows that it matches.
func updates(config *manifest.Config, column string) bool {
	if config.IncrementalStrategy == "delete+insert" {
		return true
	}
	return !containsFold(config.MergeExcludeColumns, column) && (len(config.MergeUpdateColumns) == 0 || containsFold(config.MergeUpdateColumns, column))
}

// describeIncremental words a comparison of the table after the run, as base, with a full refresh, as head.
func describeIncremental(config *manifest.Config, diff compare.Diff) (Status, string) {
	var findings []string
	if columns := changed(diff.Schema, compare.Added); len(columns) > 0 {
		findings = append(findings, "does not store "+commas(columns))
	}
	if columns := changed(diff.Schema, compare.Removed); len(columns) > 0 {
		findings = append(findings, "still has "+commas(columns))
	}
	if rows := diff.Rows; rows.Added+rows.Removed+rows.Changed > 0 {
		stale := rows.Changed + rows.Added + rows.Removed
		if len(diff.Key) == 0 {
			stale = max(rows.Added, rows.Removed)
		}
		findings = append(findings, fmt.Sprintf("differs from a full refresh in %d of %d rows", stale, max(stale, rows.Base, rows.Head)))
	}
	message := cmp.Or(strings.Join(findings, " and "), "is as a full refresh would leave it")
	if len(config.Predicates) > 0 {
		message += " (its predicates were not applied)"
	}
	if len(findings) == 0 {
		return Same, "the table " + message
	}
	return Different, "the table " + message
}
