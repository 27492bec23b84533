// Package draft has an agent read the checkout and write a plan, and sends its errors back until it is valid.
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/checkout"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
)

// maxDrafts bounds what an agent that never gets it right can spend.
const maxDrafts = 4

// Drafter drafts plans for a project.
type Drafter struct {
	Project *eval.Project
	Routing dag.Routing
	// Choice and Priority select the agent.
	Choice   dag.Choice
	Priority []string
	// Guide teaches the agent how to write a plan.
	Guide string

	// Notify is told what a person should know.
	Notify func(message string)
	// OnUpdate and OnRetry are those of the agent.Caller.
	OnUpdate func(providers.Update)
	OnRetry  func(failure string, wait time.Duration)
}

// Draft is what an agent has written, and what that took.
type Draft struct {
	// Text is the latest draft, or "" if there has been none.
	Text string
	// Plan is what Text compiles to, if it is valid.
	Plan    dag.Plan
	Calls   int
	CostUSD float64
}

// Draft returns a valid plan for a goal. With an error it returns the draft so far, which has been paid for too.
func (d Drafter) Draft(ctx context.Context, goal string) (Draft, error) {
	policy, done := checkout.Policy(ctx, d.Project)
	defer done()
	caller, err := d.caller(policy)
	if err != nil {
		return Draft{}, err
	}
	brief := d.brief(goal)
	question := newQuestion(brief, "work")
	var draft Draft
	for {
		outcome, err := caller.Ask(ctx, question)
		draft.Calls++
		draft.CostUSD = caller.Used.CostUSD
		if err != nil {
			return draft, err
		}
		draft.Text = cmp.Or(planIn(outcome.Message), draft.Text)
		plan, problem := d.vet(ctx, draft.Text)
		if problem == nil {
			draft.Plan = *plan
			return draft, nil
		}
		if draft.Calls == maxDrafts {
			return draft, fault.New(fault.Agent, "the agent gave no valid plan in %d drafts", maxDrafts).
				Showing(problem.Error())
		}
		d.Notify(fmt.Sprintf("Draft %d is not valid; sending the errors back", draft.Calls))
		question = newQuestion(mendPrompt(problem), "fix")
		question.Session = outcome.Session
		question.Recap = recap(brief, draft.Text)
	}
}

func (d Drafter) caller(policy sandbox.Policy) (*agent.Caller, error) {
	if policy.Repo == nil {
		return nil, fault.New(fault.UnsafeGit, "%s is not in a git checkout", d.Project.Root).Then("git init")
	}
	wish := agent.Wish{Choice: d.Choice, Mode: policy.Security.Mode, Priority: d.Priority}
	routes, err := agent.Resolve(d.Routing, wish)
	if err != nil {
		return nil, err
	}
	return &agent.Caller{
		Routes: routes,
		Policy: policy,
		Limits: d.Project.Config.Agent,
		OnRoute: func(route providers.Route, login providers.Account) {
			d.Notify(fmt.Sprintf("Drafting with %s (%s), on %s", route.Model, route.Provider, login))
		},
		OnUpdate: d.OnUpdate,
		OnRetry:  d.OnRetry,
	}, nil
}

func newQuestion(prompt, step string) agent.Question {
	return agent.Question{
		Prompt: prompt,
		Access: providers.ReadOnly,
		Env:    []string{"PHAX_PHASE=plan", "PHAX_STEP=" + step},
	}
}

// vet compiles a draft. Its error is meant for the agent.
func (d Drafter) vet(ctx context.Context, text string) (*dag.Plan, error) {
	if text == "" {
		return nil, errors.New("the message holds no plan")
	}
	plan, err := d.compile(ctx, text)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(usualPath(d.Project.Root, plan.Name)); err == nil {
		return nil, fmt.Errorf("there is a plan named %s already; choose another name", plan.Name)
	}
	for _, phase := range plan.Phases {
		if phase.IsCommand() {
			continue
		}
		wish := agent.Wish{Choice: phase.Choice, Mode: d.Project.Config.Security.Mode}
		if _, err := agent.Resolve(d.Routing, wish); err != nil {
			return nil, fmt.Errorf("phase %s: %w", phase.ID, err)
		}
	}
	return plan, nil
}

func (d Drafter) compile(ctx context.Context, text string) (*dag.Plan, error) {
	dir, err := os.MkdirTemp("", "phax-plan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "plan.cue")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	plan, _, err := load.Plan(ctx, d.Project, path, nil)
	return plan, err
}
