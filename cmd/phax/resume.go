package main

import (
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type resumeCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	driveFlags
	Yes bool `short:"y" help:"Accepted for old scripts; resume never asks."`
}

func (c *resumeCmd) Run(a *app) error {
	with := state.RunResumed{
		Jobs: orZero(c.Jobs), Executor: dag.ExecutorKind(c.Executor), Priority: c.ProviderPriority,
		BudgetUSD: orZero(c.Budget), DropReview: c.DropReview,
	}
	if err := eval.CheckExecutor(c.Executor); err != nil {
		return a.explain(err)
	}
	// Only the project's config can say what a profile's name means.
	if c.Security != "" {
		project, err := a.project(c.overrides())
		if err != nil {
			return err
		}
		with.Security = &project.Config.Security
	}
	e, err := a.engine()
	if err != nil {
		return err
	}
	defer e.Close()
	run, err := e.Resume(a.ctx, c.Name, with)
	if err != nil {
		return err
	}
	defer run.Close()
	return a.drive(e, []*engine.Run{run}, c.JSON)
}
