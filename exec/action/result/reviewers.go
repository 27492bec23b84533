package result

import (
	"fmt"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// Reviewers sets agents to review the finished runs of an engine.
type Reviewers struct {
	Engine *engine.Engine
	// Routing is called only once an agent is needed.
	Routing func() (dag.Routing, error)
	// Notify is told what a person should know.
	Notify func(message string)
	// OnUpdate and OnRetry are those of the agent.Caller.
	OnUpdate func(providers.Update)
	OnRetry  func(failure string, wait time.Duration)
}

// For returns a reviewer that works under the security that the run was started with, and at the run's cost.
func (r Reviewers) For(run *state.Run, budgets ...*agent.Budget) (review.Reviewer, error) {
	gathered, err := Review(r.Engine, run)
	if err != nil {
		return review.Reviewer{}, err
	}
	return review.Reviewer{
		Repo:   r.Engine.Repo,
		Runs:   r.Engine.Store,
		Run:    run,
		Review: gathered,
		Caller: func(choice dag.Choice) (*agent.Caller, error) { return r.caller(run, choice, budgets) },
		Charge: func(used providers.Usage) { r.charge(run, used) },
	}, nil
}

func (r Reviewers) caller(run *state.Run, choice dag.Choice, budgets agent.Budgets) (*agent.Caller, error) {
	config := run.Spec.Config
	dir, err := visit.Worktree(run, "")
	if err != nil {
		return nil, err
	}
	routing, err := r.Routing()
	if err != nil {
		return nil, err
	}
	routes, err := agent.Resolve(routing, agent.Wish{
		Choice:   choice,
		Mode:     config.Security.Mode,
		Priority: run.Spec.Priority,
		Budgeted: len(budgets) > 0,
	})
	if err != nil {
		return nil, err
	}
	policy := r.Engine.Runner.Policy(config)
	policy.Worktree = dir
	return &agent.Caller{
		Routes:  routes,
		Policy:  policy,
		Limits:  config.Agent,
		Budgets: budgets,
		Masker:  mask.ForRun(r.Engine, run.Spec),
		OnRoute: func(route providers.Route, login providers.Account) {
			r.Notify(fmt.Sprintf("review with %s (%s), on %s", route.Provider, route.Model, login))
		},
		OnUpdate: r.OnUpdate,
		OnRetry:  r.OnRetry,
	}, nil
}

// charge only warns of a failure, since that is no reason to give up an answer that has been paid for.
func (r Reviewers) charge(run *state.Run, used providers.Usage) {
	if err := r.Engine.ChargeReview(run, used); err != nil {
		r.Notify(fmt.Sprintf("warning: the run's cost lacks the $%.2f of this review: %v", used.CostUSD, err))
	}
}
