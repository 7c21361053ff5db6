package analysis

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/manifest"
)

const projectFile = "dbt_project.yml"

// candidate is a project that the user may mean.
type candidate struct {
	files *revision.Snapshot
	dir   string
}

func holdsProject(files fs.FS, dir string) bool {
	_, err := fs.Stat(files, path.Join(dir, projectFile))
	return err == nil
}

// findProjects lists the projects of head that a command run in the folder start can mean: the one around it, else those
// below it, else all. There is at least one.
func (w *Workspace) findProjects(head side, start string) ([]candidate, error) {
	// The disk nearly always shows the answer, and then only the project's folder need be listed.
	guess := start
	for w.options.ProjectDir == "" && guess != "." && !holdsProject(w.disk, guess) {
		guess = path.Dir(guess)
	}
	files := head.files(guess)
	if holdsProject(files, guess) {
		return []candidate{{files, guess}}, nil
	}

	all, err := files.FoldersWith(projectFile)
	if err != nil {
		return nil, err
	}
	var around, below []string
	for _, dir := range all {
		if within(start, dir) {
			around = []string{dir}
		} else if within(dir, start) {
			below = append(below, dir)
		}
	}
	dirs := all
	switch {
	case len(all) == 0 && w.options.HeadManifest != "":
		dirs = []string{start}
	case len(all) == 0:
		return nil, fmt.Errorf("no %s in this repository (%s): run sqlimpact in the one that holds your dbt project, or pass --project-dir",
			projectFile, head.name)
	case w.options.ProjectDir != "" && len(below) == 0:
		return nil, fmt.Errorf("no %s in %s (%s): pass as --project-dir one of %s", projectFile, start, head.name, strings.Join(all, ", "))
	case w.options.ProjectDir == "" && len(around) > 0:
		dirs = around
	case len(below) > 0:
		dirs = below
	}
	return withoutPackages(files, dirs), nil
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// withoutPackages leaves out the projects that are only parts of others: local packages, and installed ones that git
// does not ignore.
func withoutPackages(files *revision.Snapshot, dirs []string) []candidate {
	var layouts []*manifest.Layout
	for _, dir := range dirs {
		if layout, err := manifest.ReadLayout(files, dir); err == nil && !installed(dir) {
			layouts = append(layouts, layout)
		} else {
			layouts = append(layouts, nil)
		}
	}
	var all, own []candidate
	for i, dir := range dirs {
		all = append(all, candidate{files, dir})
		if !installed(dir) && !slices.ContainsFunc(layouts, func(other *manifest.Layout) bool {
			return other != nil && other != layouts[i] && other.Reads(path.Join(dir, projectFile))
		}) {
			own = append(own, candidate{files, dir})
		}
	}
	if len(own) == 0 {
		return all
	}
	return own
}

func installed(dir string) bool { return slices.Contains(strings.Split(dir, "/"), "dbt_packages") }

// choose makes the only candidate the workspace's project.
func (w *Workspace) choose(candidates []candidate, subject string) error {
	if len(candidates) > 1 {
		dirs := make([]string, len(candidates))
		for i, c := range candidates {
			dirs[i] = c.dir
		}
		return fmt.Errorf("%s %d dbt projects (%s): run sqlimpact on each with --project-dir", subject, len(dirs), strings.Join(dirs, ", "))
	}
	w.Files, w.Dir = candidates[0].files, candidates[0].dir
	w.Path = filepath.Join(w.root, filepath.FromSlash(w.Dir))
	return nil
}

// touched reports whether any file that the project reads differs from base. It reads no model.
func (c candidate) touched(base *revision.Snapshot) bool {
	layout, err := manifest.ReadLayout(c.files, c.dir)
	if err != nil {
		changed, err := revision.Differences(base, c.files, []string{c.dir})
		return err != nil || len(changed) > 0
	}
	settingsFile := path.Join(c.dir, settings.FileName)
	changed, err := revision.Differences(base, c.files, append([]string{settingsFile}, layout.Paths...))
	return err != nil || slices.Contains(changed, settingsFile) || slices.ContainsFunc(changed, layout.Reads)
}

// formerDir finds the folder that the project had at base, if the change moves it: that of the only project with the
// same name that head no longer has.
func (w *Workspace) formerDir(base *revision.Snapshot) (string, error) {
	layout, err := manifest.ReadLayout(w.Files, w.Dir)
	if err != nil {
		return "", err
	}
	dirs, err := base.FoldersWith(projectFile)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		former, err := manifest.ReadLayout(base, dir)
		return err != nil || former.Name != layout.Name || holdsProject(w.Files, dir)
	})
	if len(dirs) != 1 {
		return w.Dir, err
	}
	return dirs[0], nil
}
