package manifest

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// requirement is an entry of a package list that is not local.
type requirement struct {
	// name is the likely name of the package's project: the last part of its address.
	name    string
	version string
}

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
				found, err := pkg.findLocal(dir, inside, adopt)
				if err != nil {
					return nil, err
				}
				if found {
					pending = append(pending, dir)
				} else {
					required = addRequirement(required, entry) // Only `dbt deps` can tell what lies there.
				}
			}
		}
	}
	return required, nil
}

// findLocal reports whether the repository holds a package in a folder. With adopt, it joins the project.
func (pkg *dbtPackage) findLocal(dir string, inside, adopt bool) (bool, error) {
	_, err := fs.Stat(pkg.files.FS, path.Join(dir, projectFile))
	switch {
	case !inside || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission):
		return false, nil
	case !adopt:
		return err == nil, nil
	case err != nil: // Such as a submodule that is not checked out, which could hide any change.
		return false, notef(dir, 0, "the local package cannot be read: %v", errors.Unwrap(err))
	}
	_, err = pkg.project.addPackage(pkg.files, dir)
	return true, err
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

func (p *Project) isMissing(name string) bool {
	return slices.ContainsFunc(p.missing, func(r requirement) bool { return r.provides(name) })
}

// digestMissing stands for the models of the packages that are not installed: their versions, and the vars and config
// that the project hands them.
func (p *Project) digestMissing() Digest {
	sum := newDigester().text(versionOf("", p.missing)).digest(p.root.varsDigest)
	for _, pkg := range p.packages {
		if pkg.stale {
			sum = sum.text(pkg.version)
		}
	}
	for _, section := range []string{"models", "seeds", "snapshots", "sources"} {
		for key, value := range p.root.file.Get(section).Pairs {
			if p.byName[key] == nil && !Inert(strings.TrimPrefix(key, "+")) {
				sum = sum.text(section, key).yaml(value)
			}
		}
	}
	return sum.sum()
}
