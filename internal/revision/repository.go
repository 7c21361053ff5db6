// Package revision shows a git repository's commits, index and work tree as file systems. It checks nothing out and
// writes nothing.
//
// The git command answers every question about refs, history, the index and ignored files, because only it honours
// all of a user's configuration. The content of files comes from the cheapest source that has it: see blobStore.
package revision

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ErrNoRepository is what Open wraps when the folder is in no git work tree.
var ErrNoRepository = errors.New("not in a git repository")

// Repository is a git work tree with its history. It is safe for concurrent use.
type Repository struct {
	// Root is the work tree's top folder: absolute, with symbolic links resolved.
	Root string

	// ctx bounds every git process, since the methods of fs.FS take none.
	ctx     context.Context
	env     []string
	gitDir  string
	shallow bool
	// head is the id of HEAD, which is empty before the first commit.
	head  string
	disk  *os.Root
	blobs *blobStore
	index func() (listing, error)

	mu         sync.Mutex
	submodules map[string]*Repository
}

// Open finds the repository that holds the folder dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r, err := discover(ctx, dir, Environ())
	if os.Getenv("GIT_DIR") == "" && os.Getenv("GIT_INDEX_FILE") == "" {
		return r, err
	}

	// In a hook, git's variables describe the repository that is being committed to, which need not be dir's. They
	// cannot simply be passed on: GIT_DIR alone makes git take any folder for the top of the work tree.
	caller, callerErr := discover(ctx, "", os.Environ())
	if callerErr != nil {
		return r, err
	}
	defer caller.Close()
	if errors.Is(err, ErrNoRepository) && os.Getenv("GIT_WORK_TREE") != "" {
		r, err = discover(ctx, dir, append(Environ(), "GIT_DIR="+caller.gitDir, "GIT_WORK_TREE="+caller.Root))
	}
	if index := os.Getenv("GIT_INDEX_FILE"); err == nil && index != "" && r.gitDir == caller.gitDir {
		// A relative path counts from the top of the work tree, which is where git is run.
		r.env = append(r.env, "GIT_INDEX_FILE="+index)
	}
	return r, err
}

// Environ is the process's environment without the variables that tie git to one repository, as it must be for any
// program that works on another.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY":
			return true
		}
		return false
	})
}

func discover(ctx context.Context, dir string, env []string) (*Repository, error) {
	r := &Repository{
		Root:       dir,
		ctx:        ctx,
		env:        append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"),
		submodules: map[string]*Repository{},
	}
	out, err := r.git("rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository", "--show-object-format",
		"--revs-only", "HEAD")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH: install git 2.31 or later")
	case err != nil && (strings.Contains(err.Error(), "not a git repository") || strings.Contains(err.Error(), "in a work tree")):
		return nil, fmt.Errorf("%s is %w: run sqlimpact in a clone of your dbt project, or pass --project-dir", dir, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	facts := strings.Split(out, "\n")
	if len(facts) < 6 || !filepath.IsAbs(facts[0]) {
		return nil, errors.New("this git is too old: install git 2.31 or later")
	}
	r.Root, r.gitDir, r.shallow, r.head = filepath.FromSlash(facts[0]), facts[1], facts[3] == "true", facts[5]
	r.blobs, r.index = newBlobStore(r, facts[2], facts[4]), sync.OnceValues(r.listIndex)
	if r.disk, err = os.OpenRoot(r.Root); err != nil {
		return nil, err
	}
	return r, nil
}

// Disk is the work tree as it lies on disk, ignored files included. Symbolic links cannot lead out of it.
func (r *Repository) Disk() fs.FS { return r.disk.FS() }

// Close releases the processes and files that the repository and its snapshots hold.
func (r *Repository) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, submodule := range r.submodules {
		submodule.Close()
	}
	r.blobs.close()
	_ = r.disk.Close() // It was only read.
}

// submodule opens the repository that is checked out in a folder of this one.
func (r *Repository) submodule(path string) (*Repository, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if submodule := r.submodules[path]; submodule != nil {
		return submodule, nil
	}
	if _, err := r.disk.Lstat(path + "/.git"); err != nil {
		return nil, fmt.Errorf("the submodule %s is not checked out: run `git submodule update --init --recursive`", path)
	}
	submodule, err := discover(r.ctx, r.onDisk(path), Environ())
	if err == nil {
		r.submodules[path] = submodule
	}
	return submodule, err
}

func (r *Repository) onDisk(path string) string {
	return filepath.Join(r.Root, filepath.FromSlash(path))
}

func (r *Repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir, cmd.Env = r.Root, r.env
	return cmd
}

// git runs a command to its end and returns what it printed.
func (r *Repository) git(args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := r.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", r.failure(args[0], stderr.String(), err)
	}
	return stdout.String(), nil
}

// failure puts git's complaint on one line, advice included, since the advice is usually the mend.
func (r *Repository) failure(command, stderr string, err error) error {
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	if complaint := strings.Join(strings.Fields(strings.TrimPrefix(stderr, "fatal: ")), " "); complaint != "" {
		return fmt.Errorf("git %s: %s", command, complaint)
	}
	return fmt.Errorf("git %s: %w", command, err)
}
