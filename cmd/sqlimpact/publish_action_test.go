package main

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// action is action.yml.
type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []actionStep }
}

type actionStep struct {
	ID    string            `yaml:"id,omitempty"`
	If    string            `yaml:"if,omitempty"`
	Uses  string            `yaml:"uses,omitempty"`
	With  map[string]string `yaml:"with,omitempty"`
	Shell string            `yaml:"shell,omitempty"`
	Env   map[string]string `yaml:"env,omitempty"`
	Run   string            `yaml:"run,omitempty"`
}

func loadAction(t *testing.T) action {
	t.Helper()
	var a action
	if err := yaml.Unmarshal([]byte(fileText(t, moduleRoot, "action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestWorkflowsPassActionlint(t *testing.T) {
	needTools(t, "actionlint", "shellcheck")
	repository := newPullRequest(t)
	workflows := filepath.Join(repository.dir, ".github", "workflows")

	// With the action in the repository, actionlint checks the examples' inputs and outputs against it.
	putFile(t, filepath.Join(repository.dir, "action.yml"), fileText(t, moduleRoot, "action.yml"))
	examples, _ := filepath.Glob(filepath.Join(moduleRoot, "docs", "examples", "github-*.yml"))
	for _, example := range examples {
		putFile(t, filepath.Join(workflows, filepath.Base(example)), strings.ReplaceAll(fileText(t, example), "your-org/sqlimpact@main", "./"))
	}

	// It does not read an action's own steps, so those become a workflow too.
	a := loadAction(t)
	wrapped := "on:\n  workflow_call:\n    inputs:\n"
	for name := range a.Inputs {
		wrapped += "      " + name + ": {type: string}\n"
	}
	steps, err := yaml.Marshal(a.Runs.Steps)
	if err != nil {
		t.Fatal(err)
	}
	wrapped += "jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n    " + strings.ReplaceAll(string(steps), "\n", "\n    ")
	putFile(t, filepath.Join(workflows, "action.yml"), wrapped)

	wantParts(t, repository.mustRun("actionlint -verbose 2>&1"), "Found 0 errors in 5 files")
}

func TestDocsShowTheTestedExamples(t *testing.T) {
	page := fileText(t, moduleRoot, "docs", "ci.md")
	for _, example := range []string{"github-diff.yml", "gitlab-ci.yml"} {
		if !strings.Contains(page, "```yaml\n"+fileText(t, moduleRoot, "docs", "examples", example)+"```") {
			t.Errorf("docs/ci.md does not show docs/examples/%s as it is", example)
		}
	}
}

// actionContext holds the values that an expression can name, such as inputs.id.
type actionContext map[string]string

// evaluate knows as much of GitHub's expressions as action.yml uses. False is the empty string.
func (c actionContext) evaluate(expression string) string {
	if left, right, found := strings.Cut(expression, " || "); found {
		return cmp.Or(c.evaluate(left), c.evaluate(right))
	}
	if left, right, found := strings.Cut(expression, " && "); found {
		if c.evaluate(left) == "" {
			return ""
		}
		return c.evaluate(right)
	}
	words := strings.Fields(expression)
	switch {
	case len(words) == 3 && (c.evaluate(words[0]) == c.evaluate(words[2])) == (words[1] == "=="):
		return "true"
	case len(words) == 3:
		return ""
	case strings.HasPrefix(words[0], "'"):
		return strings.Trim(words[0], "'")
	}
	return c[words[0]]
}

func (c actionContext) expand(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(match string) string { return c.evaluate(match[3 : len(match)-2]) })
}

// actionRun is how a run of the action ended.
type actionRun struct {
	code         int
	log, summary string
	outputs      map[string]string
}

// runAction plays the runner for the action's scripts, with the test's binary. It passes over other actions.
func (p *pullRequest) runAction(api, description string, inputs map[string]string) actionRun {
	t := p.t
	t.Helper()
	a, temp := loadAction(t), t.TempDir()
	values := actionContext{"github.token": "token"}
	inputs = maps.Clone(inputs)
	inputs["binary"], _ = exec.LookPath("sqlimpact")
	for name, input := range a.Inputs {
		values["inputs."+name] = cmp.Or(inputs[name], values.expand(input.Default))
	}
	event, output, summary := filepath.Join(temp, "event"), filepath.Join(temp, "output"), filepath.Join(temp, "summary")
	putFile(t, event, fmt.Sprintf(`{"pull_request": {"number": 7, "body": %q}}`, description))
	putFile(t, summary, "")

	run := actionRun{outputs: map[string]string{}}
	for _, step := range a.Runs.Steps {
		if step.Run == "" || run.code != 0 || step.If != "" && values.evaluate(step.If) == "" {
			continue
		}
		env := []string{
			"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/shop", "GITHUB_BASE_REF=release", "GITHUB_API_URL=" + api, "GITHUB_GRAPHQL_URL=" + api + "/graphql",
			"GITHUB_EVENT_PATH=" + event, "GITHUB_OUTPUT=" + output, "GITHUB_STEP_SUMMARY=" + summary, "RUNNER_TEMP=" + temp,
		}
		for name, value := range step.Env {
			env = append(env, name+"="+values.expand(value))
		}
		putFile(t, output, "")
		log, code := p.run(step.Run, env...)
		run.log, run.code = run.log+log, code
		for line := range strings.Lines(fileText(t, output)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	for name, o := range a.Outputs {
		run.outputs[name] = values.expand(o.Value)
	}
	run.summary = fileText(t, summary)
	return run
}

func TestAction(t *testing.T) {
	change := newPullRequest(t)
	change.detach()
	api, comments := codeHost(t)
	want := func(run actionRun, code int, verdict string) {
		t.Helper()
		if run.code != code || run.outputs["verdict"] != verdict {
			t.Fatalf("want exit code %d and the verdict %q; got %+v", code, verdict, run)
		}
	}

	run := change.runAction(api, "", map[string]string{})
	want(run, 0, "passed")
	wantComment(t, comments, "3 edits, 5 of 9 models need validating")
	wantParts(t, run.summary, "#### Edits")
	wantParts(t, run.outputs["selector"]+" count="+run.outputs["count"], "daily_revenue", "count=6")
	wantParts(t, fileText(t, run.outputs["reports"], "junit.xml"), "<testsuites")

	strict := map[string]string{"fail-on": "breaking", "comment": "false"}
	run = change.runAction(api, "", strict)
	want(run, 1, "failed")
	wantParts(t, run.log, "::error title=sqlimpact,file=models/marts/orders.sql,line=")

	// Another workflow's report is published whatever its verdict.
	want(change.runAction(api, "", map[string]string{"publish": filepath.Join(run.outputs["reports"], "report.json")}), 0, "failed")
	wantComment(t, comments, "sqlimpact-ack: orders: REASON")

	run = change.runAction(api, "Adds the carrier.\r\nsqlimpact-ack: orders: one row a parcel", strict)
	want(run, 0, "passed")
	wantParts(t, run.summary, "`orders`: one row a parcel")

	strict["args"] = "--acknowledge 'orders: $HOME is not expanded'"
	wantParts(t, change.runAction(api, "", strict).summary, "`$HOME` is not expanded")

	want(change.runAction(api, "", map[string]string{"args": "--base nowhere"}), 2, "")

	// A comment that cannot be delivered does not block a merge.
	run = change.runAction("", "", map[string]string{})
	want(run, 0, "passed")
	wantParts(t, run.log, "::warning title=sqlimpact::The report was not delivered")
}
