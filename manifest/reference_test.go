package manifest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// openReference opens the project that SQLIMPACT_PROJECT names, with the manifest.json of SQLIMPACT_MANIFEST, which
// `dbt compile` wrote for it on an empty warehouse.
func openReference(t testing.TB) (options Options, dir string, artifact *Artifact) {
	t.Helper()
	folder, file := os.Getenv("SQLIMPACT_PROJECT"), os.Getenv("SQLIMPACT_MANIFEST")
	if folder == "" || file == "" {
		t.Skip("set SQLIMPACT_PROJECT and SQLIMPACT_MANIFEST to compare a project with dbt's manifest.json")
	}
	root := folder
	for _, err := os.Stat(filepath.Join(root, ".git")); err != nil && root != filepath.Dir(root); _, err = os.Stat(filepath.Join(root, ".git")) {
		root = filepath.Dir(root)
	}
	dir, err := filepath.Rel(root, folder)
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if artifact, err = ReadArtifact(content); err != nil {
		t.Fatal(err)
	}
	database, schema, _ := strings.Cut(cmp.Or(os.Getenv("SQLIMPACT_SCHEMA"), "dbt.analytics"), ".")
	return Options{Adapter: artifact.Adapter, Installed: os.DirFS(root), Target: Target{Database: database, Schema: schema}}, filepath.ToSlash(dir), artifact
}

// TestAgainstDbt compares our nodes, parents and SQL tokens with dbt's.
func TestAgainstDbt(t *testing.T) {
	options, dir, artifact := openReference(t)
	loader, err := NewLoader(options)
	if err != nil {
		t.Fatal(err)
	}
	project, err := loader.Load(options.Installed, dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range slices.Concat(project.Nodes, project.Tests) {
		if !node.Dormant && artifact.content.Nodes[node.ID] == nil && artifact.content.Sources[node.ID] == nil {
			t.Errorf("%s: dbt has no such node", node.ID)
		}
	}
	counts := map[string]int{}
	for id, theirs := range artifact.content.Nodes {
		if !slices.Contains([]Kind{Model, Seed, Snapshot, Test}, theirs.Kind) || isFalse(member(fromJSON(theirs.Config), "enabled")) {
			continue
		}
		node := project.Node(id)
		if node == nil || node.Dormant {
			t.Errorf("%s: we lack this node", id)
			continue
		}
		counts[string(node.Kind)+"s"]++
		want := slices.DeleteFunc(slices.Clone(theirs.DependsOn.Nodes), func(id string) bool { return strings.HasPrefix(id, "function.") })
		if got := node.definition.dependsOn(); !sameSet(got, want) {
			t.Errorf("%s: the default run's parents are %v, and dbt's %v", id, got, want)
		} else if !sameSet(node.Parents, want) {
			counts[string(node.Kind)+"s with parents in other runs"]++
		}
		if node.Kind != Test && node.Relation != theirs.relation() {
			t.Errorf("%s: it is at %v, and dbt's at %v", id, node.Relation, theirs.relation())
		}
		if node.Kind != Seed {
			counts[string(node.Kind)+"s "+compareSQL(t, project, node, theirs)]++
		}
	}
	t.Log(counts, project.Notes)
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}

func compareSQL(t *testing.T, project *Project, node *Node, theirs *artifactNode) string {
	t.Helper()
	rendering := project.Render(node, func(string) ([]Column, bool) { return nil, true })
	first := rendering.Variants[0]
	switch {
	case rendering.Opaque != nil:
		t.Logf("%s: opaque: %v", node.ID, rendering.Opaque)
		return "opaque"
	case theirs.Compiled == nil || node.Python:
		return "that dbt did not compile"
	case first.Failure != nil:
		t.Errorf("%s: dbt compiles it, but: %v", node.ID, first.Failure)
		return "different"
	}
	compiled, err := project.Compile(node, Run{})
	if err != nil {
		t.Logf("%s: not compiled: %v", node.ID, err)
		return "opaque"
	}
	got, want := sqlTokens(compiled), sqlTokens(*theirs.Compiled)
	if slices.Equal(got, want) {
		return "the same"
	}
	at := 0
	for at < len(got) && at < len(want) && got[at] == want[at] {
		at++
	}
	around := func(tokens []string) string { return strings.Join(tokens[max(at-6, 0):min(at+10, len(tokens))], " ") }
	if symbols := slices.ContainsFunc(first.Symbols, func(s Symbol) bool {
		return strings.Contains(s.Name, "run_started_at") || strings.Contains(s.Name, "invocation_id") || strings.Contains(s.Name, "now(") ||
			strings.Contains(s.Name, "today(") || strings.Contains(s.Name, "env_var(")
	}); symbols {
		t.Logf("%s: holds a value of the run:\n  ours %s\n  dbt  %s", node.ID, around(got), around(want))
		return "that differ in a clock or an environment variable"
	}
	t.Errorf("%s: the SQL differs:\n  ours %s\n  dbt  %s", node.ID, around(got), around(want))
	return "different"
}

var sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\w+|\S`)

// sqlTokens drops comments, and the case of words.
func sqlTokens(sql string) []string {
	var tokens []string
	for _, token := range sqlToken.FindAllString(sql, -1) {
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
		case isWordByte(token[0]):
			tokens = append(tokens, strings.ToLower(token))
		default:
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// BenchmarkLoad loads two revisions of the project of TestAgainstDbt that differ in nothing.
func BenchmarkLoad(b *testing.B) {
	options, dir, _ := openReference(b)
	files := unchanging{options.Installed}
	for b.Loop() {
		loader, err := NewLoader(options)
		for i := 0; i < 2 && err == nil; i++ {
			_, err = loader.Load(files, dir)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// unchanging is a folder whose files have one content each.
type unchanging struct{ fs.FS }

func (unchanging) ContentID(string) string { return "the same" }
