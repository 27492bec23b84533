package review

import (
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

type EnterCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
}

func (c *EnterCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		sessions, err := sessionsOf(env, e, run)
		if err != nil {
			return err
		}
		if len(sessions) == 0 {
			return fault.New(fault.Invalid, "run %s has no agent session", c.Name).Then("phax shell %s", c.Name)
		}
		i := slices.IndexFunc(sessions, func(s phaseSession) bool { return s.State == state.Broken })
		if i < 0 {
			i = slices.IndexFunc(sessions, func(s phaseSession) bool { return s.State == state.AwaitingAnswer })
		}
		if i < 0 {
			i = slices.IndexFunc(sessions, func(s phaseSession) bool { return run.Node(s.Phase).Result == nil })
		}
		if i < 0 {
			i = len(sessions) - 1
		}
		return enter(env, e, run, run.Node(sessions[i].Phase))
	})
}
