package main

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

type adjustPlanCmd struct {
	Plan   string `arg:"" help:"The plan to revise."`
	Landed string `required:"" placeholder:"RUN" help:"The finished run whose changes the plan must take in."`
	Model  string `help:"The model, instead of review.code.model."`
	Effort string `help:"Its effort level."`
	Print  bool   `help:"Print the prompt, and open no session."`
	tagFlags
	NewSession bool `hidden:"" help:"Accepted, as every session is new."`
}

func (adjustPlanCmd) Help() string {
	return "This opens the agent's own interactive session in your checkout, under its own permission prompts. phax itself edits nothing."
}

func (c *adjustPlanCmd) Run(a *app) error {
	plan, err := a.plan(bareProject(), c.Plan, c.Tag)
	if err != nil {
		return err
	}
	run, changed, err := a.landed(c.Landed)
	if err != nil {
		return err
	}
	prompt := adjustPrompt(plan, run, changed)
	if c.Print {
		a.printf("%s", prompt)
		return nil
	}
	p, err := a.project(eval.Overrides{})
	if err != nil {
		return err
	}
	chosen, err := a.routeFor(p, dag.Choice{Model: c.Model, Effort: c.Effort}, p.Config.Review.Code, nil)
	if err != nil {
		return err
	}
	argv, env := agent.Interactive(chosen, providers.Session{}, p.Root, p.Root, prompt)
	return a.attach(p.Root, p.Root, env, argv...)
}

func adjustPrompt(plan *dag.Plan, run *state.Run, changed []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Help me bring the phax plan %s up to date. The run %s has finished since it was written.\n\n", plan.Path, run.Spec.Name)
	fmt.Fprintf(&b, "That run changed %s. Read its changes with: git diff %s %s\n", cmp.Or(someFiles(changed), "no file"), run.Spec.Base, run.Commit)
	if shared := overlap.Of(plan).Covered(changed); len(shared) > 0 {
		fmt.Fprintf(&b, "Of those files, the plan names %s.\n", someFiles(shared))
	}
	fmt.Fprintf(&b, "\nFind what in the plan no longer holds: work that is done, files and names that have moved, decisions that were made "+
		"otherwise. Propose the edits, and make them once I agree. Edit only the plan, do not carry it out, and leave its status and "+
		"approval to me. Check the result with: phax vet %s\n", dag.Quote(plan.Path))
	return b.String()
}
