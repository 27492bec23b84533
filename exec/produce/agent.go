package produce

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// agentPhase has an agent make the change. That costs money, so it is carried to each new input.
type agentPhase struct {
	*work.Work
	agent *dialog.Dialog
}

func newAgentPhase(w *work.Work) Producer {
	return agentPhase{Work: w, agent: dialog.New(w, dialog.Author)}
}

func (p agentPhase) Ready(ctx context.Context) error { return p.agent.Ready(ctx) }

func (p agentPhase) Begin(ctx context.Context, input work.Input) error {
	// An agent does not do the same twice, so each work has an id of its own.
	change, err := p.Work.Begin(ctx, input, record.Digest(rand.Text()))
	if err != nil {
		return err
	}
	if p.Earlier.Course() == work.Replay {
		return p.replay(ctx, change, input)
	}
	return p.carryUnfinished(ctx, change, input)
}

// replay applies the recorded change to input, unless it has landed there.
func (p agentPhase) replay(ctx context.Context, change record.Span, input work.Input) error {
	held, err := inputHoldsWork(ctx, p.Work, input)
	if err != nil || held {
		return err
	}
	carried, err := p.Carry(ctx, change, input)
	if err != nil || carried == nil {
		return err
	}
	merged, err := wasMerged(ctx, p.Work, input, carried.Merged)
	if err != nil || merged {
		return err
	}
	p.take(carried.Merged)
	p.BeforeFixes = p.Tree
	return nil
}

func (p agentPhase) carryUnfinished(ctx context.Context, change record.Span, input work.Input) error {
	carried, err := p.Carry(ctx, change, input)
	if err != nil || carried == nil {
		return err
	}
	carried.Conflicts, err = p.withoutFixDeletions(carried.Conflicts)
	if err != nil {
		return err
	}
	p.take(carried.Merged)
	return p.CarryBeforeFixes(ctx, carried.From, input)
}

// take makes a carried change the work. Conflicts that it had not resolved before stay.
func (p agentPhase) take(merged work.Merged) {
	p.Tree = merged.Tree
	p.Merged = merged.Tree
	p.Conflicts = append(p.Conflicts, merged.Conflicts...)
	if len(merged.Conflicts) > 0 {
		p.Settled = nil
		p.ForgetCall(state.Work)
	}
}

// withoutFixDeletions leaves out the conflicts over files that a fix deleted, which it may not.
// The new input's version then stays, so that no merge call can make that deletion its own.
func (p agentPhase) withoutFixDeletions(conflicts []git.Conflict) (kept []git.Conflict, err error) {
	for _, c := range conflicts {
		byFix, err := p.wasDeletedByFix(c)
		if err != nil {
			return nil, err
		}
		if !byFix {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

func (p agentPhase) wasDeletedByFix(c git.Conflict) (bool, error) {
	exempt := slices.ContainsFunc(p.Exemptions, func(e record.Exemption) bool { return e.Path == c.Path && e.ID == "" })
	if c.Theirs.ID != "" || p.BeforeFixes == "" || exempt {
		return false, nil
	}
	beforeFixes, err := p.Repo.Read(string(p.BeforeFixes) + ":" + c.Path)
	return beforeFixes.ID != "", err
}

func (p agentPhase) Produce(ctx context.Context, stage work.Stage) error {
	switch stage {
	case work.Calling:
		return p.agent.Resume(ctx)
	case work.Merging:
		return p.agent.Resolve(ctx)
	case work.Making:
		if err := setUpToMake(ctx, p.Work); err != nil {
			return err
		}
		return p.agent.MakeChange(ctx)
	case work.Reporting:
		return p.agent.CompleteHandoff(ctx)
	}
	return nil
}

func (p agentPhase) Terms() check.Terms {
	return check.Terms{MustChange: !p.Job.Phase.AllowEmpty, Relock: true, OnlyChangedWorkspaces: true}
}

func (p agentPhase) Mend(ctx context.Context, refusal *work.Refusal) error {
	return p.agent.Fix(ctx, refusal, "")
}

func (p agentPhase) Describe(rec *record.Record) {
	// The record keeps the change as it was last edited. A base that holds it for now must not make it forget that.
	inputHeldIt := p.Merged == p.StartTree
	if p.Outcome == state.Replayed && (!p.Edited || inputHeldIt) {
		rec.Source = p.Earlier.Latest.Source
		rec.Deviations = p.Earlier.Latest.Deviations
	}
	if missing := prompt.MissingHeadings(p.Handoff); len(missing) > 0 {
		rec.Flags = append(rec.Flags, "the handoff lacks "+strings.Join(missing, ", "))
	}
	inHandoff := func(path string) bool { return prompt.Names(p.Handoff, path) }
	rec.Flags = slices.Concat(rec.Flags, worktreeFlags(p.Work), deviationFlags(p.Work, rec.Deviations, inHandoff))
	if len(rec.Changes) == 0 && rec.Source.Start != rec.Source.Commit {
		rec.Flags = append(rec.Flags, "its work has been merged into the base, so it adds nothing")
	}
}
