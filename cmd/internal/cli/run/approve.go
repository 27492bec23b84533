package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/steer"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type ApproveCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" help:"The phase that waits for approval."`
}

func (c *ApproveCmd) Run(env *cli.Env) error { return tell(env, c.Name, c.Phase, steer.Approval()) }

func tell(env *cli.Env, name, phase string, word steer.Word) error {
	return env.WithRun(name, func(e *engine.Engine, run *state.Run) error {
		n, err := store.FindNode(run, phase)
		if err != nil {
			return err
		}
		resume, err := steer.Tell(e.Store, run, n, word)
		if err != nil {
			return err
		}
		env.Printf("%s has your %s.\n", n.Label(), word.Noun)
		if resume {
			env.Printf("Next: phax resume %s\n", name)
		}
		return nil
	})
}
