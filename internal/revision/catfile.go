package revision

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
)

// catFile is a running `git cat-file --batch`.
type catFile struct {
	repository *Repository
	cmd        *exec.Cmd
	requests   io.WriteCloser
	answers    *bufio.Reader
	stderr     bytes.Buffer
}

func startCatFile(repository *Repository) (*catFile, error) {
	c := &catFile{repository: repository, cmd: repository.command("cat-file", "--batch")}
	c.cmd.Stderr = &c.stderr
	answers, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.answers = bufio.NewReaderSize(answers, 64<<10)
	if c.requests, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *catFile) read(id string) ([]byte, error) {
	if _, err := io.WriteString(c.requests, id+"\n"); err != nil {
		return nil, c.died(err)
	}
	header, err := c.answers.ReadString('\n')
	if err != nil {
		return nil, c.died(err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("this clone lacks the blob %s: run `git fetch --refetch`, or clone again", id)
	}
	if size > maxFileSize {
		if _, err := c.answers.Discard(size + len("\n")); err != nil {
			return nil, c.died(err)
		}
		return nil, errTooLarge
	}
	content := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(c.answers, content); err != nil {
		return nil, c.died(err)
	}
	return content[:size:size], nil
}

// died explains why the process stopped answering, as when a partial clone cannot reach its remote.
func (c *catFile) died(err error) error {
	c.stop()
	return c.repository.failure("cat-file", c.stderr.String(), err)
}

// stop may be called again. How the process ends says nothing about the blobs that it has already given.
func (c *catFile) stop() {
	_ = c.requests.Close()
	_ = c.cmd.Wait()
}
