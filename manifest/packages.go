package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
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

// requirement is an entry of a package list that is not local.
type requirement struct {
	// name is the likely name of the package's project: the last part of its address.
	name    string
	version string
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

// requirements reads the package's lists and its lock file, and those of its local packages. With adopt, the local
// packages join the project.
func (pkg *dbtPackage) requirements(adopt bool) ([]requirement, error) {
	var required []requirement
	seen := map[string]bool{pkg.dir: true}
	for pending := []string{pkg.dir}; len(pending) > 0; pending = pending[1:] {
		for _, name := range []string{packagesFile, dependenciesFile, lockFile} {
			file := pkg.files.file(path.Join(pending[0], name))
			if errors.Is(file.err, fs.ErrNotExist) || name == lockFile && pending[0] != pkg.dir {
				continue
			}
			document := file.yaml()
			if document.fault != nil {
				return nil, document.fault
			}
			for _, entry := range document.root.Get("packages").List() {
				if entry.Get("local") == nil {
					required = addRequirement(required, entry)
					continue
				}
				dir, inside := below(pending[0], pkg.text(entry.Get("local")))
				if name == lockFile || seen[dir] {
					continue
				}
				seen[dir] = true
				_, err := fs.Stat(pkg.files.FS, path.Join(dir, projectFile))
				if inside && err != nil && adopt && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
					return nil, notef(file.path, entry.Line, "the package cannot be read: %v", errors.Unwrap(err))
				}
				if !inside || err != nil {
					required = addRequirement(required, entry) // Only `dbt deps` can tell what lies there.
					continue
				}
				pending = append(pending, dir)
				if adopt {
					if _, err := pkg.project.addPackage(pkg.files, dir); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return required, nil
}

// addRequirement merges the entries that name one package. An address is only hashed, since it may hold a token.
func addRequirement(required []requirement, entry *yamldoc.Node) []requirement {
	address := cmp.Or(entry.Get("package"), entry.Get("git"), entry.Get("private"), entry.Get("tarball"), entry.Get("local"))
	last := cmp.Or(entry.Get("subdirectory"), address).String()
	if entry.Get("tarball") != nil {
		last = entry.Get("name").String()
	}
	name := strings.ReplaceAll(strings.TrimSuffix(path.Base(last), ".git"), "-", "_")
	version := newDigester().text(address.String(), entry.Get("revision").String()).text(entry.Get("version").Strings()...).sum().hex()
	i := slices.IndexFunc(required, func(other requirement) bool { return other.name == name })
	if i < 0 {
		return append(required, requirement{name, version})
	}
	if !strings.Contains(required[i].version, version) {
		required[i].version += version
	}
	return required
}

// provides reports whether a requirement is likely for the project of a name: dbt-utils and dbt_fivetran_utils are
// the addresses of dbt_utils and fivetran_utils.
func (r requirement) provides(name string) bool { return r.name == name || r.name == "dbt_"+name }

// versionOf gives what the requirements ask of a package. One that they do not name may come with any of them.
func versionOf(name string, required []requirement) string {
	var all []string
	for _, each := range required {
		if each.provides(name) {
			return each.version
		}
		all = append(all, each.version)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// installPath gives the folder that `dbt deps` fills for the project in dir, and whether it is in the repository.
func (pkg *dbtPackage) installPath(dir string) (string, bool) {
	return below(dir, cmp.Or(pkg.text(pkg.file.Get("packages-install-path")), "dbt_packages"))
}

// addInstalled adds the packages that `dbt deps` put in the work tree.
func (p *Project) addInstalled(required []requirement) error {
	files := tree{FS: p.loader.options.Installed, installed: true, cache: p.loader.files}
	current, installer := required, p.root
	if onDisk, err := p.readPackage(files, p.dir); err == nil {
		installer = onDisk
		// A list that does not read asks for nothing, which leaves every package stale.
		current, _ = onDisk.requirements(false)
	}
	dir, inside := installer.installPath(p.dir)
	var entries []fs.DirEntry
	if inside {
		entries, _ = fs.ReadDir(files.FS, dir) // What is not there is reported as missing.
	}
	var installed []*dbtPackage
	for _, entry := range entries {
		if p.byName[entry.Name()] != nil {
			continue
		}
		if _, err := fs.Stat(files.FS, path.Join(dir, entry.Name(), projectFile)); err != nil {
			continue
		}
		from := files
		if p.root.files.contentID(path.Join(dir, entry.Name(), projectFile)) != "" {
			from = p.root.files // The package is committed, so each revision has its own copy.
		}
		pkg, err := p.addPackage(from, path.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		if pkg == nil {
			continue
		}
		pkg.version = versionOf(pkg.name, required)
		pkg.stale = pkg.version != versionOf(pkg.name, current)
		installed = append(installed, pkg)
	}
	p.missing = slices.DeleteFunc(slices.Clone(required), func(r requirement) bool {
		return slices.ContainsFunc(p.packages, func(pkg *dbtPackage) bool { return r.provides(pkg.name) })
	})
	if len(p.missing) > 0 && underOtherNames(p.missing, current, installed) {
		p.missing = nil
	}
	return nil
}

// underOtherNames reports whether some requirements that no package answers to are installed all the same, since a
// project's name need not follow from its address. The work tree must ask for each, and have a folder for each that
// nothing else accounts for.
func underOtherNames(unmet, current []requirement, installed []*dbtPackage) bool {
	if slices.ContainsFunc(unmet, func(r requirement) bool {
		return r.macrosOnly() || !slices.ContainsFunc(current, func(other requirement) bool { return other.name == r.name })
	}) {
		return false
	}
	asked := slices.Clone(current)
	for _, pkg := range installed {
		own, _ := pkg.requirements(false) // A list that does not read asks for nothing.
		asked = append(asked, own...)
	}
	spare := slices.DeleteFunc(slices.Clone(installed), func(pkg *dbtPackage) bool {
		return requirement{name: pkg.name}.macrosOnly() || slices.ContainsFunc(asked, func(r requirement) bool { return r.provides(pkg.name) })
	})
	return len(spare) >= len(unmet)
}

// macrosOnly reports whether the package is a well-known one that holds no model.
func (r requirement) macrosOnly() bool {
	return slices.ContainsFunc([]string{"dbt_utils", "dbt_expectations", "dbt_date", "codegen", "audit_helper",
		"dbt_external_tables", "fivetran_utils", "spark_utils", "trino_utils"}, r.provides)
}

// lacksModels reports whether a ref that finds nothing could find a model once everything is read, in the versions
// that the revision asks for.
func (p *Project) lacksModels() bool {
	return p.partial || len(p.unread) > 0 || slices.ContainsFunc(p.missing, func(r requirement) bool { return !r.macrosOnly() }) ||
		slices.ContainsFunc(p.packages, func(pkg *dbtPackage) bool { return pkg.stale && !requirement{name: pkg.name}.macrosOnly() })
}

func (p *Project) noteMissing() {
	var names []string
	for _, each := range p.missing {
		names = append(names, each.name)
	}
	if len(names) > 0 {
		p.note(notef(p.root.projectFile(), 0, "these packages are not installed, so the models that use them are not read exactly: %s; run `dbt deps`",
			strings.Join(names, ", ")))
	}
}

// gatherVars settles which vars the package's nodes see: its own, then the root's, then those of --vars.
func (pkg *dbtPackage) gatherVars() {
	pkg.vars = map[string]*unit{}
	sum := newDigester()
	add := func(file string, values *yamldoc.Node) {
		for name, value := range values.Pairs {
			pkg.vars[name] = varUnit(name, file, value)
		}
		sum = sum.yaml(values)
	}
	for _, owner := range slices.Compact([]*dbtPackage{pkg, pkg.project.root}) {
		add(owner.projectFile(), owner.file.Get("vars"))
		add(owner.projectFile(), owner.file.Get("vars").Get(pkg.name))
	}
	add("--vars", pkg.project.loader.vars)
	pkg.varsDigest = sum.sum()
}

// addMacros takes the macros, generic tests and materializations of a file.
func (pkg *dbtPackage) addMacros(file *file) {
	list := file.topBlocks()
	if list.fault != nil {
		pkg.project.leaveUnread(file, list.fault)
	}
	for _, each := range list.blocks {
		name := each.Name
		switch each.Kind {
		case "macro":
		case "test":
			name = "test_" + name
		case "materialization":
			name = "materialization_" + name + "_" + cmp.Or(each.Adapter, "default")
		default:
			continue
		}
		macro := &unit{name: name, code: each.code, owner: pkg}
		if first := pkg.macros[name]; first != nil {
			macro.repeats = first.code
		}
		pkg.macros[name] = macro
	}
}

// texts lists the default run's strings in a value that is one string or several.
func texts(value jinja.Value) []string {
	var all []string
	for _, item := range items(jinja.Default(value)) {
		all = append(all, text(item))
	}
	return all
}
