package dbt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
)

const (
	// cancelEvery repeats a request to stop, since one that comes before the statement has started finds nothing to stop.
	cancelEvery = time.Second
	// grace is how long dbt has to stop a statement, or to exit.
	grace = 20 * time.Second
)

// request and reply are the lines of JSON that serve.py reads and writes.
type request struct {
	ID int `json:"id"`
	// Do is connect, exec, query, columns, schemas, tables, or cancel for the request with the same ID.
	Do  string `json:"do"`
	SQL string `json:"sql,omitempty"`
	// ReadOnly, if set, is a statement to run before SQL.
	ReadOnly string `json:"read_only,omitempty"`
	// Path is the parts of a relation's name, or a schema.
	Path []string `json:"path,omitempty"`
}

type reply struct {
	ID      int                `json:"id"`
	Columns []warehouse.Column `json:"columns"`
	Rows    [][]*string        `json:"rows"`
	Error   string             `json:"error"`
	// Kind is unavailable, refused, or empty for the database's verdict on the SQL.
	Kind string `json:"kind"`
}

// process is a running serve.py. It exits when its input closes, so it does not outlive us even if we are killed.
type process struct {
	command *exec.Cmd
	// exited closes once the process has ended and all it printed is in output.
	exited chan struct{}
	output bytes.Buffer

	inputMu sync.Mutex
	input   io.WriteCloser

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan reply
}

func start(command *exec.Cmd) (_ *process, err error) {
	p := &process{command: command, exited: make(chan struct{}), waiting: map[int]chan reply{}}
	command.Stderr, command.WaitDelay = &p.output, time.Second
	if p.input, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go p.deliver(replies)
	return p, nil
}

func (p *process) deliver(replies io.Reader) {
	defer close(p.exited)
	for decoder := json.NewDecoder(replies); ; {
		var answer reply
		if decoder.Decode(&answer) != nil {
			break
		}
		p.mu.Lock()
		waiter := p.waiting[answer.ID]
		delete(p.waiting, answer.ID)
		p.mu.Unlock()
		if waiter != nil {
			waiter <- answer
		}
	}
	_ = p.input.Close()
	_ = p.command.Wait() // what it printed says more than its status
}

// send writes a request. If that fails the process has gone, which the wait for the reply reports.
func (p *process) send(message request) {
	p.inputMu.Lock()
	defer p.inputMu.Unlock()
	_ = json.NewEncoder(p.input).Encode(message)
}

// ask sends a request and waits for its reply.
func (p *process) ask(ctx context.Context, message request) (reply, error) {
	waiter := make(chan reply, 1)
	p.mu.Lock()
	p.lastID++
	message.ID = p.lastID
	p.waiting[message.ID] = waiter
	p.mu.Unlock()
	p.send(message)
	select {
	case answer := <-waiter:
		return answer, answer.err()
	case <-p.exited:
		return reply{}, warehouse.Unavailable(fmt.Errorf("dbt stopped: %s", p.lastWords()))
	case <-ctx.Done():
		p.cancel(message.ID, waiter)
		return reply{}, ctx.Err()
	}
}

// cancel stops a request, and waits until it has stopped.
func (p *process) cancel(id int, waiter <-chan reply) {
	for range grace / cancelEvery {
		p.send(request{ID: id, Do: "cancel"})
		select {
		case <-waiter:
			return
		case <-p.exited:
			return
		case <-time.After(cancelEvery):
		}
	}
}

func (r reply) err() error {
	switch {
	case r.Error == "":
		return nil
	case r.Kind == "unavailable":
		return warehouse.Unavailable(errors.New(r.Error))
	case r.Kind == "refused":
		return fmt.Errorf("%w: %s", warehouse.ErrRefused, r.Error)
	}
	return errors.New(r.Error)
}

// lastWords returns the last line that the process printed, which is where Python and serve.py put the cause.
func (p *process) lastWords() string {
	output := strings.TrimSpace(p.output.String())
	if output == "" {
		return p.command.ProcessState.String()
	}
	return output[strings.LastIndex(output, "\n")+1:]
}

func (p *process) stop() error {
	_ = p.input.Close() // it is closed already if the process has gone
	select {
	case <-p.exited:
		return nil
	case <-time.After(grace):
		return p.command.Process.Kill()
	}
}
