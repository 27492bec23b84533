// Package plan holds the commands that write, check and compare plans.
package plan

import (
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/planset"
	"phax.dev/phax/exec/fault"
)

type VetCmd struct {
	Plans []string `arg:"" optional:"" help:"Plans in CUE, JSON or Markdown. Default: plans/*.cue, and the routing files too."`
	Plan  []string `sep:"none" placeholder:"FILE" help:"A plan, as a flag."`
	cli.TagFlags
	JSON bool `help:"Print the findings as JSON."`
}

func (VetCmd) Help() string {
	return "Exit 2 means an error; warnings alone are exit 0. No model is called and nothing is written."
}

func (c *VetCmd) Run(env *cli.Env) error {
	found, err := planset.Vet(env.Ctx, eval.Root("."), slices.Concat(c.Plans, c.Plan), c.Tag)
	if err != nil {
		return err
	}
	if err := c.print(env, found); err != nil {
		return err
	}
	if !found.OK {
		return cli.Reported(fault.Invalid)
	}
	return nil
}

func (c *VetCmd) print(env *cli.Env, found *planset.Report) error {
	if c.JSON {
		return cli.PrintJSON(env, found)
	}
	if len(found.Diagnostics) > 0 {
		env.Notef("%v", found.Diagnostics)
	}
	for _, plan := range found.Plans {
		unit := "phases"
		if plan.Phases == 1 {
			unit = "phase"
		}
		env.Printf("ok  %s (%s, %d %s)\n", plan.File, plan.Name, plan.Phases, unit)
	}
	if found.OK && len(found.Plans) == 0 {
		env.Printf("ok  the configuration (no plan was checked)\n")
	}
	return nil
}
