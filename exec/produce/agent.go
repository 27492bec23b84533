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
	if p.Earlier.Course() == work.GoOn && p.Outcome == state.Ran {
		return p.carryUnfinished(ctx, input)
	}
	// An agent does not do the same twice, so each work has an id of its own.
	if err := p.Work.Begin(ctx, input, record.Digest(rand.Text())); err != nil {
		return err
	}
	if p.Outcome == state.Ran || p.Job.Landing.Landed {
		return nil
	}
	carried, err := p.Carry(ctx, p.Earlier.Latest.Source, input)
	if err != nil || carried == nil {
		return err
	}
	p.take(carried.Merged)
	p.BeforeFixes = p.Tree
	return nil
}

// carryUnfinished moves work that has never passed to a new input, with all that has been done to it.
func (p agentPhase) carryUnfinished(ctx context.Context, input work.Input) error {
	change, err := p.MoveTo(ctx, input)
	if err != nil {
		return err
	}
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
	if len(merged.Conflicts) == 0 {
		return
	}
	p.Settled = nil
	// An agent that was cut short goes on once the conflicts are resolved. One that has replied is done.
	if p.Call != nil && p.Call.Reply == nil {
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
		return p.Resolve(ctx, p.agent.Resolve)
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
	return check.Terms{MustChange: !p.Job.Phase.AllowEmpty, Relock: true, OnlyChangedWorkspaces: true, SecondTry: true}
}

func (p agentPhase) Mend(ctx context.Context, refusal *work.Refusal) error {
	return p.agent.Fix(ctx, refusal, "")
}

func (p agentPhase) Conclude(ctx context.Context, rec *record.Record) error {
	if p.Outcome == state.Replayed {
		if err := p.concludeReplay(ctx, rec); err != nil {
			return err
		}
	}
	if missing := prompt.MissingHeadings(p.Handoff); len(missing) > 0 {
		rec.Flags = append(rec.Flags, "the handoff lacks "+strings.Join(missing, ", "))
	}
	inHandoff := func(path string) bool { return prompt.Names(p.Handoff, path) }
	rec.Flags = slices.Concat(rec.Flags, worktreeFlags(p.Work), deviationFlags(p.Work, rec.Deviations, inHandoff))
	if p.Job.Landing.Landed || len(rec.Changes) == 0 && rec.Source.Start != rec.Source.Commit {
		rec.Flags = append(rec.Flags, landedFlag)
	}
	return nil
}

func (p agentPhase) concludeReplay(ctx context.Context, rec *record.Record) error {
	latest := p.Earlier.Latest
	rec.Source = latest.Source
	if !p.Edited || p.Job.Landing.Landed {
		rec.Deviations = latest.Deviations
	}
	hadChange := p.Merged != p.StartTree || len(p.Conflicts) > 0
	if hadChange && p.IsEmpty() && !p.Job.Phase.AllowEmpty && !p.hasPersonDecided() {
		return undone(ctx, p.Work, "all of its change", p.Job.Node.ID)
	}
	dropped, err := droppedFlags(ctx, p.Work, p.StartTree)
	rec.Flags = append(rec.Flags, dropped...)
	return err
}

// hasPersonDecided reports whether a person has had a hand in the replay, by an edit or by choosing a side.
func (p agentPhase) hasPersonDecided() bool {
	byPerson := func(e record.Exemption) bool { return e.ByPerson }
	return slices.ContainsFunc(p.Exemptions, byPerson) || p.Job.Node.Question.Answer != ""
}
