package runner

import (
	"context"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/produce"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Lookup finds a job's earlier work. Its Course is the cache's decision, which a prediction follows too.
func Lookup(repo *git.Repo, job *work.Job) (work.Earlier, error) {
	kind, err := produce.KindOf(job)
	if err != nil {
		return work.Earlier{}, err
	}
	demand := work.Demand{Checks: check.Key(job), Repeats: kind.Repeats, Original: kind.Original}
	return work.FindEarlier(repo, job, demand)
}

// Cached returns the job's result if a record makes all work needless, and else nil.
func (r *Runner) Cached(ctx context.Context, job *work.Job) (*state.Result, error) {
	earlier, err := Lookup(r.Repo, job)
	if err != nil || earlier.Course() != work.Reuse {
		return nil, err
	}
	result, err := r.reuse(ctx, job, earlier)
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// reuse gives the recorded tree a commit on the job's parents, and a new record if that commit is new.
func (r *Runner) reuse(ctx context.Context, job *work.Job, earlier work.Earlier) (state.Result, error) {
	rec := *earlier.Exact
	commit, err := r.Commit(ctx, job, rec.Tree, &rec)
	if err != nil {
		return state.Result{}, err
	}
	if commit == rec.Commit {
		return rec.Result(state.Cached), nil
	}
	rec.Commit = commit
	rec.Run = job.Run
	rec.Outcome = state.Cached
	rec.Force = earlier.Latest.Force
	rec.Base = job.Base
	rec.Landing = job.Landing
	rec.Repairs = earlier.Latest.Repairs
	if len(job.Parents) == 1 {
		rec.Start = job.Parents[0].Commit
	}
	if err := rec.Write(r.Repo, earlier.Latest); err != nil {
		return state.Result{}, err
	}
	return rec.Result(state.Cached), nil
}
