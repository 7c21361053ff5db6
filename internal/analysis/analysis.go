// Package analysis takes a command's options to its answer: it finds the dbt project, settles the dialect, loads the
// revisions and compares them.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/lineage"
	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// Options hold the flags of the same names. Any may be empty.
type Options struct {
	ProjectDir, ProfilesDir string
	Target, Vars            string
	Dialect, Catalog        string

	Base, Head                 string
	Staged                     bool
	BaseManifest, HeadManifest string
}

// Workspace is the project at head, with everything that says how to read it. Close it after its last use.
type Workspace struct {
	// Files is the head revision, from the repository's root. Dir is the project's folder in it.
	Files fs.FS
	Dir   string
	// Path is the project's folder on disk.
	Path     string
	Settings *settings.Settings
	Dialect  *parser.Dialect
	// Profile is nil when none could be read, and ProfileErr then says why.
	Profile    *manifest.Profile
	ProfileErr error
	Project    *manifest.Project

	options Options
	// repository is nil outside git, where Files is the project's own folder.
	repository *revision.Repository
	// root is where Files starts on disk, and disk is what lies there.
	root string
	disk fs.FS

	loader                     *manifest.Loader
	baseArtifact, headArtifact *manifest.Artifact
}

// Inspect loads the project at head, for the commands that need no base. It works outside git too.
func Inspect(ctx context.Context, options Options) (*Workspace, error) {
	w, start, err := open(ctx, options, true)
	if err != nil {
		return nil, err
	}
	if err := w.inspect(start); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) inspect(start string) error {
	if w.repository != nil {
		head, err := w.head(w.focus(w.projectAround(start)))
		if err != nil {
			return err
		}
		candidates, err := w.findProjects(head, start)
		if err != nil {
			return err
		}
		if err := w.choose(head, candidates, "this repository holds"); err != nil {
			return err
		}
	}
	err := w.configure()
	if err == nil {
		w.Project, err = w.load(w.headArtifact, w.Files, w.Dir)
	}
	return err
}

// open finds the repository, and the folder in it where the search for a project starts.
func open(ctx context.Context, options Options, gitOptional bool) (w *Workspace, start string, err error) {
	if options.Staged && options.Head != "" {
		return nil, "", errors.New("--head and --staged both say what to read: pass one of them")
	}
	options.ProjectDir = cmp.Or(options.ProjectDir, os.Getenv("DBT_PROJECT_DIR"))
	existing, missing, err := splitExisting(options.ProjectDir)
	if err != nil {
		return nil, "", err
	}
	w = &Workspace{options: options}
	w.repository, err = revision.Open(ctx, existing)
	if err == nil {
		w.root, w.disk = w.repository.Root, w.repository.Disk()
		start, err = filepath.Rel(w.root, filepath.Join(existing, missing))
		return w, filepath.ToSlash(start), err
	}
	if !errors.Is(err, revision.ErrNoRepository) {
		return nil, "", err
	}
	if missing != "" {
		return nil, "", fmt.Errorf("the folder %s does not exist: check --project-dir", options.ProjectDir)
	}
	if !gitOptional || options.Head != "" || options.Staged {
		return nil, "", err
	}
	return w, ".", w.withoutGit(existing)
}

// splitExisting makes a path absolute and splits it after the last folder that is on disk: a project may exist only
// in the revisions compared.
func splitExisting(dir string) (existing, missing string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	for {
		if info, err := os.Stat(dir); err == nil && info.IsDir() || dir == filepath.Dir(dir) {
			existing, err := filepath.EvalSymlinks(dir)
			return existing, missing, err
		}
		dir, missing = filepath.Dir(dir), filepath.Join(filepath.Base(dir), missing)
	}
}

// withoutGit takes the nearest project folder at or above dir for the whole repository.
func (w *Workspace) withoutGit(dir string) error {
	for w.root = dir; !holdsProject(os.DirFS(w.root), "."); w.root = filepath.Dir(w.root) {
		if w.options.ProjectDir == "" && w.root != filepath.Dir(w.root) {
			continue
		}
		if w.options.HeadManifest == "" {
			return fmt.Errorf("no %s in %s: run sqlimpact in a dbt project, or pass --project-dir", projectFile, dir)
		}
		w.root = dir
		break
	}
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	w.disk = root.FS()
	w.Files, w.Dir, w.Path = w.disk, ".", w.root
	return nil
}

// Close ends the git processes that serve Files and Project.
func (w *Workspace) Close() {
	if w.repository != nil {
		w.repository.Close()
	}
}

// Lineage gives the options under which the project's SQL is read.
func (w *Workspace) Lineage() lineage.Options {
	return lineage.Options{Dialect: w.Dialect, ScalarFunctions: w.Settings.ScalarFunctions}
}

// SettingsPath places on disk a path that sqlimpact.yml gives, which counts from that file's folder.
func (w *Workspace) SettingsPath(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.root, filepath.FromSlash(path.Dir(w.Settings.File)), name)
}

func (w *Workspace) load(artifact *manifest.Artifact, files fs.FS, dir string) (*manifest.Project, error) {
	if artifact != nil {
		return w.loader.LoadArtifact(artifact, files, dir)
	}
	return w.loader.Load(files, dir)
}
