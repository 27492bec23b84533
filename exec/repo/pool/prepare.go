package pool

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"phax.dev/phax/exec/host/proc"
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

// Scrub leaves only the tracked files and the copied ones, as in a fresh clone.
func (s *Slot) Scrub(ctx context.Context) error {
	s.meta.Made = nil
	if err := s.BeginSetup(); err != nil {
		return err
	}
	if err := proc.Insist(s.Path, func() error { return s.worktree.Scrub(ctx) }); err != nil {
		return err
	}
	for _, sub := range s.submodules {
		if err := sub.Scrub(ctx); err != nil {
			return err
		}
	}
	if err := s.rewrite(ctx); err != nil {
		return err
	}
	return s.copyIn(s.meta.Copied)
}

// rewrite has git write the files that others wrote. With line-end conversion or a
// filter, their bytes can differ from what a checkout of the same tree gives.
func (s *Slot) rewrite(ctx context.Context) error {
	paths := s.meta.Staged
	since, err := s.pool.repo.Diff(ctx, s.meta.Fresh, s.staged)
	isAttributes := func(c git.Change) bool { return filepath.Base(c.Path) == ".gitattributes" }
	if s.meta.Fresh == "" || err != nil || slices.ContainsFunc(since, isAttributes) {
		files, err := s.pool.repo.Files(ctx, s.staged)
		if err != nil {
			return err
		}
		paths = nil
		for _, f := range files {
			paths = append(paths, f.Path)
		}
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		info, err := os.Lstat(filepath.Join(s.Path, p))
		return err != nil || info.IsDir()
	})
	if len(paths) > 0 {
		err := errors.Join(s.mark(Resetting), removeFiles(s.Path, paths), s.worktree.Checkout(ctx, s.staged))
		if err != nil {
			return err
		}
	}
	s.meta.Fresh, s.meta.Staged = s.staged, nil
	return s.mark(Testing)
}
