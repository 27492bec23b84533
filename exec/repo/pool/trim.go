package pool

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// mostKept is how many of a run's unfinished nodes are sure to keep their files on disk.
const mostKept = 5

// Trim bounds the disk that a run's unfinished nodes take, before taker is used. Beyond the first few,
// it deletes each worktree whose work is all under a ref and that no person has asked for. Its slot
// stays its owner's, so that Visit or the next try can fill it again at the same path.
func (p *Pool) Trim(ctx context.Context, taker *Slot) error {
	var err error
	if !exists(taker.Path) {
		err = p.removeOneFree(ctx)
	}
	for n, s := range p.takeSurplus(taker.meta.Owner.Run) {
		emptied, emptyErr := s.emptyIfSaved(ctx)
		err = errors.Join(err, emptyErr)
		p.mu.Lock()
		s.inUse = false
		if emptied {
			// Unlocked, it can be visited while this process goes on.
			s.close()
			delete(p.slots, n)
		}
		p.mu.Unlock()
	}
	return err
}

// removeOneFree makes up for a worktree that is filled again, which would else become one more free one.
func (p *Pool) removeOneFree(ctx context.Context) error {
	s := p.takeFree()
	if s == nil {
		return nil
	}
	if err := s.rescueAloud(ctx); err != nil {
		return errors.Join(err, s.Release())
	}
	return s.Remove()
}

// takeFree marks as in use, and returns, a free worktree of this process that is on disk, if there is one.
func (p *Pool) takeFree() *Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if !s.inUse && s.meta.Owner == (Owner{}) && exists(s.Path) && !exists(visitStamp.path(s.Path)) {
			s.inUse = true
			return s
		}
	}
	return nil
}

func (s *Slot) rescueAloud(ctx context.Context) error {
	refs, err := s.Rescue(ctx)
	for _, ref := range refs {
		s.pool.Notify("the files left in " + s.Path + " are saved as " + ref)
	}
	return err
}

// takeSurplus marks as in use, and returns by their numbers, the idle worktrees that run has too many of.
func (p *Pool) takeSurplus(run string) map[int]*Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.slots) == 1 {
		// That is the taker. Only worktrees that this process holds are ever deleted.
		return nil
	}
	surplus := map[int]*Slot{}
	kept := 0
	for _, n := range p.numbers() {
		s := p.slots[n]
		if s != nil && s.inUse || !exists(p.path(n)) {
			continue
		}
		owner := p.ownerOf(n)
		if owner.Run != run || owner.Node == Review || owner.Node == state.ResultID {
			continue
		}
		kept++
		if kept > mostKept && s != nil && !exists(visitStamp.path(s.Path)) {
			s.inUse = true
			surplus[n] = s
		}
	}
	return surplus
}

// ownerOf returns no owner for a slot whose file cannot be read.
func (p *Pool) ownerOf(n int) Owner {
	if s := p.slots[n]; s != nil {
		return s.meta.Owner
	}
	m, _ := readMeta(p.metaPath(n))
	return m.Owner
}

func (s *Slot) emptyIfSaved(ctx context.Context) (bool, error) {
	unsaved, err := s.Unsaved(ctx)
	if err != nil || len(unsaved) > 0 {
		// What is wrong with this worktree is for its own node to report.
		return false, ctx.Err()
	}
	if err := s.rescueAloud(ctx); err != nil {
		return false, err
	}
	if err := s.removeFolders(); err != nil {
		return false, err
	}
	const emptied = "removed the worktree of %s to save disk; `phax path %s %s` checks its work out again"
	owner := s.meta.Owner
	s.pool.Notify(fmt.Sprintf(emptied, owner.Node, owner.Run, owner.Node))
	return true, nil
}

// Visit prepares the worktree at path for a person: if Trim has deleted it, it is filled again with owner's
// work. The folder stays missing if owner has no work for it, or the current folder is in another repository.
func Visit(ctx context.Context, path string, owner Owner) error {
	m, err := readMeta(path + ".json")
	if err != nil || m.Owner != owner || m.Tree == "" {
		return nil
	}
	if err := visitStamp.set(path); err != nil || exists(path) {
		return err
	}
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	if !git.SameFolder(repo.Common, filepath.Dir(filepath.Dir(m.GitDir))) {
		return nil
	}
	p := New(repo, filepath.Dir(path))
	defer p.Close()
	slots, err := p.Kept(ctx, func(o Owner) bool { return o == owner })
	if err != nil || len(slots) == 0 {
		return err
	}
	return slots[0].Refill(ctx)
}

// Refill checks out the saved work of a slot whose folder is gone. It does nothing to any other slot.
func (s *Slot) Refill(ctx context.Context) error {
	if exists(s.Path) || s.meta.Tree == "" {
		return nil
	}
	isGone := func(p string) bool { return !exists(filepath.Join(s.pool.repo.Root, p)) }
	copies := slices.DeleteFunc(slices.Clone(s.meta.Copied), isGone)
	_, err := s.Reset(ctx, Content{Definition: s.meta.Definition, Head: s.meta.Head, Tree: s.meta.Tree, Copy: copies})
	return err
}
