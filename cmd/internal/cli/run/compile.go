package run

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/action/lifecycle"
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
	Regate  bool     `help:"Run the gates again on work that has passed them; no agent is called unless one fails."`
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
	return eval.Overrides{Jobs: orZero(f.Jobs), Security: f.Security, Executor: f.Executor}
}

func orZero[T any](p *T) T { return *cmp.Or(p, new(T)) }

// compilation asks for plan files to be turned into requests.
type compilation struct {
	paths []string
	// name, if set, is the run's instead of its plan's.
	name string
	compileFlags
	driveFlags
	// forecast says that nothing will be run.
	forecast bool
}

// compiled is plans that are ready for an engine, which the caller must Close.
type compiled struct {
	project  *eval.Project
	engine   *engine.Engine
	requests []engine.Request
}

func (c compilation) compile(env *cli.Env) (*compiled, error) {
	// git starts up while CUE evaluates.
	openRepo := sync.OnceValues(func() (*git.Repo, error) {
		repo, err := env.Repo()
		if err == nil {
			repo.Warm(!c.forecast)
		}
		return repo, err
	})
	go func() { _, _ = openRepo() }()
	project, err := env.Project(c.overrides())
	if err != nil {
		return nil, err
	}
	plans, err := env.Plans(project, c.paths, c.Tags)
	if err != nil {
		return nil, err
	}
	if len(plans) > 1 {
		env.Note(lifecycle.DescribeOverlap(overlap.Predict(plans)))
	}
	var requests []engine.Request
	for _, plan := range plans {
		requests = append(requests, c.request(project, plan))
	}
	repo, err := openRepo()
	if err != nil {
		return nil, err
	}
	return &compiled{project, env.EngineFor(repo, project.Config.Home), requests}, nil
}

func (c compilation) request(project *eval.Project, plan *dag.Plan) engine.Request {
	return engine.Request{
		Spec: state.Spec{
			Name:       cmp.Or(c.name, plan.Name),
			Plan:       *plan,
			Config:     project.Config,
			Jobs:       orZero(c.Jobs),
			Priority:   c.ProviderPriority,
			BudgetUSD:  orZero(c.Budget),
			DropReview: c.DropReview,
			Regate:     c.Regate,
		},
		Rev:     c.Base,
		Force:   c.Force,
		Refresh: c.Refresh,
	}
}

func (c *compiled) checkApproval(env *cli.Env, plan *dag.Plan) error {
	return env.Explain(lifecycle.CheckApproval(env.Ctx, c.engine.Repo, c.project.Root, plan, env.Note))
}
