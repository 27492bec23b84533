package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/telemetry"
)

// Journal is a run that this process has locked. It is not safe for concurrent use.
type Journal struct {
	// Run is the state that the journal's events add up to.
	Run *state.Run
	// Telemetry hears of every signal, stored or not.
	Telemetry []telemetry.SystemTelemetry

	store Store
	name  string
	lock  *flock.Flock
	file  *os.File
	end   position
}

// Lock takes a run's lock. The run is Created until it is loaded or started.
func (s Store) Lock(name string) (*Journal, error) {
	lock, err := s.lock(name)
	if err != nil {
		return nil, err
	}
	return &Journal{Run: state.New(), store: s, name: name, lock: lock}, nil
}

// Open locks and loads a run that exists.
func (s Store) Open(name string) (*Journal, error) {
	if err := s.Check(name); err != nil {
		return nil, err
	}
	j, err := s.Lock(name)
	if err != nil {
		return nil, err
	}
	if err := j.Load(); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

// Load reads the run's events, if it has any.
func (j *Journal) Load() error {
	if !j.store.Has(j.name) {
		return nil
	}
	run, end, err := j.store.replay(j.Dir(), nil)
	if err == nil {
		j.Run = run
		j.end = end
	}
	return err
}

// Dir returns the run's folder.
func (j *Journal) Dir() string { return j.store.RunDir(j.name) }

// Close releases the run's lock.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close()
	}
	_ = j.lock.Close()
}

// Dispatch is the one way that a run's state changes: it reduces sig, stores it if
// it was handled, and writes the status files. RunStarted begins a new journal.
func (j *Journal) Dispatch(sig state.Signal) (state.Transition, error) {
	sig.Time = time.Now().UTC()
	run := j.Run
	store := j.append
	if _, starts := sig.Event.(state.RunStarted); starts {
		run = state.New()
		store = j.begin
	}
	t := state.Reduce(run, sig)
	for _, listener := range j.Telemetry {
		telemetry.Report(listener, run, sig, t)
	}
	if t.Disposition != state.Handled {
		return t, nil
	}
	if _, resumes := sig.Event.(state.RunResumed); resumes && j.end.lostSecret {
		return t, j.store.SecretLost(run.Spec.Command)
	}
	if err := store(sig, t); err != nil {
		return t, fmt.Errorf("cannot write the journal: %w", err)
	}
	stale := outdatedBy(run, t)
	j.Run = run
	run.Apply(t)
	if err := j.writeStatus(stale); err != nil {
		return t, fmt.Errorf("cannot write the run's status: %w", err)
	}
	return t, nil
}

func (j *Journal) append(sig state.Signal, t state.Transition) (err error) {
	if j.file == nil {
		j.file, err = os.OpenFile(filepath.Join(j.Dir(), journalName), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := j.file.Truncate(j.end.bytes); err != nil {
			return err
		}
	}
	line, err := json.Marshal(entry{Version, j.end.lines + 1, sig})
	if err != nil {
		return err
	}
	// One such line would make the whole run unreadable.
	if err := stored.JournalEntry.Check(line); err != nil {
		return fmt.Errorf("the event %s breaks its schema: %w", state.Name(sig.Event), err)
	}
	line, err = j.store.seal(line)
	if err != nil {
		return err
	}
	n, err := j.file.WriteAt(append(line, '\n'), j.end.bytes)
	if err != nil {
		return err
	}
	j.end.lines++
	j.end.bytes += int64(n)
	// A power cut may not take back money spent, a person's word, or how a run began and
	// ended. The rest can be worked out again from git.
	switch sig.Event.(type) {
	case state.CallFinished:
		// The run need not wait for the disk here.
		file := j.file
		go func() { _ = file.Sync() }()
	case state.Answered, state.Approved, state.RunStarted:
		return j.file.Sync()
	}
	if !t.Header.State.Live() {
		return j.file.Sync()
	}
	return nil
}

// begin replaces the journal in one step, and keeps the old one under earlier/.
func (j *Journal) begin(sig state.Signal, t state.Transition) (err error) {
	path := filepath.Join(j.Dir(), journalName)
	earlier := filepath.Join(j.Dir(), "earlier")
	if err := os.MkdirAll(earlier, 0o700); err != nil {
		return err
	}
	if j.file != nil {
		_ = j.file.Close()
	}
	j.file, err = os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	j.end = position{}
	if err := j.append(sig, t); err != nil {
		return err
	}
	kept := filepath.Join(earlier, Stamp(sig.Time)+".jsonl")
	if err := os.Link(path, kept); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(path+".new", path)
}

// Stamp returns t in a form that sorts, and suits the name of a file or a ref.
func Stamp(t time.Time) string { return t.UTC().Format("20060102-150405.000000") }

// Archive moves the run's folder out of the way, which frees its name.
func (j *Journal) Archive() (string, error) {
	to := filepath.Join(j.store.Dir, "archive", j.name+"@"+Stamp(time.Now()))
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return "", err
	}
	return to, os.Rename(j.Dir(), to)
}
