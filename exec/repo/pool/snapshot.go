package pool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
)

// Rules say which new files are part of a change.
type Rules struct {
	// Start is the commit whose ignore rules apply; empty for HEAD.
	Start git.ID
	// Named are the paths that the phase plans, which count even if ignored.
	Named []string
}

// Snapshot is a worktree's content.
type Snapshot struct {
	Tree git.ID
	// LeftOut are the files that someone wrote, and that the rules keep out of Tree.
	LeftOut []string
	// nested are the repositories inside the worktree, which Tree does not hold.
	nested []string
}

// Take returns the worktree's content, whatever was done to its HEAD or index. It
// leaves out what copy and setup put there, and ignored files. A repository
// inside it counts as its files: git would commit a link that nobody else could follow.
func (s *Slot) Take(ctx context.Context, rules Rules) (Snapshot, error) {
	for {
		snap, err := s.snapshot(ctx, rules)
		if err != nil || len(snap.nested) == 0 {
			return snap, err
		}
		for _, dir := range snap.nested {
			const why = "the files of that repository are part of the change"
			if err := s.moveAside(filepath.Join(s.Path, dir, ".git"), why); err != nil {
				return snap, err
			}
		}
	}
}

// ScanAhead starts the slow part of the Take that must follow it.
func (s *Slot) ScanAhead(ctx context.Context) {
	if s.scan == nil {
		scan := sync.OnceValues(func() ([]git.Change, error) { return s.worktree.Status(ctx) })
		go func() { _, _ = scan() }()
		s.scan = scan
	}
}

// snapshot is Take, except that it changes no file.
func (s *Slot) snapshot(ctx context.Context, rules Rules) (snap Snapshot, err error) {
	s.ScanAhead(ctx)
	found, err := s.scan()
	s.scan = nil
	if err != nil {
		return snap, err
	}
	foreign := s.foreign(rules.Named)
	var changes []git.Change
	for _, c := range found {
		switch {
		case c.Action == git.Created && foreign[c.Path]:
			if s.editedAfterSetup(c.Path) {
				snap.LeftOut = append(snap.LeftOut, c.Path)
			}
		case strings.HasSuffix(c.Path, "/"):
			snap.nested = append(snap.nested, c.Path)
		default:
			changes = append(changes, c)
		}
	}
	uncovered, err := s.uncovered(ctx, rules, changes)
	if err != nil {
		return snap, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return uncovered[c.Path] })
	snap.LeftOut = append(snap.LeftOut, slices.Sorted(maps.Keys(uncovered))...)
	named, err := s.namedButIgnored(rules.Named, changes)
	if err != nil {
		return snap, err
	}
	for _, p := range named {
		changes = append(changes, git.Change{Path: p, Action: git.Created})
	}
	if len(changes) > 0 || s.staged == "" {
		if err := s.stage(ctx, changes); err != nil {
			return snap, err
		}
	}
	snap.Tree = s.staged
	s.clean = len(uncovered)+len(snap.nested) == 0
	return snap, nil
}

func (s *Slot) editedAfterSetup(p string) bool {
	info, err := os.Lstat(filepath.Join(s.Path, p))
	return err == nil && info.ModTime().After(s.meta.MadeAt) && !slices.Contains(s.meta.Copied, p)
}

// stage puts changes into the index, and notes that their bytes are not git's own.
func (s *Slot) stage(ctx context.Context, changes []git.Change) (err error) {
	const mostListed = 1000
	s.meta.Staged = slices.Compact(slices.Sorted(slices.Values(append(git.Paths(changes), s.meta.Staged...))))
	if len(s.meta.Staged) > mostListed || s.meta.Fresh == "" {
		s.meta.Fresh, s.meta.Staged = "", nil
	}
	if len(changes) > 0 {
		if err := s.save(); err != nil {
			return err
		}
	}
	s.staged, err = s.worktree.Stage(ctx, changes)
	if err != nil {
		return fmt.Errorf("cannot save the work in %s: %w", s.Path, err)
	}
	return nil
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

// uncovered returns the new files that only an edit of the ignore rules has brought to light.
func (s *Slot) uncovered(ctx context.Context, rules Rules, changes []git.Change) (map[string]bool, error) {
	var created []string
	for _, c := range changes {
		if c.Action == git.Created && !dag.MatchAny(rules.Named, c.Path) {
			created = append(created, c.Path)
		}
	}
	if len(created) == 0 {
		return nil, nil
	}
	start, err := s.pool.repo.ReadCommit(string(cmp.Or(rules.Start, s.meta.Head)))
	if err != nil {
		return nil, err
	}
	earlier, err := s.pool.repo.Diff(ctx, start.Tree, cmp.Or(s.staged, s.meta.Tree))
	editsRules := func(c git.Change) bool { return git.IsIgnoreFile(c.Path) }
	if err != nil || !slices.ContainsFunc(slices.Concat(earlier, changes), editsRules) {
		return nil, err
	}
	return s.pool.repo.IgnoredBy(ctx, start.ID, created)
}

// namedButIgnored returns the planned files that exist but that git's status hides.
func (s *Slot) namedButIgnored(named []string, changes []git.Change) ([]string, error) {
	var present []string
	for _, p := range named {
		full := filepath.Join(s.Path, p)
		if info, err := os.Lstat(full); err != nil || info.IsDir() {
			continue
		}
		shown := slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == p })
		if shown || slices.Contains(s.meta.Copied, p) || s.inSubmodule(p) {
			continue
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(full)); err != nil || dir != filepath.Dir(full) {
			continue
		}
		present = append(present, p)
	}
	return s.untracked(present)
}
