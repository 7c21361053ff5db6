//go:build unix

package warehousetest

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

//go:embed adapter.py
var smallAdapter string

var dbtPython = sync.OnceValues(setUpDbt)

// NeedAdapter puts dbt on PATH, and skips the test unless it has the adapter.
func NeedAdapter(t testing.TB, adapter string) {
	t.Helper()
	if !hasAdapter(need(t, dbtPython), adapter) {
		t.Skipf("dbt has no %s adapter; see docs/engines.md", adapter)
	}
}

func hasAdapter(python, adapter string) bool {
	const has = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('dbt.adapters.' + sys.argv[1]))"
	return exec.Command(python, "-c", has, adapter).Run() == nil
}

// setUpDbt puts dbt on PATH, gives it adapter.py if it lacks dbt-postgres, and returns its Python. It changes the
// environment of the process, since t.Setenv is closed to parallel tests and every test wants the same.
func setUpDbt() (string, error) {
	dbt, err := find("dbt", os.Getenv("SQLIMPACT_TEST_DBT"))
	if err != nil {
		return "", err
	}
	// The server's folder is removed when the tests end.
	server, err := postgresServer()
	if err != nil {
		return "", err
	}
	python, bin := filepath.Join(filepath.Dir(dbt), "python"), filepath.Join(server.dir, "bin")
	err = errors.Join(
		os.Mkdir(bin, 0o755),
		os.Symlink(dbt, filepath.Join(bin, "dbt")),
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
	)
	if err != nil || hasAdapter(python, "postgres") {
		return python, err
	}

	modules := filepath.Join(server.dir, "python")
	adapter := filepath.Join(modules, "dbt", "adapters", "postgres")
	err = os.MkdirAll(adapter, 0o755)
	for name, text := range map[string]string{
		"__init__.py": smallAdapter, "__version__.py": "version = '1.0.0'", "dbt_project.yml": "name: dbt_postgres",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(adapter, name), []byte(text), 0o644))
	}
	return python, errors.Join(err, os.Setenv("PYTHONPATH", modules), os.Setenv("PYTHONDONTWRITEBYTECODE", "1"))
}
