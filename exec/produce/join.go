package produce

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// join brings phases together. Its input is their merge, and its change whatever that needs to pass.
type join struct {
	*work.Work
	agent *dialog.Dialog
}

func newJoin(w *work.Work) Producer { return joinOf(w) }

func joinOf(w *work.Work) join { return join{Work: w, agent: dialog.New(w, dialog.Repairer)} }

// Ready asks for no agent, since most joins need none.
func (join) Ready(context.Context) error { return nil }

func (p join) Begin(ctx context.Context, input work.Input) error {
	if err := p.Work.Begin(ctx, input, p.Job.Definition().Sum()); err != nil {
		return err
	}
	p.Conflicts = input.Conflicts
	p.BeforeFixes = input.Tree
	return nil
}

func (p join) Produce(ctx context.Context, stage work.Stage) error {
	switch stage {
	case work.Calling:
		return p.agent.Resume(ctx)
	case work.Merging:
		return p.Resolve(ctx, p.agent.Resolve)
	}
	return nil
}

func (p join) Terms() check.Terms {
	// Both sides were allowed their change of a conflicted path.
	return check.Terms{Relock: true, MayEdit: guard.Paths(p.Conflicts), InputsSince: p.Job.BaseTree, SecondTry: true}
}

func (p join) Mend(ctx context.Context, refusal *work.Refusal) error {
	return p.agent.Fix(ctx, refusal, "")
}

func (p join) Conclude(ctx context.Context, rec *record.Record) error {
	// All that it has needed is among its repairs.
	rec.Source = record.Span{Start: rec.Start, Commit: rec.Start}
	phases, err := undonePhases(ctx, p.Work)
	if err != nil {
		return err
	}
	if len(phases) > 0 {
		return undone(ctx, p.Work, "all the work of "+strings.Join(fault.FirstFew(phases), ", "), phases...)
	}
	dropped, err := droppedFlags(ctx, p.Work, p.Job.BaseTree)
	rec.Flags = slices.Concat(dropped, worktreeFlags(p.Work))
	return err
}
