package runner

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
)

// resolve has an agent resolve the conflicts that stand.
func (t *task) resolve(ctx context.Context) error {
	w := t.work
	if err := t.resolveUnpaid(ctx); err != nil {
		return err
	}
	for calls, progress := 0, true; ; calls++ {
		marked, unmarked, err := t.standing(ctx)
		if err != nil || len(marked)+len(unmarked) == 0 {
			return err
		}
		stands := &refusal{why: "a conflict stands in " + conflictPaths(marked, unmarked)}
		if len(unmarked) > 0 {
			c := unmarked[0]
			stands.output = fmt.Sprintf("To keep one side's version (%s or %s): phax answer %s %s %s",
				c.Ours.Side, c.Theirs.Side, t.job.Run, t.job.Node.ID, dag.Quote("Kept "+c.Path+" from "+c.Ours.Side))
		}
		if !progress || calls >= max(1, t.job.Phase.MaxFixAttempts) {
			return t.giveUp(stands)
		}
		tree, settled := w.Tree, len(w.Settled)
		if err := t.repair(ctx, state.Merge, prompt.Merge(marked, unmarked), stands); err != nil {
			return err
		}
		progress = w.Tree != tree || len(w.Settled) != settled
	}
}

// resolveUnpaid settles what an earlier repair, or a person's answer, already has.
func (t *task) resolveUnpaid(ctx context.Context) error {
	marked, unmarked, err := t.standing(ctx)
	if err != nil {
		return err
	}
	if err := t.reuseResolutions(ctx, marked); err != nil || len(unmarked) == 0 || t.advice() == "" {
		return err
	}
	before := t.work.Tree
	if err := t.keepSides(ctx, t.advice()); err != nil {
		return err
	}
	return errors.Join(t.excuse(ctx, before, true), t.save())
}

// advice returns what a person told the node after it failed.
func (t *task) advice() string {
	if q := t.job.Node.Question; q.Text == "" {
		return q.Answer
	}
	return ""
}

func (t *task) standing(ctx context.Context) (marked, unmarked []git.Conflict, err error) {
	return guard.Standing(ctx, t.repo, t.work.Conflicts, t.work.Merged, t.work.Tree, t.work.Settled)
}

func conflictPaths(lists ...[]git.Conflict) string {
	var paths []string
	for _, c := range slices.Concat(lists...) {
		paths = append(paths, c.Path)
	}
	return strings.Join(fault.FirstFew(slices.Compact(paths)), ", ")
}

// keepSides puts in place the version of each unmarked conflict that reply says was kept.
func (t *task) keepSides(ctx context.Context, reply string) error {
	_, unmarked, err := t.standing(ctx)
	if err != nil {
		return err
	}
	for _, c := range unmarked {
		kept, ok := prompt.KeptSide(reply, c)
		// With three sides a path is listed twice, and the earlier side is what was just kept.
		if !ok || kept == c.Ours && slices.Contains(t.work.Settled, c.Path) {
			continue
		}
		path, displaced := c.Displaced()
		if displaced {
			err = t.slot.Put(ctx, c.Path, git.File{})
		}
		if err == nil && (!displaced || kept.ID != "") {
			err = t.slot.Put(ctx, path, kept.File)
		}
		if err != nil {
			return err
		}
		t.work.Settled, t.work.Edited = append(t.work.Settled, c.Path), true
	}
	return t.snapshot(ctx)
}
