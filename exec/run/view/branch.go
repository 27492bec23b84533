package view

import (
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Read is Of with the tip that a finished run's branch really has.
// Any other run has only the commit that it knows of.
func Read(repo *git.Repo, run *state.Run) (*Run, error) {
	v := Of(run)
	if run.State != state.ReviewOpen {
		return v, nil
	}
	tip, err := repo.ReadCommit("refs/heads/" + run.Spec.Branch())
	if err != nil {
		return nil, err
	}
	v.Tip = tip.ID
	return v, nil
}

// Moved reports whether a person has moved or deleted the branch since the run gave it its result.
func (v *Run) Moved() bool { return string(v.Tip) != v.Commit }

// Verification says whether the project's gates have passed on the branch's tip.
type Verification string

// The verifications.
const (
	Verified       Verification = "verified"
	NoResultYet    Verification = "no result yet"
	OnlyPhaseGates Verification = "only phases' own gates"
	NotVerified    Verification = "not verified"
)

// Verification is Verified only if the project's gates passed on exactly Tip.
func (v *Run) Verification() Verification {
	plan := &v.Spec.Plan
	switch {
	case v.Moved():
		return NotVerified
	case len(plan.Gates) > 0 && v.State == state.ReviewOpen:
		return Verified
	case len(plan.Gates) > 0:
		return NoResultYet
	case slices.ContainsFunc(plan.Phases, func(p dag.Phase) bool { return len(p.Gates) > 0 }):
		return OnlyPhaseGates
	}
	return NotVerified
}
