package plan

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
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
	return "This opens the agent's own interactive session in your checkout, under its own permission prompts. phax itself edits nothing."
}

func (c *AdjustCmd) Run(env *cli.Env) error {
	plan, err := env.Plan(cli.BareProject(), c.Plan, c.Tag)
	if err != nil {
		return err
	}
	run, changed, err := landedRun(env, c.Landed)
	if err != nil {
		return err
	}
	prompt := adjustPrompt(plan, run, changed)
	if c.Print {
		env.Printf("%s", prompt)
		return nil
	}
	p, err := env.Project(eval.Overrides{})
	if err != nil {
		return err
	}
	chosen, err := routeFor(env, p, dag.Choice{Model: c.Model, Effort: c.Effort}, p.Config.Review.Code, nil)
	if err != nil {
		return err
	}
	argv, environ := agent.Interactive(chosen, providers.Session{}, p.Root, p.Root, prompt)
	return env.Attach(p.Root, p.Root, environ, argv...)
}

func adjustPrompt(plan *dag.Plan, run *state.Run, changed []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Help me bring the phax plan %s up to date. The run %s has finished since it was written.\n\n", plan.Path, run.Spec.Name)
	fmt.Fprintf(&b, "That run changed %s. Read its changes with: git diff %s %s\n", cmp.Or(cli.SomeFiles(changed), "no file"), run.Spec.Base, run.Commit)
	if shared := overlap.Of(plan).Covered(changed); len(shared) > 0 {
		fmt.Fprintf(&b, "Of those files, the plan names %s.\n", cli.SomeFiles(shared))
	}
	fmt.Fprintf(&b, "\nFind what in the plan no longer holds: work that is done, files and names that have moved, decisions that were made "+
		"otherwise. Propose the edits, and make them once I agree. Edit only the plan, do not carry it out, and leave its status and "+
		"approval to me. Check the result with: phax vet %s\n", dag.Quote(plan.Path))
	return b.String()
}
