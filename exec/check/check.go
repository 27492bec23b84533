// Package check holds what passes or refuses a node's work. A new kind of
// check is a file with a Check in it, and a line in all.
package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// Check passes or refuses a tree.
type Check interface {
	// Key adds the lines that the verdict depends on, besides the tree. Work is checked again when they change.
	// A check that is not configured must add none, or every stored record would be checked again.
	Key(job *work.Job, key *record.Key)
	// Judge returns a *work.Refusal if the work does not pass.
	Judge(ctx context.Context, s *Subject) error
}

// all lists the checks in the order in which they judge: the cheap before the costly.
var all = []Check{
	conflictMarkers{},
	submodules{},
	protectedPaths{},
	portableFiles{},
	plannedFiles{},
	lockFiles{},
	gates{},
	notEmpty{},
	existingTests{},
}

// Terms are what a node's producer asks of the checks.
type Terms struct {
	// MustChange stops work that is new and changes nothing.
	MustChange bool
	// Relock runs the lock commands after a change of a manifest.
	Relock bool
	// OnlyChangedWorkspaces leaves out the gates of the workspaces that the work does not touch.
	OnlyChangedWorkspaces bool
	// InputsSince is a tree since which the work must have changed a gate's inputs for that gate to run.
	// With OnlyChangedWorkspaces that is the work's own start, and with neither, every gate runs.
	InputsSince git.ID
	// SecondTry runs the gates once more from a clean worktree, before their first failure counts.
	SecondTry bool
	// Fresh runs the gates as on a fresh clone, without what earlier nodes left in the worktree.
	Fresh bool
	// MayEdit lists paths that may be changed even if they are protected, besides the phase's files.
	MayEdit []string
}

// Subject is work that is being checked.
type Subject struct {
	*work.Work
	Terms Terms
	Turns *Turns
	// Gates are the results of the last run of the gates.
	Gates []record.Gate

	// testEdits and testFlags are what existingTests has found.
	testEdits []record.TestEdit
	testFlags []string
	// triedClean says that the gates have had their second try, and gateFlags what came of it.
	triedClean bool
	gateFlags  []string
}

// storedOrder is the order of the lines that stored records have. A key's sum depends on it.
var storedOrder = []string{"gates", "setup", "protect", "security mode", "file reconciliation"}

// Key returns what a job's work is held to.
func Key(job *work.Job) record.Key {
	var key record.Key
	for _, c := range all {
		c.Key(job, &key)
	}
	// Lines of other names come first, in the order of their checks.
	slices.SortStableFunc(key, func(a, b record.Line) int {
		return slices.Index(storedOrder, a.Name) - slices.Index(storedOrder, b.Name)
	})
	return key
}

// edited is the error of a check that has changed tracked files, as a formatter does.
// The edits are still in the worktree.
type edited struct{ changes []git.Change }

func (e *edited) Error() string { return "the gates edit " + listed(git.Paths(e.changes)) }

// All returns a *work.Refusal unless the work, exactly as it is saved, passes every check.
func (s *Subject) All(ctx context.Context) error {
	err := s.judge(ctx)
	first, ok := errors.AsType[*edited](err)
	if !ok {
		return err
	}
	// A formatter's edit is kept, and the tree that holds it must pass in its turn.
	before := s.Tree
	if err := s.keep(ctx, first.changes); err != nil {
		return err
	}
	if err := s.refuseProtectedEdits(ctx, before); err != nil {
		return err
	}
	err = s.judge(ctx)
	if second, ok := errors.AsType[*edited](err); ok {
		return errors.Join(s.UndoCommands(ctx), &work.Refusal{Why: second.Error() + " every time that they run"})
	}
	return err
}

func (s *Subject) judge(ctx context.Context) error {
	for _, c := range all {
		if err := c.Judge(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Subject) keep(ctx context.Context, edits []git.Change) error {
	tree, err := s.Slot.Accept(ctx, edits)
	if err != nil {
		return err
	}
	s.Tree = tree
	s.Edited = true
	return errors.Join(s.Slot.Advance(s.Start), s.Save())
}

// refuseProtectedEdits takes the gates' edits back if they are of a protected path. An agent
// could only undo them too, and the gates would make them again.
func (s *Subject) refuseProtectedEdits(ctx context.Context, before git.ID) error {
	err := protectedPaths{}.Judge(ctx, s)
	refusal, refused := errors.AsType[*work.Refusal](err)
	if !refused {
		return err
	}
	s.Tree = before
	if err := errors.Join(s.SaveCheckpoint(), s.Reset(ctx, s.Start, before), s.Save()); err != nil {
		return err
	}
	return &work.Refusal{
		Why:    "the gates edit a path that the work may not: " + refusal.Why,
		Output: "Commit that edit on the base, keep the gate from making it, or name the path in the phase's files.",
		NoFix:  true,
	}
}

func listed(paths []string) string { return strings.Join(fault.FirstFew(paths), ", ") }

// refuseFor returns a refusal that gives the reasons, or nil if there are none.
func refuseFor(reasons []string, advice string) error {
	if len(reasons) == 0 {
		return nil
	}
	return &work.Refusal{Why: strings.Join(fault.FirstFew(reasons), "; "), Output: advice}
}
