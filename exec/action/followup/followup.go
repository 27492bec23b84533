// Package followup does what the configuration asks for once a run has stopped:
// it shares the records, has the result judged, and publishes it.
package followup

import (
	"context"
	"fmt"

	"phax.dev/phax/exec/action/publish"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/action/result"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// Steps holds what does each step.
type Steps struct {
	Engine    *engine.Engine
	Reviewers result.Reviewers
	Publisher publish.Publisher
	// Notify is told what a step has done.
	Notify func(message string)
	// OnFailure is told of a step that has failed, which leaves the run as good as it was.
	OnFailure func(Failure)
}

// Failure is a step that has failed.
type Failure struct {
	// Setting is what asked for the step, and Again the command that repeats it.
	Setting, Again string
	Cause          *fault.Error
}

// Do takes the steps that apply to a run, whose lock must be free.
func (s Steps) Do(ctx context.Context, run *state.Run) {
	config := run.Spec.Config
	finished := run.State == state.ReviewOpen
	for _, step := range []struct {
		wanted         bool
		setting, again string
		do             func(context.Context, *state.Run) error
	}{
		// The finished phases of a run that failed are paid for, and worth sharing too.
		{config.Records.AutoPush, "records.autoPush", "phax records sync", s.shareRecords},
		{
			finished && config.Review.AutoCompliance,
			"review.compliance", "phax review-compliance " + run.Spec.Name, s.judge,
		},
		{finished && config.Publish.Auto, "publish.auto", "phax publish-pr " + run.Spec.Name, s.publish},
	} {
		if !step.wanted || ctx.Err() != nil {
			continue
		}
		if err := step.do(ctx, run); err != nil {
			s.OnFailure(Failure{Setting: step.setting, Again: step.again, Cause: fault.From(err)})
		}
	}
}

func (s Steps) shareRecords(ctx context.Context, run *state.Run) error {
	exchange, err := records.Sync(ctx, s.Engine, run.Spec.Config, s.Notify)
	if err != nil {
		return err
	}
	s.Notify(fmt.Sprintf("records: pushed %d to %s", exchange.Pushed, exchange.Remote))
	if len(exchange.Damaged) > 0 {
		return fault.New(fault.Damaged, "damaged records were passed over")
	}
	return nil
}

// judge holds the review, which nobody is there to watch, to what is left of the run's budget.
func (s Steps) judge(ctx context.Context, run *state.Run) error {
	var budgets agent.Budgets
	if run.Spec.BudgetUSD > 0 {
		budgets = agent.Budgets{{
			LeftUSD: run.Spec.BudgetUSD - run.Usage.CostUSD,
			Stop:    dialog.OverBudget(run.Spec.Name),
		}}
	}
	reviewer, err := s.Reviewers.For(run, budgets...)
	if err != nil {
		return err
	}
	compliance, err := reviewer.Compliance(ctx, run.Spec.Config.Review.Compliance, false)
	if err != nil {
		return err
	}
	s.Notify(fmt.Sprintf("compliance: %s; see phax review-handoff %s", compliance.Verdict, run.Spec.Name))
	return nil
}

func (s Steps) publish(ctx context.Context, run *state.Run) error {
	published, err := s.Publisher.Publish(ctx, run.Spec.Name, run.Spec.Config.Publish)
	if err != nil {
		return err
	}
	run.PullRequest = string(published.URL)
	s.Notify(published.String())
	return nil
}
