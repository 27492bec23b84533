package main

import (
	"cmp"
	"os"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/run/state"
)

type shellCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
}

func (c *shellCmd) Run(a *app) error {
	return a.withRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		dir, err := worktreeOf(run, c.Phase)
		if err != nil {
			return err
		}
		a.notef("Starting a shell in %s, outside phax's sandbox. Leave it with exit.", dir)
		return a.attach(e.Repo.Root, dir, proc.Environ(), cmp.Or(os.Getenv("SHELL"), "sh"))
	})
}
