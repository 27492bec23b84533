package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type ResumeCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	driveFlags
	Yes bool `short:"y" help:"Accepted for old scripts; resume never asks."`
}

func (c *ResumeCmd) Run(env *cli.Env) error {
	with := state.RunResumed{
		Jobs:       orZero(c.Jobs),
		Executor:   dag.ExecutorKind(c.Executor),
		Priority:   c.ProviderPriority,
		BudgetUSD:  orZero(c.Budget),
		DropReview: c.DropReview,
	}
	if err := eval.CheckExecutor(c.Executor); err != nil {
		return env.Explain(err)
	}
	// Only the project's config can say what a profile's name means.
	if c.Security != "" {
		project, err := env.Project(c.overrides())
		if err != nil {
			return err
		}
		with.Security = &project.Config.Security
	}
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	run, err := e.Resume(env.Ctx, c.Name, with)
	if err != nil {
		return err
	}
	defer run.Close()
	return drive(env, e, []*engine.Driver{run}, c.JSON)
}
