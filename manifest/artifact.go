package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"strings"
)

// Artifact is a manifest.json that dbt wrote.
type Artifact struct {
	// Adapter is the adapter type that dbt ran with.
	Adapter string

	content artifactFile
}

type artifactFile struct {
	Metadata struct {
		Adapter string `json:"adapter_type"`
		Project string `json:"project_name"`
		Schema  string `json:"dbt_schema_version"`
	}
	Nodes, Sources, Functions map[string]*artifactNode
	Macros                    map[string]struct {
		SQL       string    `json:"macro_sql"`
		DependsOn dependsOn `json:"depends_on"`
	}
	UnitTests map[string]json.RawMessage `json:"unit_tests"`
	Exposures map[string]struct {
		Name, Type, URL string
		Owner           struct{ Name, Email json.RawMessage }
		DependsOn       dependsOn `json:"depends_on"`
	}
}

type dependsOn struct{ Nodes, Macros []string }

type artifactNode struct {
	Kind                                      Kind   `json:"resource_type"`
	Package                                   string `json:"package_name"`
	File                                      string `json:"original_file_path"`
	Source                                    string `json:"source_name"`
	Name, Database, Schema, Alias, Identifier string
	Spelled                                   string `json:"relation_name"`
	Language, Description                     string
	FQN                                       []string
	Latest                                    json.RawMessage `json:"latest_version"`
	Version, Config, Columns                  json.RawMessage
	Checksum                                  struct{ Checksum string }
	Raw                                       string                     `json:"raw_code"`
	Compiled                                  *string                    `json:"compiled_code"`
	CTEs                                      []struct{ ID, SQL string } `json:"extra_ctes"`
	DependsOn                                 dependsOn                  `json:"depends_on"`
	Subject                                   string                     `json:"attached_node"`
	Column                                    string                     `json:"column_name"`
	Generic                                   struct {
		Name, Namespace string
		Kwargs          json.RawMessage
	} `json:"test_metadata"`
}

func (n *artifactNode) relation() Relation {
	return Relation{n.Database, n.Schema, cmp.Or(n.Identifier, n.Alias)}
}

// ReadArtifact reads the content of a manifest.json.
func ReadArtifact(data []byte) (*Artifact, error) {
	a := &Artifact{}
	if err := json.Unmarshal([]byte(decode("", data).text), &a.content); err != nil || !strings.Contains(a.content.Metadata.Schema, "/manifest/") {
		return nil, errors.New("this is not dbt's manifest.json; `dbt compile` writes target/manifest.json")
	}
	a.Adapter = a.content.Metadata.Adapter
	for _, nodes := range []map[string]*artifactNode{a.content.Nodes, a.content.Sources, a.content.Functions} {
		maps.DeleteFunc(nodes, func(_ string, node *artifactNode) bool { return node == nil })
	}
	return a, nil
}

// Relation gives the place of the node with the given ID, unless the artifact lacks it or it is ephemeral.
func (a *Artifact) Relation(id string) (Relation, bool) {
	node := cmp.Or(a.content.Nodes[id], a.content.Sources[id])
	if node == nil || node.Spelled == "" {
		return Relation{}, false
	}
	return node.relation(), true
}
