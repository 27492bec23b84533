package runner

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/state"
)

// resolve has an agent resolve the conflicts that stand.
func (t *task) resolve(ctx context.Context) error {
	w := t.work
	for calls, progress := 0, true; ; calls++ {
		marked, unmarked, err := t.standing(ctx)
		if err != nil || len(marked)+len(unmarked) == 0 {
			return err
		}
		stands := &refusal{why: "a conflict stands in " + conflictPaths(marked, unmarked)}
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

func (t *task) standing(ctx context.Context) (marked, unmarked []git.Conflict, err error) {
	return guard.Standing(ctx, t.repo, t.work.Conflicts, t.work.Merged, t.work.Tree, t.work.Settled)
}

func conflictPaths(lists ...[]git.Conflict) string {
	var paths []string
	for _, c := range slices.Concat(lists...) {
		paths = append(paths, c.Path)
	}
	return strings.Join(firstFew(slices.Compact(paths)), ", ")
}

// keepSides puts in place the version of each unmarked conflict that reply says was kept.
func (t *task) keepSides(ctx context.Context, reply string) error {
	_, unmarked, err := t.standing(ctx)
	if err != nil {
		return err
	}
	for _, c := range unmarked {
		kept, ok := prompt.KeptSide(reply, c)
		if !ok {
			continue
		}
		if err := t.slot.Put(ctx, c.Path, kept.File); err != nil {
			return err
		}
		t.work.Settled = append(t.work.Settled, c.Path)
	}
	return t.snapshot(ctx)
}
