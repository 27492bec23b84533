package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type ApproveCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" help:"The phase that waits for approval."`
}

func (c *ApproveCmd) Run(env *cli.Env) error {
	return tell(env, c.Name, c.Phase, state.Approved{}, "approval")
}

// tell gives a person's word to a node that waits for it.
func tell(env *cli.Env, name, phase string, event state.Event, what string) error {
	return env.WithRun(name, func(e *engine.Engine, run *state.Run) error {
		n, err := store.FindNode(run, phase)
		if err != nil {
			return err
		}
		sig := state.Signal{Node: n.ID, Event: event}
		if state.Reduce(run, sig).Disposition == state.Rejected {
			return fault.New(fault.Invalid, "%s is not waiting for your %s: its state is %s", n.Label(), what, n.State).Then("phax status %s", name)
		}
		live, err := e.Store.Tell(name, sig)
		if err != nil {
			return err
		}
		if env.Printf("%s has your %s.\n", n.Label(), what); !live && run.State != state.ReviewOpen {
			env.Printf("Next: phax resume %s\n", name)
		}
		return nil
	})
}
