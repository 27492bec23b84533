package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type EnterCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
}

func (c *EnterCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		sessions, err := visit.Sessions(env.Ctx, e.Repo, run)
		if err != nil {
			return err
		}
		n, err := visit.MostUrgent(run, sessions)
		if err != nil {
			return err
		}
		return enter(env, e, run, n)
	})
}
