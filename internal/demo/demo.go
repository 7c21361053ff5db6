// Package demo holds a small shop's dbt project and a pull request on it, for `sqlimpact demo`.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/revision"
)

// The branches of the repository: the project, and the pull request.
const (
	Base = "main"
	Head = "add-carrier"
)

// Introduction describes the pull request as its author sees it.
const Introduction = `A pull request on a tea shop's dbt project makes three small edits:

  stg_products    adds each product's cost
  stg_customers   writes country codes in capitals
  orders          joins the parcels, to show each order's carrier

It builds, and every dbt test passes. Is it safe to merge?
`

// Conclusion says what the report shows.
const Conclusion = `It is not safe. Three orders left in two parcels each, so the new join counts them twice, and
daily_revenue overstates what the shop earned. No dbt test looks for that; comparing the data found it.
`

// shop is the project on Base, and change holds the files that Head replaces.
//
//go:embed shop change
var files embed.FS

// Create makes the repository in dir, which must be empty or absent, with Head checked out.
// Its commits have the same ids on every machine.
func Create(ctx context.Context, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := git(ctx, dir, "init", "--template=", "--initial-branch", Base); err != nil {
		return err
	}
	if err := commit(ctx, dir, "shop", "Model the shop"); err != nil {
		return err
	}
	if err := git(ctx, dir, "switch", "--create", Head); err != nil {
		return err
	}
	return commit(ctx, dir, "change", "Add carrier and cost, and tidy country codes")
}

// commit copies one of the embedded folders over dir, and records the result.
func commit(ctx context.Context, dir, folder, message string) error {
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, strings.TrimPrefix(name, folder))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, content, 0o666)
	})
	if err != nil {
		return err
	}
	if err := git(ctx, dir, "add", "--all", "--force"); err != nil {
		return err
	}
	return git(ctx, dir, "commit", "--message", message)
}

// git runs without the user's configuration, which could sign the commits or run hooks.
func git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(revision.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=sqlimpact demo", role+"_EMAIL=demo@example.com", role+"_DATE=2025-03-10T09:00:00Z")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
