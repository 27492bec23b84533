package pool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
)

// Scrub makes the worktree what a fresh clone would be, plus the copied files. git writes again
// each file that anything has touched, since a commit holds less than a file system does: no
// permissions but one, no hard links or times, and other bytes where line ends or filters convert.
func (s *Slot) Scrub(ctx context.Context) error {
	if err := s.saveVisitorsEdits(ctx); err != nil {
		return err
	}
	s.meta.Made = nil
	if err := s.BeginSetup(); err != nil {
		return err
	}
	if err := s.removeUntracked(ctx); err != nil {
		return err
	}
	found, err := s.survey(ctx)
	if err != nil {
		return err
	}
	if err := s.rewrite(ctx, found); err != nil {
		return err
	}
	if err := s.noteFresh(s.staged); err != nil {
		return err
	}
	return errors.Join(s.mark(Testing), s.copyIn(s.meta.Copied))
}

func (s *Slot) removeUntracked(ctx context.Context) error {
	if err := proc.Insist(s.Path, func() error { return s.worktree.Scrub(ctx) }); err != nil {
		return err
	}
	for _, sub := range s.submodules {
		if err := sub.Scrub(ctx); err != nil {
			return err
		}
	}
	return nil
}

// noteFresh notes that every file is as git writes it for tree.
func (s *Slot) noteFresh(tree git.ID) error {
	s.meta.Fresh = tree
	return freshStamp.set(s.Path)
}

// survey is a walk through a worktree that git has cleaned. It gives each folder the mode of a new one.
type survey struct {
	root       string
	freshAt    time.Time
	folderMode fs.FileMode

	// touched are the files that git may not have written as they are.
	touched []string
	// repositories are the .git entries in tracked folders, which git never cleans.
	repositories []string
}

func (s *Slot) survey(ctx context.Context) (*survey, error) {
	found := &survey{root: s.Path, freshAt: freshStamp.time(s.Path)}
	since, err := s.pool.repo.Diff(ctx, s.meta.Fresh, s.staged)
	isAttributes := func(c git.Change) bool { return path.Base(c.Path) == ".gitattributes" }
	if s.meta.Fresh == "" || err != nil || slices.ContainsFunc(since, isAttributes) {
		// Any file may now be converted differently.
		found.freshAt = time.Time{}
	}
	// Made anew, the stamp shows what the umask and the file system make of a new folder.
	if err := errors.Join(os.RemoveAll(seenStamp.path(s.Path)), seenStamp.set(s.Path)); err != nil {
		return nil, err
	}
	newFolder, err := os.Stat(seenStamp.path(s.Path))
	if err != nil {
		return nil, err
	}
	found.folderMode = newFolder.Mode()
	return found, found.walk(".")
}

func (f *survey) walk(dir string) error {
	full := filepath.Join(f.root, dir)
	info, err := os.Lstat(full)
	if err == nil && info.Mode() != f.folderMode {
		err = os.Chmod(full, f.folderMode)
	}
	entries, readErr := os.ReadDir(full)
	if errors.Is(readErr, fs.ErrNotExist) {
		// A sandbox that is closing meanwhile takes its mount points away.
		return nil
	}
	err = errors.Join(err, readErr)
	for _, entry := range entries {
		p := path.Join(dir, entry.Name())
		switch {
		case p == ".git":
		case entry.Name() == ".git":
			f.repositories = append(f.repositories, p)
		case entry.IsDir():
			err = errors.Join(err, f.walk(p))
		case touchedSince(full+"/"+entry.Name(), f.freshAt):
			f.touched = append(f.touched, p)
		}
	}
	return err
}

// rewrite removes what a survey has found, and has git write the tracked files among that again.
func (s *Slot) rewrite(ctx context.Context, found *survey) error {
	for _, p := range found.repositories {
		dotGit := filepath.Join(s.Path, p)
		if !exists(filepath.Join(dotGit, "logs")) {
			continue
		}
		if err := s.moveAside(dotGit, "it is a repository with commits, which no clone would hold"); err != nil {
			return err
		}
	}
	paths := slices.Concat(found.touched, found.repositories)
	if len(paths) == 0 {
		return nil
	}
	err := errors.Join(s.mark(Resetting), removeFiles(s.Path, paths), s.worktree.Checkout(ctx, s.staged))
	if err != nil {
		return err
	}
	return s.RestoreSubmodules(ctx)
}
