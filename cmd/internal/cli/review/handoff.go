package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
)

type HandoffCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *HandoffCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		r, err := review.Of(e.Repo, e.Store, run, mask.ForRun(e, run.Spec))
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, r)
		}
		env.Printf("%s", r.Markdown())
		return nil
	})
}
