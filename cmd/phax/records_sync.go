package main

import (
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/share"
)

type recordsSyncCmd struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *recordsSyncCmd) Run(a *app) error {
	return a.withProject(func(e *engine.Engine, p *eval.Project) error {
		x, err := a.syncRecords(e, p.Config)
		switch {
		case err != nil:
		case c.JSON:
			err = printJSON(a, x)
		default:
			a.printf("%s: fetched %d, pushed %d\n", x.Remote, x.Fetched, x.Pushed)
		}
		return a.nameDamage(x.Damaged, err)
	})
}

func (a *app) syncRecords(e *engine.Engine, config dag.Config) (share.Exchange, error) {
	if config.Records.Remote == "" {
		return share.Exchange{}, fault.New(fault.Invalid, "no destination is configured for records").Then("phax records init")
	}
	x, err := share.Sync(a.ctx, e.Repo, config.Records.Remote, maskerFor(e, config.Copy))
	for _, name := range x.Diverged {
		a.notef("note: %s has other work for %s; it stays there, and yours stays here", x.Remote, name)
	}
	return x, err
}
