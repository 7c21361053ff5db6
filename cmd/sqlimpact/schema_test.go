package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/settings"
)

func loadSchema(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(moduleRoot, "docs", "schemas", name+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemasDescribeTheTypes(t *testing.T) {
	for name, described := range map[string]schemaWalk{
		"report":   {reflect.TypeFor[report.Report](), "json"},
		"lineage":  {reflect.TypeFor[report.Lineage](), "json"},
		"compile":  {reflect.TypeFor[report.Compiled](), "json"},
		"settings": {reflect.TypeFor[settings.Settings](), "yaml"},
	} {
		for _, fault := range described.faults(loadSchema(t, name), name) {
			t.Errorf("docs/schemas/%s.schema.json: %s", name, fault)
		}
	}
}

// schemaWalk compares a type, as the struct tags of one name spell it, with a schema.
type schemaWalk struct {
	goType reflect.Type
	tag    string
}

func (w schemaWalk) faults(schema *jsonschema.Schema, path string) []string {
	if schema.Ref != nil {
		return w.faults(schema.Ref, path)
	}
	goType := w.goType
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	want := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string",
		reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
	}[goType.Kind()]
	if goType == reflect.TypeFor[time.Duration]() {
		want = "string"
	}
	if !slices.Contains(schema.Types.ToStrings(), want) {
		return []string{path + " should be of type " + want}
	}
	switch goType.Kind() {
	case reflect.Slice:
		return schemaWalk{goType.Elem(), w.tag}.faults(schema.Items2020, path+"[]")
	case reflect.Map:
		return schemaWalk{goType.Elem(), w.tag}.faults(schema.AdditionalProperties.(*jsonschema.Schema), path+".*")
	case reflect.Struct:
		return schemaWalk{goType, w.tag}.fieldFaults(schema, path)
	default:
		return nil
	}
}

func (w schemaWalk) fieldFaults(schema *jsonschema.Schema, path string) []string {
	var faults []string
	unmatched := maps.Clone(schema.Properties)
	for _, field := range reflect.VisibleFields(w.goType) {
		key, option, _ := strings.Cut(field.Tag.Get(w.tag), ",")
		if key == "" || key == "-" {
			continue
		}
		property, found := schema.Properties[key]
		if !found {
			faults = append(faults, fmt.Sprintf("%s lacks the property %q", path, key))
			continue
		}
		delete(unmatched, key)
		if option != "" && slices.Contains(schema.Required, key) {
			faults = append(faults, fmt.Sprintf("%s requires %q, which can be left out", path, key))
		}
		faults = append(faults, schemaWalk{field.Type, w.tag}.faults(property, path+"."+key)...)
	}
	for key := range unmatched {
		faults = append(faults, fmt.Sprintf("%s has the property %q, and the type does not", path, key))
	}
	return faults
}

func TestOutputFollowsTheSchemas(t *testing.T) {
	change := newPullRequest(t)
	change.breakRevenue()
	for _, c := range []struct{ schema, command string }{
		{"report", "diff --fail-on never"},
		{"report", "diff --base HEAD"},
		{"report", "validate --fail-on never --verify-pruned --show-values"},
		{"report", "validate --fail-on never --dry-run"},
		{"report", "validate --base HEAD"},
		{"lineage", "lineage"},
		{"lineage", "lineage orders.amount"},
		{"compile", "compile"},
	} {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(change.mustRun("sqlimpact " + c.command + " --format json")))
		if err == nil {
			err = loadSchema(t, c.schema).Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v", c.command, err)
		}
	}
}

func TestSettingsSchemaAgreesWithTheLoader(t *testing.T) {
	schema := loadSchema(t, "settings")
	files := []string{
		"", "dialect: trino", "dialect: oracle", "dialekt: trino", "scalar_functions: f", "scalar_functions: [f, g]",
		"fail_on: breaking, different", "fail_on: [braking]", "acknowledge: {orders: intended}", "acknowledge: {orders: ''}",
		"validate:", "validate: {timeout: 90s, threads: 4}", "validate: {threads: many}", "validate: {models: {orders: {key: [id]}}}",
		"validate: {models: {orders: {keys: [id]}}}", "validate: {queries: [{name: q, sql: select 1, threshold: 0.5}]}",
	}
	for _, level := range report.GateNames() {
		files = append(files, "fail_on: "+level, "fail_on: ["+level+"]")
	}
	for _, file := range files {
		var document any
		if err := yaml.Unmarshal([]byte(file), &document); err != nil {
			t.Fatal(err)
		}
		_, loadErr := settings.Load(fstest.MapFS{settings.FileName: {Data: []byte(file)}}, ".")
		if schemaErr := schema.Validate(document); (schemaErr == nil) != (loadErr == nil) {
			t.Errorf("%q: the schema says %v, and the loader %v", file, schemaErr, loadErr)
		}
	}
}
