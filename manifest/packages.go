package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// dbtPackage is the root project or one of its packages, at one revision.
type dbtPackage struct {
	project *Project
	name    string
	files   tree
	dir     string
	// file is the content of dbt_project.yml.
	file    *yamldoc.Node
	folders []folder
	// version is what the revision asks of an installed package. It is stale if the work tree asks for another.
	version string
	stale   bool

	// macros holds generic tests as test_name, and materializations as materialization_name_adapter.
	macros map[string]*unit
	// vars are those that the package's nodes see.
	vars       map[string]*unit
	varsDigest Digest
	configs    memo[Kind, *configTree]
	names      memo[namingKey, naming]
	namers     lazy[*reach]
	reaches    *reaches
}

// folder is one entry of model-paths and its kin.
type folder struct {
	// role is the key without -paths: model, seed, macro...
	role string
	path string
}

// open reads the project's own file and its packages', and no model.
func (l *Loader) open(repository fs.FS, dir string) (*Project, error) {
	p := &Project{loader: l, repository: repository, dir: dir, byName: map[string]*dbtPackage{}}
	var err error
	if p.root, err = p.addPackage(tree{FS: repository, cache: l.files}, dir); err != nil {
		return nil, err
	}
	p.Name = p.root.name
	required, err := p.root.requirements(true)
	if err != nil || l.options.Installed == nil {
		p.missing = required
		return p, err
	}
	return p, p.addInstalled(required)
}

// readPackage reads a dbt_project.yml.
func (p *Project) readPackage(files tree, dir string) (*dbtPackage, error) {
	file := files.file(path.Join(dir, projectFile))
	if errors.Is(file.err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoProject, dir)
	}
	document := file.yaml()
	if document.fault != nil {
		return nil, document.fault
	}
	pkg := &dbtPackage{project: p, files: files, dir: dir, file: document.root, macros: map[string]*unit{}}
	if pkg.name = pkg.text(pkg.file.Get("name")); pkg.name == "" {
		return nil, notef(file.path, 1, "the project has no name; add a line such as `name: shop`")
	}
	return pkg, nil
}

// addPackage adds a package to the project, unless one of that name is there.
func (p *Project) addPackage(files tree, dir string) (*dbtPackage, error) {
	pkg, err := p.readPackage(files, dir)
	if err != nil || p.byName[pkg.name] != nil {
		return nil, err
	}
	for _, usual := range []folder{{"model", "models"}, {"seed", "seeds"}, {"snapshot", "snapshots"}, {"test", "tests"},
		{"macro", "macros"}, {"analysis", "analyses"}, {"function", "functions"}} {
		written, key := []string{usual.path}, usual.role+"-paths"
		listed := cmp.Or(pkg.file.Get(key), pkg.file.Get(formerKey(key)))
		if listed != nil {
			written = texts(pkg.setting(listed))
		}
		for _, each := range written {
			resolved, inside := below(dir, each)
			if !inside {
				p.partial = true
				p.note(notef(pkg.projectFile(), listed.Line, "%s leaves the repository with %q, which is not read; move that folder into it", key, each))
				continue
			}
			pkg.folders = append(pkg.folders, folder{usual.role, resolved})
		}
	}
	pkg.reaches = newReaches(pkg)
	p.packages, p.byName[pkg.name] = append(p.packages, pkg), pkg
	return pkg, nil
}

// formerKey is what a key of dbt_project.yml was called before dbt 1.0.
func formerKey(key string) string {
	return strings.NewReplacer("model-", "source-", "seed-", "data-").Replace(key)
}

func (pkg *dbtPackage) projectFile() string { return path.Join(pkg.dir, projectFile) }
