package dbt

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed serve.py
var serveScript string

// projectFile makes a project with no models, macros or hooks.
const projectFile = `name: sqlimpact
version: "1.0.0"
config-version: 2
profile: sqlimpact
`

// command writes the throw-away project, and returns the command that serves requests from it.
func (c Config) command() (*exec.Cmd, error) {
	python, err := findPython()
	if err != nil {
		return nil, err
	}
	profiles, values, err := profilesFile(c.Output)
	if err != nil {
		return nil, err
	}
	for name, text := range map[string]string{"dbt_project.yml": projectFile, "profiles.yml": profiles, "serve.py": serveScript} {
		if err := os.WriteFile(filepath.Join(c.Dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	// It runs in our working folder, from which the profile's relative paths start.
	command := exec.Command(python, filepath.Join(c.Dir, "serve.py"))
	// dbt reads each of its flags from a variable too, and those are meant for the user's project.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "DBT_") })
	command.Env = slices.Concat(command.Env, values, []string{"DO_NOT_TRACK=1"})
	return command, nil
}

// findPython returns the Python that dbt is installed in: the one beside it, as in any virtual environment, or after
// `pip install --user` the one on PATH.
func findPython() (string, error) {
	dbt, err := exec.LookPath("dbt")
	if err == nil {
		dbt, err = filepath.EvalSymlinks(dbt)
	}
	if err != nil {
		return "", errors.New("dbt is not on PATH; install dbt-core and your adapter, or activate their environment")
	}
	if python, err := exec.LookPath(filepath.Join(filepath.Dir(dbt), "python")); err == nil {
		return python, nil
	}
	return exec.LookPath("python3")
}

// profilesFile returns a profiles.yml for one output, and the environment variables that hold its texts. So no
// credential is written to disk, and none that holds {{ is taken for Jinja.
func profilesFile(output []byte) (text string, variables []string, err error) {
	var document yaml.Node
	// The parser's error could quote a credential.
	if yaml.Unmarshal(output, &document) != nil || len(document.Content) != 1 {
		return "", nil, errors.New("the profile's output is not valid YAML")
	}
	var hide func(node *yaml.Node)
	hide = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.Tag == "!!str" {
			name := fmt.Sprintf("SQLIMPACT_PROFILE_%d", len(variables))
			variables = append(variables, name+"="+node.Value)
			node.SetString("{{ env_var('" + name + "') }}")
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode || i%2 == 1 {
				hide(child)
			}
		}
	}
	hide(document.Content[0])
	type profile struct {
		Target  string                `yaml:"target"`
		Outputs map[string]*yaml.Node `yaml:"outputs"`
	}
	encoded, err := yaml.Marshal(map[string]profile{
		"sqlimpact": {Target: "sqlimpact", Outputs: map[string]*yaml.Node{"sqlimpact": document.Content[0]}},
	})
	return string(encoded), variables, err
}
