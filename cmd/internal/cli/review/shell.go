package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type ShellCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
}

func (c *ShellCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		dir, err := visit.Worktree(run, c.Phase)
		if err != nil {
			return err
		}
		env.Notef("Starting a shell in %s, outside phax's sandbox. Leave it with exit.", dir)
		return env.Attach(visit.Shell(e.Repo.Root, dir))
	})
}
