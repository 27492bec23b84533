package inspect

import (
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type LsCmd struct {
	Active     bool `xor:"filter" help:"Only runs that are going, or that wait for a person."`
	Failed     bool `xor:"filter" help:"Only runs that failed or were stopped."`
	ReviewOpen bool `xor:"filter" help:"Only finished runs."`
	Archived   bool `xor:"filter" help:"The archived runs instead."`
	JSON       bool `name:"json" help:"Print JSON."`
}

func (c *LsCmd) Run(env *cli.Env) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	runs := []store.Summary{}
	for _, s := range e.Store.List(c.Archived) {
		if c.shows(s.State) {
			runs = append(runs, s)
		}
	}
	if c.JSON {
		return cli.PrintJSON(env, runs)
	}
	if len(runs) == 0 {
		env.Notef("no runs")
		return nil
	}
	env.Printf("%s", report.List(runs))
	return nil
}

func (c *LsCmd) shows(s state.RunState) bool {
	switch {
	case c.Active:
		return s.Live() || s == state.Waiting
	case c.Failed:
		return slices.Contains([]state.RunState{state.Failed, state.Limited, state.Interrupted, store.Damaged}, s)
	case c.ReviewOpen:
		return s == state.ReviewOpen
	}
	return true
}
