package duckdb

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sqlimpact/sqlimpact/manifest"
)

// dataFiles holds the files of the data folder under the names that they can answer to, in lower case: shop/orders for
// shop/orders.csv, for shop.orders.csv, and for every file under shop/orders/.
type dataFiles struct{ single, parts map[string][]string }

// splitData returns a file's name without its extensions, and the call that reads such files, if it holds data.
func splitData(name string) (stem, reader string) {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	stem = strings.TrimSuffix(name, path.Ext(name))
	// Types are taken from every row: from a sample, a late text in a column of numbers fails the read.
	switch path.Ext(name) {
	case ".csv", ".tsv":
		return stem, "read_csv(%s, header = true, sample_size = -1, union_by_name = true)"
	case ".json", ".jsonl", ".ndjson":
		return stem, "read_json(%s, sample_size = -1, union_by_name = true)"
	case ".parquet":
		return stem, "read_parquet(%s, union_by_name = true)"
	}
	return stem, ""
}

func listData(dir string) (dataFiles, error) {
	files := dataFiles{single: map[string][]string{}, parts: map[string][]string{}}
	if dir == "" {
		return files, nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return files, fmt.Errorf("--data must name a folder, and %s is not one", dir)
	}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		stem, reader := splitData(name)
		if hidden || entry.IsDir() || reader == "" {
			return nil
		}
		file := filepath.Join(dir, name)
		key := strings.ReplaceAll(stem, ".", "/")
		files.single[key] = append(files.single[key], file)
		for folder := path.Dir(stem); folder != "."; folder = path.Dir(folder) {
			files.parts[folder] = append(files.parts[folder], file)
		}
		return nil
	})
}

// Files implements warehouse.FileReader. A name with the source or schema wins over one without, and the data folder
// over the source's own location.
func (e *Engine) Files(source *manifest.Node) (string, error) {
	// The ID is source.package.source.table.
	parts := strings.SplitN(source.ID, ".", 4)
	group, table := parts[max(len(parts)-2, 0)], parts[len(parts)-1]
	for _, folder := range []string{group, source.Relation.Schema, ""} {
		for _, name := range []string{table, source.Relation.Identifier} {
			key := strings.ToLower(path.Join(folder, strings.ReplaceAll(name, ".", "/")))
			files := e.files.single[key]
			if len(files) > 1 {
				return "", fmt.Errorf("both %s and %s could hold the source %s; remove one", files[0], files[1], source.Name)
			}
			// In orders/orders.csv beside orders/items.csv, the folder is a source's and not a table's.
			if len(files) == 0 && (folder != "" || !strings.EqualFold(name, group)) {
				files = e.files.parts[key]
			}
			if len(files) > 0 {
				return e.read(files)
			}
		}
	}
	return e.external(source.External)
}

func (e *Engine) read(files []string) (string, error) {
	_, reader := splitData(files[0])
	for _, file := range files {
		if _, other := splitData(file); other != reader {
			return "", fmt.Errorf("%s and %s are parts of one table, and must have one format", files[0], file)
		}
	}
	return fmt.Sprintf(reader, e.list(files)), nil
}
