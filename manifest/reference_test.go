package manifest

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// openFolder opens the project that SQLIMPACT_PROJECT names.
func openFolder(t testing.TB) (repository fs.FS, dir string) {
	t.Helper()
	folder := os.Getenv("SQLIMPACT_PROJECT")
	if folder == "" {
		t.Skip("set SQLIMPACT_PROJECT to the absolute path of a dbt project")
	}
	root := folder
	for _, err := os.Stat(filepath.Join(root, ".git")); err != nil && root != filepath.Dir(root); _, err = os.Stat(filepath.Join(root, ".git")) {
		root = filepath.Dir(root)
	}
	dir, err := filepath.Rel(root, folder)
	if err != nil {
		t.Fatal(err)
	}
	return os.DirFS(root), filepath.ToSlash(dir)
}

// TestAgainstDbt compares our nodes, parents, places and SQL tokens with the manifest.json of SQLIMPACT_MANIFEST, which
// `dbt compile` wrote on an empty warehouse, at that run's clock. SQLIMPACT_SCHEMA is
// the database and schema of that run's target.
func TestAgainstDbt(t *testing.T) {
	repository, dir := openFolder(t)
	content, err := os.ReadFile(os.Getenv("SQLIMPACT_MANIFEST"))
	if err != nil {
		t.Fatal("SQLIMPACT_MANIFEST: ", err)
	}
	artifact, err := ReadArtifact(content)
	if err != nil {
		t.Fatal(err)
	}
	database, schema, _ := strings.Cut(cmp.Or(os.Getenv("SQLIMPACT_SCHEMA"), "dbt.analytics"), ".")
	options := Options{Adapter: artifact.Adapter, Installed: repository, Target: Target{Database: database, Schema: schema}}
	loader, err := NewLoader(options)
	if err != nil {
		t.Fatal(err)
	}
	var written struct {
		Metadata struct {
			At time.Time `json:"generated_at"`
		}
	}
	if err := json.Unmarshal(content, &written); err != nil {
		t.Fatal(err)
	}
	loader.adapter.Now = written.Metadata.At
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
	if first.Approximate != nil {
		t.Logf("%s: approximate: %v\n  ours %s\n  dbt  %s", node.ID, first.Approximate, around(got), around(want))
		return "approximate"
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

// BenchmarkLoad loads two revisions of SQLIMPACT_PROJECT that differ in nothing.
func BenchmarkLoad(b *testing.B) {
	repository, dir := openFolder(b)
	options, files := Options{Adapter: "postgres", Installed: repository}, unchanging{repository}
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
