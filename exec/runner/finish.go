package runner

import (
	"context"
	"fmt"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// finish commits the work and, last of all, writes its record.
func (t *task) finish(ctx context.Context) (result state.Result, err error) {
	t.step(state.Commit)
	job, work, latest := t.job, t.work, t.known.Latest
	rec := record.Record{
		Plan: job.Plan.Name, Node: job.Node.ID, Kind: job.Node.Kind, Run: job.Run,
		Definition: job.Definition(), Checks: job.Checks(), Input: job.Input(),
		Outcome: work.Outcome, WorkID: work.WorkID, Force: work.Force, Tree: work.Tree, Work: work.Work, Gates: t.results,
	}
	if rec.Changes, err = t.diff(ctx); err != nil {
		return result, err
	}
	if rec.Commit, err = t.commit(ctx, job, work.Tree, latest); err != nil {
		return result, err
	}
	rec.Start = work.Start
	rec.Source = rec.Span
	rec.Deviations = guard.Reconcile(job.Phase.Files, rec.Changes)
	if work.Outcome == state.Replayed && work.Session.ID == "" {
		rec.Session = latest.Session
	}
	switch {
	case job.Node.Kind == state.CommandPhase:
		var parts []string
		for _, c := range rec.Changes {
			parts = append(parts, c.Path, string(c.New))
		}
		rec.Output = record.Digest(parts...)
	case job.Node.Kind == state.AgentPhase && work.Outcome == state.Replayed && (!work.Edited || work.Merged == t.startTree):
		// A base that holds the change for now must not make the record forget it.
		rec.Source, rec.Deviations = latest.Source, latest.Deviations
	}
	rec.Flags = t.flags(rec.Deviations)
	if job.Node.Kind == state.AgentPhase && len(rec.Changes) == 0 && rec.Source.Start != rec.Source.Commit {
		rec.Flags = append(rec.Flags, "its work has been merged into the base, so it adds nothing")
	}
	if rec.Files, err = t.callFiles(); err != nil {
		return result, err
	}
	if err := rec.Write(t.repo, latest); err != nil {
		return result, err
	}
	err = t.slot.Advance(rec.Commit)
	// The checkpoint is spent, so no harm is done if it stays.
	t.Later(func() { _ = t.repo.Update(git.Update{Ref: job.CheckpointRef()}) })
	return rec.Result(work.Outcome), err
}

func (t *task) flags(deviations []record.Deviation) (flags []string) {
	if missing := prompt.MissingHeadings(t.work.Handoff); t.job.Node.Kind == state.AgentPhase && len(missing) > 0 {
		flags = append(flags, "the handoff lacks "+strings.Join(missing, ", "))
	}
	if left := t.work.LeftOut; len(left) > 0 {
		flags = append(flags, "not committed, being ignored by the input or made by setup, and not named in files: "+strings.Join(left, ", "))
	}
	if denied := t.withDenials(""); denied != "" {
		flags = append(flags, denied)
	}
	if t.sandbox != nil && t.sandbox.HasStash() {
		flags = append(flags, "changes were left in git's stash, and are not committed")
	}
	var lines []string
	for _, d := range deviations {
		explained := t.job.Node.Kind != state.AgentPhase || prompt.Names(t.work.Handoff, d.Path)
		if !explained {
			lines = append(lines, d.Path+" was "+d.What+", and the handoff does not say why")
		} else if t.job.Config.FileReconciliation != dag.ReportOnly {
			lines = append(lines, d.Path+" was "+d.What)
		}
	}
	return append(flags, fault.FirstFew(lines)...)
}

// withDenials adds to text what the agent was not allowed, which may be why its work falls short.
func (t *task) withDenials(text string) string {
	d := t.work.Denials
	var kinds []string
	if d.Commands > 0 {
		kinds = append(kinds, fmt.Sprintf("%d by security.agentCommands", d.Commands))
	}
	if d.Tools > 0 {
		kinds = append(kinds, fmt.Sprintf("%d by the permission rules of its CLI", d.Tools))
	}
	if kinds == nil {
		return text
	}
	return strings.TrimSpace(fmt.Sprintf("%s\nthe agent met denials: %s; the first was `%s`", text, strings.Join(kinds, " and "), d.First))
}
