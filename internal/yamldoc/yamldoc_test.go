package yamldoc

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// show writes a value with its kinds, and with lines if asked.
func show(n *Node, lines bool) string {
	if n == nil {
		return "nil"
	}
	var parts []string
	for i, item := range n.Items {
		if part := show(item, lines); n.Kind == Map {
			parts = append(parts, n.Keys[i]+": "+part)
		} else {
			parts = append(parts, part)
		}
	}
	text := []string{"null", "bool " + n.Text, "int " + n.Text, "float " + n.Text, fmt.Sprintf("%q", n.Text),
		"[" + strings.Join(parts, ", ") + "]", "{" + strings.Join(parts, ", ") + "}"}[n.Kind]
	if lines {
		text += fmt.Sprint("@", n.Line, n.Templated)
	}
	return text
}

var documents = map[string]string{
	"a: yes\nb: 'yes'\nc: 1e3\nd: 1.0e+3\ne: 010\nf: ~\ng: 2024-01-03": `{a: bool yes, b: "yes", c: "1e3", d: float 1.0e+3, e: int 010, f: null, g: "2024-01-03"}`,
	"a: 1\nb: 2\na: 3": "{a: int 3, b: int 2}",
	"x: &x {a: 1, b: 2}\ny:\n  <<: *x\n  b: 3\nz: [*x]":           "{x: {a: int 1, b: int 2}, y: {a: int 1, b: int 3}, z: [{a: int 1, b: int 2}]}",
	"---\nm:\n- name: a # why\n  tags: [x,\n    'y z']\n-\n- - b": `{m: [{name: "a", tags: ["x", "y z"]}, null, ["b"]]}`,
	"a: >\n  one\n  two\n\n   three\nb: |-\n  {{ x }}\n\nc: 1":    `{a: "one two\n\n three\n", b: "{{ x }}", c: int 1}`,
	"a: one\n  two\n\n  three\nb: \"x\\n\n  y\"\nc: 'it''s'":      `{a: "one two\nthree", b: "x\n y", c: "it's"}`,
	"c:\n  - &id\n    name: id\n  - *id\nd: !!str 1":              `{c: [{name: "id"}, {name: "id"}], d: "1"}`,
	"# nothing": "nil",
}

func TestParse(t *testing.T) {
	for text, want := range documents {
		if root, err := Parse(text); err != nil || show(root, false) != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, show(root, false), err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for _, test := range []struct {
		text, want string
		overLimit  bool
	}{
		{"a:\n\t- b", "line 2: found character that cannot start any token; indent with spaces", false},
		{"a: {{ var('x') }}", "line 1: a key is a map or a list; put quotes", false},
		{"a: 1\n---\nb: 2", "line 2: a second document", false},
		{"a: &a [*a]", "line 1: the alias *a is inside its own anchor", false},
		{bomb, "line 7: aliases expand to more than", true},
		{"a: " + strings.Repeat("[", 100_000), "nest it less deeply", true},
	} {
		_, err := Parse(test.text)
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Error(), test.want) || fault.OverLimit != test.overLimit {
			t.Errorf("Parse(%.40q) fails with %v; want %s", test.text, err, test.want)
		}
	}
}

func TestFromJSON(t *testing.T) {
	const want = `{b: [int 1, null, bool true], a: {c: "x"}}`
	if got := show(FromJSON([]byte(`{"b": [1, null, true], "a": {"c": "x"}}`)), false); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for text := range documents {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text)
		if _, explained := errors.AsType[*Error](err); err != nil && !explained {
			t.Fatalf("%q gives an error with no place: %v", text, err)
		}
		if err == nil && root.Is(Map) && len(root.Keys) != len(root.Items) {
			t.Fatalf("%q gives %d keys and %d values", text, len(root.Keys), len(root.Items))
		}
	})
}
