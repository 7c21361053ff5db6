package manifest

import "errors"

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
func ReadProfile(search ProfileSearch) (*Profile, error) { return nil, ErrNoProfile }

// Target gives the named output, or the default one for an empty name, for analysis. It reads no environment
// variable: each has its default, or a stand-in. Adapter is empty if only the environment could tell.
func (p *Profile) Target(name string) (Target, error) { return Target{}, errors.ErrUnsupported }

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
	return nil, errors.ErrUnsupported
}
