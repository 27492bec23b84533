package records

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/share"
)

type SyncCmd struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *SyncCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		exchange, err := records.Sync(env.Ctx, e, p.Config, env.Note)
		if err == nil {
			err = c.print(env, exchange)
		}
		return nameDamage(env, exchange.Damaged, err)
	})
}

func (c *SyncCmd) print(env *cli.Env, exchange share.Exchange) error {
	if c.JSON {
		return cli.PrintJSON(env, exchange)
	}
	env.Printf("%s: fetched %d, pushed %d\n", exchange.Remote, exchange.Fetched, exchange.Pushed)
	return nil
}
