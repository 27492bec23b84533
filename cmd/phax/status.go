package main

import (
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/status"
)

type statusCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *statusCmd) Run(a *app) error {
	return a.withRun(c.Name, func(_ *engine.Engine, run *state.Run) error {
		if c.JSON {
			return printJSON(a, status.Of(run))
		}
		a.printRecap(run)
		if stop := run.Stop(); stop != nil {
			a.printf("%s\nNext: %s\n", stop.Message, stop.Next)
		}
		return nil
	})
}
