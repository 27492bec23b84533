package pool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// submodule is a submodule's files, taken from the user's clone of it. It has no
// .git of its own, so it needs no network, and git never follows one that an agent wrote.
type submodule struct {
	*git.Worktree
	path   string
	commit git.ID
}

// findSubmodules lists the submodules of tree that the user's checkout has too.
func (s *Slot) findSubmodules(ctx context.Context, tree git.ID) error {
	s.closeSubmodules()
	return s.addSubmodules(ctx, s.pool.repo, tree, "")
}

func (s *Slot) addSubmodules(ctx context.Context, repo *git.Repo, tree git.ID, under string) error {
	if list, err := repo.Read(string(tree) + ":.gitmodules"); list.ID == "" {
		return err
	}
	files, err := repo.Files(ctx, tree)
	if err != nil {
		return err
	}
	for _, f := range files {
		p := path.Join(under, f.Path)
		if !f.IsSubmodule() {
			continue
		}
		if !exists(filepath.Join(s.pool.repo.Root, p, ".git")) {
			s.hollow = append(s.hollow, p)
			continue
		}
		clone, err := git.Open(ctx, filepath.Join(s.pool.repo.Root, p))
		if err != nil {
			return err
		}
		index := filepath.Join(s.meta.GitDir, "phax-index-"+record.Digest(p))
		s.submodules = append(s.submodules, submodule{clone.Borrow(filepath.Join(s.Path, p), index), p, f.ID})
		if c, err := clone.ReadCommit(string(f.ID)); err != nil || c.ID == "" {
			const update = "git submodule update --init --recursive"
			return fault.New(fault.UnsafeGit, "the submodule %s lacks commit %s: run %s", p, f.ID.Short(), update)
		}
		if err := s.addSubmodules(ctx, clone, f.ID, p); err != nil {
			return err
		}
	}
	return nil
}

func (s *Slot) closeSubmodules() {
	for _, sub := range s.submodules {
		sub.Repo.Close()
	}
	s.submodules, s.hollow = nil, nil
}

// filled returns the submodules that should be empty, as in the user's checkout,
// and that something other than git has written in. git itself never looks there.
func (s *Slot) filled() []string {
	return slices.DeleteFunc(slices.Clone(s.hollow), func(p string) bool {
		dir := filepath.Join(s.Path, p)
		entries, _ := os.ReadDir(dir)
		resolved, _ := filepath.EvalSymlinks(dir)
		return len(entries) == 0 || resolved != dir || exists(filepath.Join(dir, ".git"))
	})
}

func (s *Slot) checkoutSubmodules(ctx context.Context, tree git.ID) error {
	if err := s.findSubmodules(ctx, tree); err != nil {
		return err
	}
	return s.RestoreSubmodules(ctx)
}

// RestoreSubmodules undoes every change in the submodules that git does not ignore.
func (s *Slot) RestoreSubmodules(ctx context.Context) error {
	for _, p := range s.filled() {
		if dir := filepath.Join(s.Path, p); proc.RemoveAll(dir) != nil || os.Mkdir(dir, 0o755) != nil {
			return fmt.Errorf("cannot empty %s", dir)
		}
	}
	for _, sub := range s.submodules {
		if err := os.MkdirAll(sub.Path, 0o755); err != nil {
			return err
		}
		if err := sub.Checkout(ctx, sub.commit); err != nil {
			return err
		}
		changes, err := s.changesIn(ctx, sub)
		if err != nil {
			return err
		}
		if err := removeFiles(sub.Path, git.Paths(changes)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Slot) changesIn(ctx context.Context, sub submodule) ([]git.Change, error) {
	if !exists(sub.Path) || !exists(sub.Index) {
		return nil, nil
	}
	return sub.Status(ctx)
}

// SubmoduleEdits returns the changed paths inside submodules, which no commit of this repository can hold.
func (s *Slot) SubmoduleEdits(ctx context.Context) ([]string, error) {
	paths := s.filled()
	for _, sub := range s.submodules {
		changes, err := s.changesIn(ctx, sub)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			paths = append(paths, path.Join(sub.path, c.Path))
		}
	}
	return paths, nil
}

// rescueSubmodules saves edits in each submodule under a ref of that submodule, and undoes them.
func (s *Slot) rescueSubmodules(ctx context.Context, run string) (refs []string, err error) {
	for _, p := range s.filled() {
		dir := filepath.Join(s.Path, p)
		const why = "no commit can hold files in a submodule"
		if err := errors.Join(s.moveAside(dir, why), os.Mkdir(dir, 0o755)); err != nil {
			return nil, err
		}
	}
	for _, sub := range s.submodules {
		changes, err := s.changesIn(ctx, sub)
		if err != nil {
			return refs, err
		}
		if len(changes) == 0 {
			continue
		}
		tree, err := sub.Stage(ctx, changes)
		if err != nil {
			return refs, err
		}
		ref, err := setAside(sub.Repo, run, tree, sub.commit)
		if err != nil {
			return refs, err
		}
		refs = append(refs, ref+" in "+sub.path)
	}
	if len(refs) == 0 {
		return nil, nil
	}
	return refs, s.RestoreSubmodules(ctx)
}

func (s *Slot) inSubmodule(p string) bool {
	holds := func(dir string) bool { return strings.HasPrefix(p, dir+"/") }
	return slices.ContainsFunc(s.hollow, holds) ||
		slices.ContainsFunc(s.submodules, func(sub submodule) bool { return holds(sub.path) })
}
