package remote

import (
	"context"
	"slices"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// accept makes a worker's record a local one. The commit is made again here,
// so that it has the user's name and signature, and no worker needs either.
func (f *follower) accept(ctx context.Context, id git.ID) (state.Event, error) {
	repo, job := f.engine.Repo, f.job
	rec, err := record.Load(repo, string(id))
	if err != nil {
		return nil, err
	}
	if rec == nil || !isRecordOf(rec, job) {
		return nil, wrongRecord()
	}
	known, err := runner.Lookup(repo, job)
	if err != nil {
		return nil, err
	}
	if known.Exact != nil {
		// A crash came between the record and the end of the claim.
		return state.NodeSucceeded{Result: known.Exact.Result(rec.Outcome)}, nil
	}
	isKnown := isParent(job, rec.Commit) || known.Latest != nil && known.Latest.Commit == rec.Commit
	if !isKnown {
		if err := f.commitAgain(ctx, rec); err != nil {
			return nil, err
		}
	}
	if err := rec.Write(repo, known.Latest); err != nil {
		return nil, err
	}
	if current, _ := resolve(repo, job.CheckpointRef()); current != "" && f.checkpoints[current] {
		_ = repo.Update(git.Update{Ref: job.CheckpointRef()}) // the record outranks a checkpoint that stays
	}
	return state.NodeSucceeded{Result: rec.Result(rec.Outcome)}, nil
}

// commitAgain gives rec a commit of the user's in place of the worker's.
func (f *follower) commitAgain(ctx context.Context, rec *record.Record) error {
	repo, theirs := f.engine.Repo, rec.Commit
	commit, err := repo.ReadCommit(string(theirs))
	if err != nil {
		return err
	}
	isForeign := func(parent git.ID) bool { return !isParent(f.job, parent) }
	if len(commit.Parents) == 0 || slices.ContainsFunc(commit.Parents, isForeign) {
		return wrongRecord()
	}
	rec.Commit, err = repo.CommitAsUser(ctx, commit)
	if err != nil {
		return err
	}
	if rec.Source.Commit == theirs {
		rec.Source.Commit = rec.Commit
	}
	return nil
}

func isRecordOf(rec *record.Record, job *work.Job) bool {
	return record.Name(rec.Plan, rec.Node, rec.Definition) == job.RecordName() &&
		rec.Input == job.Input() &&
		rec.Checks.Sum() == check.Key(job).Sum()
}

func isParent(job *work.Job, commit git.ID) bool {
	return slices.ContainsFunc(job.Parents, func(p work.Parent) bool { return p.Commit == commit })
}

func wrongRecord() error {
	return fault.New(fault.Preflight, "the worker's record is not of the job that it was given: %s", installOneRelease)
}
