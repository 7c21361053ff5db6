package analysis

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sqlimpact/sqlimpact/internal/revision"
	"github.com/sqlimpact/sqlimpact/internal/settings"
	"github.com/sqlimpact/sqlimpact/manifest"
)

const projectFile = "dbt_project.yml"

// candidate is a project that the user may mean.
type candidate struct {
	dir string
	// layout is nil if dbt_project.yml cannot be read.
	layout func() *manifest.Layout
}

func newCandidate(files fs.FS, dir string) candidate {
	return candidate{dir, sync.OnceValue(func() *manifest.Layout {
		layout, _ := manifest.ReadLayout(files, dir) // Loading the project reports the fault.
		return layout
	})}
}

func holdsProject(files fs.FS, dir string) bool {
	_, err := fs.Stat(files, path.Join(dir, projectFile))
	return err == nil
}

// projectAround returns the nearest folder at or above start that holds a project on disk, or else the root.
func (w *Workspace) projectAround(start string) string {
	for w.options.ProjectDir == "" && start != "." && !holdsProject(w.disk, start) {
		start = path.Dir(start)
	}
	return start
}

// findProjects lists the projects of head that a command run in the folder start can mean: the one around it, else those
// below it, else all. There is at least one.
func (w *Workspace) findProjects(head side, start string) ([]candidate, error) {
	// The disk nearly always shows the answer, and then only the project's folder need be listed.
	if dir := w.projectAround(start); holdsProject(head.files, dir) {
		return []candidate{newCandidate(head.files, dir)}, nil
	}

	all, err := head.files.FoldersWith(projectFile)
	if err != nil {
		return nil, err
	}
	var around, below []string
	for _, dir := range all {
		if revision.Within(start, dir) {
			around = []string{dir}
		} else if revision.Within(dir, start) {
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
	return withoutPackages(head.files, dirs), nil
}

// withoutPackages leaves out the projects that are only parts of others: local packages, and installed ones that git
// does not ignore.
func withoutPackages(files fs.FS, dirs []string) []candidate {
	all := make([]candidate, len(dirs))
	for i, dir := range dirs {
		all[i] = newCandidate(files, dir)
	}
	own := slices.DeleteFunc(slices.Clone(all), func(part candidate) bool {
		return installed(part.dir) || slices.ContainsFunc(all, func(whole candidate) bool {
			return whole.dir != part.dir && !installed(whole.dir) &&
				whole.layout() != nil && whole.layout().Reads(path.Join(part.dir, projectFile))
		})
	})
	if len(own) == 0 {
		return all
	}
	return own
}

func installed(dir string) bool { return slices.Contains(strings.Split(dir, "/"), "dbt_packages") }

// choose makes the only candidate the workspace's project.
func (w *Workspace) choose(head side, candidates []candidate, subject string) error {
	if len(candidates) > 1 {
		dirs := make([]string, len(candidates))
		for i, c := range candidates {
			dirs[i] = c.dir
		}
		return fmt.Errorf("%s %d dbt projects (%s): run sqlimpact on each with --project-dir", subject, len(dirs), strings.Join(dirs, ", "))
	}
	w.Files, w.Dir = head.files, candidates[0].dir
	w.Path = filepath.Join(w.root, filepath.FromSlash(w.Dir))
	return nil
}

// touched reports whether any file that the project reads differs from base. It reads no model.
func (c candidate) touched(base, head *revision.Snapshot) bool {
	layout := c.layout()
	if layout == nil {
		changed, err := revision.Differences(base, head, []string{c.dir})
		return err != nil || len(changed) > 0
	}
	places := settings.Places(c.dir)
	changed, err := revision.Differences(base, head, slices.Concat(places, layout.Paths))
	return err != nil || slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(places, name) || layout.Reads(name) })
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
