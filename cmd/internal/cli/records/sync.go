package records

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/mask"
	"phax.dev/phax/exec/repo/share"
)

type SyncCmd struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *SyncCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		x, err := SyncRecords(env, e, p.Config)
		switch {
		case err != nil:
		case c.JSON:
			err = cli.PrintJSON(env, x)
		default:
			env.Printf("%s: fetched %d, pushed %d\n", x.Remote, x.Fetched, x.Pushed)
		}
		return nameDamage(env, x.Damaged, err)
	})
}

func SyncRecords(env *cli.Env, e *engine.Engine, config dag.Config) (share.Exchange, error) {
	if config.Records.Remote == "" {
		return share.Exchange{}, fault.New(fault.Invalid, "no destination is configured for records").Then("phax records init")
	}
	x, err := share.Sync(env.Ctx, e.Repo, config.Records.Remote, mask.ForFiles(e, config.Copy))
	for _, name := range x.Diverged {
		env.Notef("note: %s has other work for %s; it stays there, and yours stays here", x.Remote, name)
	}
	return x, err
}
