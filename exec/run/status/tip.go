package status

import (
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Tip returns the commit that a finished run's branch has now, or "" if it is gone.
// Any other run has only the commit that it knows of.
func Tip(repo *git.Repo, run *state.Run) (git.ID, error) {
	if run.State != state.ReviewOpen {
		return git.ID(run.Commit), nil
	}
	tip, err := repo.ReadCommit("refs/heads/" + run.Spec.Branch())
	return tip.ID, err
}

// At is Of for a run whose branch is at tip: what a person has moved it to is not verified.
func At(run *state.Run, tip git.ID) Run {
	r := Of(run)
	if string(tip) != run.Commit {
		r.Verified, r.Verification = false, "not verified"
	}
	return r
}
