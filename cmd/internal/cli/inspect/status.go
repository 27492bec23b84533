// Package inspect holds the commands that show how runs stand.
package inspect

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/live"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

type StatusCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Watch bool   `short:"w" help:"Show the run live until it stops. Ctrl-C ends only the watching."`
	All   bool   `help:"List every phase and note of a large plan."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

func (c *StatusCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) (err error) {
		if c.Watch && run.State.Live() {
			if err := c.watch(env, e.Store); err != nil {
				return err
			}
			run, err = e.Store.Read(c.Name)
			if err != nil {
				return err
			}
		}
		v, err := view.Read(e.Repo, run)
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, status.Of(v))
		}
		env.Printf("%s", report.Recap(v, c.All))
		if stop := v.Stop; stop != nil {
			env.Printf("%s\n", stop.Message)
			if stop.Detail != "" {
				env.Printf("%s\n", term.Indent(stop.Detail, "  | "))
			}
			env.Printf("Next: %s\n", stop.Next)
		}
		return nil
	})
}

func (c *StatusCmd) watch(env *cli.Env, s store.Store) error {
	follower := s.Follow(c.Name)
	if env.Verbose || !live.Suits(env.Stderr) || !live.Suits(env.Stdout) {
		// The lines begin with the run's past, as they did where it was started.
		follower.Observe = progressLines(env, "")
	} else {
		board := live.NewBoard(s)
		follower.Observe = board.Add()
		hide := board.Show(env.Ctx, live.Options{Terminal: env.Stderr, Watching: true})
		defer hide()
	}
	err := follower.UntilStopped(env.Ctx, func() (bool, error) { return false, nil })
	if env.Ctx.Err() != nil {
		return cli.Reported(fault.Interrupted)
	}
	return err
}
