package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// The branches of a generated repository. Each is one commit beside main.
const (
	// RootColumn redefines a column of the model that all others descend from, and RootFilter changes its rows.
	RootColumn = "root-column"
	RootFilter = "root-filter"
	// Scattered redefines a column in each of Shape.Edits staging models.
	Scattered = "scattered"
	// Readme touches no dbt file.
	Readme = "readme"
)

// Generate makes a repository in dir, with main checked out.
func Generate(dir string, shape Shape) error {
	if _, err := git(".", "init", "--quiet", "--initial-branch=main", dir); err != nil {
		return err
	}
	// The stream is not held in memory, because a child process starts with its parent's peak as its own.
	reader, writer := io.Pipe()
	defer func() { _ = reader.Close() }()
	go func() {
		buffered := bufio.NewWriter(writer)
		shape.writeHistory(buffered)
		writer.CloseWithError(buffered.Flush())
	}()
	importer := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	importer.Stdin = reader
	if _, err := output(importer); err != nil {
		return err
	}
	_, err := git(dir, "reset", "--quiet", "--hard")
	return err
}

// writeHistory writes the input of git fast-import.
func (s Shape) writeHistory(w io.Writer) {
	commits := 0
	commit := func(branch string) {
		commits++
		fmt.Fprintf(w, "commit refs/heads/%s\nmark :%d\ncommitter bench <bench@example.com> %d +0000\ndata 0\n", branch, commits, 1_700_000_000+commits)
		if branch != "main" {
			fmt.Fprintln(w, "from :1")
		}
	}
	file := func(path, content string) {
		fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}

	commit("main")
	s.write(file)
	commit(RootColumn)
	file(rootPath, strings.Replace(rootModel, "lower(region)", "upper(region)", 1))
	commit(RootFilter)
	file(rootPath, rootModel+"  and plan <> 'trial'\n")
	commit(Scattered)
	domains := max(1, (s.Models-1)/domainSize)
	for edit := range s.Edits {
		i := (domains-1-edit%domains)*domainSize + edit/domains%stagingModels
		file(modelPath(i), strings.Replace(s.model(i), "source.amount,", "abs(source.amount) as amount,", 1))
	}
	commit(Readme)
	file("README.md", "A generated project.\n")
	for i := range s.History {
		commit("main")
		file("NOTES.md", fmt.Sprintln(i))
	}
}

func git(dir string, args ...string) (string, error) {
	return output(exec.Command("git", append([]string{"-C", dir}, args...)...))
}

// output runs a command, and puts its complaint into the error.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(append(out, exit.Stderr...)))
	}
	return strings.TrimSpace(string(out)), err
}
