package pool

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"phax.dev/phax/exec/repo/git"
)

// BeginSetup notes that the setup commands are about to run, and have not succeeded.
func (s *Slot) BeginSetup() error {
	s.meta.Setup.Tree = ""
	return s.Begin(Testing)
}

// EndSetup notes what the setup commands made, so that it never becomes part of a
// change, and undoes their edits of tracked files. done has no tree if they failed.
func (s *Slot) EndSetup(ctx context.Context, done Setup) error {
	changes, err := s.worktree.Status(ctx)
	if err != nil {
		return err
	}
	s.meta.Setup = done
	s.meta.Made = nil
	s.meta.MadeAt = time.Now()
	for _, c := range changes {
		if c.Action == git.Created {
			s.meta.Made = append(s.meta.Made, c.Path)
		}
	}
	// The ignored files so far are setup's.
	if err := seenStamp.set(s.Path); err != nil {
		return err
	}
	if len(s.meta.Made) < len(changes) {
		if err := s.Revert(ctx); err != nil {
			return err
		}
	}
	s.clean = true
	return s.mark(Editing)
}

// ForgetSetup removes what other setup commands than the given ones have made.
func (s *Slot) ForgetSetup(commands string) error {
	if s.meta.Setup.Commands == commands || len(s.meta.Made) == 0 {
		return nil
	}
	untracked, err := s.untracked(s.meta.Made)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(p string) bool { return slices.Contains(s.meta.Copied, p) })
	for _, p := range untracked {
		if s.editedAfterSetup(p) {
			const why = "an earlier setup made it, and it has been edited"
			err = errors.Join(err, s.moveAside(filepath.Join(s.Path, p), why))
		}
	}
	if err != nil {
		return err
	}
	s.meta.Setup = Setup{}
	s.meta.Made = nil
	return errors.Join(removeFiles(s.Path, untracked), s.save())
}

// untracked returns those of paths that the index does not hold.
func (s *Slot) untracked(paths []string) (found []string, err error) {
	for _, p := range paths {
		tracked, err := s.pool.repo.Read(string(cmp.Or(s.staged, s.meta.Tree)) + ":" + p)
		if err != nil {
			return nil, err
		}
		if tracked.ID == "" {
			found = append(found, p)
		}
	}
	return found, nil
}
