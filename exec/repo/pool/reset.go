package pool

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Content is what a worktree is to hold.
type Content struct {
	// Definition is the sum of the definition that the content belongs to.
	Definition string
	// Head is the commit that HEAD names, and Tree the files; both must be under a ref.
	Head, Tree git.ID
	// Copy lists files of the user's checkout to bring in.
	Copy []string
	// Named are the paths that count even if ignored, so an earlier phase's must not be there.
	Named []string
}

// Reset makes the worktree hold c, with its ignored files left warm. Work that
// was not saved is put under refs first, and those are returned.
func (s *Slot) Reset(ctx context.Context, c Content) (saved []string, err error) {
	if err := s.EndProcesses(); err != nil {
		return nil, err
	}
	saved, err = s.rescue(ctx, c.Tree)
	if err != nil {
		return saved, err
	}
	empty := !exists(s.Path)
	if err := s.open(ctx, c.Head); err != nil {
		return saved, err
	}
	s.meta.Definition = c.Definition
	s.meta.Head = c.Head
	if !s.clean || s.staged != c.Tree {
		if err := s.checkout(ctx, c.Tree, empty); err != nil {
			return saved, err
		}
	}
	if err := s.copyIn(c.Copy); err != nil {
		return saved, err
	}
	if err := s.removeStale(c.Named); err != nil {
		return saved, err
	}
	if err := s.worktree.Present(c.Head); err != nil {
		return saved, err
	}
	return saved, errors.Join(seenStamp.set(s.Path), s.Saved(c.Tree))
}

func (s *Slot) checkout(ctx context.Context, tree git.ID, empty bool) (err error) {
	if err := s.Begin(Resetting); err != nil {
		return err
	}
	if err := proc.Insist(s.Path, func() error { return s.worktree.Checkout(ctx, tree) }); err != nil {
		return err
	}
	s.staged = tree
	s.clean = true
	if empty {
		err = s.noteFresh(tree)
	} else {
		_, err = s.Sweep(ctx)
	}
	if err != nil {
		return err
	}
	return s.checkoutSubmodules(ctx, tree)
}

func (s *Slot) removeStale(named []string) error {
	stale, err := s.namedButIgnored(named, nil)
	if err != nil {
		return err
	}
	stale = slices.DeleteFunc(stale, func(p string) bool { return slices.Contains(s.meta.Made, p) })
	if len(stale) > 0 {
		// Setup may have made them, since Made lists no ignored file, so it has to run again.
		s.meta.Setup.Tree = ""
	}
	return removeFiles(s.Path, stale)
}

// Resume reports whether the worktree still holds the work on a definition as it was last
// saved, plus whatever its agent or a person has done since.
func (s *Slot) Resume(ctx context.Context, definition string, tree git.ID) (bool, error) {
	if s.meta.Definition != definition || s.meta.Tree != tree || s.meta.Activity != Editing || !exists(s.Path) {
		return false, nil
	}
	if err := s.EndProcesses(); err != nil {
		return false, err
	}
	return true, s.open(ctx, s.meta.Head)
}

// Unsaved returns the paths whose content is not under a ref.
func (s *Slot) Unsaved(ctx context.Context) ([]string, error) {
	if s.meta.Activity == Resetting || !exists(s.Path) {
		return nil, nil
	}
	if err := s.open(ctx, s.meta.Head); err != nil {
		return nil, err
	}
	snap, err := s.snapshot(ctx, Rules{})
	if err != nil {
		return nil, err
	}
	changes, err := s.pool.repo.Diff(ctx, s.meta.Tree, snap.Tree)
	if err != nil {
		return nil, err
	}
	paths, err := s.SubmoduleEdits(ctx)
	return slices.Concat(paths, snap.nested, git.Paths(changes)), err
}

// Rescue puts the work that is not under a ref under new ones, and returns those.
func (s *Slot) Rescue(ctx context.Context) ([]string, error) { return s.rescue(ctx, "") }

// rescue is Rescue for a caller that knows of one more tree that is safe.
func (s *Slot) rescue(ctx context.Context, safe git.ID) ([]string, error) {
	if s.meta.Activity == Resetting || !exists(s.Path) {
		return nil, nil
	}
	if err := s.open(ctx, s.meta.Head); err != nil || s.clean && s.staged == s.meta.Tree {
		return nil, err
	}
	refs, err := s.saveContent(ctx, safe)
	if _, refused := errors.AsType[*git.Error](err); refused && ctx.Err() == nil {
		return refs, s.moveAside(s.Path, "git cannot save what it holds: "+err.Error())
	}
	return refs, err
}

func (s *Slot) saveContent(ctx context.Context, safe git.ID) ([]string, error) {
	run := s.runName()
	refs, err := s.rescueSubmodules(ctx, run)
	if err != nil {
		return refs, err
	}
	snap, err := s.snapshot(ctx, Rules{})
	for _, dir := range snap.nested {
		err = errors.Join(err, s.moveAside(filepath.Join(s.Path, dir), "it is a repository of its own"))
	}
	if err != nil {
		return refs, err
	}
	ignoredRef, err := s.saveLeftOut(ctx, snap)
	if ignoredRef != "" {
		refs = append(refs, ignoredRef)
	}
	tree := snap.Tree
	if err != nil || tree == s.meta.Tree || tree == safe {
		return refs, err
	}
	// Commits that a person made here are kept too.
	head, err := s.worktree.Head()
	if err != nil {
		return refs, err
	}
	ref, err := setAside(s.pool.repo, run, tree, cmp.Or(head, s.meta.Head))
	if err != nil {
		return refs, err
	}
	s.meta.Tree = tree
	s.meta.Definition = ""
	return append(refs, ref), s.save()
}

func setAside(repo *git.Repo, run string, tree, parent git.ID) (string, error) {
	const message = "phax: work found in a worktree"
	commit, err := repo.WriteCommit(git.Commit{Tree: tree, Parents: []git.ID{parent}, Message: message})
	if err != nil {
		return "", err
	}
	return record.SetAside(repo, run, commit)
}

// Advance moves HEAD to a commit that has the worktree's content.
func (s *Slot) Advance(commit git.ID) error {
	s.meta.Head = commit
	return s.worktree.Present(commit)
}

// Detach lets go of any branch, so that it can be moved or checked out elsewhere.
func (s *Slot) Detach() error {
	if !s.registered() {
		return nil
	}
	return s.pool.repo.Worktree(s.Path, s.meta.GitDir).Detach(s.meta.Head)
}

// Shows reports whether the worktree is still there, with the branch ref checked out at tree.
func (s *Slot) Shows(ref string, tree git.ID) bool {
	head, _ := os.ReadFile(filepath.Join(s.meta.GitDir, "HEAD"))
	onBranch := string(head) == "ref: "+ref+"\n"
	return onBranch && s.meta.Tree == tree && s.registered() && exists(filepath.Join(s.Path, ".git"))
}
