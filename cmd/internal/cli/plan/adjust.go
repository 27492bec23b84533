package plan

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/agent"
)

type AdjustCmd struct {
	Plan   string `arg:"" help:"The plan to revise."`
	Landed string `required:"" placeholder:"RUN" help:"The finished run whose changes the plan must take in."`
	Model  string `help:"The model, instead of review.code.model."`
	Effort string `help:"Its effort level."`
	Print  bool   `help:"Print the prompt, and open no session."`
	cli.TagFlags
	NewSession bool `hidden:"" help:"Accepted, as every session is new."`
}

func (AdjustCmd) Help() string {
	return "This opens the agent's own interactive session in your checkout, under its own permission prompts. " +
		"phax itself edits nothing."
}

func (c *AdjustCmd) Run(env *cli.Env) error {
	plan, err := env.Plan(cli.BareProject(), c.Plan, c.Tag)
	if err != nil {
		return err
	}
	landed, err := landedRun(env, c.Landed)
	if err != nil {
		return err
	}
	prompt := landed.AdjustPrompt(plan)
	if c.Print {
		env.Printf("%s", prompt)
		return nil
	}
	p, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	choice := cli.ChoiceOver(p.Config.Review.Code, c.Model, c.Effort)
	routes, err := agent.Resolve(routing, agent.Wish{Choice: choice, Mode: p.Config.Security.Mode})
	if err != nil {
		return err
	}
	return env.Attach(visit.NewSession(routes[0], p.Root, prompt))
}
