package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

func (pkg *dbtPackage) readVersions(whole patch, versions []*yamldoc.Node) []*patch {
	var names []string
	for _, version := range versions {
		names = append(names, pkg.text(version.Get("v")))
	}
	whole.latestVersion = cmp.Or(pkg.text(whole.entry.Get("latest_version")), slices.MaxFunc(names, compareVersions))
	var patches []*patch
	for i, version := range versions {
		one := whole
		one.version, one.definedIn = names[i], pkg.text(version.Get("defined_in"))
		one.config = whole.config.with(pkg.layerOf(version, "docs", "access"))
		tested := whole.entry
		if testsOf(version) != nil {
			tested = version
		}
		finished := pkg.finishPatch(one, versionColumns(whole.entry.Get("columns").List(), version.Get("columns").List()), tested)
		finished.docs = newDigester().digest(finished.docs).yaml(version.Get("description")).sum()
		finished.contract = newDigester().digest(finished.contract).yaml(version.Get("constraints")).sum()
		patches = append(patches, finished)
	}
	return patches
}

func compareVersions(a, b string) int {
	first, errA := strconv.ParseFloat(a, 64)
	second, errB := strconv.ParseFloat(b, 64)
	if errA != nil || errB != nil {
		return strings.Compare(a, b)
	}
	return cmp.Compare(first, second)
}

// versionColumns applies a version's include and exclude to the model's columns, and adds its own.
func versionColumns(inherited, listed []*yamldoc.Node) []*yamldoc.Node {
	columns := slices.Clone(inherited)
	for _, each := range listed {
		name := each.Get("name").String()
		columns = slices.DeleteFunc(columns, func(column *yamldoc.Node) bool {
			other, include := column.Get("name").String(), each.Get("include")
			if name != "" || !slices.Contains(inherited, column) {
				return other == name
			}
			return include.Is(yamldoc.List) && !slices.Contains(include.Strings(), other) || slices.Contains(each.Get("exclude").Strings(), other)
		})
		if name != "" {
			columns = append(columns, each)
		}
	}
	return columns
}
