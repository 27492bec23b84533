package main

import (
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
)

// afterRun does what the configuration asks for once a run has stopped, and returns
// why the run is not finished, if it is not. The run's lock is free.
func (a *app) afterRun(e *engine.Engine, run *state.Run) error {
	config := run.Spec.Config
	// The finished phases of a run that failed are paid for, and worth sharing too.
	if config.Records.AutoPush && a.ctx.Err() == nil {
		x, err := a.syncRecords(e, config)
		if err == nil {
			a.notef("records: pushed %d to %s", x.Pushed, x.Remote)
		}
		if err == nil && len(x.Damaged) > 0 {
			err = fault.New(fault.Damaged, "damaged records were passed over")
		}
		a.warn("records.autoPush", err, "phax records sync")
	}
	if stop := run.Stop(); stop != nil {
		return stop
	}
	if run.State != state.ReviewOpen {
		return nil
	}
	if config.Review.AutoCompliance && a.ctx.Err() == nil {
		a.warn("review.compliance", a.judgeAfterRun(e, run), "phax review-compliance "+run.Spec.Name)
	}
	if config.Publish.Auto && a.ctx.Err() == nil {
		p, err := a.publish(e, run.Spec.Name, config.Publish)
		if err == nil {
			run.PullRequest = string(p.URL)
			a.notef("%s", p)
		}
		a.warn("publish.auto", err, "phax publish-pr "+run.Spec.Name)
	}
	return nil
}

// judgeAfterRun holds the review, which nobody is there to watch, to what is left of the run's budget.
func (a *app) judgeAfterRun(e *engine.Engine, run *state.Run) error {
	r, err := a.reviewer(e, run)
	if err != nil {
		return err
	}
	if budget, unbounded := run.Spec.BudgetUSD, r.Call; budget > 0 {
		r.Call = func(choice dag.Choice) (agent.Call, error) {
			left := budget - run.Usage.CostUSD
			if left <= 0 {
				return agent.Call{}, runner.OverBudget(run.Spec.Name)
			}
			call, err := unbounded(choice)
			call.Request.BudgetUSD = left
			return call, err
		}
	}
	c, err := r.Compliance(a.ctx, run.Spec.Config.Review.Compliance, false)
	if err == nil {
		a.notef("compliance: %s; see phax review-handoff %s", c.Verdict, run.Spec.Name)
	}
	return err
}

// warn reports a failure that leaves the run as good as it was.
func (a *app) warn(setting string, err error, again string) {
	if err == nil {
		return
	}
	stop := fault.From(err)
	if a.notef("warning: %s failed: %s", setting, stop.Message); stop.Detail != "" {
		a.notef("%s", term.Indent(stop.Detail, "  | "))
	}
	a.notef("Next: %s", again)
}
