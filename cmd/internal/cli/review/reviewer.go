// Package review holds the commands that review, join and publish a run.
package review

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/mask"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// choiceFlags overrule the configured reviewer.
type choiceFlags struct {
	Model  string `help:"The reviewer's model, in place of the configured one."`
	Effort string `help:"The reviewer's effort, in place of the configured one."`
}

func (f choiceFlags) over(c dag.Choice) dag.Choice {
	return dag.Choice{Model: cmp.Or(f.Model, c.Model), Effort: cmp.Or(f.Effort, c.Effort)}
}

// finishedReview returns the review of a run that has left a branch.
func finishedReview(e *engine.Engine, run *state.Run) (*review.Review, error) {
	if run.State != state.ReviewOpen {
		next := run.Spec.Command
		if stop := run.Stop(); stop != nil {
			next = stop.Next
		} else if run.State.Live() {
			next = "phax status " + run.Spec.Name + " --watch"
		} else if run.State == state.Completed {
			next = "run the plan without --only"
		}
		return nil, fault.New(fault.Invalid, "run %s has no result to review: its state is %s", run.Spec.Name, run.State).Then("%s", next)
	}
	r, err := review.Of(e.Repo, e.Store, run, mask.ForRun(e, run.Spec))
	if err == nil && r.Tip == "" {
		return nil, fault.New(fault.UnsafeGit, "the branch %s is gone", r.Branch).Then("git branch %s %s", r.Branch, r.Commit.Short())
	}
	return r, err
}

// withReviewer calls use with the reviewer of a finished run, and the review settings as they are now.
func withReviewer(env *cli.Env, name string, use func(review.Reviewer, dag.Review) error) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		run, err := e.Store.Read(name)
		if err != nil {
			return err
		}
		r, err := Reviewer(env, e, run)
		if err != nil {
			return err
		}
		return use(r, p.Config.Review)
	})
}

// Reviewer works under the security that the run was started with, and at the run's cost.
func Reviewer(env *cli.Env, e *engine.Engine, run *state.Run) (review.Reviewer, error) {
	gathered, err := finishedReview(e, run)
	return review.Reviewer{
		Repo: e.Repo, Runs: e.Store, Run: run, Review: gathered,
		Call: func(choice dag.Choice) (agent.Call, error) { return reviewCall(env, e, run, choice) },
		Charge: func(used providers.Usage) {
			// The answer has been paid for, so it is not given up for this.
			if err := e.ChargeReview(run, used); err != nil {
				env.Notef("warning: the run's cost lacks the $%.2f of this review: %v", used.CostUSD, err)
			}
		},
	}, err
}

func reviewCall(env *cli.Env, e *engine.Engine, run *state.Run, choice dag.Choice) (agent.Call, error) {
	config := run.Spec.Config
	dir, err := cli.WorktreeOf(run, "")
	if err != nil {
		return agent.Call{}, err
	}
	routing, err := env.Routing(cli.BareProject())
	if err != nil {
		return agent.Call{}, err
	}
	routes, err := route.Resolve(routing, choice, config.Security.Mode, run.Spec.Priority)
	if err != nil {
		return agent.Call{}, fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	call := agent.Call{Route: routes[0], Policy: e.Runner.Policy(config), Masker: mask.ForRun(e, run.Spec)}
	call.Policy.Worktree = dir
	call.OnUpdate = func(u providers.Update) {
		if u.Activity != "" {
			env.Notef("  %s", term.Line(u.Activity))
		}
	}
	login, err := e.Runner.Preflight(env.Ctx, call.Route, config)
	if err == nil {
		env.Notef("review with %s (%s), on %s", call.Route.Provider, call.Route.Model, login)
	}
	return call, err
}
