package main

import (
	"phax.dev/phax/cmd/internal/live"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
)

type statusCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Watch bool   `short:"w" help:"Show the run live until it stops. Ctrl-C ends only the watching."`
	All   bool   `help:"List every phase and note of a large plan."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

func (c *statusCmd) Run(a *app) error {
	return a.withRun(c.Name, func(e *engine.Engine, run *state.Run) (err error) {
		if c.Watch && run.State.Live() {
			if err := c.watch(a, e.Store); err != nil {
				return err
			}
			if run, err = e.Store.Read(c.Name); err != nil {
				return err
			}
		}
		tip, err := status.Tip(e.Repo, run)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(a, status.At(run, tip))
		}
		a.printf("%s", report.Recap(run, tip, c.All))
		if stop := run.Stop(); stop != nil {
			a.printf("%s\n", stop.Message)
			if stop.Detail != "" {
				a.printf("%s\n", term.Indent(stop.Detail, "  | "))
			}
			a.printf("Next: %s\n", stop.Next)
		}
		return nil
	})
}

func (c *statusCmd) watch(a *app, s store.Store) error {
	follower := s.Follow(c.Name)
	if a.Verbose || !live.Suits(a.stderr) || !live.Suits(a.stdout) {
		// The lines begin with the run's past, as they did where it was started.
		follower.Observe = a.progressLines("")
	} else {
		board := live.NewBoard(s)
		follower.Observe = board.Add()
		defer board.Show(a.ctx, live.Options{Terminal: a.stderr, Watching: true})()
	}
	err := follower.UntilStopped(a.ctx, func() (bool, error) { return false, nil })
	if a.ctx.Err() != nil {
		return reported(fault.Interrupted)
	}
	return err
}
