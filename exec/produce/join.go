package produce

import (
	"context"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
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
	repair, err := p.Work.Begin(ctx, input, p.Job.Definition().Sum())
	if err != nil {
		return err
	}
	p.Conflicts = input.Conflicts
	p.BeforeFixes = input.Tree
	carried, err := p.Carry(ctx, repair, input)
	if err != nil || carried == nil {
		return err
	}
	// Markers within markers would help nobody: a repair that no longer fits is made anew.
	if len(carried.Conflicts) > 0 {
		p.Settled = nil
		return nil
	}
	p.Tree = carried.Tree
	return nil
}

func (p join) Produce(ctx context.Context, stage work.Stage) error {
	switch stage {
	case work.Calling:
		return p.agent.Resume(ctx)
	case work.Merging:
		if err := reuseResolutions(ctx, p.Work); err != nil {
			return err
		}
		return p.agent.Resolve(ctx)
	}
	return nil
}

func (p join) Terms() check.Terms {
	// Both sides were allowed their change of a conflicted path.
	return check.Terms{Relock: true, MayEdit: guard.Paths(p.Conflicts)}
}

func (p join) Mend(ctx context.Context, refusal *work.Refusal) error {
	return p.agent.Fix(ctx, refusal, "")
}

func (p join) Describe(rec *record.Record) { rec.Flags = worktreeFlags(p.Work) }
