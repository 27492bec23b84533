package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/cli/records"
	reviewcmd "phax.dev/phax/cmd/internal/cli/review"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// afterRun does what the configuration asks for once a run has stopped, and returns
// why the run is not finished, if it is not. The run's lock is free.
func afterRun(env *cli.Env, e *engine.Engine, run *state.Run) error {
	config := run.Spec.Config
	// The finished phases of a run that failed are paid for, and worth sharing too.
	if config.Records.AutoPush && env.Ctx.Err() == nil {
		x, err := records.SyncRecords(env, e, config)
		if err == nil {
			env.Notef("records: pushed %d to %s", x.Pushed, x.Remote)
		}
		if err == nil && len(x.Damaged) > 0 {
			err = fault.New(fault.Damaged, "damaged records were passed over")
		}
		warn(env, "records.autoPush", err, "phax records sync")
	}
	if stop := run.Stop(); stop != nil {
		return stop
	}
	if run.State != state.ReviewOpen {
		return nil
	}
	if config.Review.AutoCompliance && env.Ctx.Err() == nil {
		warn(env, "review.compliance", judgeAfterRun(env, e, run), "phax review-compliance "+run.Spec.Name)
	}
	if config.Publish.Auto && env.Ctx.Err() == nil {
		p, err := reviewcmd.Publish(env, e, run.Spec.Name, config.Publish)
		if err == nil {
			run.PullRequest = string(p.URL)
			env.Notef("%s", p)
		}
		warn(env, "publish.auto", err, "phax publish-pr "+run.Spec.Name)
	}
	return nil
}

// judgeAfterRun holds the review, which nobody is there to watch, to what is left of the run's budget.
func judgeAfterRun(env *cli.Env, e *engine.Engine, run *state.Run) error {
	r, err := reviewcmd.Reviewer(env, e, run)
	if err != nil {
		return err
	}
	if budget, unbounded := run.Spec.BudgetUSD, r.Call; budget > 0 {
		r.Call = func(choice dag.Choice) (agent.Call, error) {
			left := budget - run.Usage.CostUSD
			if left <= 0 {
				return agent.Call{}, dialog.OverBudget(run.Spec.Name)
			}
			call, err := unbounded(choice)
			call.Request.BudgetUSD = left
			return call, err
		}
	}
	c, err := r.Compliance(env.Ctx, run.Spec.Config.Review.Compliance, false)
	if err == nil {
		env.Notef("compliance: %s; see phax review-handoff %s", c.Verdict, run.Spec.Name)
	}
	return err
}

// warn reports a failure that leaves the run as good as it was.
func warn(env *cli.Env, setting string, err error, again string) {
	if err == nil {
		return
	}
	stop := fault.From(err)
	if env.Notef("warning: %s failed: %s", setting, stop.Message); stop.Detail != "" {
		env.Notef("%s", term.Indent(stop.Detail, "  | "))
	}
	env.Notef("Next: %s", again)
}
