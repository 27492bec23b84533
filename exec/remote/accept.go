package remote

import (
	"context"
	"slices"

	checks "phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// accept makes a worker's record a local one. The commit is made again here,
// so that it has the user's name and signature, and no worker needs either.
func (f *flight) accept(ctx context.Context, id git.ID) (state.Event, error) {
	repo, job := f.engine.Repo, f.job
	rec, err := record.Load(repo, string(id))
	if err != nil {
		return nil, err
	}
	mismatch := fault.New(fault.Preflight, "the worker's record is not of the job that it was given: install one release of phax and phax-temporal everywhere")
	if rec == nil || record.Name(rec.Plan, rec.Node, rec.Definition) != job.RecordName() || rec.Input != job.Input() || rec.Checks.Sum() != checks.Key(job).Sum() {
		return nil, mismatch
	}
	known, err := runner.Lookup(repo, job)
	if err != nil {
		return nil, err
	}
	if known.Exact != nil {
		// A crash came between the record and the end of the claim.
		return state.NodeSucceeded{Result: known.Exact.Result(rec.Outcome)}, nil
	}
	isParent := func(id git.ID) bool {
		return slices.ContainsFunc(job.Parents, func(p work.Parent) bool { return p.Commit == id })
	}
	if theirs := rec.Commit; !isParent(theirs) && (known.Latest == nil || known.Latest.Commit != theirs) {
		commit, err := repo.ReadCommit(string(theirs))
		if err != nil {
			return nil, err
		}
		if len(commit.Parents) == 0 || slices.ContainsFunc(commit.Parents, func(id git.ID) bool { return !isParent(id) }) {
			return nil, mismatch
		}
		if rec.Commit, err = repo.CommitAsUser(ctx, commit); err != nil {
			return nil, err
		}
		if rec.Source.Commit == theirs {
			rec.Source.Commit = rec.Commit
		}
	}
	if err := rec.Write(repo, known.Latest); err != nil {
		return nil, err
	}
	if current, _ := resolve(repo, job.CheckpointRef()); current != "" && f.checkpoints[current] {
		_ = repo.Update(git.Update{Ref: job.CheckpointRef()}) // one that stays is spent, and does no harm
	}
	return state.NodeSucceeded{Result: rec.Result(rec.Outcome)}, nil
}
