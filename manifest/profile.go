package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlimpact/sqlimpact/internal/branch"
	"github.com/sqlimpact/sqlimpact/internal/jinja"
	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// ErrNoProfile is what ReadProfile wraps when there is no profiles.yml, or it lacks the profile.
var ErrNoProfile = errors.New("no dbt profile")

// Target is the part of a profile's output that templates see as `target`. It holds no credentials.
type Target struct {
	Profile, Name string
	// Adapter is the output's type, as dbt spells it: postgres, duckdb, spark...
	Adapter string
	// Database is the database, dbname, project or catalog; for DuckDB, the name of the file. Schema may be the dataset.
	Database, Schema string
}

// Profile is one entry of profiles.yml.
type Profile struct {
	// File is the profiles.yml that holds it.
	File string
	Name string

	entry *yamldoc.Node
	vars  string
}

// ProfileSearch says where to look for a profile.
type ProfileSearch struct {
	// Name is Layout.Profile.
	Name string
	// Dir is --profiles-dir. If it is empty, DBT_PROFILES_DIR, the working folder, ProjectDir and ~/.dbt are tried.
	Dir string
	// ProjectDir is the project's folder on disk.
	ProjectDir string
	// Vars is the YAML of --vars.
	Vars string
}

// ReadProfile finds profiles.yml as dbt does, and reads one profile.
func ReadProfile(search ProfileSearch) (*Profile, error) {
	dirs := []string{cmp.Or(search.Dir, os.Getenv("DBT_PROFILES_DIR"))}
	if dirs[0] == "" {
		dirs = []string{".", search.ProjectDir}
		if home, err := os.UserHomeDir(); err == nil {
			dirs = append(dirs, filepath.Join(home, ".dbt"))
		}
	}
	name := cmp.Or(os.Getenv("DBT_PROFILE"), search.Name)
	missing := fmt.Errorf("%w: no profiles.yml in %s", ErrNoProfile, strings.Join(dirs, ", "))
	for _, dir := range dirs {
		file := filepath.Join(dir, "profiles.yml")
		content, err := os.ReadFile(file)
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		document := decode(file, content).yaml()
		if document.fault != nil && strings.Contains(document.fault.Message, "unknown anchor") {
			// The message would quote the value, which is most likely a password.
			return nil, notef(file, 0, "broken YAML: a value starts with * and names no anchor; put it in quotes")
		} else if document.fault != nil {
			return nil, document.fault
		}
		if entry := document.root.Get(name); entry != nil {
			return &Profile{File: file, Name: name, entry: entry, vars: search.Vars}, nil
		}
		missing = fmt.Errorf("%w: %s has no profile %q", ErrNoProfile, file, name)
	}
	return nil, missing
}

// Target gives the named output, or the default one for an empty name, for analysis. It reads no environment
// variable: each has its default, or a stand-in. Adapter is empty if only the environment could tell.
func (p *Profile) Target(name string) (Target, error) {
	reader, err := p.newReader(nil)
	if err != nil {
		return Target{}, err
	}
	name, output, err := reader.output(name)
	if err != nil {
		return Target{}, err
	}
	return reader.target(name, output), nil
}

// Connection is an output with its environment variables resolved.
type Connection struct {
	Target Target
	// Settings holds every scalar of the output as text, under the key as written. The keys of nested values are
	// joined by dots: settings.TimeZone, attach.0.path.
	Settings map[string]string
	// YAML is the whole output, as one mapping that a profiles.yml can hold.
	YAML []byte
}

// Connection gives the named output, or the default one for an empty name, for connecting.
func (p *Profile) Connection(name string, environment *Environment) (*Connection, error) {
	reader, err := p.newReader(environment)
	if err != nil {
		return nil, err
	}
	name, output, err := reader.output(name)
	if err != nil {
		return nil, cmp.Or(reader.err, err)
	}
	connection := &Connection{Target: reader.target(name, output), Settings: map[string]string{}}
	settings := connection.flatten("", convert(output, reader.render))
	if reader.err != nil {
		return nil, reader.err
	}
	connection.YAML, err = yaml.Marshal(settings)
	return connection, err
}

