package records

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/record"
)

type StatusCmd struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *StatusCmd) Run(env *cli.Env) error {
	p, err := env.Project(eval.Overrides{})
	if err != nil {
		return err
	}
	return withShelf(env, func(e *engine.Engine, shelf *record.Shelf) error {
		s, err := records.StatusOf(env.Ctx, e.Repo, shelf, p.Config.Records)
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, s)
		}
		printStatus(env, s)
		return nil
	})
}

func printStatus(env *cli.Env, s records.Status) {
	env.Printf("remote:      %s\n", cmp.Or(s.Remote, "none; nothing is pushed"))
	env.Printf("autoPush:    %t\n", s.AutoPush)
	env.Printf("transcript:  %t\n", s.Transcript)
	env.Printf("records:     %d (%d unpushed, %d shared, %d fetched, %d diverged)\n",
		s.Records, s.Unpushed, s.Shared, s.Fetched, s.Diverged)
	env.Printf("checkpoints: %d\n", s.Checkpoints)
	env.Printf("saved work:  %d\n", s.Saved)
	if s.Remote == "" {
		env.Printf("To share them: phax records init\n")
	} else if s.Unpushed > 0 {
		env.Printf("Next: phax records sync\n")
	}
}
