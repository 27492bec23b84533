package pool

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/git"
)

// Rules say which new files are part of a change.
type Rules struct {
	// Start is the commit whose ignore rules apply; empty for HEAD.
	Start git.ID
	// Named are the paths that the phase plans, which count even if ignored.
	Named []string
}

// Snapshot returns the worktree's content as a tree, whatever was done to its HEAD
// or index. It leaves out what copy, setup and sandboxes put there, and ignored files.
func (s *Slot) Snapshot(ctx context.Context, rules Rules) (git.ID, error) {
	found, err := s.status(ctx)
	if err != nil {
		return "", err
	}
	foreign := s.foreign(rules.Named)
	changes := slices.DeleteFunc(found, func(c git.Change) bool { return c.Action == git.Created && foreign[c.Path] })
	candidates := len(changes)
	changes = slices.DeleteFunc(changes, s.isPlaceholder)
	if changes, err = s.dropUncovered(ctx, rules, changes); err != nil {
		return "", err
	}
	clean := len(changes) == candidates
	named, err := s.namedButIgnored(rules.Named, changes)
	if err != nil {
		return "", err
	}
	if changes = append(changes, named...); len(changes) > 0 || s.staged == "" {
		if s.staged, err = s.worktree.Stage(ctx, changes); err != nil {
			return "", err
		}
	}
	s.clean = clean
	return s.staged, nil
}

// status is git's, except that a repository made inside the worktree counts as
// its files: git would commit a link to it, which nobody else could follow.
func (s *Slot) status(ctx context.Context) ([]git.Change, error) {
	for {
		changes, err := s.worktree.Status(ctx)
		nested := false
		for _, c := range changes {
			if dir, ok := strings.CutSuffix(c.Path, "/"); ok && err == nil && !slices.Contains(s.meta.Made, c.Path) {
				nested = true
				var attic string
				if attic, err = os.MkdirTemp(s.meta.GitDir, "nested-"); err == nil {
					err = moveTree(filepath.Join(s.Path, dir, ".git"), filepath.Join(attic, "git"))
				}
			}
		}
		if err != nil || !nested {
			return changes, err
		}
	}
}

// moveTree renames a folder or file, also across file systems.
func moveTree(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	if info, err := os.Lstat(from); err == nil && info.IsDir() {
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			return err
		}
	}
	return RemoveAll(from)
}

// foreign returns the files that copy and setup made, less those of setup's that are named.
func (s *Slot) foreign(named []string) map[string]bool {
	set := map[string]bool{}
	for _, p := range s.meta.Made {
		set[p] = !slices.Contains(named, p)
	}
	for _, p := range s.meta.Copied {
		set[p] = true
	}
	return set
}

func (s *Slot) isPlaceholder(c git.Change) bool {
	if c.Action != git.Created || !slices.Contains(agent.Placeholders(), c.Path) {
		return false
	}
	info, err := os.Lstat(filepath.Join(s.Path, c.Path))
	return err != nil || info.Size() == 0
}

// dropUncovered leaves out the new files that only an edit of the ignore rules has brought to light.
func (s *Slot) dropUncovered(ctx context.Context, rules Rules, changes []git.Change) ([]git.Change, error) {
	var created []string
	for _, c := range changes {
		if c.Action == git.Created && !slices.Contains(rules.Named, c.Path) {
			created = append(created, c.Path)
		}
	}
	if len(created) == 0 {
		return changes, nil
	}
	start, err := s.pool.repo.ReadCommit(string(cmp.Or(rules.Start, s.meta.Head)))
	if err != nil {
		return nil, err
	}
	earlier, err := s.pool.repo.Diff(ctx, start.Tree, cmp.Or(s.staged, s.meta.Tree))
	if err != nil || !slices.ContainsFunc(slices.Concat(earlier, changes), func(c git.Change) bool { return git.IsIgnoreFile(c.Path) }) {
		return changes, err
	}
	ignored, err := s.pool.repo.IgnoredBy(ctx, start.ID, created)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return ignored[c.Path] }), err
}

// namedButIgnored returns the planned files that exist but that git's status hides.
func (s *Slot) namedButIgnored(named []string, changes []git.Change) ([]git.Change, error) {
	var hidden []git.Change
	for _, p := range named {
		full := filepath.Join(s.Path, p)
		if info, err := os.Lstat(full); err != nil || info.IsDir() || slices.Contains(s.meta.Copied, p) || s.inSubmodule(p) ||
			slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == p }) {
			continue
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(full)); err != nil || dir != filepath.Dir(full) {
			continue
		}
		tracked, err := s.pool.repo.Read(string(cmp.Or(s.staged, s.meta.Tree)) + ":" + p)
		if err != nil {
			return nil, err
		}
		if tracked.ID == "" {
			hidden = append(hidden, git.Change{Path: p, Action: git.Created})
		}
	}
	return hidden, nil
}

// Sweep removes the new files that git does not ignore, but for those of copy and
// setup. It returns the tracked files that were changed, and leaves them so.
func (s *Slot) Sweep(ctx context.Context) (edits []git.Change, err error) {
	changes, err := s.worktree.Status(ctx)
	if err != nil {
		return nil, err
	}
	foreign := s.foreign(nil)
	var leftovers []string
	for _, c := range changes {
		if c.Action != git.Created {
			edits = append(edits, c)
		} else if !foreign[c.Path] {
			leftovers = append(leftovers, c.Path)
		}
	}
	s.clean = len(edits) == 0
	if len(leftovers) == 0 {
		return edits, nil
	}
	if err := removeFiles(s.Path, leftovers); err != nil || !slices.ContainsFunc(leftovers, git.IsIgnoreFile) {
		return edits, err
	}
	// An ignore file that is gone has uncovered more.
	return s.Sweep(ctx)
}

// removeFiles removes paths under dir, and the folders that this leaves empty.
func removeFiles(dir string, paths []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, p := range paths {
		p = path.Clean(p)
		if err := root.RemoveAll(p); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
	s.staged, err = s.worktree.Stage(ctx, edits)
	s.clean = err == nil
	return s.staged, err
}

// Revert undoes edits of tracked files since the last snapshot.
func (s *Slot) Revert(ctx context.Context) error {
	return s.worktree.Checkout(ctx, s.staged)
}

// Put makes path the given version of a file, or removes it for one with no ID.
func (s *Slot) Put(ctx context.Context, path string, f git.File) error {
	if err := s.worktree.Put(ctx, path, f); err != nil {
		return err
	}
	_, err := s.Accept(ctx, nil)
	return err
}
