package produce

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// commandPhase has the phase's command make the change. No agent is ever called for it.
type commandPhase struct{ *work.Work }

func newCommandPhase(w *work.Work) Producer { return commandPhase{w} }

func (commandPhase) Ready(context.Context) error { return nil }

func (p commandPhase) Begin(ctx context.Context, input work.Input) error {
	if err := p.Work.Begin(ctx, input, p.Job.Definition().Sum()); err != nil {
		return err
	}
	// To run the command on what it has made before might make that twice.
	if p.Job.Landing.Landed {
		p.Outcome = state.Replayed
		p.BeforeFixes = input.Tree
	}
	return nil
}

func (p commandPhase) Produce(ctx context.Context, stage work.Stage) error {
	if stage != work.Making {
		return nil
	}
	if err := p.RestoreMends(ctx); err != nil {
		return err
	}
	if err := setUpToMake(ctx, p.Work); err != nil {
		return err
	}
	p.StartStep(state.Work)
	if err := p.Slot.Begin(pool.Testing); err != nil {
		return err
	}
	phase := &p.Job.Phase
	_, err := p.Execute(ctx, work.Invocation{What: "the command", Command: phase.Run, Timeout: phase.Timeout})
	if work.IsRefusal(err) {
		// The reset puts the command's half-done edits under a ref. It next starts
		// from its input and a person's fix, and from nothing else.
		return errors.Join(work.AsFault(err, fault.Agent), p.Reset(ctx, p.Start, p.Tree), p.Save())
	}
	if err != nil {
		return err
	}
	if err := p.Snapshot(ctx); err != nil {
		return err
	}
	p.BeforeFixes = p.Tree
	return p.Save()
}

func (p commandPhase) Terms() check.Terms {
	// A command that once made a change finds nothing to do when the base holds it.
	passedBefore := p.Earlier.Latest != nil
	mustChange := !p.Job.Phase.AllowEmpty && !passedBefore
	return check.Terms{MustChange: mustChange, OnlyChangedWorkspaces: true, SecondTry: true}
}

func (p commandPhase) Mend(_ context.Context, refusal *work.Refusal) error { return p.GiveUp(refusal) }

func (p commandPhase) Conclude(_ context.Context, rec *record.Record) error {
	var parts []string
	for _, c := range rec.Changes {
		parts = append(parts, c.Path, string(c.New))
	}
	rec.Output = record.Digest(parts...)
	// A command writes no handoff, so no reason is expected of it.
	anyPath := func(string) bool { return true }
	rec.Flags = slices.Concat(worktreeFlags(p.Work), deviationFlags(p.Work, rec.Deviations, anyPath))
	if p.Job.Landing.Landed {
		rec.Source = p.Earlier.Latest.Source
		rec.Output = p.Earlier.Latest.Output
		rec.Deviations = nil
		rec.Flags = append(worktreeFlags(p.Work), landedFlag)
	}
	return nil
}
