// Package result opens what a finished run has left, for those who review or publish it.
package result

import (
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
)

// Review returns the review of a run that has left a branch, and refuses any other run.
func Review(e *engine.Engine, run *state.Run) (*review.Review, error) {
	if run.State != state.ReviewOpen {
		const none = "run %s has no result to review: its state is %s"
		return nil, fault.New(fault.Invalid, none, run.Spec.Name, run.State).Then("%s", wayToResult(run))
	}
	r, err := review.Of(e.Repo, e.Store, run, mask.ForRun(e, run.Spec))
	if err == nil && r.Tip == "" {
		return nil, fault.New(fault.UnsafeGit, "the branch %s is gone", r.Branch).
			Then("git branch %s %s", r.Branch, r.Commit.Short())
	}
	return r, err
}

func wayToResult(run *state.Run) string {
	if stop := run.Stop(); stop != nil {
		return stop.Next
	}
	switch {
	case run.State.Live():
		return "phax status " + run.Spec.Name + " --watch"
	case run.State == state.Completed:
		return "run the plan without --only"
	}
	return run.Spec.Command
}
