package pool

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/run/store"
)

// moveAside keeps a folder whose content git cannot put under a ref, and says where.
func (s *Slot) moveAside(path, why string) error {
	first := s.Path + ".kept-" + store.Stamp(time.Now())
	to := first
	for n := 2; exists(to); n++ {
		to = first + "-" + strconv.Itoa(n)
	}
	if err := os.Rename(path, to); err != nil {
		return err
	}
	s.pool.Notify("moved " + path + " to " + to + ": " + why)
	return nil
}

// leaveOldClone empties a slot that belongs to an earlier clone at the repository's path, as on a CI machine.
func (s *Slot) leaveOldClone() error {
	if s.meta.Head == "" || s.registered() {
		return nil
	}
	head, err := s.pool.repo.Read(string(s.meta.Head))
	if err != nil {
		return err
	}
	if tree, err := s.pool.repo.Read(string(s.meta.Tree)); err != nil || head.ID != "" && tree.ID != "" {
		return err
	}
	unfinished := s.meta.Owner.Node != "" && s.meta.Owner.Node != Review
	if exists(s.Path) && (unfinished || s.editedSinceSave()) {
		err = s.moveAside(s.Path, "it is a worktree of an earlier clone, and may hold work")
	} else {
		err = proc.RemoveAll(s.Path)
	}
	if err != nil {
		return err
	}
	s.meta = meta{Owner: s.meta.Owner, Activity: Resetting}
	return s.save()
}

// editedSinceSave reports whether anything in the worktree is newer than the slot's file.
func (s *Slot) editedSinceSave() bool {
	saved, err := os.Stat(s.lock.Path())
	if err != nil {
		return true
	}
	return filepath.WalkDir(s.Path, func(_ string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := d.Info(); err != nil || info.ModTime().After(saved.ModTime()) {
			return fs.ErrExist
		}
		return nil
	}) != nil
}
