package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/validate/compare"
	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// storesRows reports whether a node keeps rows from one run to the next, which a fresh build says nothing about.
func storesRows(node *manifest.Node) bool {
	return node.Kind == manifest.Snapshot || node.Kind == manifest.Model && node.Config.Materialized == "incremental"
}

// checkStoredRows runs head over the table that base built, as the first run after the merge will.
func (r *run) checkStoredRows(ctx context.Context, s *subject, head compare.Table, result *Result) {
	if !storesRows(s.Head) || s.role == RolePruned {
		return
	}
	// A new node has only its own first run to follow.
	before := copyOf{r.head, s.Head}
	if s.Base != nil && !r.base.disabled(s.Base) && s.Base.Kind == s.Head.Kind && storesRows(s.Base) && s.Base.Relation == s.Head.Relation {
		before = copyOf{r.base, s.Base}
	}
	var status *Status
	var message *string
	stored, err := r.described(ctx, before)
	if s.Head.Kind == manifest.Snapshot {
		result.Snapshot = &Snapshot{Schema: []compare.SchemaChange{}}
		status, message = &result.Snapshot.Status, &result.Snapshot.Message
		if err == nil {
			err = r.runSnapshot(ctx, s.Head, stored, head, result.Snapshot)
		}
	} else {
		result.Incremental = &Incremental{Schema: []compare.SchemaChange{}}
		status, message = &result.Incremental.Status, &result.Incremental.Message
		if err == nil {
			err = r.runIncremental(ctx, s, copyOf{r.head, s.Head}, before, head, result.Incremental)
		}
	}
	switch {
	case err == nil:
	case blameless(err) || isFailure(err):
		*status, *message = NotRun, r.explain(err, "")
	default:
		*status, *message = Failed, "the run would fail: "+r.explain(err, names(stored)+names(head))
	}
	result.cutShort = errors.Is(err, warehouse.ErrTimeout) || errors.Is(err, warehouse.ErrUnavailable)
	if result.Status == Same && s.role == RoleValidate {
		r.qualifySame(ctx, s, before, head, *status, result)
	}
}

// qualifySame lowers the status of a node whose fresh builds are equal, if its later runs may not be. next is the status
// of the run over its stored rows.
func (r *run) qualifySame(ctx context.Context, s *subject, before copyOf, head compare.Table, next Status, result *Result) {
	const equal = "a fresh build gives the same data, but "
	edited := r.laterRuns(copyOf{r.base, s.Base}) != r.laterRuns(copyOf{r.head, s.Head})
	switch {
	case next == Failed:
		result.Status, result.Message = Built, equal+"the next run would fail"
	case result.Snapshot != nil && result.Snapshot.NewVersions > 0 && result.Snapshot.DuplicateKeys == 0,
		result.Incremental != nil && edited && r.strays(ctx, s, before, head, result.Incremental):
		result.Status, result.Message = Different, equal+"the next run does not"
	case edited:
		result.Status, result.Message = Built, equal+"the edit bears on rows that later runs will meet"
	}
}

// laterRuns spells what sets a node's later runs apart from its first: its settings, and its incremental branch.
func (r *run) laterRuns(c copyOf) string {
	config := c.node.Config
	settings := fmt.Sprint(config.Materialized, config.UniqueKey, config.IncrementalStrategy, config.Predicates, config.MergeUpdateColumns,
		config.MergeExcludeColumns, config.SnapshotStrategy, config.CheckColumns, config.CheckAll, config.UpdatedAt, config.HardDeletes)
	how := c.side.concrete
	how.Columns = c.side.graph.Columns
	first, firstErr := c.side.project.Compile(c.node, how)
	how.Incremental = true
	later, laterErr := c.side.project.Compile(c.node, how)
	if firstErr != nil || laterErr != nil {
		return fmt.Sprint(settings, c.node.Logic)
	}
	common, branch := strings.Fields(first), strings.Fields(later)
	for len(common) > 0 && len(branch) > 0 && common[0] == branch[0] {
		common, branch = common[1:], branch[1:]
	}
	for len(common) > 0 && len(branch) > 0 && common[len(common)-1] == branch[len(branch)-1] {
		common, branch = common[:len(common)-1], branch[:len(branch)-1]
	}
	return fmt.Sprint(settings, common, branch)
}

// existingChanges lists how a batch's columns differ from a stored table's. dbt goes by name, and knows of no renames.
func existingChanges(stored, batch compare.Table) ([]compare.Pair, []compare.SchemaChange) {
	pairs, changes := compare.Match(stored, batch, nil)
	return pairs, slices.DeleteFunc(changes, func(c compare.SchemaChange) bool { return c.Change == compare.Renamed })
}

func changed(changes []compare.SchemaChange, kind string) []string {
	var columns []string
	for _, change := range changes {
		if change.Change == kind {
			columns = append(columns, change.Column)
		}
	}
	return columns
}

// withKey adds the parts of a key, which can be expressions, to the rows of a table, as sqlimpact_key_0 and so on.
func withKey(from string, key []string) string {
	items := []string{"t.*"}
	for i, part := range key {
		items = append(items, fmt.Sprintf("%s as sqlimpact_key_%d", part, i))
	}
	return "(select " + commas(items) + " from " + from + " t)"
}

// keysMatch is the condition under which rows of withKey, as b and h, have the same key.
func keysMatch(key []string) string {
	equalities := make([]string, len(key))
	for i := range key {
		equalities[i] = fmt.Sprintf("b.sqlimpact_key_%d = h.sqlimpact_key_%[1]d", i)
	}
	return strings.Join(equalities, " and ")
}
