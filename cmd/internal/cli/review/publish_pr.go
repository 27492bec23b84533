package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/graph"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/publish"
	"phax.dev/phax/exec/engine"
)

type PublishPRCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *PublishPRCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		published, err := Publisher(env, e).Publish(env.Ctx, c.Name, p.Config.Publish)
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, published)
		}
		env.Printf("%s\n", published)
		return nil
	})
}

// Publisher returns a publisher that shows its progress.
func Publisher(env *cli.Env, e *engine.Engine) publish.Publisher {
	return publish.Publisher{
		Engine:  e,
		Diagram: graph.Mermaid,
		Notify:  env.Note,
		OnBasePushed: func(commits int, remote string) {
			const note = "note: the branch took along %s that the run started from and %s did not have"
			env.Notef(note, show.Count(commits, "commit"), remote)
		},
	}
}
