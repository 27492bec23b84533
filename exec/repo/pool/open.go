package pool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
)

// open makes the slot a worktree that git can work on, whatever a crash, an agent
// or a person has done to it. A new one is registered at head, and left empty.
func (s *Slot) open(ctx context.Context, head git.ID) error {
	present, registered := exists(s.Path), s.registered()
	if s.worktree != nil && present && registered {
		return nil
	}
	s.forgetContent()
	if !present {
		s.meta.Setup = Setup{}
		s.meta.Made = nil
		s.meta.Copied = nil
		if err := s.mark(Resetting); err != nil {
			return err
		}
	}
	if !present || !registered {
		if err := s.register(ctx, head); err != nil {
			return err
		}
	}
	s.worktree = s.pool.repo.Worktree(s.Path, s.meta.GitDir)
	// The slot's file is never made executable. If it shows as such, this file system shows every file so.
	info, err := os.Stat(s.lock.Path())
	if err != nil {
		return err
	}
	s.worktree.Modeless = info.Mode()&0o100 != 0
	if !present {
		return nil
	}
	// The slot's lock is ours, so any lock file in its git directory is a dead process's.
	entries, _ := os.ReadDir(s.meta.GitDir)
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".lock") {
			_ = os.Remove(filepath.Join(s.meta.GitDir, e.Name()))
		}
	}
	if s.meta.Activity == Resetting {
		return nil
	}
	if err := s.replacePrunedTree(); err != nil {
		return err
	}
	if !exists(s.worktree.Index) {
		if err := s.worktree.Assume(ctx, s.meta.Tree); err != nil {
			return err
		}
	}
	return s.findSubmodules(ctx, s.meta.Tree)
}

// replacePrunedTree falls back on HEAD's tree if the one that was saved has lost its ref, and git gc has taken it.
// All that the worktree holds beyond HEAD then counts as unsaved.
func (s *Slot) replacePrunedTree() error {
	if tree, err := s.pool.repo.Read(string(s.meta.Tree)); err != nil || tree.ID != "" {
		return err
	}
	id, err := s.worktree.Head()
	if err != nil {
		return err
	}
	head, err := s.pool.repo.ReadCommit(string(id))
	if err != nil || head.ID == "" {
		return err
	}
	s.meta.Head = head.ID
	s.meta.Tree = head.Tree
	s.meta.Definition = ""
	return os.RemoveAll(s.worktree.Index)
}

// forgetContent drops what this process knows of the index and the files.
func (s *Slot) forgetContent() {
	s.staged = ""
	s.clean = false
}

// registered reports whether the slot's git directory exists and is still this slot's.
func (s *Slot) registered() bool {
	return s.meta.GitDir != "" && git.IsGitDirOf(s.meta.GitDir, s.Path)
}

// register gives the slot a new git directory, and keeps whatever is at its path.
func (s *Slot) register(ctx context.Context, head git.ID) error {
	return s.pool.Exclusively(func() error {
		if err := s.unregister(); err != nil {
			return err
		}
		// git adds a worktree only at an empty path, so it is added nearby and pointed here.
		nearby := filepath.Join(s.Path+".new", filepath.Base(s.Path))
		if err := proc.RemoveAll(filepath.Dir(nearby)); err != nil {
			return err
		}
		gitDir, err := s.pool.repo.AddWorktree(ctx, nearby, head)
		if err != nil {
			return err
		}
		s.meta.GitDir = gitDir
		return errors.Join(
			s.save(),
			os.MkdirAll(s.Path, 0o755),
			s.pool.repo.Worktree(s.Path, gitDir).Register(),
			proc.RemoveAll(filepath.Dir(nearby)),
		)
	})
}

func (s *Slot) unregister() error {
	if !s.registered() {
		return nil
	}
	return os.RemoveAll(s.meta.GitDir)
}

// EndProcesses ends whatever a killed phax left running in the worktree.
func (s *Slot) EndProcesses() error {
	if s.worktree != nil || !exists(s.Path) {
		return nil
	}
	return proc.Sweep(s.Path)
}

// Remove deletes the worktree and frees the slot. Unsaved work must be rescued first.
func (s *Slot) Remove() error {
	if err := s.removeFolders(); err != nil {
		return err
	}
	s.meta = meta{Activity: Resetting}
	return s.Release()
}

// removeFolders deletes the worktree and all that lies beside it, but for the slot's file.
func (s *Slot) removeFolders() error {
	if err := s.mark(Resetting); err != nil {
		return err
	}
	// Deleting mostly waits for the disk, so the folders go in parallel. What fails is tried again below.
	entries, _ := os.ReadDir(s.Path)
	iter.Iterator[fs.DirEntry]{MaxGoroutines: 16}.ForEach(entries, func(e *fs.DirEntry) {
		_ = os.RemoveAll(filepath.Join(s.Path, (*e).Name()))
	})
	err := s.pool.Exclusively(s.unregister)
	for _, path := range []string{s.Path, s.Private(), s.Path + ".tmp", stampsOf(s.Path), git.GitFileBeside(s.Path)} {
		err = errors.Join(err, proc.RemoveAll(path))
	}
	if err != nil {
		return err
	}
	s.emptyTrash()
	s.closeSubmodules()
	s.forgetContent()
	s.worktree = nil
	return nil
}
