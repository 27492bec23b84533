package run

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"phax.dev/phax/cmd/internal/cli"
	plancmd "phax.dev/phax/cmd/internal/cli/plan"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// compileFlags decide what a plan compiles to, and which of its work counts as done.
type compileFlags struct {
	Tags    []string `short:"t" name:"tag" sep:"none" help:"Set a @tag of the plan." placeholder:"KEY=VALUE"`
	Base    string   `help:"Start from this commit instead of HEAD." placeholder:"REV"`
	Force   []string `help:"Do this phase again, whatever its record says." placeholder:"PHASE"`
	Refresh bool     `help:"Do every phase again."`
}

// driveFlags are those that resume can change too.
type driveFlags struct {
	Jobs             *int     `short:"j" help:"Phases at once." placeholder:"N"`
	Security         string   `help:"The security profile: secure, isolated, unsafe, or one of the project's." placeholder:"MODE"`
	ProviderPriority []string `help:"The providers to try, in order." placeholder:"LIST"`
	Budget           *float64 `help:"Stop once the run has cost this much." placeholder:"USD"`
	Executor         string   `help:"Where phases run: local or temporal." placeholder:"KIND"`
	DropReview       bool     `help:"Move the branch over a person's commits or edits, after saving them under a ref."`
	JSON             bool     `name:"json" help:"Print the outcome as JSON."`
}

// Validate is called by kong.
func (f driveFlags) Validate() error {
	if f.Jobs != nil && *f.Jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	if f.Budget != nil && (!(*f.Budget > 0) || math.IsInf(*f.Budget, 0)) {
		return errors.New("--budget must be an amount above zero")
	}
	return nil
}

func (f driveFlags) overrides() eval.Overrides {
	return eval.Overrides{Jobs: cli.OrZero(f.Jobs), Security: f.Security, Executor: f.Executor}
}

// intent is what plans are compiled for.
type intent int

const (
	toForecast intent = iota
	toRun
)

// compiled is plans that are ready for an engine, which the caller must Close.
type compiled struct {
	project  *eval.Project
	engine   *engine.Engine
	requests []engine.Request
}

// compilePlans turns plan files into requests.
func compilePlans(env *cli.Env, intent intent, paths []string, name string, c compileFlags, d driveFlags) (*compiled, error) {
	// git starts up while CUE evaluates.
	repo := sync.OnceValues(func() (*git.Repo, error) {
		repo, err := env.Repo()
		if err == nil {
			repo.Warm(intent == toRun)
		}
		return repo, err
	})
	go func() { _, _ = repo() }()
	project, err := env.Project(d.overrides())
	if err != nil {
		return nil, err
	}
	plans, err := env.Plans(project, paths, c.Tags)
	if err != nil {
		return nil, err
	}
	plancmd.ShowOverlap(env, plans)
	var requests []engine.Request
	for _, plan := range plans {
		requests = append(requests, engine.Request{
			Spec: state.Spec{
				Name: cmp.Or(name, plan.Name), Plan: *plan, Config: project.Config, Jobs: cli.OrZero(d.Jobs),
				Priority: d.ProviderPriority, BudgetUSD: cli.OrZero(d.Budget), DropReview: d.DropReview,
			},
			Rev: c.Base, Force: c.Force, Refresh: c.Refresh,
		})
	}
	opened, err := repo()
	if err != nil {
		return nil, err
	}
	return &compiled{project, env.EngineFor(opened, project.Config.Home), requests}, nil
}
