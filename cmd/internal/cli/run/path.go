package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type PathCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

func (c *PathCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(_ *engine.Engine, run *state.Run) error {
		path, err := visit.Worktree(run, c.Phase)
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, struct {
				Path string `json:"path"`
			}{path})
		}
		env.Printf("%s\n", path)
		return nil
	})
}
