package runner

import (
	"context"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/produce"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// writeRecord commits work that has passed and, last of all, writes its record.
func writeRecord(ctx context.Context, passed *check.Subject, producer produce.Producer) (state.Result, error) {
	w := passed.Work
	w.StartStep(state.Commit)
	rec, err := recordOf(ctx, w)
	if err != nil {
		return state.Result{}, err
	}
	if err := producer.Conclude(ctx, rec); err != nil {
		return state.Result{}, err
	}
	if err := addRepairs(ctx, w, rec); err != nil {
		return state.Result{}, err
	}
	passed.Describe(rec)
	if err := rec.Write(w.Repo, w.Earlier.Latest); err != nil {
		return state.Result{}, err
	}
	err = w.Slot.Advance(rec.Commit)
	// The record outdates the checkpoint, so no harm is done if that stays.
	w.Machine.Later(func() { _ = w.Repo.Update(git.Update{Ref: w.Job.CheckpointRef()}) })
	return rec.Result(w.Outcome), err
}

func recordOf(ctx context.Context, w *work.Work) (*record.Record, error) {
	job, latest := w.Job, w.Earlier.Latest
	changes, err := w.Changes(ctx)
	if err != nil {
		return nil, err
	}
	commit, err := w.Machine.Commit(ctx, job, w.Tree, latest)
	if err != nil {
		return nil, err
	}
	change := record.Span{Start: w.Start, Commit: commit}
	rec := &record.Record{
		Plan:         job.Plan.Name,
		Node:         job.Node.ID,
		Kind:         job.Node.Kind,
		Run:          job.Run,
		Definition:   job.Definition(),
		Checks:       w.Earlier.Checks,
		Input:        job.Input(),
		Surroundings: job.Surroundings,
		Outcome:      w.Outcome,
		WorkID:       w.WorkID,
		Force:        w.Force,
		Base:         job.Base,
		Origin:       job.Base,
		Landing:      job.Landing,
		Span:         change,
		Source:       change,
		Tree:         w.Tree,
		Agent:        w.Agent,
		Changes:      changes,
		Deviations:   guard.Reconcile(job.Phase.Files, changes),
	}
	if w.Earlier.Usable && latest.WorkID == w.WorkID && latest.Force == w.Force {
		rec.Origin = latest.FirstBase()
	}
	// A replay that called no agent still leads a person to the session that did the work.
	if w.Outcome == state.Replayed && w.Session.ID == "" {
		rec.Session = latest.Session
	}
	rec.Files, err = dialog.StoreFiles(w)
	return rec, err
}

func addRepairs(ctx context.Context, w *work.Work, rec *record.Record) error {
	if err := w.NoteFix(ctx); err != nil {
		return err
	}
	repairs, err := w.AllRepairs()
	if err != nil {
		return err
	}
	flags, err := w.MendFlags(ctx)
	rec.Repairs = repairs
	rec.Mends = w.Mends
	rec.Flags = append(rec.Flags, flags...)
	return err
}
