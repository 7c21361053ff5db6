package jinja

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
)

// probe is a template with what Jinja 3.1 makes of it in dbt's sandbox.
type probe struct {
	Name, Src, Want string
	Err             bool
}

func readProbes(tb testing.TB) []probe {
	tb.Helper()
	data, err := os.ReadFile("testdata/probes.json")
	if err != nil {
		tb.Fatal(err)
	}
	var probes []probe
	if err := json.Unmarshal(data, &probes); err != nil {
		tb.Fatal(err)
	}
	return probes
}

func render(source string, env *Env) (*Output, error) {
	template, err := Parse("model.sql", source)
	if err != nil {
		return nil, err
	}
	return template.Render(env)
}

func TestProbes(t *testing.T) {
	for _, p := range readProbes(t) {
		output, err := render(p.Src, nil)
		failure, _ := errors.AsType[*Error](err)
		switch {
		case p.Err && (failure == nil || !failure.Certain()):
			t.Errorf("%s: %s\n got %v, want a certain error", p.Name, p.Src, err)
		case p.Err:
		case err != nil:
			t.Errorf("%s: %s\n%v", p.Name, p.Src, err)
		case output.Text != p.Want:
			t.Errorf("%s: %s\n got %q\nwant %q", p.Name, p.Src, output.Text, p.Want)
		}
	}
}
