package plan

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/graph"
)

type GraphCmd struct {
	Plan   string `arg:"" help:"A plan in CUE, JSON or Markdown."`
	Format string `enum:"text,json,mermaid,dot" default:"text" help:"One of ${enum}."`
	JSON   bool   `help:"The same as --format json."`
	cli.TagFlags
}

func (GraphCmd) Help() string {
	return "Only the plan is read, so this needs no configuration and no repository."
}

func (c *GraphCmd) Run(env *cli.Env) error {
	plan, err := env.Plan(cli.BareProject(), c.Plan, c.Tag)
	switch {
	case err != nil:
		return err
	case c.JSON || c.Format == "json":
		return cli.PrintJSON(env, graph.JSON(plan))
	case c.Format == "mermaid":
		env.Printf("%s", graph.Mermaid(plan))
	case c.Format == "dot":
		env.Printf("%s", graph.Dot(plan))
	default:
		env.Printf("%s", graph.Text(plan))
	}
	return nil
}
