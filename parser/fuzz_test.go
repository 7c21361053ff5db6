package parser

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// FuzzParse checks that no text panics, that offsets are within it, and that a comment after it changes nothing.
func FuzzParse(f *testing.F) {
	var all []*Dialect
	for _, name := range Names() {
		all = append(all, lookup(f, name))
	}
	for _, c := range append(validCases(f), loadCases(f, "refused", "unread")...) {
		f.Add(uint8(slices.Index(Names(), c.dialect.Name)), c.texts[0])
	}
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		d := all[int(dialect)%len(all)]
		d.TypeText(sql)
		_, wordsErr := d.Statements(sql)
		if _, err := d.OneQuery(sql); err == nil && wordsErr != nil {
			t.Errorf("OneQuery accepts text that has no words: %v", wordsErr)
		}
		tree, err := d.Parse(sql)
		if err != nil {
			if failure, ok := errors.AsType[*Error](err); !ok || failure.Offset < 0 || failure.Offset > len(sql) || strings.Contains(failure.Message, "malformed") {
				t.Errorf("got %#v", err)
			}
			return
		}
		if !tree.Is("SelectStmt") {
			t.Errorf("got a %s", tree.Kind)
		}
		walk(tree, func(n *Node) {
			if int(n.Pos) >= len(sql) || strings.HasPrefix(n.Text, longName) || strings.HasPrefix(n.Text, flagName) {
				t.Errorf("got the node %s at %d", dump(n), n.Pos)
			}
		})
		if dump(mustParse(t, d, sql+" \n/* c */")) != dump(tree) {
			t.Error("a comment changed the tree")
		}
	})
}

// FuzzReader checks that the reader either reads a text or gives up.
func FuzzReader(f *testing.F) {
	for _, c := range loadCases(f, "forms") {
		json, _ := parsePostgres(strings.ReplaceAll(c.want, "@", Marker))
		f.Add(json)
	}
	f.Fuzz(func(t *testing.T, json string) {
		r := reader{lowered: "- 1", origins: []int32{0, 0, 2}}
		var root Node
		if catch(func() { root = r.read(json, new(Arena)) }) != nil {
			return
		}
		walk(&root, func(n *Node) {
			if n.Pos < -1 || n.Pos > 2 {
				t.Errorf("got the position %d", n.Pos)
			}
		})
	})
}
