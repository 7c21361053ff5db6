package settings

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/report"
)

func read(text string) (*Settings, error) {
	return Load(fstest.MapFS{"dbt/" + FileName: {Data: []byte(text)}}, "dbt")
}

func TestEveryKindOfValue(t *testing.T) {
	const text = `dialect: postgres
scalar_functions: [to_eur, mask]
fail_on: breaking

validate:
  timeout: 90s
  threshold: 0.5
  build_ancestors: yes
  models:
    orders: &keyed {key: [id]}
    refunds: {<<: *keyed, filter: id > 0}
  queries:
    - {name: totals, sql: select 1 as day, key: [day]}
`
	s, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	v := s.Validate
	if s.Dialect != "postgres" || !slices.Equal(s.ScalarFunctions, Words{"to_eur", "mask"}) || !slices.Equal(s.FailOn, Words{"breaking"}) ||
		v.Timeout != 90*time.Second || v.Threshold != 0.5 || !v.BuildAncestors || v.Models["refunds"].Key[0] != "id" || v.Queries[0].Key[0] != "day" {
		t.Errorf("got %+v", s)
	}
	if windows, err := read("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")); err != nil || !reflect.DeepEqual(windows, s) {
		t.Errorf("with a BOM and CRLF got %+v, %v", windows, err)
	}
}

func TestNothingSet(t *testing.T) {
	for _, text := range []string{"", "# later\n", "---\n", "validate:\nacknowledge:\n"} {
		if s, err := read(text); err != nil || !reflect.DeepEqual(s, &Settings{File: "dbt/" + FileName}) {
			t.Errorf("%q gives %+v, %v", text, s, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"\nfail-on: error": `:2: unknown key "fail-on": did you mean "fail_on"?`,
		"colour: red":      `:1: unknown key "colour": use acknowledge, dialect, fail_on, scalar_functions, validate`,
		"validate:\n  models:\n    orders: {kye: [id]}": `:3: unknown key "validate.models.orders.kye": did you mean "key"?`,
		"validate:\n  models: {orders: {key: id}}":      ":2: validate.models.orders.key must be a list",
		"validate:\n  threads: many":                    ":2: validate.threads must be a whole number",
		"validate:\n  threshold: 5%":                    ":2: validate.threshold must be a number",
		"validate:\n  timeout: 90":                      ":2: validate.timeout must be a length of time",
		"- dialect":                                     ":1: the file must be made of `key: value` lines",
		"dialect: oracle":                               `:1: unknown dialect "oracle"`,
		"dialect: postgres\ndialect: postgres":          `:2: mapping key "dialect" already defined`,
		"fail_on: [error, rain]":                        `:1: fail_on: unknown level "rain"`,
		"acknowledge:\n  orders:":                       `:2: acknowledging "orders" takes a reason`,
		"validate:\n\tthreads: 2":                       "indent with spaces",
	} {
		_, err := read(text)
		if err == nil || !strings.HasPrefix(err.Error(), "dbt/sqlimpact.yml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestNearestFileWins(t *testing.T) {
	repository := fstest.MapFS{FileName: {}, "a/" + FileName: {}, "c/sqlimpact.yaml": {}}
	for dir, want := range map[string]string{"a": "a/" + FileName, "a/deep": "a/" + FileName, "b": FileName} {
		if s, err := Load(repository, dir); err != nil || s.File != want {
			t.Errorf("from %s got %q, %v", dir, s.File, err)
		}
	}
	if _, err := Load(repository, "c"); err == nil || !strings.Contains(err.Error(), "rename it") {
		t.Errorf("a misnamed file gives %v", err)
	}
}

func TestAcknowledgementsAreSpentOnceMerged(t *testing.T) {
	base, _ := read("typo: 1\nacknowledge: {merged: an old reason, again: first reason}")
	head, err := read("acknowledge:\n  merged: >\n    an old\n    reason\n  again: second reason\n  added: new")
	want := []report.Acknowledgement{{Name: "added", Reason: "new"}, {Name: "again", Reason: "second reason"}}
	if got := head.AcknowledgedSince(base); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
