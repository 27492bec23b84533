package main

import (
	"runtime"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/run/state"
)

type openCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
}

func (c *openCmd) Run(a *app) error {
	return a.withRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		dir, err := worktreeOf(run, c.Phase)
		if err != nil {
			return err
		}
		opener := "xdg-open"
		if runtime.GOOS == "darwin" {
			opener = "open"
		}
		return a.attach(e.Repo.Root, dir, proc.Environ(), opener, dir)
	})
}
