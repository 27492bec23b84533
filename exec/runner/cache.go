package runner

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Known is what git already holds for a job.
type Known struct {
	// Latest is the definition's last record, and Usable says that no force has ruled it out.
	Latest *record.Record
	Usable bool
	// Exact is a record of that work which passed the job's checks on the job's input.
	Exact *record.Record
	// Unfinished is work to go on from; spent is a checkpoint that no longer is.
	Unfinished, spent *record.Checkpoint
}

// Lookup finds the records and the saved work of a job.
func Lookup(repo *git.Repo, job *Job) (k Known, err error) {
	if k.Latest, err = record.Find(repo, job.RecordName()); err != nil {
		return k, err
	}
	force := job.Node.Force
	k.Usable = k.Latest != nil && (force == "" || k.Latest.Force == force)
	saved, err := record.LoadCheckpoint(repo, job.CheckpointRef())
	if err != nil {
		return k, err
	}
	if saved != nil && saved.After == k.latestID() && (force == "" || saved.Force == force) {
		k.Unfinished = saved
	} else {
		k.spent = saved
	}
	// A forced run that is under way has been paid for, and is newer than any record.
	if k.Usable && (k.Unfinished == nil || k.Unfinished.WorkID == k.Latest.WorkID) {
		k.Exact, err = k.Latest.Matching(repo, job.Input(), job.Checks())
	}
	return k, err
}

func (k Known) latestID() git.ID {
	if k.Latest == nil {
		return ""
	}
	return k.Latest.ID
}

// Cached returns the job's result if a record makes all work needless.
func (r *Runner) Cached(ctx context.Context, job *Job) (*state.Result, error) {
	known, err := Lookup(r.repo, job)
	if err != nil || known.Exact == nil {
		return nil, err
	}
	return r.reuse(ctx, job, known)
}

func (r *Runner) reuse(ctx context.Context, job *Job, known Known) (*state.Result, error) {
	rec := *known.Exact
	commit, err := r.commit(ctx, job, rec.Tree, &rec)
	if err != nil {
		return nil, err
	}
	if commit != rec.Commit {
		rec.Commit, rec.Run, rec.Outcome, rec.Force = commit, job.Run, state.Cached, known.Latest.Force
		if len(job.Parents) == 1 {
			rec.Start = job.Parents[0].Commit
		}
		if err := rec.Write(r.repo, known.Latest); err != nil {
			return nil, err
		}
	}
	result := rec.Result(state.Cached)
	return &result, nil
}

// commit returns the node's commit for tree: the parent if nothing changed, the
// commit of the record earlier if it would be made the same way, else a new one.
func (r *Runner) commit(ctx context.Context, job *Job, tree git.ID, earlier *record.Record) (git.ID, error) {
	var old git.Commit
	if earlier != nil {
		var err error
		if old, err = r.repo.ReadCommit(string(earlier.Commit)); err != nil {
			return "", err
		}
	}
	isOld := func(parents []Parent) bool {
		return old.Tree == tree && slices.Equal(old.Parents, commitsOf(parents)) && old.Message == job.message(len(parents) > 1)
	}
	if isOld(job.Parents) {
		return old.ID, nil
	}
	parents, err := r.independent(ctx, job.Parents)
	switch {
	case err != nil:
		return "", err
	case len(parents) == 1 && parents[0].Tree == tree:
		return parents[0].Commit, nil
	case isOld(parents):
		return old.ID, nil
	}
	return r.repo.CommitAsUser(ctx, git.Commit{Tree: tree, Parents: commitsOf(parents), Message: job.message(len(parents) > 1)})
}

// independent leaves out the parents that another holds, as happens when a phase made no commit.
func (r *Runner) independent(ctx context.Context, parents []Parent) ([]Parent, error) {
	if len(parents) == 1 {
		return parents, nil
	}
	wanted, err := r.repo.Independent(ctx, commitsOf(parents))
	return slices.DeleteFunc(slices.Clone(parents), func(p Parent) bool {
		keep := wanted[p.Commit]
		delete(wanted, p.Commit)
		return !keep
	}), err
}

func commitsOf(parents []Parent) []git.ID {
	commits := make([]git.ID, len(parents))
	for i, p := range parents {
		commits[i] = p.Commit
	}
	return commits
}
