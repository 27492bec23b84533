package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type EnterPhaseCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" help:"The phase."`
}

func (c *EnterPhaseCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		n, err := store.FindNode(run, c.Phase)
		if err != nil {
			return err
		}
		return enter(env, e, run, n)
	})
}

func enter(env *cli.Env, e *engine.Engine, run *state.Run, n *state.Node) error {
	place, err := visit.PlaceOf(env.Ctx, e.Repo, run, n)
	if err != nil {
		return err
	}
	if place.Owner != nil {
		env.Notef("What you change here becomes part of %s with phax resume %s.", place.Owner.Label(), run.Spec.Name)
	}
	release, err := visit.Hold(e.Store, run)
	if err != nil {
		return err
	}
	defer release()
	return join(env, e.Repo.Root, place, "")
}

// join hands the terminal to an agent's CLI, with first as the person's first message, if set.
func join(env *cli.Env, root string, place visit.Place, first string) error {
	routing, err := env.Routing(cli.BareProject())
	if err != nil {
		return err
	}
	program, err := place.Program(routing, root, first)
	if err != nil {
		return err
	}
	env.Notef("Opening %s in %s, under its own settings and outside phax's sandbox.", place.Session.Provider, place.Dir)
	return env.Attach(program)
}
