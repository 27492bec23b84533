package work

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Commit returns the job's commit for tree: the parent if nothing changed, the commit
// of the record earlier if it would be made the same way, else a new one.
func (m *Machine) Commit(ctx context.Context, job *Job, tree git.ID, earlier *record.Record) (git.ID, error) {
	var old git.Commit
	if earlier != nil {
		var err error
		old, err = m.Repo.ReadCommit(string(earlier.Commit))
		if err != nil {
			return "", err
		}
	}
	// Most commits are found here, before git is asked about the parents.
	if sameCommit(old, job.commitOn(job.Parents, tree)) {
		return old.ID, nil
	}
	parents, err := independent(ctx, m.Repo, job.Parents)
	if err != nil {
		return "", err
	}
	if len(parents) == 1 && parents[0].Tree == tree {
		return parents[0].Commit, nil
	}
	commit := job.commitOn(parents, tree)
	if sameCommit(old, commit) {
		return old.ID, nil
	}
	return m.Repo.CommitAsUser(ctx, commit)
}

func sameCommit(a, b git.Commit) bool {
	return a.Tree == b.Tree && slices.Equal(a.Parents, b.Parents) && a.Message == b.Message
}

// independent leaves out the parents that another holds, as happens when a phase made no commit.
func independent(ctx context.Context, repo *git.Repo, parents []Parent) ([]Parent, error) {
	if len(parents) == 1 {
		return parents, nil
	}
	wanted, err := repo.Independent(ctx, commitsOf(parents))
	if err != nil {
		return nil, err
	}
	var kept []Parent
	for _, p := range parents {
		if wanted[p.Commit] {
			kept = append(kept, p)
		}
		// Two parents may be the same commit.
		delete(wanted, p.Commit)
	}
	return kept, nil
}
