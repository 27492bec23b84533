package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/git"
)

// BeginSetup notes that the setup commands are about to run, and have not succeeded.
func (s *Slot) BeginSetup() error {
	s.meta.Setup = Setup{}
	return s.Begin(Testing)
}

// EndSetup notes what the setup commands made, so that it never becomes part of a
// change, and undoes their edits of tracked files. done is zero if they failed.
func (s *Slot) EndSetup(ctx context.Context, done Setup) error {
	changes, err := s.worktree.Status(ctx)
	if err != nil {
		return err
	}
	s.meta.Setup, s.meta.Made = done, nil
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

// Scrub leaves only the tracked files and the copied ones, as in a fresh clone.
func (s *Slot) Scrub(ctx context.Context) error {
	s.meta.Made = nil
	if err := s.BeginSetup(); err != nil {
		return err
	}
	if err := s.worktree.Scrub(ctx); err != nil {
		return err
	}
	for _, sub := range s.submodules {
		if err := sub.Scrub(ctx); err != nil {
			return err
		}
	}
	return s.copyIn(s.meta.Copied)
}

// copyIn makes the given files those of the user's checkout, and removes earlier copies.
func (s *Slot) copyIn(paths []string) error {
	if len(paths)+len(s.meta.Copied) == 0 {
		return nil
	}
	// A phase may have committed a file of that name, and the gates must see that one.
	var wanted, gone []string
	for _, p := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, s.meta.Copied)))) {
		tracked, err := s.pool.repo.Read(string(s.staged) + ":" + p)
		switch {
		case err != nil:
			return err
		case tracked.ID != "":
		case slices.Contains(paths, p):
			wanted = append(wanted, p)
		default:
			gone = append(gone, p)
		}
	}
	if err := removeFiles(s.Path, gone); err != nil {
		return err
	}
	s.meta.Copied = wanted
	if err := s.save(); err != nil {
		return err
	}
	// Through a root, a link that an agent left cannot lead a write out of the worktree.
	root, err := os.OpenRoot(s.Path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, p := range wanted {
		if err := copyFile(filepath.Join(s.pool.repo.Root, p), root, p); err != nil {
			return fmt.Errorf("cannot copy %s into the worktree: %w", p, err)
		}
	}
	return nil
}

func copyFile(from string, root *os.Root, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if err := errors.Join(root.MkdirAll(filepath.Dir(to), 0o755), root.RemoveAll(to)); err != nil {
		return err
	}
	target, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
