package warehouse

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The name of a run is runPrefix, its start in base 36 and random characters. All its scratch starts with that name.
const (
	runPrefix    = "sqlimpact_"
	startLength  = 7
	randomLength = 7
	runLength    = len(runPrefix) + startLength + randomLength

	// abandonedAfter is the age at which a run counts as dead, when nothing else can tell.
	abandonedAfter = 24 * time.Hour
)

// Run is one run's identity, and its hold on this machine: a lock that the system frees when the process dies, and a
// private folder.
type Run struct {
	Name string
	// Dir is for the engine's files. It goes when the run ends, or after a kill when the next run starts.
	Dir  string
	lock *flock.Flock
}

// StartRun names a run that starts now, and takes its lock.
func StartRun() (*Run, error) {
	run := localRun(runName(time.Now()))
	if err := run.lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot write to the temporary folder: %w", err)
	}
	if err := os.Mkdir(run.Dir, 0o700); err != nil {
		return nil, errors.Join(err, run.End(true))
	}
	return run, nil
}

func runName(start time.Time) string {
	return fmt.Sprintf("%s%0*s%s", runPrefix, startLength, strconv.FormatInt(start.Unix(), 36),
		strings.ToLower(rand.Text()[:randomLength]))
}

func localRun(name string, options ...flock.Option) *Run {
	dir := filepath.Join(os.TempDir(), name)
	return &Run{Name: name, Dir: dir, lock: flock.New(dir+".lock", options...)}
}

// End frees the run's lock and removes its folder. Unless its scratch was cleared the lock's file stays, since that
// tells a later run that this one is dead.
func (r *Run) End(cleared bool) error {
	err := errors.Join(os.RemoveAll(r.Dir), r.lock.Unlock())
	if cleared {
		err = errors.Join(err, os.Remove(r.lock.Path()))
	}
	return err
}

// runOf returns the run that made a schema or table, or "" if the name is not of that exact form.
func runOf(name string) string {
	name = strings.ToLower(name)
	if len(name) < runLength+2 || !strings.HasPrefix(name, runPrefix) || name[runLength] != '_' {
		return ""
	}
	run := name[:runLength]
	number, _, _ := strings.Cut(name[runLength+1:], "_")
	if _, err := strconv.ParseUint(number, 10, 32); err != nil || startOf(run).IsZero() {
		return ""
	}
	return run
}

// startOf returns the start that a run's name holds, or zero. A word in its place, as in a schema that a person named,
// reads as a time thousands of years away.
func startOf(run string) time.Time {
	if len(run) != runLength || run[len(runPrefix)] > '1' {
		return time.Time{}
	}
	seconds, err := strconv.ParseInt(run[len(runPrefix):][:startLength], 36, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

func abandoned(run string) bool { return time.Since(startOf(run)) > abandonedAfter }

// localRuns says of each run that this user started on this machine whether it is alive, and removes the folders of
// the dead. A lock's file is kept until the run's age tells as much, since its scratch may be in another database.
func localRuns() map[string]bool {
	alive := map[string]bool{}
	entries, _ := os.ReadDir(os.TempDir()) // without the list, every run is judged by its age
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), ".lock")
		if !isLock || !strings.HasPrefix(name, runPrefix) || startOf(name).IsZero() {
			continue
		}
		run := localRun(name, flock.SetFlag(os.O_RDONLY))
		dead, err := run.lock.TryLock()
		if err != nil {
			continue
		}
		alive[name] = !dead
		if dead {
			_ = run.End(abandoned(name)) // the next run tries again
		}
	}
	return alive
}
