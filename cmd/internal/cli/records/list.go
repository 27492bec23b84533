package records

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/record"
)

type ListCmd struct {
	Only string `name:"run" placeholder:"RUN" help:"Only the records of this run or plan."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *ListCmd) Run(env *cli.Env) error {
	return withShelf(env, func(e *engine.Engine, shelf *record.Shelf) error {
		noteUnknownRun(env, e.Store, shelf, c.Only)
		listed := records.List(e.Repo, shelf, c.Only)
		if c.JSON {
			return cli.PrintJSON(env, listed)
		}
		if len(listed) == 0 {
			env.Notef("no records")
			return nil
		}
		rows := [][]string{{"RECORD", "RUN", "PHASE", "COMMIT", "MODEL", "COST", "TIME", "SYNC"}}
		for _, r := range listed {
			rows = append(rows, []string{
				r.Record.Short(), r.Run, r.Phase, r.Commit.Short(), cmp.Or(r.Model, "-"),
				report.Money(r.CostUSD), localMinute(r.Time), string(r.Standing),
			})
		}
		env.Printf("%s", show.Table(rows))
		return nil
	})
}
