// Package settings reads the optional sqlimpact.yml.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlimpact/sqlimpact/internal/report"
	"github.com/sqlimpact/sqlimpact/internal/validate"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
	"github.com/sqlimpact/sqlimpact/parser"
)

// FileName is what the file is called.
const FileName = "sqlimpact.yml"

// misnamed is an error, since ignoring it would silently loosen a gate.
const misnamed = "sqlimpact.yaml"

// Settings is the content of sqlimpact.yml. The zero value holds the defaults, and a flag overrides its setting.
type Settings struct {
	// File is where the settings were read, from the repository's root. It is empty if there is no file.
	File string `yaml:"-"`

	Dialect string `yaml:"dialect"`
	// ScalarFunctions are the user's own functions that give one value for each row.
	ScalarFunctions Words `yaml:"scalar_functions"`
	// FailOn holds the levels of --fail-on.
	FailOn Words `yaml:"fail_on"`
	// Acknowledge gives, by the name of a node, the reason why its change is intended.
	Acknowledge map[string]string `yaml:"acknowledge"`
	Validate    validate.Settings `yaml:"validate"`
}

// Words is a list that may be written as a single value.
type Words []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// Places lists the paths that Load tries for the project in the folder dir, nearest first.
func Places(dir string) []string {
	places := []string{path.Join(dir, FileName), path.Join(dir, misnamed)}
	if dir == "." {
		return places
	}
	return append(places, Places(path.Dir(dir))...)
}

// Load reads the file beside the project in the folder dir, or else the nearest above it.
// With an error it still returns as much as it could read.
func Load(repository fs.FS, dir string) (*Settings, error) {
	for _, place := range Places(dir) {
		s := &Settings{File: place}
		switch content, err := fs.ReadFile(repository, place); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return s, err
		case path.Base(place) == misnamed:
			return s, fmt.Errorf("%s is not read: rename it to %s", place, FileName)
		default:
			return s, s.decode(content)
		}
	}
	return &Settings{}, nil
}

func (s *Settings) decode(content []byte) error {
	document, err := yamldoc.Parse(string(content))
	if err == nil {
		decodeErr := yaml.Unmarshal(content, s)
		if err = checkShape(document, reflect.TypeFor[Settings](), ""); err == nil {
			err = errors.Join(explain(decodeErr), s.checkValues(document))
		}
	}
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return fmt.Errorf("%s:%d: %s", s.File, max(fault.Line, 1), fault.Cause)
	}
	return err
}

// explain gives a line to what the decoder refuses in a document of the right shape, such as a repeated key.
func explain(err error) error {
	if err == nil {
		return nil
	}
	fault := &yamldoc.Error{Cause: err.Error()}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		where, cause, _ := strings.Cut(mismatch.Errors[0], ": ")
		if _, err := fmt.Sscanf(where, "line %d", &fault.Line); err == nil {
			fault.Cause = cause
		}
	}
	return fault
}

func (s *Settings) checkValues(document *yamldoc.Node) error {
	if s.Dialect != "" {
		if _, err := parser.Lookup(s.Dialect); err != nil {
			return faultAt(document.Get("dialect"), "%v", err)
		}
	}
	if _, err := s.Gate(); err != nil {
		return faultAt(document.Get("fail_on"), "fail_on: %v", err)
	}
	for name, reason := range document.Get("acknowledge").Pairs {
		if strings.TrimSpace(s.Acknowledge[name]) == "" {
			return faultAt(reason, "acknowledging %q takes a reason, as in `%s: refunds are now left out`", name, name)
		}
	}
	return nil
}

// Gate is the gate that FailOn describes.
func (s *Settings) Gate() (report.Gate, error) { return report.ParseGate(strings.Join(s.FailOn, ",")) }

// AcknowledgedSince lists, by name, the acknowledgements that the base revision's settings lack. One that base has too
// was merged with the change that it excused, and must not excuse the next.
func (s *Settings) AcknowledgedSince(base *Settings) []report.Acknowledgement {
	var fresh []report.Acknowledgement
	for _, name := range slices.Sorted(maps.Keys(s.Acknowledge)) {
		if reason := oneLine(s.Acknowledge[name]); reason != oneLine(base.Acknowledge[name]) {
			fresh = append(fresh, report.Acknowledgement{Name: name, Reason: reason})
		}
	}
	return fresh
}

// oneLine keeps a formatter that rewraps the file from reviving its spent entries.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
