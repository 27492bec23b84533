package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/exec/fault"
)

func (s Store) lockPath(name string) string { return filepath.Join(s.Dir, "locks", name+".lock") }

// lock takes a run's lock. It is the kernel's, so it ends with the process.
func (s Store) lock(name string) (*flock.Flock, error) {
	lock := flock.New(s.lockPath(name))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	// Holder takes the lock for an instant, which must not look like a run.
	patience, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(patience, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		pid, _ := s.Holder(name)
		return nil, fault.New(fault.Locked, "run %s is in use by process %d", name, pid).
			Then("phax status %s --watch", name)
	} else if err != nil {
		return nil, err
	}
	if err := os.WriteFile(lock.Path(), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Holder reports whether a process holds a run's lock, and which.
func (s Store) Holder(name string) (pid int, held bool) {
	probe := flock.New(s.lockPath(name), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	if free, err := probe.TryRLock(); free || err != nil {
		return 0, false
	}
	text, _ := os.ReadFile(probe.Path())
	pid, _ = strconv.Atoi(string(text))
	return pid, true
}
