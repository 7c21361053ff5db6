package classify_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sqlimpact/sqlimpact/classify"
	"github.com/sqlimpact/sqlimpact/internal/fixture"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/parser"
)

// testCase is one of the cases in testdata/classify. A section whose name has no slash starts one, and holds lines:
//
//	dialect: NAME       postgres, if left out
//	class: NODE CLASS
//	validate: NODE...   an exact set, but for those under may; so is errors, which is empty if left out
//	build: NODE...      an exact set if given; so is unknowns
//	says: TEXT          is in the plan's JSON
//
// The sections base/FILE, head/FILE and removed/FILE that follow are laid over fixture.Shop. Head starts as base.
// A section whose name ends in " quoted" holds its text as a Go string.
type testCase struct {
	name       string
	want       map[string][]string
	base, head fixture.Files
	removed    []string
}

func readCases(t testing.TB, path string) (cases []*testCase) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range archive.Files {
		text := string(section.Data)
		side, file, isFile := strings.Cut(section.Name, "/")
		if !isFile {
			c := &testCase{name: side, want: map[string][]string{}, base: fixture.Files{}, head: fixture.Files{}}
			for line := range strings.Lines(text) {
				key, value, _ := strings.Cut(line, ":")
				c.want[key] = append(c.want[key], strings.TrimSpace(value))
			}
			cases = append(cases, c)
			continue
		}
		file, quoted := strings.CutSuffix(file, " quoted")
		if quoted {
			if text, err = strconv.Unquote(strings.TrimSpace(text)); err != nil {
				t.Fatal(err)
			}
		}
		switch c := cases[len(cases)-1]; side {
		case "base":
			c.base[file] = text
		case "head":
			c.head[file] = text
		default:
			c.removed = append(c.removed, file)
		}
	}
	return cases
}

func compare(tb testing.TB, dialectName string, base, head fixture.Files) *classify.Plan {
	dialect, err := parser.Lookup(dialectName)
	if err != nil {
		tb.Fatal(err)
	}
	projects, err := fixture.Load(dialectName, base, head)
	if err != nil {
		tb.Fatal(err)
	}
	return classify.Compare(projects[0], projects[1], lineage.Options{Dialect: dialect})
}

func names[T any](items []T, name func(T) string) (list []string) {
	for _, item := range items {
		list = append(list, name(item))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func (c *testCase) words(key string) []string {
	return slices.Sorted(strings.FieldsSeq(strings.Join(c.want[key], " ")))
}

func (c *testCase) dialect() string { return cmp.Or(strings.Join(c.want["dialect"], ""), "postgres") }

func (c *testCase) run(t *testing.T) {
	base := fixture.Shop(c.base)
	head := maps.Clone(base)
	maps.Copy(head, c.head)
	for _, file := range c.removed {
		delete(head, file)
	}
	plan := compare(t, c.dialect(), base, head)
	var report strings.Builder
	encoder := json.NewEncoder(&report)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(plan); err != nil {
		t.Fatal(err)
	}

	problemName := func(p lineage.Problem) string { return p.Name }
	entryName := func(e classify.Entry) string { return e.Name }
	validate := names(plan.Validate, func(k classify.Kept) string { return k.Name })
	placed := slices.Sorted(slices.Values(slices.Concat(validate, names(plan.Build, entryName), names(plan.Pruned, entryName))))
	if !slices.Equal(placed, slices.Sorted(slices.Values(plan.Radius))) {
		t.Errorf("the radius is %v, but %v are placed", plan.Radius, placed)
	}
	for key, got := range map[string][]string{
		"validate": slices.DeleteFunc(validate, func(name string) bool { return slices.Contains(c.words("may"), name) }),
		"errors":   names(plan.Errors, problemName), "build": names(plan.Build, entryName), "unknowns": names(plan.Unknowns, problemName),
	} {
		if (key == "errors" || c.want[key] != nil) && !slices.Equal(got, c.words(key)) {
			t.Errorf("%s: got %v, want %v", key, got, c.words(key))
		}
	}
	for _, class := range c.want["class"] {
		if !slices.ContainsFunc(plan.Changes, func(change classify.Change) bool { return change.Name+" "+string(change.Class) == class }) {
			t.Errorf("want the class %s", class)
		}
	}
	for _, text := range c.want["says"] {
		if !strings.Contains(report.String(), text) {
			t.Errorf("the plan does not say %q", text)
		}
	}
	if t.Failed() {
		t.Log(report.String())
	}
	if unchanged := compare(t, c.dialect(), head, head); len(unchanged.Radius)+len(unchanged.Errors) > 0 {
		t.Errorf("head against itself has the radius %v and the errors %v", unchanged.Radius, unchanged.Errors)
	}
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("../testdata/classify/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		for _, c := range readCases(t, path) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+c.name, c.run)
		}
	}
}
