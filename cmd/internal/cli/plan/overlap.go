package plan

import (
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/action/lifecycle"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type OverlapCmd struct {
	Plans  []string `arg:"" help:"The plans to compare."`
	Landed string   `placeholder:"RUN" help:"Instead, say which of them the real changes of this finished run have outdated."`
	cli.TagFlags
	JSON      bool `help:"Print the result as JSON."`
	NoExtract bool `hidden:"" help:"Accepted, as this command never calls a model."`
}

func (OverlapCmd) Help() string {
	return "The prediction rests on the files that the plans name. Plans in one wave share none."
}

// landedReport says what a run's changes mean for plans.
type landedReport struct {
	Run   string             `json:"run"`
	Plans []lifecycle.Impact `json:"plans"`
}

func (c *OverlapCmd) Run(env *cli.Env) error {
	plans, err := env.Plans(cli.BareProject(), c.Plans, c.Tag)
	if err != nil {
		return err
	}
	if c.Landed != "" {
		return c.printImpact(env, plans)
	}
	predicted := overlap.Predict(plans)
	if c.JSON {
		return cli.PrintJSON(env, predicted)
	}
	env.Printf("%s\n", lifecycle.DescribeOverlap(predicted))
	for i, wave := range predicted.Waves {
		env.Printf("wave %d: %s\n", i+1, strings.Join(wave, ", "))
	}
	return nil
}

func (c *OverlapCmd) printImpact(env *cli.Env, plans []*dag.Plan) error {
	landed, err := landedRun(env, c.Landed)
	if err != nil {
		return err
	}
	var impacts []lifecycle.Impact
	for _, plan := range plans {
		impacts = append(impacts, landed.ImpactOn(plan))
	}
	if c.JSON {
		return cli.PrintJSON(env, landedReport{Run: c.Landed, Plans: impacts})
	}
	for _, impact := range impacts {
		switch {
		case impact.Outdated:
			env.Printf("%s is outdated: %s changed %s\n", impact.Path, c.Landed, lifecycle.SomeFiles(impact.Files))
		case impact.Unknown:
			env.Printf("%s names no files, so nothing can be said of it\n", impact.Path)
		default:
			env.Printf("%s is untouched\n", impact.Path)
		}
	}
	return nil
}

func landedRun(env *cli.Env, name string) (landed lifecycle.Landed, err error) {
	err = env.WithRun(name, func(e *engine.Engine, run *state.Run) (err error) {
		landed, err = lifecycle.Land(env.Ctx, e.Repo, run)
		return err
	})
	return landed, err
}
