package main

import (
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// printRecap prints a run's phases, what a reviewer should know, and where its result is.
func (a *app) printRecap(run *state.Run) {
	a.printf("%s", report.Recap(run, git.ID(run.Commit), false))
}
