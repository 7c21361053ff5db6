package validate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/validate/measure"
	"github.com/sqlimpact/sqlimpact/manifest"
)

// parseWindow reads a length such as 3d. An empty one is zero.
func parseWindow(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	const day, longest = 24 * time.Hour, 10_000
	unit := map[byte]time.Duration{'h': time.Hour, 'd': day, 'w': 7 * day}[text[len(text)-1]]
	n, err := strconv.Atoi(text[:len(text)-1])
	if err != nil || unit == 0 || n <= 0 || n > longest {
		return 0, fmt.Errorf("the window %q is not a number of hours, days or weeks, such as 12h, 3d or 2w", text)
	}
	return time.Duration(n) * unit, nil
}

// span is the window of some inputs that meet in a model, directly or further down. They share it, or a join of one
// that lags with one that does not would find nothing.
type span struct {
	inputs []copyOf
	// end asks the warehouse, once.
	end func() (spanEnd, error)
}

type spanEnd struct {
	// at is zero when no input has a row.
	at      time.Time
	lagging string
}

// planWindows finds the inputs to limit, and groups those that meet.
func (r *run) planWindows(ctx context.Context) {
	if r.Window == "" {
		return
	}
	found := map[copyOf][]copyOf{}
	first := map[*subject]string{}
	for _, s := range r.subjects {
		joined := &span{}
		joined.end = sync.OnceValues(func() (spanEnd, error) { return r.findEnd(ctx, joined.inputs) })
		for _, root := range r.roots(s) {
			for _, input := range r.timedInputs(root, found) {
				first[s] = input.node.ID
				r.join(joined, input)
			}
		}
		if first[s] == "" && s.built() {
			r.note("%s has no input with an event_time or a loaded_at_field, so the window does not limit it", s.Name)
		}
	}
	for s, id := range first {
		r.spans[s] = r.windows[id]
	}
}

// join moves an input to a span, with all that shared its span before.
func (r *run) join(into *span, input copyOf) {
	members := []copyOf{input}
	if other := r.windows[input.node.ID]; other == into {
		return
	} else if other != nil {
		members = other.inputs
	}
	for _, member := range members {
		into.inputs, r.windows[member.node.ID] = append(into.inputs, member), into
	}
}

// timedInputs lists the first nodes on each path to a copy that have an event time and are the same on both sides.
func (r *run) timedInputs(c copyOf, found map[copyOf][]copyOf) []copyOf {
	c = r.owner(c)
	if inputs, ok := found[c]; ok {
		return inputs
	}
	var inputs []copyOf
	for _, parent := range r.upstream(c) {
		for _, input := range r.timedInputs(parent, found) {
			if !slices.Contains(inputs, input) {
				inputs = append(inputs, input)
			}
		}
	}
	steady := c.node.Kind == manifest.Source || r.shared(c.node.ID) && !r.inlined(c.node)
	if len(inputs) == 0 && steady && c.node.Config.EventTime != "" {
		inputs = []copyOf{c}
	}
	found[c] = inputs
	return inputs
}

// findEnd gives the time of the latest row of the input that ends first.
func (r *run) findEnd(ctx context.Context, inputs []copyOf) (spanEnd, error) {
	latest := make([]manifest.Cell, len(inputs))
	jobs := make([]func() error, len(inputs))
	for i, input := range inputs {
		jobs[i] = func() error {
			t, err := r.whole(ctx, input)
			if err != nil {
				return err
			}
			// Rows dated in the future would carry the window off. A day's grace allows for time zones.
			eventTime := r.eventTime(input.node)
			var list measure.List
			list.Cell(&latest[i], fmt.Sprintf("max(case when %s <= %s then %[1]s end)", eventTime, r.w.SQL.Timestamp(r.w.Now.UTC().AddDate(0, 0, 1))))
			query := compiled{quotable: func() string { return eventTime }, sources: []sourceTable{{input, t}}}
			return failureOf(input, query.explain(list.Run(ctx, r.w, t.sql+" t")))
		}
	}
	if err := measure.Together(jobs...); err != nil {
		return spanEnd{}, err
	}

	var end spanEnd
	var newest time.Time
	for i, cell := range latest {
		if cell.Null {
			continue
		}
		text := strings.Replace(cell.Text, "T", " ", 1)
		at, err := time.Parse(time.DateTime, strings.TrimSuffix(strings.TrimSuffix(text, "+00:00"), "Z"))
		if err != nil {
			return end, cannotRun("the latest event time of %s cannot be read", inputs[i].node.Name)
		}
		if end.at.IsZero() || at.Before(end.at) {
			end = spanEnd{at, inputs[i].node.Name}
		}
		if at.After(newest) {
			newest = at
		}
	}
	if newest.Equal(end.at) {
		end.lagging = ""
	}
	return end, nil
}

func (r *run) eventTime(node *manifest.Node) string {
	return r.w.SQL.Cast(node.Config.EventTime, r.w.SQL.TimestampType)
}

// limit stores the rows of an input that lie in its window.
func (r *run) limit(ctx context.Context, node *manifest.Node, t *table, window *span) (*table, error) {
	end, err := window.end()
	if err != nil || end.at.IsZero() || node.Config.EventTime == "" {
		return t, err
	}
	length, err := parseWindow(r.Window)
	if err != nil {
		return nil, err
	}
	return r.store(ctx, node, fmt.Sprintf("select * from %s t where %s > %s and %[2]s <= %[4]s",
		t.sql, r.eventTime(node), r.w.SQL.Timestamp(end.at.Add(-length)), r.w.SQL.Timestamp(end.at)))
}

// describe gives nil for a subject that no window limits.
func (s *span) describe(length string) *Window {
	if s == nil {
		return nil
	}
	end, err := s.end()
	if err != nil || end.at.IsZero() {
		return nil
	}
	return &Window{Length: length, End: end.at.Format(time.DateTime), Lagging: end.lagging}
}
