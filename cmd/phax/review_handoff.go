package main

import (
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
)

type reviewHandoffCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *reviewHandoffCmd) Run(a *app) error {
	return a.withRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		r, err := review.Of(e.Repo, e.Store, run, runMasker(e, run.Spec))
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(a, r)
		}
		a.printf("%s", r.Markdown())
		return nil
	})
}
