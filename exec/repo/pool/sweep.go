package pool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
)

// Sweep removes the new files that git does not ignore, but for those of copy and
// setup. It returns the tracked files that were changed, and leaves them so.
func (s *Slot) Sweep(ctx context.Context) (edits []git.Change, err error) {
	scan, err := s.worktree.Scan(ctx)
	if err != nil {
		return nil, err
	}
	foreign := s.foreign(nil)
	var leftovers []string
	for _, c := range scan.Changes {
		if c.Action != git.Created {
			edits = append(edits, c)
		} else if !foreign[c.Path] {
			leftovers = append(leftovers, c.Path)
		}
	}
	if err := s.saveVisitorsFiles(ctx, git.Scan{Changes: created(leftovers), Ignored: scan.Ignored}); err != nil {
		return nil, err
	}
	s.clean = len(edits) == 0
	if len(leftovers) == 0 {
		return edits, nil
	}
	if err := removeFiles(s.Path, leftovers); err != nil || !slices.ContainsFunc(leftovers, git.IsIgnoreFile) {
		return edits, err
	}
	// An ignore file was among them, so the files that it covered show only now.
	return s.Sweep(ctx)
}

// removeFiles removes paths under dir, and the folders that this leaves empty.
func removeFiles(dir string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, p := range paths {
		p = path.Clean(p)
		err := proc.Insist(dir, func() error { return root.RemoveAll(p) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for p = path.Dir(p); p != "." && root.Remove(p) == nil; {
			p = path.Dir(p)
		}
	}
	return nil
}

// Accept makes edits of tracked files part of the content, and returns the new tree.
func (s *Slot) Accept(ctx context.Context, edits []git.Change) (tree git.ID, err error) {
	err = s.stage(ctx, edits)
	s.clean = err == nil
	return s.staged, err
}

// Revert undoes edits of tracked files since the last snapshot.
func (s *Slot) Revert(ctx context.Context) error {
	if err := s.saveVisitorsEdits(ctx); err != nil {
		return err
	}
	return proc.Insist(s.Path, func() error { return s.worktree.Checkout(ctx, s.staged) })
}

// Put makes path the given version of a file, or removes it for one with no ID.
func (s *Slot) Put(ctx context.Context, path string, f git.File) error {
	if err := s.worktree.Put(ctx, path, f); err != nil {
		return err
	}
	_, err := s.Accept(ctx, nil)
	return err
}
