package records

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/action/settings"
	"phax.dev/phax/exec/engine"
)

type InitCmd struct {
	Remote     string `placeholder:"NAME|URL" help:"One of this repository's remotes, or the address of another repository. Default: as configured, else origin."`
	AutoPush   *bool  `negatable:"" help:"Sync after every run."`
	Transcript *bool  `negatable:"" help:"Keep agents' transcripts in new records."`
	Local      bool   `help:"Write to phax.local.cue, for this checkout only."`
}

func (c *InitCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		want := p.Config.Records
		want.Remote = cmp.Or(c.Remote, want.Remote, p.Config.Publish.Remote)
		if c.AutoPush != nil {
			want.AutoPush = *c.AutoPush
		}
		if c.Transcript != nil {
			want.Transcript = *c.Transcript
		}
		path := p.ConfigFile(c.Local)
		changed, err := settings.SetRecords(env.Ctx, e.Repo, p, path, want)
		if err != nil {
			return err
		}
		if changed {
			env.Printf("Wrote %s\n", diag.Short(path))
		}
		env.Printf("Records go to %s, with their prompts, handoffs and gate output.\n", want.Remote)
		env.Printf("Next: phax records sync\n")
		return nil
	})
}
