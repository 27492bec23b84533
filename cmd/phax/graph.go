package main

import (
	"phax.dev/phax/cmd/internal/graph"
)

type graphCmd struct {
	Plan   string `arg:"" help:"A plan in CUE, JSON or Markdown."`
	Format string `enum:"text,json,mermaid,dot" default:"text" help:"One of ${enum}."`
	JSON   bool   `help:"The same as --format json."`
	tagFlags
}

func (graphCmd) Help() string {
	return "Only the plan is read, so this needs no configuration and no repository."
}

func (c *graphCmd) Run(a *app) error {
	plan, err := a.plan(bareProject(), c.Plan, c.Tag)
	switch {
	case err != nil:
		return err
	case c.JSON || c.Format == "json":
		return printJSON(a, graph.JSON(plan))
	case c.Format == "mermaid":
		a.printf("%s", graph.Mermaid(plan))
	case c.Format == "dot":
		a.printf("%s", graph.Dot(plan))
	default:
		a.printf("%s", graph.Text(plan))
	}
	return nil
}
