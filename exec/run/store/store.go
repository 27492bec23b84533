// Package store keeps a repository's runs on disk: a journal of events for each,
// the status files derived from it, and the locks.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/run/state"
)

// Version is the format of the journal and the status files.
const Version = 1

// Store is the state folder of one repository.
type Store struct {
	Dir string
	// key opens the secrets in its journals.
	key secret.CloneKey
}

// New returns the store, under home, of the repository whose shared git directory is gitDir.
func New(home, gitDir string) Store {
	sum := sha256.Sum256([]byte(gitDir))
	return Store{
		Dir: filepath.Join(home, "repos", hex.EncodeToString(sum[:6])),
		key: secret.KeyOf(gitDir),
	}
}

// RunDir returns the folder of the run with the given name.
func (s Store) RunDir(name string) string { return filepath.Join(s.Dir, "runs", name) }

// NodeDir returns the folder that holds a node's status, log, prompts and transcripts.
func (s Store) NodeDir(run, node string) string { return filepath.Join(s.RunDir(run), "phases", node) }

// LogName is the file in a node's folder that holds its commands' output and its agent's activity.
const LogName = "log.txt"

const journalName = "journal.jsonl"

// Names returns the names of the runs that are not archived.
func (s Store) Names() []string {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, "runs"))
	var names []string
	for _, e := range entries {
		// A trial of the gates, or a crash before the first event, leaves a folder but no run.
		if s.Has(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

// Has reports whether a run has the given name.
func (s Store) Has(name string) bool {
	if name != filepath.Base(name) || !filepath.IsLocal(name) {
		return false
	}
	_, journalErr := os.Stat(filepath.Join(s.RunDir(name), journalName))
	_, statusErr := os.Stat(filepath.Join(s.RunDir(name), runStatusName))
	return journalErr == nil || statusErr == nil
}

// Check refuses a name that no run has.
func (s Store) Check(name string) error {
	if s.Has(name) {
		return nil
	}
	if slices.ContainsFunc(s.List(true), func(archived Summary) bool { return archived.Name == name }) {
		return fault.New(fault.Invalid, "run %s is archived; running its plan starts it again", name).
			Then("phax ls --archived")
	}
	return Unknown("run", name, s.Names()).Then("phax ls")
}

// Unknown returns the error for a name that is not among names.
func Unknown(what, name string, names []string) *fault.Error {
	if near := dag.Nearest(name, names); near != "" {
		return fault.New(fault.Invalid, "there is no %s %q; did you mean %q?", what, name, near)
	}
	return fault.New(fault.Invalid, "there is no %s %q", what, name)
}

// FindNode returns the node of run that id names; "result" names the result unless a phase has that id.
func FindNode(run *state.Run, id string) (*state.Node, error) {
	if n := run.Node(id); n != nil {
		return n, nil
	}
	if n := run.Node(state.ResultID); n != nil && id == n.For {
		return n, nil
	}
	ids := make([]string, len(run.Nodes))
	for i, n := range run.Nodes {
		ids[i] = n.ID
	}
	return nil, Unknown("phase", id, ids).Then("phax status %s", run.Spec.Name)
}

// Read returns a run's state without taking its lock.
func (s Store) Read(name string) (*state.Run, error) {
	if err := s.Check(name); err != nil {
		return nil, err
	}
	// Asked first, so that a run that ends meanwhile is not taken for a crashed one.
	_, wasHeld := s.Holder(name)
	run, _, err := s.replay(s.RunDir(name), nil)
	if err == nil && run.State.Live() && !wasHeld {
		if _, held := s.Holder(name); !held {
			run.Crashed()
		}
	}
	return run, err
}

// History returns every stored signal of a run, in order.
func (s Store) History(name string) ([]state.Signal, error) {
	if err := s.Check(name); err != nil {
		return nil, err
	}
	var signals []state.Signal
	_, _, err := s.replay(s.RunDir(name), func(sig state.Signal) { signals = append(signals, sig) })
	return signals, err
}
