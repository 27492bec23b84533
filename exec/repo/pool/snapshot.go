package pool

import (
	"cmp"
	"context"
	"errors"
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
	// sources are those of LeftOut that are new, and not plainly build output.
	sources []string
	// nested are the repositories inside the worktree, which Tree does not hold.
	nested []string
}

// Take returns the worktree's content, whatever was done to its HEAD or index. It
// leaves out what copy and setup put there, and ignored files that nobody has added to git;
// those that may be somebody's work are saved under a ref. A repository inside it
// counts as its files: git would commit a link that nobody else could follow.
func (s *Slot) Take(ctx context.Context, rules Rules) (Snapshot, error) {
	for {
		snap, err := s.snapshot(ctx, rules)
		if err != nil {
			return snap, err
		}
		if len(snap.nested) == 0 {
			ref, err := s.saveLeftOut(ctx, snap)
			if ref != "" {
				const why = "ignored or made by setup, so not committed: "
				s.pool.Notify(why + listed(snap.sources) + "; saved as " + ref)
			}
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

// saveLeftOut puts the sources that a snapshot leaves out under a ref, if there are any.
func (s *Slot) saveLeftOut(ctx context.Context, snap Snapshot) (ref string, err error) {
	if len(snap.sources) == 0 {
		return "", nil
	}
	ref, err = s.saveFiles(ctx, snap.sources)
	if err != nil {
		return "", err
	}
	return ref, seenStamp.set(s.Path)
}

// ScanAhead starts the slow part of the Take that must follow it.
func (s *Slot) ScanAhead(ctx context.Context) {
	if s.scan == nil {
		scan := sync.OnceValues(func() (git.Scan, error) { return s.worktree.Scan(ctx) })
		go func() { _, _ = scan() }()
		s.scan = scan
	}
}

// snapshot is Take, except that it changes no file and makes no ref.
func (s *Slot) snapshot(ctx context.Context, rules Rules) (Snapshot, error) {
	indexIsInherited := s.staged == ""
	snap, err := s.stageContent(ctx, rules)
	if _, refused := errors.AsType[*git.Error](err); !refused || !indexIsInherited {
		return snap, err
	}
	// git gc does not know of phax's index, and prunes what an earlier process staged but never put under a ref.
	if s.worktree.Assume(ctx, s.meta.Tree) != nil {
		return snap, err
	}
	return s.stageContent(ctx, rules)
}

func (s *Slot) stageContent(ctx context.Context, rules Rules) (snap Snapshot, err error) {
	s.ScanAhead(ctx)
	found, err := s.scan()
	s.scan = nil
	if err != nil {
		return snap, err
	}
	foreign := s.foreign(rules.Named)
	var changes []git.Change
	for _, c := range found.Changes {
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
	forced := s.forceAdded(found.Ignored)
	changes = append(changes, created(forced)...)
	named, err := s.namedButIgnored(rules.Named, changes)
	if err != nil {
		return snap, err
	}
	changes = append(changes, created(named)...)
	// What a command writes under an ignore rule is its output.
	if s.meta.Activity == Editing {
		isTaken := func(p string) bool { return slices.Contains(forced, p) || slices.Contains(named, p) }
		ignored := slices.DeleteFunc(s.newSources(found.Ignored), isTaken)
		snap.sources = append(s.newSources(snap.LeftOut), ignored...)
		snap.LeftOut = append(ignored, snap.LeftOut...)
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

func (s *Slot) stage(ctx context.Context, changes []git.Change) (err error) {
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

// uncovered returns the new files that only an edit of the ignore rules has brought to
// light, but for those that somebody has added to git and that are not plainly build output.
func (s *Slot) uncovered(ctx context.Context, rules Rules, changes []git.Change) (map[string]bool, error) {
	var unnamed []string
	for _, c := range changes {
		if c.Action == git.Created && !dag.MatchAny(rules.Named, c.Path) {
			unnamed = append(unnamed, c.Path)
		}
	}
	if len(unnamed) == 0 {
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
	ignored, err := s.pool.repo.IgnoredBy(ctx, start.ID, unnamed)
	output := s.outputs()
	for _, p := range s.addedToGit() {
		if ignored[p] && !output.hasFile(p) {
			delete(ignored, p)
		}
	}
	return ignored, err
}

// namedButIgnored returns the planned files that exist but that git's status hides.
func (s *Slot) namedButIgnored(named []string, changes []git.Change) ([]string, error) {
	var present []string
	for _, p := range named {
		shown := slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == p })
		if !shown && s.mayStage(p) {
			present = append(present, p)
		}
	}
	return s.untracked(present)
}
