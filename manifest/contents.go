package manifest

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// entry is a file of a package, in the role that its folder and extension give it.
type entry struct {
	pkg  *dbtPackage
	role string
	// name is the path from the repository's root, and relative from the folder of the role.
	name, relative string
	// file is nil for a seed, a fixture or an analysis, which are read when needed.
	file       *file
	properties *properties
}

// The roles that more than one file tests for.
const (
	propertiesRole = "properties"
	fixtureRole    = "fixture"
	analysisRole   = "analysis"
)

func (e *entry) stem() string { return strings.TrimSuffix(path.Base(e.name), path.Ext(e.name)) }

// fqn gives the path of a node of this file in the config of dbt_project.yml.
func (e *entry) fqn(names ...string) []string {
	folders := strings.Split(e.relative, "/")
	return slices.Concat([]string{e.pkg.name}, folders[:len(folders)-1], names)
}

// roleOf says what dbt makes of a file in a folder, if anything.
func roleOf(folder, relative string) string {
	switch extension := strings.ToLower(path.Ext(relative)); {
	case extension == ".yml" || extension == ".yaml":
		return propertiesRole
	case folder == "test" && strings.HasPrefix(relative, "fixtures/"):
		return fixtureRole
	case folder == "test" && strings.HasPrefix(relative, "generic/") && extension == ".sql":
		return "macro"
	case extension == ".sql" && folder != "seed",
		extension == ".csv" && folder == "seed",
		extension == ".py" && (folder == "model" || folder == "function"):
		return folder
	}
	return ""
}

// readContents lists and reads the files of every package, and takes in their macros.
func (p *Project) readContents() ([]*entry, error) {
	var entries []*entry
	for _, pkg := range p.packages {
		pkg.gatherVars()
		listed, err := pkg.list()
		if err != nil {
			return nil, err
		}
		entries = append(entries, listed...)
	}
	// A YAML file takes many times longer than any other, so one that came last would leave a core idle.
	var slow, quick []*entry
	for _, each := range entries {
		if each.role == propertiesRole {
			slow = append(slow, each)
		} else {
			quick = append(quick, each)
		}
	}
	inParallel(append(slow, quick...), (*entry).read)
	for _, each := range entries {
		switch each.role {
		case "macro":
			each.pkg.addMacros(each.file)
		case propertiesRole:
			if document := each.file.yaml(); document.overLimit {
				p.leaveUnread(each.file, document.fault)
			} else if document.fault != nil {
				return nil, document.fault
			} else if fault := each.misshapen(); fault != nil {
				return nil, fault
			}
		}
	}
	return entries, nil
}

// misshapen reports a section that is written as in dbt_project.yml, and would otherwise go unread.
func (e *entry) misshapen() *Note {
	for _, key := range []string{"models", "seeds", "snapshots", "sources"} {
		if section := e.properties.root.Get(key); section.Is(yamldoc.Map) && len(section.Keys) > 0 {
			return notef(e.name, section.Line, "`%s:` must hold a list; start each entry with `- name:`", key)
		}
	}
	return nil
}

func (e *entry) read() {
	if e.role == "seed" || e.role == fixtureRole || e.role == analysisRole {
		return
	}
	e.file = e.pkg.files.file(e.name)
	switch e.role {
	case "macro":
		e.file.topBlocks()
	case propertiesRole:
		key := propertiesKey{e.file, e.pkg.name, e.pkg.varsDigest}
		e.properties = e.pkg.project.loader.properties.get(key, func() *properties { return e.pkg.readProperties(e.file) })
	}
}

func (pkg *dbtPackage) list() ([]*entry, error) {
	ignore := pkg.files.file(path.Join(pkg.dir, ignoreFile))
	if ignore.err != nil && !errors.Is(ignore.err, fs.ErrNotExist) {
		return nil, ignore.fault()
	}
	patterns := strings.FieldsFunc(ignore.text, func(r rune) bool { return r == '\n' })
	var entries []*entry
	seen := map[[2]string]bool{} // Folders may overlap.
	for _, folder := range pkg.folders {
		err := pkg.files.list(folder.path, func(name string) {
			relative := strings.TrimPrefix(name, folder.path+"/")
			role := roleOf(folder.role, relative)
			if role != "" && !seen[[2]string{role, name}] && !ignored(patterns, strings.TrimPrefix(name, pkg.dir+"/")) {
				seen[[2]string{role, name}] = true
				entries = append(entries, &entry{pkg: pkg, role: role, name: name, relative: relative})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// ignored applies the lines of a .dbtignore, which are written as those of a .gitignore.
func ignored(patterns []string, name string) bool {
	verdict := false
	for _, line := range patterns {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
		if pattern == "" || strings.HasPrefix(line, "#") {
			continue
		}
		pattern, onlyFolders := strings.CutSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(pattern, "/"))
		if doublestar.MatchUnvalidated(pattern+"/**/*", name) || !onlyFolders && doublestar.MatchUnvalidated(pattern, name) {
			verdict = !negated
		}
	}
	return verdict
}
