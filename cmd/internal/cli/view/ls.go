package view

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"phax.dev/phax/cmd/internal/cli"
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
	runs := slices.DeleteFunc(append([]store.Summary{}, e.Store.List(c.Archived)...), func(s store.Summary) bool { return !c.shows(s.State) })
	if c.JSON {
		return cli.PrintJSON(env, runs)
	}
	if len(runs) == 0 {
		env.Notef("no runs")
		return nil
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RUN\tSTATE\tPHASES\tCOST\tUPDATED")
	for _, s := range runs {
		if s.State == store.Damaged {
			_, _ = fmt.Fprintf(table, "%s\t%s\t-\t-\tsee phax status %[1]s\n", s.Name, s.State)
			continue
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d/%d\t$%.2f\t%s\n", s.Name, s.State, s.Done, s.Phases, s.CostUSD, s.Updated.Local().Format("2006-01-02 15:04"))
	}
	_ = table.Flush()
	env.Printf("%s", out.String())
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
