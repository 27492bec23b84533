package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/cli/review"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/action/followup"
	"phax.dev/phax/exec/engine"
)

// afterRun does what the configuration asks for once a run has stopped, and returns
// why the run is not finished, if it is not. The run's lock is free.
func afterRun(env *cli.Env, e *engine.Engine, run *engine.Driver) error {
	steps := followup.Steps{
		Engine:    e,
		Reviewers: review.Reviewers(env, e),
		Publisher: review.Publisher(env, e),
		Notify:    env.Note,
		OnFailure: func(f followup.Failure) { warnOf(env, f) },
	}
	steps.Do(env.Ctx, run.State())
	stop := run.State().Stop()
	if stop == nil {
		return nil
	}
	if back := run.WayBack(); back != "" {
		stop.Next += "\nOr, to go back to the work that had passed: " + back
	}
	return stop
}

func warnOf(env *cli.Env, f followup.Failure) {
	env.Notef("warning: %s failed: %s", f.Setting, f.Cause.Message)
	if f.Cause.Detail != "" {
		env.Note(term.Indent(f.Cause.Detail, "  | "))
	}
	env.Notef("Next: %s", f.Again)
}