// flatten fills Settings from a value, and returns it as YAML.
func (c *Connection) flatten(key string, value jinja.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	below := func(part string) string { return strings.TrimPrefix(key+"."+part, ".") }
	switch value := value.(type) {
	case *jinja.Dict:
		node.Kind = yaml.MappingNode
		for name, item := range value.All() {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: text(name)}, c.flatten(below(text(name)), item))
		}
	case *jinja.List:
		node.Kind = yaml.SequenceNode
		for i, item := range value.Items {
			node.Content = append(node.Content, c.flatten(below(strconv.Itoa(i)), item))
		}
	case jinja.String:
		node.Value, node.Style, c.Settings[key] = string(value), yaml.DoubleQuotedStyle, string(value)
	case jinja.None:
		node.Value = "null"
	default:
		node.Value = strings.ToLower(text(value))
		c.Settings[key] = node.Value
	}
	return node
}

// profileReader renders the values of a profile.
type profileReader struct {
	*Profile
	pkg *dbtPackage
	// err is the first value that could not be rendered.
	err error
}

func (p *Profile) newReader(environment *Environment) (*profileReader, error) {
	loader, err := NewLoader(Options{Adapter: "postgres", Vars: p.vars})
	if err != nil {
		return nil, err
	}
	loader.concrete, loader.secrets, loader.environment = true, true, environment
	return &profileReader{Profile: p, pkg: &dbtPackage{project: &Project{loader: loader}}}, nil
}

// render gives None for a value that has none without the environment.
func (r *profileReader) render(scalar *yamldoc.Node) jinja.Value {
	s := r.pkg.newSession(nil, configuring, &branch.Path{})
	parsed := r.pkg.project.loader.snippet(scalar.Text).parse()
	var value jinja.Value
	err := parsed.err
	if err == nil {
		value, err = parsed.template.RenderNative(s.env())
	}
	if err != nil && r.err == nil {
		// Any other message may quote a secret.
		message := "the value cannot be rendered; check its Jinja and the variables that it reads"
		if cause := errorNote(err, "").Message; strings.HasPrefix(cause, "the environment variable") {
			message = cause
		}
		r.err = &Note{r.File, scalar.Line, message}
	}
	if err != nil || s.approximate != nil {
		return jinja.None{}
	}
	return jinja.Default(value)
}

func (r *profileReader) text(node *yamldoc.Node) string { return text(convert(node, r.render)) }

// output finds an output by name. Where only the environment names the default one, analysis takes the first.
func (r *profileReader) output(name string) (string, *yamldoc.Node, error) {
	outputs, written := r.entry.Get("outputs"), r.entry.Get("target")
	if !outputs.Is(yamldoc.Map) || len(outputs.Keys) == 0 {
		return "", nil, notef(r.File, r.entry.Line, "the profile %s has no outputs", r.Name)
	}
	if name = cmp.Or(name, r.text(written)); name == "" {
		if name = "default"; r.pkg.project.loader.environment == nil && outputs.Get(name) == nil {
			name = outputs.Keys[0]
		}
	}
	if outputs.Get(name) == nil {
		return "", nil, notef(r.File, outputs.Line, "the profile %s has no target %q; it has %s", r.Name, name, strings.Join(outputs.Keys, ", "))
	}
	return name, outputs.Get(name), nil
}

func (r *profileReader) target(name string, output *yamldoc.Node) Target {
	first := func(keys ...string) (value string) {
		for _, key := range keys {
			value = cmp.Or(value, r.text(output.Get(key)))
		}
		return value
	}
	target := Target{r.Name, name, first("type"), first("dbname", "database", "project", "catalog"), first("schema", "dataset")}
	if target.Adapter == "duckdb" {
		file, _, _ := strings.Cut(strings.TrimPrefix(first("path"), "md:"), "?")
		file = strings.TrimSuffix(path.Base(filepath.ToSlash(file)), path.Ext(file))
		if file == "." || file == ":memory:" {
			file = "memory"
		}
		target.Database, target.Schema = cmp.Or(target.Database, file), cmp.Or(target.Schema, "main")
	}
	return target
}
