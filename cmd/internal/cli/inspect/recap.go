package inspect

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

// PrintRecap prints a run's phases, what a reviewer should know, and where its result is.
func PrintRecap(env *cli.Env, run *state.Run) {
	env.Printf("%s", report.Recap(view.Of(run), false))
}
