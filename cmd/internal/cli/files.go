package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// ReplaceSettings writes a file of the user's in one step, keeping its mode and any link to it.
func ReplaceSettings(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o600)
}

// WriteNew writes text to path or, if that is taken, to a name beside it.
func WriteNew(path, text string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	for {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			path = strings.TrimSuffix(path, ".cue") + "-new.cue"
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = f.WriteString(text)
		return path, errors.Join(err, f.Close())
	}
}

// WorktreeOf returns a phase's worktree. With no phase it returns the review
// worktree, or for an unfinished run that of a node that needs a person.
func WorktreeOf(run *state.Run, phase string) (string, error) {
	path, what := run.Worktree, "run "+run.Spec.Name
	if phase != "" {
		n, err := store.FindNode(run, phase)
		if err != nil {
			return "", err
		}
		if what = n.Label(); n.Kind != state.Final || n.State != state.Done {
			path = n.Worktree
		}
	} else if path == "" {
		for _, n := range run.Nodes {
			if n.Worktree != "" && (path == "" || n.State == state.Broken) {
				if path = n.Worktree; n.State == state.Broken {
					break
				}
			}
		}
	}
	if _, err := os.Stat(path); err != nil {
		return "", fault.New(fault.Other, "%s has no worktree: a phase keeps one only while it is unfinished, and a run from when it is done", what).
			Then("phax status %s", run.Spec.Name)
	}
	return path, nil
}

func OrZero[T any](p *T) T { return *cmp.Or(p, new(T)) }
