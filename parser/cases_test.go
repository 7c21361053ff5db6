package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// testdata has a file for each dialect, with a case on each line of these sections:
//
//	columns    SQL ⇒ the columns that it reads, in any order
//	forms      SQL ⇒ PostgreSQL with the same tree, where @ stands for Marker
//	same       texts with equal trees, between ⇔
//	different  texts with unequal trees, between ≠
//	refused    SQL ⇒ part of the message of a certain error
//	unread     SQL ⇒ part of the message of an error that is not certain
type testCase struct {
	dialect *Dialect
	texts   []string
	want    string
}

func lookup(t testing.TB, name string) *Dialect {
	t.Helper()
	d, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func loadCases(t testing.TB, sections ...string) (cases []testCase) {
	t.Helper()
	for _, name := range Names() {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		d := lookup(t, name)
		for _, file := range archive.Files {
			for line := range strings.Lines(string(file.Data)) {
				if line = strings.TrimSpace(line); line != "" && slices.Contains(sections, file.Name) {
					sql, want, _ := strings.Cut(line, " ⇒")
					texts := strings.FieldsFunc(sql, func(r rune) bool { return r == '⇔' || r == '≠' })
					cases = append(cases, testCase{d, texts, strings.TrimSpace(want)})
				}
			}
		}
	}
	return cases
}

func validCases(t testing.TB) []testCase {
	return loadCases(t, "columns", "forms", "same", "different")
}

func mustParse(t testing.TB, d *Dialect, sql string) *Node {
	t.Helper()
	tree, err := d.Parse(sql)
	if err != nil {
		t.Errorf("%s: %.200s: %v", d.Name, sql, err)
		return &Node{}
	}
	return tree
}

func parseError(t testing.TB, d *Dialect, sql string) *Error {
	t.Helper()
	_, err := d.Parse(sql)
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		t.Errorf("%s: %.200s: got %v, want an *Error", d.Name, sql, err)
		return &Error{}
	}
	return failure
}

func walk(n *Node, visit func(*Node)) {
	visit(n)
	for i := range n.Kids {
		walk(&n.Kids[i], visit)
	}
}

// dump shows all of a tree but its positions.
func dump(n *Node) string {
	var text strings.Builder
	walk(n, func(n *Node) { fmt.Fprintf(&text, "%s:%s=%q/%d ", n.Field, n.Kind, n.Text, len(n.Kids)) })
	return text.String()
}

// columns lists the column references of a tree, without stars and the names that markers declare.
func columns(n *Node) (names []string) {
	kids := n.Kids
	switch args := n.List("args"); n.Func() {
	case Lambda:
		kids = args[len(args)-1:]
	case As:
		kids = args[:1]
	}
	if fields := n.List("fields"); n.Is("ColumnRef") && !fields[len(fields)-1].Is("A_Star") {
		var parts []string
		for _, field := range fields {
			parts = append(parts, field.Text)
		}
		names = append(names, strings.Join(parts, "."))
	}
	for i := range kids {
		names = append(names, columns(&kids[i])...)
	}
	slices.Sort(names)
	return names
}

func TestColumns(t *testing.T) {
	for _, c := range loadCases(t, "columns") {
		want := slices.Sorted(strings.FieldsSeq(c.want))
		if got := columns(mustParse(t, c.dialect, c.texts[0])); !slices.Equal(got, want) {
			t.Errorf("%s: %s\nreads %v\nwant  %v", c.dialect.Name, c.texts[0], got, want)
		}
	}
}

func TestForms(t *testing.T) {
	for _, c := range loadCases(t, "forms") {
		sql := strings.ReplaceAll(c.want, "@", Marker)
		json, err := parsePostgres(sql)
		if err != nil {
			t.Fatalf("%s: %v", c.want, err)
		}
		root := (&reader{lowered: sql}).read(json, new(Arena))
		want := root.List("stmts")[0].Get("stmt")
		want.Field = ""
		if got := mustParse(t, c.dialect, c.texts[0]); dump(got) != dump(want) {
			t.Errorf("%s: %s\ngives %s\nwant  %s", c.dialect.Name, c.texts[0], dump(got), dump(want))
		}
	}
}

func TestSpellingLeavesNoTrace(t *testing.T) {
	for _, c := range loadCases(t, "same") {
		for _, text := range c.texts[1:] {
			if dump(mustParse(t, c.dialect, text)) != dump(mustParse(t, c.dialect, c.texts[0])) {
				t.Errorf("%s: %s and %s differ", c.dialect.Name, c.texts[0], text)
			}
		}
	}
}

func TestMeaningsStayApart(t *testing.T) {
	for _, c := range loadCases(t, "different") {
		seen := map[string]string{}
		for _, text := range c.texts {
			tree := dump(mustParse(t, c.dialect, text))
			if other, ok := seen[tree]; ok {
				t.Errorf("%s: %s and %s have one tree", c.dialect.Name, other, text)
			}
			seen[tree] = text
		}
	}
}

// TestEveryWordCounts drops and replaces each token of each case. The tree must change, unless the token is noise.
func TestEveryWordCounts(t *testing.T) {
	noise := strings.Fields(`, ; : - all as asc both cross distinct first for from full inner is key left only outer
		precision row rows table where`)
	for _, c := range validCases(t) {
		sql := c.texts[0]
		// The length of a DuckDB string and a field's comment change no value.
		if strings.Contains(sql, "::varchar(10)") || strings.Contains(sql, "comment 'c'") {
			continue
		}
		want := dump(mustParse(t, c.dialect, sql))
		tokens := c.dialect.lex(sql, nil)
		for _, token := range tokens[:len(tokens)-1] {
			for _, other := range []string{"", "other", "99", "'other'"} {
				edited := sql[:token.pos] + " " + other + " " + sql[token.end:]
				tree, err := c.dialect.Parse(edited)
				if err == nil && dump(tree) == want && (other != "" || !token.isAny(noise...)) {
					t.Errorf("%s: %s\nhas the tree of %s", c.dialect.Name, edited, sql)
				}
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for section, certain := range map[string]bool{"refused": true, "unread": false} {
		for _, c := range loadCases(t, section) {
			if err := parseError(t, c.dialect, c.texts[0]); err.Certain != certain || !strings.Contains(err.Message, c.want) {
				t.Errorf("%s: %s: got %q, certain %t; want %q, certain %t", c.dialect.Name, c.texts[0], err, err.Certain, c.want, certain)
			}
		}
	}
}
