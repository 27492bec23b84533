package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type OpenCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
}

func (c *OpenCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		dir, err := visit.Worktree(run, c.Phase)
		if err != nil {
			return err
		}
		return env.Attach(visit.Opener(e.Repo.Root, dir))
	})
}
