package dialog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Resolve settles the conflicts that stand: by a person's answer, by the lock commands, or else by the agent.
func (d *Dialog) Resolve(ctx context.Context) error {
	if err := d.followAdvice(ctx); err != nil {
		return err
	}
	locks, err := d.lockConflicts(ctx)
	if err != nil {
		return err
	}
	// Lock files come last, since they are made from the manifests.
	if err := d.askToResolve(ctx, locks, prompt.LeaveLockFiles(guard.Paths(locks))); err != nil || len(locks) == 0 {
		return err
	}
	err = d.relock(ctx)
	if refusal, failed := errors.AsType[*work.Refusal](err); failed && ctx.Err() == nil {
		return d.askToResolve(ctx, nil, prompt.LockFailed(refusal.Why, refusal.Output))
	}
	return err
}

// askToResolve has the agent resolve the conflicts that stand, but for those left for later. note ends its prompt.
func (d *Dialog) askToResolve(ctx context.Context, later []git.Conflict, note string) error {
	isLater := func(c git.Conflict) bool { return guard.Involves(later, c.Path) }
	mostCalls := max(1, d.Job.Phase.MaxFixAttempts)
	progressed := true
	for calls := 0; ; calls++ {
		standing, err := d.Standing(ctx)
		standing.Marked = slices.DeleteFunc(standing.Marked, isLater)
		standing.Unmarked = slices.DeleteFunc(standing.Unmarked, isLater)
		if err != nil || len(standing.All()) == 0 {
			return err
		}
		refusal := d.refusalFor(standing)
		if !progressed || calls >= mostCalls {
			return d.GiveUp(refusal)
		}
		treeBefore := d.Tree
		settledBefore := len(d.Settled)
		request := prompt.Merge(standing.Marked, standing.Unmarked) + note
		if err := d.repair(ctx, state.Merge, request, refusal); err != nil {
			return err
		}
		progressed = d.Tree != treeBefore || len(d.Settled) != settledBefore
	}
}

func (d *Dialog) refusalFor(standing guard.Standing) *work.Refusal {
	paths := fault.FirstFew(guard.Paths(standing.All()))
	refusal := &work.Refusal{Why: "a conflict stands in " + strings.Join(paths, ", ")}
	if len(standing.Unmarked) > 0 {
		c := standing.Unmarked[0]
		answer := dag.Quote("Kept " + c.Path + " from " + c.Ours.Side)
		refusal.Output = fmt.Sprintf("To keep one side's version (%s or %s): phax answer %s %s %s",
			c.Ours.Side, c.Theirs.Side, d.Job.Run, d.Job.Node.ID, answer)
	}
	return refusal
}

// followAdvice keeps the sides that a person has named.
func (d *Dialog) followAdvice(ctx context.Context) error {
	if d.advice() == "" {
		return nil
	}
	standing, err := d.Standing(ctx)
	if err != nil || len(standing.Unmarked) == 0 {
		return err
	}
	before := d.Tree
	if err := d.keepSides(ctx, d.advice(), standing.Unmarked); err != nil {
		return err
	}
	return errors.Join(d.Exempt(ctx, before, work.Person), d.Save())
}

// acceptMerge carries out the reply of a merge call, which began on the tree before.
func (d *Dialog) acceptMerge(ctx context.Context, reply string, before git.ID) error {
	standing, err := d.Standing(ctx)
	if err != nil {
		return err
	}
	if err := d.keepSides(ctx, reply, standing.Unmarked); err != nil {
		return err
	}
	// Resolving a conflict may take deleting a file, which a fix may not.
	return d.Exempt(ctx, before, work.MergeCall)
}

// keepSides puts in place the version of each conflict that text says was kept.
func (d *Dialog) keepSides(ctx context.Context, text string, unmarked []git.Conflict) error {
	for _, c := range unmarked {
		kept, named := prompt.KeptSide(text, c)
		// With three sides a path is listed twice, and the second time ours is what has just been kept.
		if !named || kept == c.Ours && slices.Contains(d.Settled, c.Path) {
			continue
		}
		if err := d.put(ctx, c, kept); err != nil {
			return err
		}
		d.Settled = append(d.Settled, c.Path)
		d.Edited = true
	}
	return d.Snapshot(ctx)
}

func (d *Dialog) put(ctx context.Context, c git.Conflict, kept git.Version) error {
	path, displaced := c.Displaced()
	if !displaced {
		return d.Slot.Put(ctx, path, kept.File)
	}
	// git has put a file under another name, since the other side has a folder there.
	if err := d.Slot.Put(ctx, c.Path, git.File{}); err != nil || kept.ID == "" {
		return err
	}
	return d.Slot.Put(ctx, path, kept.File)
}
